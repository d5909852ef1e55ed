"use client";

import { PanelsTopLeft } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Card } from "@/app/_ui/card";
import { hasMarkup } from "@/app/_ui/markdown-as-sent";
import { mayHaveWorked, useAction } from "@/app/_ui/use-action";
import { draw } from "@/lib/model/a2ui/draw";
import { asSent, type Edit, editedData, withEdit } from "@/lib/model/a2ui/edits";
import { SurfaceError, SurfaceTooLarge } from "@/lib/model/a2ui/limits";
import { type ButtonEvent, nodesIn } from "@/lib/model/a2ui/nodes";
import type { Path } from "@/lib/model/a2ui/pointer";
import { press } from "@/lib/model/a2ui/press";
import type { Surface } from "@/lib/model/a2ui/replay";
import { attachmentProblem } from "../../../_components/attachment-limits";
import { useReply } from "../../../_components/reply";
import { pressButtonAction } from "./actions";
import { SurfaceControls } from "./controls";
import { NodeView } from "./node-view";

interface Props {
  /** The Surface as text, so that a refresh which leaves it as it was draws nothing anew. */
  json: string;
  agentName: string;
  target: { taskId: string; pauseId: string | null; followsUp: boolean };
  closedBecause: string | null;
}

/** A press that Taskbay has not yet been seen to take. */
interface Attempt {
  press: string;
  timestamp: string;
  target: Props["target"];
  carried: Map<Edit, Edit>;
  unanswered?: boolean;
}

/** What was entered outlives a look at another item or page. */
const drafts = new Map<string, Edit[]>();

export function SurfaceCard({ json, agentName, target, closedBecause }: Props): ReactNode {
  const surface = useMemo((): Surface => JSON.parse(json), [json]);
  const draftKey = `${target.taskId}/${surface.id}`;
  const [edits, setEdits] = useState(drafts.get(draftKey) ?? []);
  useEffect(() => void drafts.set(draftKey, edits), [draftKey, edits]);
  const data = useMemo(() => editedData(surface, edits), [surface, edits]);
  const root = useMemo(() => draw(surface.components, data), [surface, data]);

  const [asSource, setAsSource] = useState(false);
  const reply = useReply();
  const form = useRef<HTMLFormElement>(null);
  const [attempt, setAttempt] = useState<Attempt | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const { result, pending, formProps } = useAction(pressButtonAction, {
    settles: "Your message is on its way",
    prepare: reply.addTo,
    onRedirect: reply.sent,
    onResult(outcome, posted) {
      if (outcome.ok) reply.sent(posted);
      if (outcome.ok) setEdits((all) => all.map((edit) => attempt?.carried.get(edit) ?? edit));
      setAttempt(attempt && mayHaveWorked(outcome) ? { ...attempt, unanswered: true } : null);
    },
  });

  function send(event: ButtonEvent): void {
    try {
      const tooMuch = attachmentProblem(reply.draft.files);
      if (tooMuch) throw new SurfaceError(tooMuch);
      const pressed = press(surface, data, event, edits);
      const next = {
        press: JSON.stringify(pressed.press),
        timestamp: new Date().toISOString(),
        target,
        carried: asSent(edits, surface, pressed.read),
      };
      // After a broken connection the same press goes out unchanged, which makes it a retry and no second command.
      flushSync(() => setAttempt(attempt?.unanswered && attempt.press === next.press ? attempt : next));
      setProblem(null);
      form.current?.requestSubmit();
    } catch (error) {
      if (!(error instanceof SurfaceError || error instanceof SurfaceTooLarge)) throw error;
      setProblem(`This action was not sent. ${error.message}`);
    }
  }

  const controls = {
    enter: (path: Path, value: unknown, refusal?: string) =>
      setEdits((all) => withEdit(all, surface, path, value, refusal)),
    send,
    canSend: !pending && !reply.pending && closedBecause === null,
    asSource,
  };
  const hints = [
    target.followsUp && "This task is over, so an action starts a follow-up.",
    reply.draft.target && "Your message and files below go with an action.",
  ];
  const status = pending ? "Sending…" : (closedBecause ?? hints.filter(Boolean).join(" "));
  return (
    <Card icon={PanelsTopLeft} label={`Form from ${agentName}`}>
      <div className="p-3 wrap-anywhere md:p-4">
        <SurfaceControls value={controls}>
          <NodeView node={root} />
        </SurfaceControls>
        {/* Apart from the fields, so that Enter in one of them presses no button of the agent's choosing. */}
        <form ref={form} {...formProps} className="*:mt-3">
          {attempt && <HiddenFields fields={fieldsOf(attempt)} />}
          <ActionError result={problem ? { ok: false, error: problem } : pending ? null : result} />
          <p role="status" className="text-xs text-ink-2 empty:mt-0">
            {status}
          </p>
        </form>
        {nodesIn(root).some((node) => node.type === "text" && hasMarkup(node.text)) && (
          <button type="button" className="link py-1 text-xs" onClick={() => setAsSource(!asSource)}>
            {asSource ? "Show formatted" : "Show source"}
          </button>
        )}
      </div>
    </Card>
  );
}

function fieldsOf({ press, timestamp, target }: Attempt): Record<string, string> {
  const { taskId, pauseId, followsUp } = target;
  return { press, timestamp, taskId, pauseId: pauseId ?? "", followsUp: String(followsUp) };
}
