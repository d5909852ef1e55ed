import contentDisposition from "content-disposition";
import parseRange from "range-parser";
import { TaskbayError } from "@/lib/platform/errors";
import { problemResponse } from "@/lib/platform/problem";
import { type Download, OPAQUE, safeName } from "@/lib/tasks";
import { download, streamOf } from "./operation";

/** Always as opaque bytes: a page or an SVG from an agent must never run on our origin. */
export function attachment(file: Download | { chunks: AsyncGenerator<Buffer>; filename: string }): Response {
  return download("bytes" in file ? file.bytes : streamOf(file.chunks), safeName(file.filename), OPAQUE);
}

/** A stored file, or the one range of it that was asked for. Any other `Range` is ignored, as RFC 9110 allows. */
export function storedFile(
  { bytes, filename }: Download,
  digest: string,
  request: Headers,
  mediaType = OPAQUE,
): Response {
  const etag = `"${digest}"`;
  const headers = new Headers({
    "content-type": mediaType,
    "content-disposition": contentDisposition(safeName(filename), {
      type: mediaType === OPAQUE ? "attachment" : "inline",
    }),
    "cache-control": "no-store",
    "accept-ranges": "bytes",
    etag,
  });
  const asked = (request.get("if-range") ?? etag) === etag ? (request.get("range") ?? "") : "";
  const ranges = /^bytes=[^,]+$/.test(asked) ? parseRange(bytes.length, asked) : -2;
  // The parser also refuses "the last 500 bytes" of a shorter file, which means all of it.
  if (ranges === -1 && !asked.startsWith("bytes=-")) return rangeNotSatisfiable(bytes.length);

  const range = typeof ranges === "number" ? undefined : ranges[0];
  const body = range ? bytes.subarray(range.start, range.end + 1) : bytes;
  headers.set("content-length", String(body.length));
  if (range) headers.set("content-range", `bytes ${range.start}-${range.end}/${bytes.length}`);
  return new Response(body, { status: range ? 206 : 200, headers });
}

function rangeNotSatisfiable(size: number): Response {
  const refusal = problemResponse(
    new TaskbayError("range_unsatisfiable", `The range lies outside the file, which has ${size} bytes.`),
  );
  refusal.headers.set("content-range", `bytes */${size}`);
  return refusal;
}
