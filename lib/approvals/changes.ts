import { type Action, callsOf, sectionsOf } from "@/lib/model/actions";
import { titleOfCall } from "@/lib/model/call-title";
import { excerpt } from "@/lib/platform/json";
import { changesTo } from "./changed-values";

/** A stored title, with the action that it was written for if that has been edited since. */
export interface TitleSource {
  title: string;
  edit: { from: Action; to: Action } | null;
}

/** A sum such as $300 or $4,820.00. Any other number in a title could be an order's or a date's. */
const SUM = /(?<=\p{Sc})\d+(?:,\d{3})*(?:\.\d{1,2})?(?![.,]?[\p{L}\p{N}])/gu;
const NAME_OF_A_SUM = /amount|total|price|cost|sum|fee/i;
const MOST_CHANGES_NAMED = 3;

/** The title for people to read. After an edit it gives the new values, or it would name what is no longer asked for. */
export function displayTitle({ title, edit }: TitleSource): string {
  if (!edit) return title;
  const changes = changesTo(
    sectionsOf(edit.from),
    sectionsOf(edit.to).map(({ values }) => values),
  );
  const [titleBefore, titleNow] = [edit.from, edit.to].map((action) =>
    callsOf(action)
      .map(({ name, args }) => titleOfCall(name, args))
      .join(),
  );
  // Taskbay wrote this title from the arguments, so it can write it again.
  if (title === titleBefore && titleNow !== title) return `${titleNow} (edited)`;
  const [sum, ...otherSums] = title.match(SUM) ?? [];
  const isSum = (value: unknown): boolean =>
    otherSums.length === 0 && value === Number(sum?.replaceAll(",", ""));
  const stated = sectionsOf(edit.from).flatMap(({ values }) => Object.values(values).filter(isSum));
  const ofSum = changes.find(
    ({ label, before, after }) =>
      stated.length === 1 && NAME_OF_A_SUM.test(label) && isSum(before) && typeof after === "number",
  );
  const named = changes
    .filter((change) => change !== ofSum)
    .map(({ label, after }) => {
      const now = after === undefined ? "removed" : `is now ${excerpt(JSON.stringify(after), 40)}`;
      return `${excerpt(label, 40)} ${now}`;
    });
  if (named.length > MOST_CHANGES_NAMED) named.splice(MOST_CHANGES_NAMED, Infinity, "and more");
  const current = ofSum ? title.replace(SUM, JSON.stringify(ofSum.after).replace(/\.\d$/, "$&0")) : title;
  // Short enough that a list which cuts long titles still shows the mark.
  return `${excerpt(current, 120)} (edited${named.length > 0 ? `: ${named.join(", ")}` : ""})`;
}
