// The hooks before and after a tool are separate processes. The first leaves a file that tells the second the call's ID.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { canonicalArguments } from "../json.js";
import type { Approval } from "../types.js";
import type { HookEvent } from "./hook-event.js";

/** A call that the agent's own permission check stops has no hook after it, so its file stays. */
const KEEP_MS = 7 * 24 * 60 * 60 * 1000;

type RunningCall = Pick<Approval, "id" | "edited">;

function identify({ session, tool, toolUseId, args }: HookEvent): string {
  const identity = JSON.stringify([session, tool, toolUseId ?? canonicalArguments(args)]);
  return createHash("sha256").update(identity).digest("hex");
}

export function rememberCall(folder: string, event: HookEvent, { id, edited, args }: Approval): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const name = `${Date.now()}.${identify({ ...event, args })}.${randomUUID()}`;
  writeFileSync(path.join(folder, name), JSON.stringify({ id, edited }));
}

/** Takes the newest call that fits, because an older one may never have run. */
export function takeCall(folder: string, event: HookEvent): RunningCall | null {
  const wanted = identify(event);
  let call: RunningCall | null = null;
  for (const name of readdirSync(folder).sort().reverse()) {
    const [time, identity] = name.split(".");
    const file = path.join(folder, name);
    if (!call && identity === wanted) call = takeFile(file);
    else if (Date.now() - Number(time) > KEEP_MS) rmSync(file, { force: true });
  }
  return call;
}

function takeFile(file: string): RunningCall | null {
  try {
    const call: RunningCall = JSON.parse(readFileSync(file, "utf8"));
    unlinkSync(file);
    return call;
  } catch {
    // The hook of an equal call, running at the same time, took it first.
    return null;
  }
}
