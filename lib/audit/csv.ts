import { stringify } from "csv-stringify/sync";
import type { ChainedEvent } from "./chain";
import { actorName, summaryOf } from "./wording";

const COLUMNS: Record<string, (event: ChainedEvent) => string | number | null | undefined> = {
  position: (event) => event.position,
  time: (event) => event.createdAt,
  action: (event) => event.action,
  actor: (event) => asText(actorName(event)),
  summary: summaryOf,
  agent: (event) => asText(event.names.agent),
  actor_type: (event) => event.actorType,
  actor_user_id: (event) => event.actorUserId,
  token: (event) => asText(event.names.token),
  token_id: (event) => event.actorTokenId,
  agent_id: (event) => event.agentId,
  task_id: (event) => event.taskId,
  target_id: (event) => event.targetId,
  details: (event) => JSON.stringify(event.details),
  hash: (event) => event.hash,
};

/** A formula, a number, a date or a truth value to a spreadsheet. All but the last two start with no letter. */
const NOT_TEXT = /^(\P{L}|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*[\s./-]*\d)/iu;

/** A spreadsheet that splits at semicolons or tabs ignores our quotes, and starts a cell in mid-text. */
const INNER_FORMULA = /(?<=[;\t\r\n][\s"]*)(?=[=+\-@＝＋－＠])/g;

/** For what a person or an agent chose. A spreadsheet takes whatever follows an apostrophe as text. */
function asText(text: string | undefined): string | undefined {
  return text && NOT_TEXT.test(text) ? `'${text}` : text;
}

function write(events: ChainedEvent[], first = false): string {
  const rows = events.map((event) => Object.values(COLUMNS).map((cellOf) => cellOf(event)));
  return stringify(rows, {
    columns: Object.keys(COLUMNS),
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
  for await (const events of batches) yield write(events);
}
