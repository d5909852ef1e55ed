import { messages, parse, type PGlite, protocol, type Results } from "@electric-sql/pglite";
import { PREPARED_MARK } from "./prepared";

const { serialize } = protocol;

/** The commands that can change which columns a kept statement returns. */
const RESHAPING = ["ALTER", "DROP", "DO"];

interface Statement {
  /** Empty for one that is not kept. */
  name: string;
  description: messages.BackendMessage[];
}

/**
 * Runs statements on PGlite, and has it keep those marked by `prepared`. Its own `query` parses and plans each one
 * anew, which for most takes several times as long as running it.
 */
export class StatementRunner {
  private readonly kept = new Map<string, Statement>();

  constructor(private readonly pglite: PGlite) {}

  keeps(text: string): boolean {
    return text.startsWith(PREPARED_MARK);
  }

  /** It joins whatever transaction is open, so the caller must have waited for its turn. */
  run(text: string, parameters: unknown[] = []): Promise<Results<unknown>> {
    return this.pglite.runExclusive(async () => {
      const { name, description } = this.kept.get(text) ?? (await this.prepare(text));
      const types = parse.parseDescribeStatementResults(description);
      const values = parameters.map((value, at) => this.toText(value, types[at]));
      const answer = await this.send(serialize.bind({ statement: name, values }), serialize.execute());
      const [result = { rows: [], fields: [] }] = parse.parseResults(
        [...description, ...answer],
        this.pglite.parsers,
      );
      if (RESHAPING.includes(result.command ?? "")) this.kept.clear();
      return result;
    });
  }

  private async prepare(text: string): Promise<Statement> {
    const name = this.keeps(text) ? `kept ${this.kept.size}` : "";
    const description = await this.send(
      // The name may still belong to a statement that has been forgotten.
      serialize.close({ type: "S", name }),
      serialize.parse({ name, text }),
      serialize.describe({ type: "S", name }),
    );
    if (name) this.kept.set(text, { name, description });
    return { name, description };
  }

  private toText(value: unknown, type = 0): string | null {
    if (value === null || value === undefined) return null;
    return (this.pglite.serializers[type] ?? String)(value);
  }

  private send(...requests: Uint8Array[]): Promise<messages.BackendMessage[]> {
    return this.pglite.execProtocolStream(Buffer.concat([...requests, serialize.sync()]), {
      // That is for a file system in a browser.
      syncToFs: false,
    });
  }
}
