import { stringify } from "csv-stringify/sync";
import type { ChainedEvent } from "./chain";
import { actorName, summaryOf } from "./wording";

const COLUMNS = [
  "position",
  "time",
  "action",
  "actor",
  "summary",
  "agent",
  "actor_type",
  "actor_user_id",
  "token",
  "token_id",
  "agent_id",
  "task_id",
  "target_id",
  "details",
  "hash",
] as const;
type CsvRow = Record<(typeof COLUMNS)[number], string | number | null | undefined>;

/** A formula, a number, a date or a truth value to a spreadsheet. All but the last two start with no letter. */
const NOT_TEXT = /^(\P{L}|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*[\s./-]*\d)/iu;

/** A spreadsheet that splits at semicolons or tabs ignores our quotes, and starts a cell in mid-text. */
const INNER_FORMULA = /(?<=[;\t\r\n][\s"]*)(?=[=+\-@＝＋－＠])/g;

/** For what a person or an agent chose. A spreadsheet takes whatever follows an apostrophe as text. */
function asText(text: string | undefined): string | undefined {
  return text && NOT_TEXT.test(text) ? `'${text}` : text;
}

function toRow(event: ChainedEvent): CsvRow {
  return {
    position: event.position,
    time: event.createdAt,
    action: event.action,
    actor: asText(actorName(event)),
    summary: summaryOf(event),
    agent: asText(event.names.agent),
    actor_type: event.actorType,
    actor_user_id: event.actorUserId,
    token: asText(event.names.token),
    token_id: event.actorTokenId,
    agent_id: event.agentId,
    task_id: event.taskId,
    target_id: event.targetId,
    details: JSON.stringify(event.details),
    hash: event.hash,
  };
}

function write(rows: CsvRow[], first = false): string {
  return stringify(rows, {
    columns: COLUMNS,
    header: first,
    bom: first,
    record_delimiter: "windows",
    quoted_match: /[\r\n]/,
    escape_formulas: true,
    cast: { string: (text) => text.replace(INNER_FORMULA, "'") },
  });
}

export async function* toCsv(batches: AsyncIterable<ChainedEvent[]>): AsyncGenerator<string> {
  yield write([], true);
  for await (const events of batches) yield write(events.map(toRow));
}
