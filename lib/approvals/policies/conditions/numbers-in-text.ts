import { lettersOf, spaced } from "./spelling";
import { readUrl } from "./urls";

/** Phone and account numbers are grouped in many ways, and dates and versions may have zeros and letters added. */
export function mayHaveNumber(found: string, isWhole: boolean): (wanted: string) => boolean {
  // A number by itself, such as 167772165, can be an IP address.
  const address = found.length < 50 ? readUrl(`http://${found}`)?.hostname : "";
  const [ungrouped, groups, asAddress] = [lettersOf(found), groupsOf(found), groupsOf(address ?? "")];
  return (wanted) => {
    const digits = wanted.replace(/\D/g, "").length;
    if (digits === 0) return false;
    const wantedGroups = groupsOf(wanted.replace(/^v(?=\d)/i, ""));
    // A short number is part of many others, so it counts only as a group of its own.
    const mayBeRegrouped = lettersOf(wanted).length >= (isWhole ? 7 : 4);
    const hasSeveralGroups = wantedGroups.trim().includes(" ");
    return (
      Number(found) === Number(wanted) ||
      (mayBeRegrouped && ungrouped.includes(lettersOf(wanted))) ||
      (wanted.startsWith("+") && ungrouped.replace(/^\D*0*/, "").startsWith(lettersOf(wanted))) ||
      (/^v?\d/i.test(wanted) &&
        hasSeveralGroups &&
        (groups.includes(wantedGroups) || asAddress.startsWith(wantedGroups)))
    );
  };
}

/** " 2026 12 5 t 9 " for "2026-12-05T09". */
function groupsOf(text: string): string {
  const cut = spaced(text).replace(/(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)/g, " ");
  return ` ${cut.replace(/\b0+(?=\d)/g, "").trim()} `;
}
