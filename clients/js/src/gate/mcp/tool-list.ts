import { isPlainObject, parseObject } from "../../json.js";
import { field, itemsOf } from "../field.js";
import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  type JsonObject,
  META_PREFIX,
  pickKeys,
  ProtocolError,
} from "./protocol.js";
import type { Server } from "./server.js";

/** A server need not announce a change, so a list is trusted only for a burst of calls. */
const FRESH_MS = 1000;
const MOST_PAGES = 1000;
/** From 2026-07-28 on, every request must carry these. */
const CLIENT_KEYS = ["protocolVersion", "clientInfo", "clientCapabilities"].map((key) => META_PREFIX + key);

/** The server's tools, as the gate lists them itself. */
export class ToolList {
  readonly #server: Server;
  #copy: { askedAt: number; tools: Promise<JsonObject[]> } | undefined;
  #latest: Promise<JsonObject[]> = Promise.resolve([]);

  constructor(server: Server) {
    this.#server = server;
  }

  forget(): void {
    this.#copy = undefined;
  }

  /** As of the latest `definitionOf`. */
  async othersThan(name: string): Promise<JsonObject[]> {
    return (await this.#latest).filter((tool) => tool.name !== name);
  }

  /** Throws for a name that the server does not list, which it might still take for one that it does. */
  async definitionOf(name: string, meta: JsonObject): Promise<JsonObject> {
    if (!this.#copy || performance.now() - this.#copy.askedAt > FRESH_MS)
      this.#copy = { askedAt: performance.now(), tools: this.#list(meta) };
    this.#latest = this.#copy.tools;
    const [definition, twin] = (await this.#latest).filter((tool) => tool.name === name);
    if (!definition)
      throw new ProtocolError(INVALID_PARAMS, `The server lists no tool named ${JSON.stringify(name)}.`);
    if (twin) throw new Error("The server lists two tools of that name.");
    return definition;
  }

  async #list(meta: JsonObject): Promise<JsonObject[]> {
    const client = pickKeys(meta, (key) => CLIENT_KEYS.includes(key));
    const _meta = Object.keys(client).length > 0 ? client : undefined;
    let tools: unknown[] = [];
    let cursor: unknown;
    for (let page = 0; page < MOST_PAGES; page++) {
      const line = await this.#server.request("tools/list", { cursor, _meta });
      if (line === null) throw new Error("The server has stopped.");
      const { result, error } = parseObject(line);
      if (!isPlainObject(result))
        throw new ProtocolError(
          INTERNAL_ERROR,
          `The server did not list its tools: ${field(error, "message")}`,
        );
      tools = tools.concat(itemsOf(result.tools));
      cursor = result.nextCursor;
      if (!cursor) return tools.filter(isPlainObject);
    }
    throw new Error(`The server's list of tools has more than ${MOST_PAGES} pages.`);
  }
}
