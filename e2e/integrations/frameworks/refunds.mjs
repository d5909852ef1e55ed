import { appendFileSync } from "node:fs";

export const PROPOSED = { order: "A-17", amount: 40 };

/** @param {{ order: string, amount: number }} refund */
export async function refundOrder({ order, amount }) {
  appendFileSync("refunds.txt", `${amount}\n`);
  return `Refunded ${amount} on ${order}`;
}
