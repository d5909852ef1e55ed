import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { runTaskbay, startSeparateWorker, startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { execute, startPostgres } from "../support/postgres";

/** One place in the fleet, which its supervisor fills again after each kill. */
class Member {
  constructor(launch, fleet) {
    this.launch = launch;
    this.fleet = fleet;
  }

  /** A process that starts while the database is down exits, and is started again. */
  async start() {
    const started = (this.process = await eventually(this.launch, 120_000));
    void started.exited.then((status) => {
      const lines = started.output.stderr.split("\n").filter(Boolean);
      this.fleet.complaints.push(...lines.filter((line) => !/^{"level":[234]0,/.test(line)));
      if (started === this.process)
        this.fleet.deaths.push(`It exited with ${status}: ${lines.slice(-20).join("\n")}`);
    });
    return this;
  }

  async end(how = "crash") {
    const ending = this.process;
    this.process = null;
    await ending?.[how]();
  }

  signal(name) {
    process.kill(this.process.pid, name);
  }
}

/** Two web processes and three workers on one PostgreSQL. */
export async function startFleet({ leaseSeconds, workerBin }, onEnd) {
  const cluster = await startPostgres({ durable: true });
  const dataDir = mkdtempSync(path.join(tmpdir(), "taskbay-chaos-"));
  const settings = {
    A2A_DATABASE_URL: `${cluster.url}/taskbay`,
    A2A_DATA_DIR: dataDir,
    A2A_LEASE_SECONDS: String(leaseSeconds),
    A2A_POLLS_PER_SECOND: "100",
    A2A_RATE_LIMIT_READS: "1000000",
  };
  const fleet = { cluster, complaints: [], deaths: [] };
  fleet.webs = [1, 2].map(() => new Member(() => startServer(settings, ["--no-worker"]), fleet));
  fleet.workers = [1, 2, 3].map(() => new Member(() => startSeparateWorker(settings, [], workerBin), fleet));
  fleet.run = (...args) => runTaskbay(args, settings);
  fleet.query = async (statement) => (await execute(settings.A2A_DATABASE_URL, statement)).rows;

  const members = [...fleet.webs, ...fleet.workers];
  onEnd(async () => {
    await Promise.all(members.map((member) => member.end()));
    await cluster.stop();
    rmSync(dataDir, { recursive: true });
  });
  await execute(`${cluster.url}/postgres`, "create database taskbay");
  await Promise.all(members.map((member) => member.start()));
  return fleet;
}
