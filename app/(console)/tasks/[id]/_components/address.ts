import { type PageChoice, pageChoiceSchema } from "@/lib/tasks";
import { currentPath } from "../../../_server/actor";

/** The address of whichever page shows the timeline. Its links change their own parameters and keep the others. */
export interface Address {
  with(changes: Record<string, string | null>): string;
  /** The section that is open of one long message or artifact. The others show their last. */
  sectionOf(itemKey: string): number | null;
}

const currentUrl = async (): Promise<URL> => new URL(await currentPath(), "http://here");

export async function currentAddress(): Promise<Address> {
  const { pathname, searchParams } = await currentUrl();
  const [, key, section] = /^(\d+)-([1-9]\d*)$/.exec(searchParams.get("section") ?? "") ?? [];
  return {
    with(changes) {
      const params = new URLSearchParams(searchParams);
      for (const [name, value] of Object.entries(changes)) {
        if (value === null) params.delete(name);
        else params.set(name, value);
      }
      return params.size > 0 ? `${pathname}?${params}` : pathname;
    },
    sectionOf: (itemKey) => (itemKey === key ? Number(section) : null),
  };
}

export async function timelinePage(): Promise<PageChoice> {
  return pageChoiceSchema.catch("last").parse((await currentUrl()).searchParams.get("timeline"));
}
