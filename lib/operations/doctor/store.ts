import { lookup } from "node:dns/promises";
import { existsSync } from "node:fs";
import { presentIssuer } from "@/lib/access";
import { db, only, sql } from "@/lib/platform/db";
import { orSilence } from "@/lib/platform/deadline";
import { egressPolicy } from "@/lib/platform/egress";
import { refusalOf } from "@/lib/platform/egress-policy";
import { excerpt } from "@/lib/platform/json";
import { keyRing, secretsFile } from "@/lib/platform/key-ring";
import { runtime } from "@/lib/platform/runtime";
import { literalAddress } from "@/lib/platform/web-address";
import { sealedTables } from "../rotate-keys";
import { OUTBOX_LAG, TROUBLED_JOBS } from "../system/queues";
import { VERSION } from "../system/version";
import { LIVE } from "../system/workers";
import { failure, ok, orWell, type Verdict, warning } from "./finding";

/** What the rows say about the settings, and about the processes that run. */

const STUCK_SECONDS = 60;
const LOOKUP_MS = 10_000;

/** A key's ID is its hash, so nothing has to be decrypted. */
export async function checkVault(): Promise<Verdict> {
  const ring = (await keyRing()).map(({ id }) => id);
  let [total, lost] = [0, 0];
  const missing = new Set<string>();
  for (const { name } of await sealedTables(db())) {
    const keys = await db().query(sql<{ keyId: string; count: number }>`
      select key_id, count(*)::int from ${sql.table(name)} where key_id is not null group by key_id`);
    for (const { keyId, count } of keys) {
      total += count;
      if (ring.includes(keyId)) continue;
      lost += count;
      missing.add(keyId);
    }
  }
  if (lost === 0) return ok(`Taskbay has the key of every stored secret (${total}).`);
  const file = secretsFile();
  return failure(
    `Stored secrets under a key that Taskbay does not have (${[...missing].join(", ")}): ${lost} of ${total}.`,
    runtime().config.vaultKeys.length === 0
      ? `Set A2A_VAULT_KEYS as the server has it, or put the earlier ${file} back.`
      : `Add ${existsSync(file) ? `the keys in ${file}` : "the earlier key"} to the end of A2A_VAULT_KEYS.`,
  );
}

export async function checkLocalIdentity(): Promise<Verdict> {
  const issuer = await presentIssuer(db());
  if (!issuer) return ok("There is no sign-in: Taskbay listens on loopback, for whoever has the local key.");
  return failure(
    `People have signed in to this store through ${issuer}, but sign-in is not set up, so Taskbay refuses to start.`,
    "Set A2A_OIDC_ISSUER, A2A_OIDC_CLIENT_ID and A2A_OIDC_CLIENT_SECRET, or start with --local-identity.",
  );
}

/** Only a warning, because this is also run before the first start. Work that waits is the failure. */
export async function checkWorkers(): Promise<Verdict> {
  const live = await db().query(
    sql<{ version: string }>`select version from worker_heartbeats where ${LIVE}`,
  );
  if (live.length === 0) {
    return warning(
      "No worker is running, so nothing is sent to agents.",
      "Run `taskbay worker`, or `taskbay start` without --no-worker.",
    );
  }
  const other = live.find(({ version }) => version !== VERSION);
  return other
    ? warning(`A worker runs Taskbay ${other.version}, and this is ${VERSION}.`, "Finish the upgrade.")
    : ok(`Workers running: ${live.length}.`);
}

export async function checkJobs(): Promise<Verdict[]> {
  const { lag, troubled } = only(
    await db().query(sql<{ lag: number; troubled: number }>`
      select ${OUTBOX_LAG} as lag, (select count(*)::int from (${TROUBLED_JOBS}) jobs) as troubled`),
  );
  // An embedded database can be opened only while its worker is stopped.
  const stuck = lag > STUCK_SECONDS && !runtime().database.embedded;
  return orWell(
    [
      stuck &&
        failure(
          `The outbox is stuck: a message has waited ${Math.round(lag)} s for a worker.`,
          "Run `taskbay worker`. If one runs, read its log, and upgrade it if it is older than the console.",
        ),
      troubled > 0 &&
        warning(
          `Jobs that have failed or keep failing: ${troubled}.`,
          "Settings → System shows each organization's, with their errors.",
        ),
    ],
    "No job is stuck or failing.",
  );
}

/** The guard's verdict under these settings. Names are looked up, and no agent is called. */
export async function checkAgents(): Promise<Verdict[]> {
  const agents = await db().query(sql<{ name: string; cardUrl: string; url: string | null }>`
    select display_name as name, card_url, route_json ->> 'url' as url from agents
    where enabled and not sample and card_url is not null order by id`);
  const origins = new Map(
    agents.flatMap(({ name, cardUrl, url }) =>
      [cardUrl, url ?? cardUrl].map((one) => [new URL(one).origin, name] as const),
    ),
  );
  const verdicts = [...origins].map(([origin, name]) =>
    checkOrigin(origin, `the agent "${excerpt(name, 60)}"`),
  );
  return orWell(
    await Promise.all(verdicts),
    `The egress guard lets Taskbay call every enabled agent (${agents.length}).`,
  );
}

async function checkOrigin(origin: string, agent: string): Promise<Verdict | false> {
  const { hostname } = new URL(origin);
  const finding = lookup(literalAddress(hostname) ?? hostname, { all: true }).catch(() => null);
  const addresses = await orSilence(finding, LOOKUP_MS);
  if (!addresses)
    return warning(`${hostname}, the host of ${agent}, does not resolve.`, "Check this machine's DNS.");
  const policy = egressPolicy();
  const refused = addresses.find(({ address }) => refusalOf(policy, origin, address));
  if (!refused) return false;
  const allowable = !refusalOf({ ...policy, allowPrivate: true }, origin, refused.address);
  return failure(
    `The egress guard refuses ${agent} at ${origin}: ${refused.address} is ${allowable ? "a private address" : "never called"}.`,
    allowable
      ? `Add ${origin} to A2A_ALLOWED_AGENT_ORIGINS.`
      : "Move the agent to another address, or disable it.",
  );
}
