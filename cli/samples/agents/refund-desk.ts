import { z } from "zod";
import { APPROVAL_REQUEST, APPROVAL_TYPE, FORM_TYPE, STRUCTURED_FORM } from "@/lib/protocols/a2a/extensions";
import type { SampleInput, Sample } from "../sample";
import type { ScriptSteps } from "../steps";

const HIGH_RISK_AMOUNT = 1000;

const FORM = {
  title: "Refund an order",
  description: `This is a sample: no money moves. From ${HIGH_RISK_AMOUNT} up, it calls a refund high risk.`,
  submitLabel: "Propose the refund",
  schema: {
    type: "object",
    required: ["order", "amount", "destination"],
    properties: {
      order: { type: "string", title: "Order", default: "SAMPLE-1042", maxLength: 40 },
      amount: { type: "number", title: "Amount in dollars", minimum: 0.01 },
      destination: {
        type: "string",
        title: "Refund to",
        enum: ["card", "credit"],
        enumNames: ["The original card", "Store credit"],
        default: "card",
      },
      reason: { type: "string", title: "Reason", format: "multiline", maxLength: 500 },
      notify: { type: "boolean", title: "Tell the customer", default: true },
    },
  },
};

const refundSchema = z.looseObject({ order: z.string().max(40), amount: z.number() });

export const refundDesk: Sample = {
  slug: "refund-desk",
  name: "Refund desk",
  description:
    "Sample agent: takes a refund as a form, and waits for approval before it acts. No money moves.",
  skill: {
    name: "Refund an order",
    description: "Asks for the details in a form, proposes the refund, and reports what was approved.",
    examples: ["Refund an order that was charged twice", "Give a customer store credit"],
  },
  outputModes: ["application/json"],
  extensions: [{ uri: STRUCTURED_FORM, params: { startForm: FORM } }, { uri: APPROVAL_REQUEST }],
  behaviour: { kind: "task", start: handleRefund, resume: handleRefund },
};

async function handleRefund(steps: ScriptSteps, { data, approved }: SampleInput): Promise<void> {
  const refund = refundSchema.safeParse(data).data;
  if (!refund) return steps.ask("Which order, and how much?", { data: FORM, mediaType: FORM_TYPE });
  if (approved) {
    await steps.say(`Refunding ${refund.amount} for ${refund.order}.`);
    return steps.attachData("refund.json", { sample: true, ...refund });
  }
  const request = {
    title: `Refund $${refund.amount} for ${refund.order}`,
    summary: "A refund cannot be taken back, so I ask before each one. This one is sample data.",
    risk: refund.amount >= HIGH_RISK_AMOUNT ? "high" : "medium",
    action: { kind: "send_data", form: FORM, values: refund },
  };
  return steps.ask("I need an approval for this refund.", { data: request, mediaType: APPROVAL_TYPE });
}
