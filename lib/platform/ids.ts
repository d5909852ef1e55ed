import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

export { v7 as newId, validate as isId } from "uuid";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/**
 * The same for equal JSON values, whatever the order of their keys. Not a strict RFC 8785 encoder, because
 * those refuse some of what JSON.parse accepts: 1e999, or half a surrogate pair.
 */
export function digestOf(value: unknown): string {
  return sha256(stringify(value) ?? "null");
}
