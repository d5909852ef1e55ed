import { type Condition, writeCondition } from "./syntax";

/** Two conditions that no value meets together. All must hold, so their policy would never apply. */
export function contradictionIn(conditions: Condition[]): string | undefined {
  for (const one of conditions) {
    const other = conditions.find((next) => next !== one && next.path === one.path && exclude(one, next));
    if (other)
      return `\`${writeCondition(one)}\` and \`${writeCondition(other)}\` never both hold, and all conditions must. For either of them, use \`in\` or a second policy`;
  }
  return undefined;
}

function exclude(one: Condition, other: Condition): boolean {
  if (one.operator === "=" && other.operator === "=")
    return one.literals[0]?.value !== other.literals[0]?.value;
  if (
    !("limit" in one && "limit" in other) ||
    !one.operator.startsWith(">") ||
    !other.operator.startsWith("<")
  )
    return false;
  const includesBothEnds = one.operator === ">=" && other.operator === "<=";
  return includesBothEnds ? one.limit > other.limit : one.limit >= other.limit;
}
