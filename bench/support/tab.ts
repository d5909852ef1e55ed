import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { createParser } from "eventsource-parser";
import { computeCacheBustingSearchParam } from "next/dist/shared/lib/router/utils/cache-busting-search-param.js";
import { Agent, request } from "undici";
import { newPage, openLive } from "./browser";

/** As in app/(console)/_components/live.tsx. */
const SPACING_MS = 100;

/**
 * Watches Chromium refresh a page that shows the task. Gives the same request for any other task, and fails if a
 * token makes the browser ask for anything besides.
 */
export async function recordRefresh(browser, url, taskId, change) {
  const page = await newPage(browser);
  await openLive(page, url);
  await sleep(500);
  const requests = [];
  page.on("request", (one) => requests.push(one));
  await Promise.all([page.waitForEvent("response"), change()]);
  await sleep(200);
  assert.equal(new Set(requests.map((one) => one.url())).size, 1);
  const recorded = JSON.stringify({ url: requests[0].url(), headers: await requests[0].allHeaders() });
  await page.close();

  async function requestFor(otherId) {
    const { url, headers } = JSON.parse(recorded.replaceAll(taskId, otherId));
    const { "next-router-state-tree": tree, "next-url": nextUrl } = headers;
    const digest = await computeCacheBustingSearchParam(undefined, undefined, tree, nextUrl);
    return { url: url.replace(/_rsc=.*/, `_rsc=${digest}`), headers };
  }
  assert.deepEqual(await requestFor(taskId), JSON.parse(recorded));
  return requestFor;
}

/**
 * What the server sees of a visible tab that has loaded: it holds the freshness stream, and answers tokens with the
 * browser's refresh, one at a time. It draws nothing. It emits `page` with the text of each answer.
 */
export class Tab extends EventEmitter {
  #connections = new Agent();
  #stale = false;
  #refreshing = null;
  #closed = false;
  #failure = null;
  refreshes = 0;

  static async open(refresh, taskId, person) {
    const tab = Object.assign(new Tab(), { refresh, taskId, person });
    const { statusCode, body } = await tab.#get(new URL(`/api/freshness?taskId=${taskId}`, refresh.url));
    assert.equal(statusCode, 200);
    const parser = createParser({ onEvent: () => tab.emit("token") });
    body.on("data", (bytes) => parser.feed(String(bytes)));
    body.on("error", tab.#fail).on("end", () => tab.#fail(new Error("A freshness stream ended.")));
    await once(tab, "token");
    return tab.on("token", () => {
      tab.#stale = true;
      tab.#refreshing ??= tab.#catchUp().catch(tab.#fail);
    });
  }

  /** Fails if anything went wrong while it was open. */
  async close() {
    this.#closed = true;
    await this.#refreshing;
    await this.#connections.destroy();
    assert.ifError(this.#failure);
  }

  #fail = (error) => void (this.#closed || (this.#failure ??= error));

  #get(url, headers) {
    return request(url, { headers: { ...headers, ...this.person.headers }, dispatcher: this.#connections });
  }

  async #catchUp() {
    while (this.#stale && !this.#closed) {
      this.#stale = false;
      const spaced = sleep(SPACING_MS);
      const { statusCode, headers, body } = await this.#get(this.refresh.url, this.refresh.headers);
      assert.deepEqual([statusCode, headers["content-type"]], [200, "text/x-component"]);
      const page = String(gunzipSync(await body.bytes()));
      assert(page.includes(this.taskId) && !/^\w+:E\{/m.test(page), "A refresh brought an error.");
      this.refreshes++;
      this.emit("page", page);
      await spaced;
    }
    this.#refreshing = null;
  }
}
