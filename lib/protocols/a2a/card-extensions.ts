import type { Card } from "./card";
import { SUPPORTED_EXTENSIONS } from "./extensions";

/**
 * The extensions to name on every call. Naming one promises to follow it, so beyond those that Taskbay
 * implements it takes an administrator's word.
 */
export function activeExtensions(card: Card, activated: string[]): string[] {
  return card.extensions
    .map(({ uri }) => uri)
    .filter((uri) => SUPPORTED_EXTENSIONS.includes(uri) || activated.includes(uri));
}

/** Those an administrator can choose to activate. */
export function foreignExtensions(card: Card): Card["extensions"] {
  return card.extensions.filter(({ uri }) => !SUPPORTED_EXTENSIONS.includes(uri));
}
