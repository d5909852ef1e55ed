import { setTimeout as sleep } from "node:timers/promises";
import { coalesce, type Coalesced } from "./coalesce";
import { db, type Sql } from "./db";
import { hasCode, messageOf } from "./errors";
import { excerpt } from "./json";
import {
  backoff,
  claimDue,
  expireAll,
  type Lease,
  leaseLost,
  type Next,
  type Queue,
  release,
  renew,
} from "./leases";
import { log } from "./log";
import { runtime } from "./runtime";
import { onSignal } from "./signals";

const POLL_MS = 1000;
const CLAIM_BATCH = 100;
const SHUTDOWN_GRACE_MS = 10_000;

export interface Job {
  lease: Lease;
  /** Aborts when the lease is lost or the process stops. */
  signal: AbortSignal;
  worker: Worker;
}

export interface Loop<Row = unknown> {
  queue: Queue;
  eligible?: Sql;
  /** Whether a stopping worker lets these jobs finish, because cutting one short would lose an answer. */
  finishOnStop?: boolean;
  /** The most that one worker runs at a time, for jobs that wait on nobody and can all be due at once. */
  atOnce?: number;
  run(row: Row, job: Job): Promise<Next>;
}

interface Running {
  lease: Lease;
  abort: AbortController;
  ended: Promise<void>;
}

/** Claims due rows and runs each as a job of its own, so a slow one delays no other. */
export class Worker {
  private readonly running = new Set<Running>();
  private readonly claimers = new Map<string, Coalesced>();
  private readonly renewer = coalesce("renewing leases", 0, () => this.renewLeases());
  private readonly cleanups: (() => void)[] = [];
  private readonly timers = new Set<NodeJS.Timeout>();
  private phase: "running" | "finishing" | "stopped" = "running";

  constructor(private readonly loops: Loop[]) {}

  async start(): Promise<this> {
    const { config, database } = runtime();
    for (const loop of this.loops) {
      if (database.embedded) await expireAll(db(), loop.queue);
      const claimer = coalesce(`claiming ${loop.queue.table}`, 1, () => this.claim(loop));
      this.claimers.set(loop.queue.table, claimer);
      this.cleanups.push(onSignal(loop.queue.table, claimer.request));
      this.timers.add(setInterval(claimer.request, POLL_MS));
      claimer.request();
    }
    const renewal = setInterval(this.renewer.request, config.leaseMs / 4);
    this.cleanups.push(() => clearInterval(renewal));
    return this;
  }

  /** Runs `work` under a lease, which is renewed meanwhile and released with what `work` returns. */
  spawn(lease: Lease, work: (job: Job) => Promise<Next>): void {
    const abort = new AbortController();
    if (this.phase === "stopped") abort.abort();
    const ended = this.perform(work, { lease, signal: abort.signal, worker: this });
    const entry = { lease, abort, ended };
    this.running.add(entry);
    void ended.then(() => this.running.delete(entry));
  }

  /** How many jobs are running, by table. */
  load(): Record<string, number> {
    return Object.fromEntries(this.loops.map(({ queue }) => [queue.table, this.runningIn(queue).length]));
  }

  async stop(): Promise<void> {
    this.phase = "finishing";
    await Promise.all([...this.claimers.values()].map((claimer) => claimer.settled()));
    const patient = this.loops.filter((loop) => loop.finishOnStop).map(({ queue }) => queue);
    const finishing = [...this.running].filter(({ lease }) => patient.includes(lease.queue));
    await Promise.race([
      Promise.all(finishing.map(({ ended }) => ended)),
      sleep(SHUTDOWN_GRACE_MS, null, { ref: false }),
    ]);

    this.phase = "stopped";
    for (const { abort } of this.running) abort.abort(new Error("Taskbay was stopped"));
    while (this.running.size > 0) await Promise.all([...this.running].map(({ ended }) => ended));
    for (const timer of this.timers) clearTimeout(timer);
    for (const cleanup of this.cleanups) cleanup();
    await this.renewer.settled();
  }

  private async claim(loop: Loop): Promise<void> {
    if (this.phase !== "running") return;
    const room = loop.atOnce ? loop.atOnce - this.runningIn(loop.queue).length : CLAIM_BATCH;
    if (room <= 0) return;
    const claimed = await claimDue(db(), loop.queue, room, loop.eligible);
    for (const { lease, row } of claimed) this.spawn(lease, (job) => loop.run(row, job));
    if (claimed.length === CLAIM_BATCH) this.claimers.get(loop.queue.table)?.request();
  }

  private runningIn(queue: Queue): Running[] {
    return [...this.running].filter(({ lease }) => lease.queue === queue);
  }

  private async perform(work: (job: Job) => Promise<Next>, job: Job): Promise<void> {
    const { lease, signal } = job;
    const context = { queue: lease.queue.table, id: lease.id };
    const next = await work(job).catch((error: unknown): Next => {
      if (signal.aborted || hasCode(error, "lease_lost")) return { againInMs: 0 };
      log.error({ err: error, ...context }, "job failed");
      return { againInMs: backoff(lease.attempts, 1000, 60_000), error: excerpt(messageOf(error), 500) };
    });
    try {
      await release(db(), lease, next);
    } catch (error) {
      log.error({ err: error, ...context }, "could not release a lease; it will expire");
    }
    // This row may have been woken meanwhile, or have held up the next one in its lane.
    this.claimers.get(lease.queue.table)?.request();
    const againInMs = (next === "done" ? null : next.againInMs) ?? Infinity;
    if (againInMs < POLL_MS) this.claimAfter(againInMs, lease.queue);
  }

  private claimAfter(ms: number, { table }: Queue): void {
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      this.claimers.get(table)?.request();
    }, ms + 5);
    this.timers.add(timer);
  }

  private async renewLeases(): Promise<void> {
    for (const { queue } of this.loops) {
      const jobs = this.runningIn(queue);
      if (jobs.length === 0) continue;
      const lost = new Set(
        await renew(
          db(),
          queue,
          jobs.map(({ lease }) => lease),
        ),
      );
      for (const { lease, abort } of jobs) if (lost.has(lease)) abort.abort(leaseLost());
    }
  }
}
