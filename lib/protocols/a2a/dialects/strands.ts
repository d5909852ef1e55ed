import type { Part } from "@/lib/model/parts";
import { digestOf } from "@/lib/platform/ids";
import { excerpt } from "@/lib/platform/json";
import { field, textField } from "@/lib/platform/loose-json";
import type { Dialect } from "@/lib/protocols/dialect";
import { noReply, unreadable } from "./read-calls";

const idOf = (interrupt: unknown): string | undefined => textField(interrupt, "interruptId");

const interruptsIn = ({ data }: Part): unknown[] =>
  [field(data, "interrupts") ?? []].flat().filter((one) => field(one, "interruptId") !== undefined);

/** Strands Agents. An interrupt does not say whether it is an approval, so each is held as one. */
export const strands: Dialect = {
  read({ parts }) {
    const interrupts = parts.flatMap(interruptsIn);
    if (interrupts.length === 0) return null;
    const names = excerpt(interrupts.map((one) => textField(one, "name") ?? "unnamed").join(", "), 150);
    const reason = `It is a Strands interrupt (${names}), and Taskbay cannot write Strands' reply yet.`;
    return { subject: digestOf(interrupts), ...unreadable(reason) };
  },
  approve: noReply,
  claimsApproval: ({ data }) => field(data, "interruptResponse") !== undefined,
  answers(parts, mark) {
    const answered = new Set(parts.map(({ data }) => idOf(field(data, "interruptResponse"))));
    return interruptsIn(mark).every((one) => answered.has(idOf(one)));
  },
};
