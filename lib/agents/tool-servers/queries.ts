import { isAdministrator } from "@/lib/access";
import { toolNameSchema } from "@/lib/model/tool-definition";
import type { Actor } from "@/lib/platform/actor";
import { type Db, db, type Row, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { MiB } from "@/lib/platform/limits";
import { type Page, readCursor, toPage } from "@/lib/platform/paging";
import type { AgentRow } from "../agent-row";
import { readableAgent } from "../queries";
import type { Tool } from "./entities";
import type { ToolFilter, ToolStatus, ToolView } from "./schemas";

const UNACCEPTED = sql`t.digest is distinct from t.accepted_digest and t.presence <> 'gone'`;

export function statusOf({ digest, acceptedDigest }: Pick<Tool, "digest" | "acceptedDigest">): ToolStatus {
  if (!acceptedDigest) return "new";
  return digest === acceptedDigest ? "accepted" : "changed";
}

function toToolView({ manageable }: AgentRow, tool: Row<Tool>): ToolView {
  const { name, presence, digest, acceptedDefinition: accepted } = tool;
  const status = statusOf(tool);
  return {
    name,
    status,
    presence,
    definition: JSON.parse(tool.definition),
    digest,
    acceptedDefinition: manageable && status === "changed" && accepted ? JSON.parse(accepted) : null,
    changedAt: tool.changedAt.toISOString(),
  };
}

export function requireHasTools({ protocol, displayName }: AgentRow): void {
  if (protocol !== "a2a") return;
  throw new TaskbayError("agent_unsupported", `${displayName} is an A2A agent, so it has no list of tools.`);
}

/** The console shows each definition whole, which takes several times its size. */
const DEFINITION_BYTES_PER_PAGE = MiB;

export async function listTools(
  actor: Actor,
  agentId: string,
  { status, limit, cursor }: ToolFilter,
): Promise<Page<ToolView>> {
  const agent = await readableAgent(db(), actor, agentId);
  requireHasTools(agent);
  const which = { accepted: sql`t.digest = t.accepted_digest`, unaccepted: UNACCEPTED, any: sql`true` };
  const rows = await db().query(sql<Row<Tool>>`
    select * from tools t
    where agent_id = ${agent.id} and ${which[status ?? "any"]} and name > ${readCursor(toolNameSchema, cursor) ?? ""}
    order by name limit ${limit + 1}`);
  let bytes = 0;
  const fitting = rows.filter(
    (row) => (bytes += Buffer.byteLength(row.definition)) <= DEFINITION_BYTES_PER_PAGE,
  );
  const views = rows.slice(0, fitting.length + 1).map((row) => toToolView(agent, row));
  return toPage(views, Math.min(limit, fitting.length), ({ name }) => name);
}

/** A digest covers the tool's name, so it stands for one definition of one tool. */
export async function toolsWithDigests(db: Db, agent: AgentRow, digests: string[]): Promise<ToolView[]> {
  const rows = await db.query(
    sql<
      Row<Tool>
    >`select * from tools where agent_id = ${agent.id} and digest = any(${digests}::text[]) order by name`,
  );
  if (rows.length === new Set(digests).size) return rows.map((row) => toToolView(agent, row));
  throw new TaskbayError(
    "tool_changed",
    "A tool has changed since you saw it, so nothing was saved. Read its definition again.",
  );
}

export async function countTools(
  actor: Actor,
  agentId: string,
): Promise<{ all: number; unaccepted: number }> {
  const { id } = await readableAgent(db(), actor, agentId);
  return db().queryOne(sql`
    select count(*) as "all", count(*) filter (where ${UNACCEPTED}) as unaccepted
    from tools t where agent_id = ${id} and presence <> 'gone'`);
}

/** The enabled agents whose tools wait for the actor to accept them. */
export async function agentsWithUnacceptedTools(
  actor: Actor,
): Promise<{ id: string; name: string; count: number }[]> {
  if (!isAdministrator(actor)) return [];
  return db().query(sql`
    select a.id, a.display_name as name, count(*) from agents a join tools t on t.agent_id = a.id
    where a.organization_id = ${actor.organizationId} and a.enabled and ${UNACCEPTED}
    group by a.id order by lower(a.display_name), a.id`);
}
