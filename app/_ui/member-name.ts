import type { NamedMember } from "@/lib/access";

/** What to call a member on a page, so that two with the same name can be told apart. */
export function memberName({ name, distinctName }: Pick<NamedMember, "name" | "distinctName">): string {
  return distinctName ?? name;
}
