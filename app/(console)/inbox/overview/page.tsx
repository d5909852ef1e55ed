import type { ReactNode } from "react";
import { Bars, Legend } from "@/app/_ui/bars";
import { FilterForm } from "@/app/_ui/filter-form";
import { formatDuration } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { Status } from "@/app/_ui/status";
import { getOverview, type Overview, overviewQuerySchema } from "@/lib/inbox";
import { parseInput } from "@/lib/platform/input";
import { plural } from "@/lib/platform/plural";
import { orNotFound, readPage } from "../../_server/reading";
import { inboxUrl } from "../_components/address";
import { KIND_LOOKS } from "../_components/looks";
import { AddTimeZoneToUrl } from "./add-time-zone-to-url";

const OUTCOMES = [
  { name: "Completed", colour: "bg-success" },
  { name: "Failed or declined", colour: "bg-danger" },
  { name: "Cancelled", colour: "bg-control" },
];

const PERIODS = {
  name: "days",
  label: "Period",
  options: ["", "7", "30", "90"].map((value) => [value, `Last ${value || 14} days`] as const),
};

const duration = (seconds: number): string =>
  seconds < 59.5 ? `${Math.round(seconds)} s` : formatDuration(seconds);

export default async function OverviewPage(props: PageProps<"/inbox/overview">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const { days: period, tz } = params;
  const read = async (): Promise<Overview> =>
    getOverview(actor, parseInput(overviewQuerySchema, { days: period, timeZone: tz }));
  const { waiting, overdue, days, decisions, agents } = await orNotFound(read());
  const total = waiting.reduce((sum, { count }) => sum + count, 0);
  const dayName = (at: number): string =>
    new Date(days[at] ?? 0).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

  return (
    <>
      <PageHeader title="Overview" parent={{ href: "/inbox", label: "Inbox" }}>
        <FilterForm choices={[PERIODS]} kept={["tz"]} />
      </PageHeader>
      <PageBody narrow>
        {!tz && <AddTimeZoneToUrl />}
        <dl className="grid grid-cols-3 divide-x rounded-lg border">
          <Figure label="Waiting now">{total}</Figure>
          <Figure label="Overdue">
            <Link
              href={inboxUrl({ view: "overdue" })}
              className={`hover:underline ${overdue > 0 ? "text-danger" : ""}`}
            >
              {overdue}
            </Link>
          </Figure>
          <Figure label="Time to decision">
            {decisions.medianSeconds === null ? "–" : duration(decisions.medianSeconds)}
          </Figure>
        </dl>
        <Section title="Waiting now" hint="For anyone, among the tasks that you can see.">
          {total === 0 && <p className="text-ink-2">Nothing is waiting.</p>}
          {waiting.map(({ kind, count }) => (
            <Link
              key={kind}
              href={inboxUrl({ view: "all", kind })}
              className="flex min-h-touch items-center gap-3 hover:bg-subtle md:min-h-7"
            >
              <span className="w-36 shrink-0">
                <Status {...KIND_LOOKS[kind]} />
              </span>
              <span className="flex-1">
                <span
                  className="block h-3 min-w-0.5 bg-accent"
                  style={{ width: `${(count / total) * 100}%` }}
                />
              </span>
              <span className="w-10 text-end tabular-nums">{count}</span>
            </Link>
          ))}
        </Section>
        <Section
          title="Time to decision"
          hint={`The median of each day. People made ${plural(decisions.count, "decision")}.`}
        >
          {decisions.count > 0 && (
            <Bars
              label="Time to decision"
              series={[{ name: "Median", colour: "bg-accent" }]}
              columns={decisions.byDay.map(({ medianSeconds }, at) => ({
                name: dayName(at),
                values: medianSeconds === null ? [] : [medianSeconds],
              }))}
              format={duration}
            />
          )}
        </Section>
        <Section
          title="Outcomes by agent"
          hint={`Tasks that ended each day, in ${tz?.replaceAll("_", " ") ?? "UTC"}.`}
        >
          {agents.length > 0 ? (
            <Legend series={OUTCOMES} />
          ) : (
            <p className="text-ink-2">No task ended in this period.</p>
          )}
          <div className="grid gap-4 md:grid-cols-2">
            {agents.map(({ id, name, byDay }) => (
              <div key={id} className="min-w-0 space-y-1 rounded-lg border p-3">
                <h3 className="truncate font-medium" dir="auto">
                  {name}
                </h3>
                <Bars
                  label={`Outcomes of ${name}`}
                  series={OUTCOMES}
                  columns={byDay.map(({ completed, failed, canceled }, at) => ({
                    name: dayName(at),
                    values: [completed, failed, canceled],
                  }))}
                />
              </div>
            ))}
          </div>
        </Section>
      </PageBody>
    </>
  );
}

function Figure({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col justify-between p-3 md:p-4">
      <dt className="text-xs text-ink-2">{label}</dt>
      <dd className="text-lg font-semibold tabular-nums md:text-xl">{children}</dd>
    </div>
  );
}
