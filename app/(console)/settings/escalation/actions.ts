"use server";

import { redirect } from "next/navigation";
import {
  deleteEscalationPolicy,
  type EscalationInput,
  escalationInputSchema,
  saveEscalationPolicy,
} from "@/lib/ownership";
import { invalidInput } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { readDuration } from "@/lib/platform/typed-time";
import { actionWithResult, byId, type Fields, serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

export const saveEscalationAction = actionWithResult<string>(
  async (actor, { id, version, agentId, cause, ...fields }, form) => {
    const input = readPolicy({ version, agentId, cause }, fields);
    await saveEscalationPolicy(actor, input, id, retryKeyOf(form));
    redirect("/settings/escalation");
  },
);

/** A row that was left empty is no step, so an error about a step is traced back to the field in its row. */
function readPolicy(settings: Fields, fields: Fields): EscalationInput {
  const rows = [...Array(LIMITS.escalationSteps).keys()].filter(
    (row) => fields[`after${row}`] || fields[`target${row}`],
  );
  const steps = (rows.length > 0 ? rows : [0]).map((row) => {
    const [after = "", target] = [fields[`after${row}`], fields[`target${row}`]];
    const ms = after === "0" ? 0 : readDuration(after);
    if (ms === null)
      throw invalidInput({
        path: `after${row}`,
        message: "Enter a time with its unit, such as 30 min or 2 h.",
      });
    if (!target) throw invalidInput({ path: `target${row}`, message: "Choose a member or a team." });
    const [targetType, targetId] = target.split(":");
    return { afterSeconds: Math.round(ms / 1000), targetType, targetId };
  });
  const { data, error } = escalationInputSchema.safeParse({ ...settings, steps });
  if (data) return data;
  throw invalidInput(
    ...error.issues.map(({ path: [name, step, part], message }) => ({
      path: part ? `${part === "afterSeconds" ? "after" : "target"}${rows[Number(step)]}` : String(name),
      message,
    })),
  );
}

export const deleteEscalationAction = serverAction(byId(deleteEscalationPolicy));
