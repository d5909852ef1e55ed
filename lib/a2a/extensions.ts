import type { Card } from "./card";
import type { Part } from "./model";

/** Tells an agent which skill a task is for. Without it a skill is only a label on our side. */
export const SKILL_ROUTING = "https://extensions.allsrc.dev/agent-taskbay/skill-routing/v1";
export const STRUCTURED_FORM = "https://extensions.allsrc.dev/agent-taskbay/structured-form/v1";
export const APPROVAL_REQUEST = "https://extensions.allsrc.dev/agent-taskbay/approval-request/v1";
export const KAGENT_HITL = "https://kagent.dev/extensions/hitl/v1";
export const A2UI = "https://a2ui.org/a2a-extension/a2ui/v0.9";

export const FORM_TYPE = "application/vnd.agent-taskbay.form+json";
export const APPROVAL_TYPE = "application/vnd.agent-taskbay.approval-request+json";
/** The second is the earlier name, which agents still use. */
export const A2UI_TYPES = ["application/a2ui+json", "application/json+a2ui"] as const;

export const SUPPORTED_EXTENSIONS = [SKILL_ROUTING, STRUCTURED_FORM, APPROVAL_REQUEST, KAGENT_HITL, A2UI];

/** The data of the parts that have a media type. A2A 0.3 has no field for it, so there it is in the metadata. */
export function dataOfType(parts: Part[], type: string): unknown[] {
  return parts
    .filter(({ mediaType, metadata }) =>
      [mediaType, metadata?.mediaType, metadata?.mimeType].some(
        (named) => typeof named === "string" && named.split(";")[0]?.trim().toLowerCase() === type,
      ),
    )
    .map(({ data }) => data);
}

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
