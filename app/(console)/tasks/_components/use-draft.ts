import { type RefObject, useEffect, useRef, useState } from "react";

/** An unsent message, apart from its text, which stays in its field. */
export interface Draft {
  files: File[];
  /** Where it goes, which includes the pause that its author saw. Null while it is empty. */
  target: Record<string, string> | null;
  /** Its idempotency key. */
  key: string;
  /** The names of attachments that a reload took away. */
  lostFiles: string[];
}

type Kept = Draft & { text: string };

/** A tab's storage holds a few megabytes in all. */
const MAX_STORED_LENGTH = 100_000;

/** Whole drafts, for as long as the page is not reloaded. The tab's storage has them too, but cannot hold files. */
const drafts = new Map<string, Kept>();

function save(name: string, kept: Kept): void {
  const { text, files } = kept;
  drafts.set(name, kept);
  const lostFiles = [...kept.lostFiles, ...files.map((file) => file.name)];
  if ((text || lostFiles.length > 0) && text.length <= MAX_STORED_LENGTH)
    sessionStorage.setItem(name, JSON.stringify({ ...kept, files: [], lostFiles }));
  else sessionStorage.removeItem(name);
}

function load(name: string): Partial<Kept> {
  return drafts.get(name) ?? JSON.parse(sessionStorage.getItem(name) ?? "{}");
}

/** With a `name`, the draft outlives a look at another item or page. Call `change` whenever the text has changed too. */
export function useDraft(
  name: string | undefined,
  firstKey: string,
  field: RefObject<HTMLTextAreaElement | null>,
): { draft: Draft; change: (changes: (draft: Draft) => Partial<Draft>) => void } {
  const [draft, setDraft] = useState<Draft>({ files: [], target: null, key: firstKey, lostFiles: [] });
  // An answer from the server changes the draft as it is then, and not as it was when it was sent.
  const latest = useRef(draft);

  useEffect(() => {
    if (!name || !field.current || field.current.value || latest.current.target) return;
    const { text = "", ...kept } = load(name);
    field.current.setRangeText(text, 0, 0, "end");
    setDraft((latest.current = { ...latest.current, ...kept }));
  }, [name, field]);

  function change(changesTo: (draft: Draft) => Partial<Draft>): void {
    const changes = changesTo(latest.current);
    // Most keystrokes change only the text, and need draw nothing.
    if (Object.keys(changes).length > 0) setDraft((latest.current = { ...latest.current, ...changes }));
    if (name) save(name, { ...latest.current, text: field.current?.value ?? "" });
  }

  return { draft, change };
}
