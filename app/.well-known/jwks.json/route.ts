import { publishedReceiptKeys } from "@/lib/audit";
import { onlyGet, problemResponse } from "@/lib/platform/problem";

export const dynamic = "force-dynamic";

/** A proxy must not keep it: a verifier asks again when it meets a new key. */
export function GET(): Promise<Response> {
  return publishedReceiptKeys().then(
    (keys) => Response.json(keys, { headers: { "cache-control": "no-cache" } }),
    problemResponse,
  );
}

export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };
