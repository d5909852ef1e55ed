import "server-only";
import type { Part } from "@/lib/model/parts";
import { TaskbayError } from "@/lib/platform/errors";
import { attachmentProblem } from "./attachment-limits";

/** The text and the files of the composer, as the parts of a message. */
export async function draftParts(form: FormData): Promise<Part[]> {
  // Only the end is trimmed, because the first line's indent can matter.
  const text = (form.get("text")?.toString() ?? "").replaceAll("\r\n", "\n").trimEnd();
  // A file field with nothing chosen still posts one nameless, empty file.
  const files = form
    .getAll("files")
    .filter((entry) => typeof entry !== "string")
    .filter(({ name, size }) => size > 0 || !["", "undefined", "blob"].includes(name));
  const problem = attachmentProblem(files);
  if (problem) throw new TaskbayError("invalid_request", problem);
  const attached = files.map(async (file) => ({
    raw: Buffer.from(await file.arrayBuffer()).toString("base64"),
    // A browser writes a quotation mark in a file's name this way.
    filename: file.name.replaceAll("%22", '"'),
    mediaType: file.type || "application/octet-stream",
  }));
  return [...(text ? [{ text }] : []), ...(await Promise.all(attached))];
}
