"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import { deleteEscalationPolicy, escalationInputSchema, saveEscalationPolicy } from "@/lib/ownership";
import { TaskbayError } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { readDuration } from "@/lib/platform/typed-time";
import { carryOut, type Fields, perform } from "../../_server/perform";
import { retryKeyOf } from "../../_server/retry-key";

export const saveEscalationAction: Action<string> = async (_, form) =>
  perform(form, async (actor, { id, version, agentId, cause, ...fields }) => {
    const steps = Array.from({ length: LIMITS.escalationSteps }, (_, at) => stepIn(fields, at)).flat();
    if (steps.length === 0) throw new TaskbayError("invalid_request", "Fill in at least one step.");
    const input = parseInput(escalationInputSchema, { version, agentId, cause, steps });
    await saveEscalationPolicy(actor, input, id, retryKeyOf(form));
    redirect("/settings/escalation");
  });

/** A row that was left empty is no step. */
function stepIn(fields: Fields, at: number): object[] {
  const [after, target] = [fields[`after${at}`], fields[`target${at}`]];
  if (!after && !target) return [];
  const ms = after === "0" ? 0 : readDuration(after ?? "");
  if (ms === null || !target) {
    const lacking = ms === null ? "a time with its unit, such as 30 min or 2 h" : "someone to go to";
    throw new TaskbayError("invalid_request", `Step ${at + 1} needs ${lacking}.`);
  }
  const [targetType, targetId] = target.split(":");
  return [{ afterSeconds: Math.round(ms / 1000), targetType, targetId }];
}

export const deleteEscalationAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => deleteEscalationPolicy(actor, id));
