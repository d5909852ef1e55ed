import { readdirSync, readFileSync } from "node:fs";

/** What processes use, by Linux's own accounts. */

const MS_PER_TICK = 10;

/** The fields after the name, which may hold spaces. */
const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");

/** Processor time so far, of the process and of its children, living or ended. */
export function cpuMs(pid) {
  const children = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const family = children.flatMap((other) => {
    try {
      const stat = statOf(other);
      return Number(other) === pid || Number(stat[1]) === pid ? [stat] : [];
    } catch {
      // It ended meanwhile.
      return [];
    }
  });
  return (
    MS_PER_TICK * family.flatMap((stat) => stat.slice(11, 15)).reduce((sum, ticks) => sum + Number(ticks), 0)
  );
}

/** `VmRSS` is what is resident now, and `VmHWM` the most that ever was. */
export function megabytes(pid, kind = "VmRSS") {
  const [, kibibytes] = new RegExp(`${kind}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return (kibibytes * 1024) / 1e6;
}

export async function postmasterPid({ pool }) {
  return parseInt((await pool.query("select pg_read_file('postmaster.pid') as text")).rows[0].text);
}
