import { Radio, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Chip } from "@/app/_ui/chip";
import { Row } from "@/app/_ui/rows";
import { Status } from "@/app/_ui/status";
import { Time } from "@/app/_ui/time";
import type { WorkerView } from "@/lib/operations/system";
import { plural } from "@/lib/platform/plural";

export function WorkerRow(worker: WorkerView): ReactNode {
  const { id, status, host, pid, version, servesConsole, startedAt, seenAt, load } = worker;
  return (
    <Row
      title={
        <>
          <bdi>{host ?? `Worker ${id.slice(-6)}`}</bdi>
          <Chip>{servesConsole ? "With the console" : "Separate"}</Chip>
          {status === "live" ? (
            <Status icon={Radio} tone="success" label="Running" />
          ) : (
            <Status icon={Unplug} tone="warning" label="Not responding" />
          )}
        </>
      }
      detail={
        <>
          {load && status === "live" && <p>{describe(load)}</p>}
          Version {version} · {pid !== null && `Process ${pid} · `}Started <Time iso={startedAt} /> · Last
          seen <Time iso={seenAt} seconds />
        </>
      }
    />
  );
}

function describe({ task_subscriptions: tasks = 0, ...others }: Record<string, number>): string {
  const jobs = Object.values(others).reduce((sum, count) => sum + count, 0);
  if (tasks + jobs === 0) return "Idle";
  return `Following ${plural(tasks, "task")}, and running ${plural(jobs, "other job")}`;
}
