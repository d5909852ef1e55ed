import assert from "node:assert/strict";
import { interleave, median, millisecondsFor, ratios } from "../measure";
import { READERS } from "./company";
import { questionsFor } from "./questions";
import { serveHistory } from "./store";

/** Asks each question of a small store and of a large one, as each reader, and checks every answer. */
export async function compareSizes(stage, database, sizes, { atMost, searchMs } = {}) {
  const readers = Object.keys(READERS);
  const prepare = async (query) => {
    const questions = {};
    for (const reader of readers) questions[reader] = await questionsFor(query, reader);
    return questions;
  };
  const serve = (size) => serveHistory(stage, database, size, prepare);
  const stores = [await serve(sizes.small)];
  stores.push(sizes.large === sizes.small ? stores[0] : await serve(sizes.large));

  const figures = [];
  for (const [turn, reader] of readers.entries()) {
    for (const [at, name] of Object.keys(stores[0].prepared[reader]).entries()) {
      if (stage.smoke && at % readers.length !== turn) continue;
      const [small, large] = stores.map((store) => asking(store, reader, name));
      if (name.startsWith("Search")) {
        const { routes, page } = await interleave(stage, large);
        const what = `${name}; ${reader} (its whole page: ${Math.round(median(page))} ms)`;
        figures.push({ what, samples: routes, unit: "ms", atMost: searchMs });
      } else {
        // Drawing a page takes the same time at any size, and would hide a query that has become slow.
        for (const [way, words] of Object.entries({ page: "page", routes: "API" })) {
          const ms = await interleave(stage, { small: small[way], large: large[way] });
          const what = `${name}; ${reader}; ${words} (${Math.round(median(ms.small))} ms, then ${Math.round(median(ms.large))})`;
          figures.push({ what, samples: ratios(ms.large, ms.small), unit: "x", atMost });
        }
      }
    }
  }
  return figures;
}

/** Each gives the time until its last byte. A page has its sidebar, its menus and its counts. */
function asking({ url, prepared }, reader, name) {
  const { page, route, ids, countsRoute, counts } = prepared[reader][name];
  async function timed(paths, check) {
    const get = async (path) => {
      const response = await fetch(url + path, {
        headers: { authorization: `Bearer ${READERS[reader].token}` },
      });
      assert.equal(response.status, 200, `${reader} got ${response.status} from ${path}`);
      return response.text();
    };
    let bodies;
    const ms = await millisecondsFor(async () => (bodies = await Promise.all(paths.map(get))));
    check(...bodies);
    return ms;
  }
  const routes = [route, countsRoute].filter(Boolean).map((path) => `/api/v1${path}`);
  return {
    page: () =>
      timed([page], (html) => {
        assert.deepEqual(
          ids.filter((id) => !html.includes(id)),
          [],
          `${page} lacks rows for ${reader}.`,
        );
        // A page that fails after its first byte still has the status 200.
        assert(!html.includes(':E{\\"digest\\":'), `${page} failed for ${reader}.`);
      }),
    routes: () =>
      timed(routes, (list, counted) => {
        const listed = JSON.parse(list).items.map((item) => item.id ?? item.taskId);
        assert.deepEqual(
          { reader, route, ids: listed, counts: counted && JSON.parse(counted) },
          { reader, route, ids, counts },
        );
      }),
  };
}
