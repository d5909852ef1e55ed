import { type Condition, hasLowerBound, writeCondition } from "./syntax";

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

/** For a rule that approves, which takes no negative number without a lower bound. */
export function onlyNegativeIn(conditions: Condition[]): string | undefined {
  const found = conditions.find(
    (one) =>
      "limit" in one &&
      !hasLowerBound(conditions, one.path) &&
      (one.limit < 0 || (one.limit === 0 && one.operator === "<")),
  );
  return (
    found &&
    `\`${writeCondition(found)}\` needs a lower bound to approve anything, such as \`${found.path} between -100 and -1\``
  );
}
