import { ExternalLink as ExternalIcon, File } from "lucide-react";
import type { ReactNode } from "react";
import { DownloadLink, WideLabel } from "@/app/_ui/button";
import { ExternalLink } from "@/app/_ui/external-link";
import { clip, formatBytes } from "@/app/_ui/format";
import { digestInFileUrl, fileUrl, previewUrl, safeName, type TaskView, withExtension } from "@/lib/tasks";
import { FilePreview } from "./file-preview";
import type { Labels } from "./formats";

export function FileCard({
  url,
  filename,
  mediaType,
  task,
}: Labels & { url: string; task: TaskView }): ReactNode {
  const digest = digestInFileUrl(task.id, url);
  const stored = task.files.find((file) => file.digest === digest);
  if (!stored) return <RemoteFile url={url} filename={filename} />;
  const name = safeName(withExtension(filename ?? "File", mediaType));
  return (
    <div className="rounded-lg border text-sm">
      <div className="flex items-center gap-2 p-1 ps-3">
        <File className="text-ink-2" />
        <bdi title={name} className="truncate font-medium">
          {name}
        </bdi>
        <span className="me-auto shrink-0 text-xs text-ink-3">{formatBytes(stored.size)}</span>
        <DownloadLink href={fileUrl(task.id, stored.digest, name)} aria-label={`Download ${name}`}>
          <WideLabel>Download</WideLabel>
        </DownloadLink>
      </div>
      {stored.size > 0 && (
        <FilePreview
          key={stored.digest}
          src={previewUrl(task.id, stored.digest, filename && name)}
          size={stored.size}
          filename={name}
          mediaType={mediaType && clip(mediaType, 255)}
        />
      )}
    </div>
  );
}

function RemoteFile({ url, filename }: { url: string; filename?: string }): ReactNode {
  const address = clip(url, 200);
  // Any other address is no link, and would otherwise not show at all.
  const label =
    filename && (/^https?:/i.test(url) ? safeName(filename) : `${safeName(filename)}: ${address}`);
  return (
    <div className="flex items-center gap-2 rounded-lg border px-3 py-2.5 text-sm">
      <ExternalIcon className="text-ink-2" />
      <p className="min-w-0 wrap-anywhere">
        <ExternalLink href={url}>{label ? <bdi>{label}</bdi> : address}</ExternalLink>
        <span className="block text-xs text-ink-3">Kept elsewhere. Taskbay has not opened it.</span>
      </p>
    </div>
  );
}
