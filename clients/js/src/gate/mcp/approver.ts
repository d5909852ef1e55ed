import { createHmac, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readToken } from "../../settings.js";
import { Taskbay } from "../../taskbay.js";
import type { Approval, WaitingCall } from "../../types.js";
import { explainEndedWait } from "../ended-wait.js";
import { field } from "../field.js";
import { requireClearNames } from "./argument-names.js";
import type { CallRequest } from "./call-request.js";
import { withLargeNumbersAsText } from "./exact-json.js";
import type { JsonObject, Reply } from "./protocol.js";
import { describeEdit, withNote } from "./replies.js";
import type { ToolList } from "./tool-list.js";

const PROGRESS_MS = 10_000;
/** A report holds nothing up, so it can outlast an upgrade of Taskbay. */
const REPORT_OUTAGE_SECONDS = 300;
const LAST_REPORTS_MS = 3000;
/** Taskbay takes a location of 1,000 characters. */
const FOLDER_CHARACTERS = 600;

export interface ApprovedCall {
  approval: Approval;
  /** The one that it was approved for. */
  request: CallRequest;
  definition: JsonObject;
}

/**
 * Stands for this command in this folder. Its arguments may hold a password, which a reviewer could guess from a plain
 * hash, so the token is the key.
 */
export const commandDigest = (words: string[]): string =>
  createHmac("sha256", readToken(undefined))
    .update(JSON.stringify([hostname(), process.cwd(), words]))
    .digest("hex")
    .slice(0, 32);

/** Puts the calls of one server to Taskbay, and reports their results. */
export class Approver {
  readonly #taskbay = new Taskbay();
  readonly #session = randomUUID();
  readonly #reports = new Set<Promise<void>>();
  readonly #location: string;

  constructor(words: string[]) {
    const folder = process.cwd().slice(0, FOLDER_CHARACTERS).toWellFormed();
    this.#location = `${hostname()}:${folder} in ${path.basename(words[0] ?? "")} (command ${commandDigest(words)})`;
  }

  /** Resolves only if the call is allowed within `waitSeconds`. */
  async approve(request: CallRequest, tools: ToolList, waitSeconds: number): Promise<ApprovedCall> {
    const { tool, args, meta, wait } = request;
    const deadline = setTimeout(() => wait.abort(), waitSeconds * 1000);
    let progress: NodeJS.Timeout | undefined;
    function onWaiting({ url }: WaitingCall): void {
      const send = (): void => request.sendProgress({ message: `Waiting for approval: ${url}` });
      send();
      clearInterval(progress);
      progress = setInterval(send, PROGRESS_MS);
    }
    try {
      const tooLate = new Promise<never>((_, reject) =>
        wait.signal.addEventListener("abort", () =>
          reject(new Error("The server did not list its tools in time.")),
        ),
      );
      const definition = await Promise.race([tools.definitionOf(tool, meta), tooLate]);
      requireClearNames(args, definition.inputSchema);
      const otherDefinitions = await Promise.race([tools.othersThan(tool), tooLate]);
      const call = {
        tool,
        args,
        definition,
        otherDefinitions,
        session: this.#session,
        location: this.#location,
      };
      const approval = await this.#taskbay.ask(call, { signal: wait.signal, onWaiting });
      return { approval, request, definition };
    } catch (error) {
      throw explainEndedWait(error, tool, this.#taskbay.url);
    } finally {
      clearTimeout(deadline);
      clearInterval(progress);
    }
  }

  /** Reports the server's last word on a call, and returns it as the client should see it. */
  finish({ approval, request }: ApprovedCall, reply: Reply): Reply {
    const { result, error } = withLargeNumbersAsText(reply);
    this.report(approval, !!result && field(result, "isError") !== true, result ?? error);
    return approval.edited
      ? withNote(reply, describeEdit(request.args, approval.args), request.client)
      : reply;
  }

  report({ id }: Approval, ok: boolean, output: unknown): void {
    const report = this.#taskbay
      .report(id, { ok, output }, { outageSeconds: REPORT_OUTAGE_SECONDS })
      .then((arrived) => {
        if (!arrived) console.error(`taskbay-gate: Taskbay did not get the result of the call ${id}.`);
        this.#reports.delete(report);
      });
    this.#reports.add(report);
  }

  async sendLastReports(): Promise<void> {
    await Promise.race([Promise.all(this.#reports), sleep(LAST_REPORTS_MS)]);
  }
}
