import "server-only";
import { notFound } from "next/navigation";
import type { MemberActor } from "@/lib/platform/actor";
import { hasCode } from "@/lib/platform/errors";
import type { Page, PageQuery } from "@/lib/platform/paging";
import { currentActor } from "./actor";

export type Params = Record<string, string | undefined>;
export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

/** One page of a list, and the parameters that its pager keeps. */
export interface ListProps<Item> {
  page: Page<Item>;
  params: Params;
}

/** The parameters that have a value; of a repeated one, the first. */
export async function readParams(searchParams: SearchParams): Promise<Params> {
  return Object.fromEntries(
    Object.entries(await searchParams).map(([name, value]) => [name, [value].flat()[0] || undefined]),
  );
}

/** What most pages begin with: who is looking, the parameters, and the named parts of the path. */
export async function readPage<Path>(props: {
  params: Promise<Path>;
  searchParams: SearchParams;
}): Promise<Path & { actor: MemberActor; params: Params }> {
  return {
    ...(await props.params),
    actor: await currentActor(),
    params: await readParams(props.searchParams),
  };
}

export function pageAt(cursor: string | undefined): PageQuery {
  return { limit: 50, cursor };
}

/** Shows the not-found page when the URL names nothing that the person may read. */
export function orNotFound<T>(reading: Promise<T>): Promise<T> {
  return reading.catch((error: unknown) => {
    if (hasCode(error, "not_found", "forbidden", "invalid_request")) notFound();
    throw error;
  });
}
