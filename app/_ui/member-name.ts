interface Named {
  name: string;
  distinctName?: string | null;
}

/** What to call a member on a page, so that two with the same name can be told apart. */
export function memberName(member: Named): string;
export function memberName(member: Named | null | undefined): string | undefined;
export function memberName(member: Named | null | undefined): string | undefined {
  return member?.distinctName ?? member?.name;
}
