import { lettersOf, spaced } from "./spelling";
import { addressIn } from "./urls";

/** Phone and account numbers are grouped in many ways, and dates and versions may have zeros and letters added. */
export function mayHaveNumber(found: string, isWhole: boolean): (wanted: string) => boolean {
  const [ungrouped, groups, asAddress] = [
    lettersOf(found),
    groupsOf(found),
    groupsOf(addressIn(found) ?? ""),
  ];
  return (wanted) => {
    const digits = wanted.replace(/\D/g, "").length;
    if (digits === 0) return false;
    const wantedGroups = groupsOf(wanted.replace(/^v(?=\d)/i, ""));
    // A short number is part of many others, so it counts only as a group of its own.
    const mayBeRegrouped = lettersOf(wanted).length >= (isWhole ? 7 : 4);
    const hasSeveralGroups = wantedGroups.trim().includes(" ");
    return (
      [found, found.replace(/^0o/i, "")].some((one) => Number(one) === Number(wanted)) ||
      (mayBeRegrouped && ungrouped.includes(lettersOf(wanted))) ||
      (wanted.startsWith("+") && ungrouped.replace(/^\D*0*/, "").startsWith(lettersOf(wanted))) ||
      // A phone number can be dialled without its country.
      (/^\+/.test(wanted) && digits >= 10 && ungrouped.includes(lettersOf(wanted).slice(-8))) ||
      (/^\d+\./.test(wanted) && asAddress.startsWith(wantedGroups)) ||
      (/^v?\d/i.test(wanted) && hasSeveralGroups && groups.includes(wantedGroups))
    );
  };
}

/** " 2026 12 5 t 9 " for "2026-12-05T09". */
function groupsOf(text: string): string {
  const cut = spaced(text).replace(/(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)/g, " ");
  return ` ${cut.replace(/\b0+(?=\d)/g, "").trim()} `;
}
