import { excerpt } from "@/lib/platform/json";

const MAX_NAME_LENGTH = 255;

export function fileUrl(taskId: string, digest: string, filename?: string): string {
  return `/api/v1/tasks/${taskId}/files/${digest}${nameQuery(filename)}`;
}

export function previewUrl(taskId: string, digest: string, filename?: string): string {
  return `${fileUrl(taskId, digest)}/preview${nameQuery(filename)}`;
}

function nameQuery(filename?: string): string {
  return filename ? `?name=${encodeURIComponent(excerpt(filename, MAX_NAME_LENGTH))}` : "";
}

/** An agent chose the name. A long one loses its middle, so that it keeps its extension. */
export function safeName(filename: string): string {
  const name = filename.replace(/[\p{Cc}\p{Bidi_Control}/\\]/gu, "_");
  if (name.length <= MAX_NAME_LENGTH) return name;
  return `${name.slice(0, MAX_NAME_LENGTH - 16)}…${name.slice(-15)}`.replace(/\p{Cs}/gu, "");
}

export function artifactUrl(taskId: string, artifactId: string): string {
  return `/api/v1/tasks/${taskId}/artifacts/${encodeURIComponent(artifactId)}`;
}

/** The digest in a URL that has the form of one of this task's files. An agent can write such a URL too. */
export function digestInFileUrl(taskId: string, url: string): string | null {
  const prefix = fileUrl(taskId, "");
  return url.startsWith(prefix)
    ? (/^([0-9a-f]{64})(\?name=[^&#]*)?$/.exec(url.slice(prefix.length))?.[1] ?? null)
    : null;
}
