import type { ReactNode } from "react";
import { RefreshPeriodically } from "@/app/_ui/keep-looking";
import { Notice } from "@/app/_ui/notice";
import { Section } from "@/app/_ui/panes";
import { Pager, Rows } from "@/app/_ui/rows";
import { listFailedJobs, listWorkers } from "@/lib/operations/system";
import { orNotFound, pageAt, readPage } from "../../_server/reading";
import { JobRow } from "./_components/job-row";
import { WorkerRow } from "./_components/worker-row";

export default async function SystemPage(props: PageProps<"/settings/system">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const workers = await orNotFound(listWorkers(actor, pageAt(params.workers)));
  const jobs = await orNotFound(listFailedJobs(actor, pageAt(params.jobs)));
  const whole = !params.workers && !workers.next;
  return (
    <>
      {/* A heartbeat changes no freshness token, or every open page would render again with each. */}
      <RefreshPeriodically />
      {whole && workers.items.every(({ status }) => status === "silent") && (
        <Notice tone="danger" title="No worker is running">
          <p>
            Nothing is sent to agents, and no task is followed, until <code>taskbay worker</code> runs.
          </p>
        </Notice>
      )}
      <Section title="Workers" hint="They send messages, follow tasks and deliver notifications.">
        <Rows label="Workers" empty="None has reported in the last hour.">
          {workers.items.map((worker) => (
            <WorkerRow key={worker.id} {...worker} />
          ))}
        </Rows>
        <Pager name="workers" params={params} next={workers.next} />
      </Section>
      <Section title="Jobs that went wrong" hint="A retry never sends a message to an agent twice.">
        <Rows label="Jobs" empty="None has failed, and none is being tried again.">
          {jobs.items.map((job) => (
            <JobRow key={`${job.topic}/${job.id}`} {...job} />
          ))}
        </Rows>
        <Pager name="jobs" params={params} next={jobs.next} />
      </Section>
    </>
  );
}
