import { pause, send, unexpectedAnswer } from "./http.js";
import { isPlainObject } from "./json.js";

/** A key that Taskbay no longer publishes is trusted for at most this long. */
const CACHE_MS = 5 * 60_000;
/** Anyone can make up a key ID, so fetching has to be slower than they can ask. */
const FETCH_GAP_MS = 1000;
const OUTAGE_SECONDS = 15;

type Keys = Map<string, CryptoKey>;

async function fetchKeys(url: string): Promise<Keys> {
  const { keys } = await send({ method: "GET", url, outageSeconds: OUTAGE_SECONDS });
  if (!Array.isArray(keys)) throw unexpectedAnswer(url);
  const found: Keys = new Map();
  for (const { kid, kty, crv, x, y } of keys.filter(isPlainObject)) {
    if (kty !== "EC" || crv !== "P-256") continue;
    if (typeof kid !== "string" || typeof x !== "string" || typeof y !== "string")
      throw unexpectedAnswer(url);
    const key = await crypto.subtle
      .importKey("jwk", { kty, crv, x, y }, { name: "ECDSA", namedCurve: crv }, false, ["verify"])
      .catch(() => Promise.reject(unexpectedAnswer(url)));
    found.set(kid, key);
  }
  return found;
}

class PublishedKeys {
  readonly #url: string;
  #cached: { keys: Keys; until: number } | undefined;
  #latestFetch: Promise<unknown> = Promise.resolve();
  #latestFetchAt = -Infinity;
  #nextFetch: Promise<Keys> | undefined;

  constructor(url: string) {
    this.#url = url;
  }

  /** An unknown ID waits for a fetch that has not begun, so a key that is only a moment old is still found. */
  async find(id: string): Promise<CryptoKey | undefined> {
    const cached = this.#cached && this.#cached.until > Date.now() ? this.#cached.keys.get(id) : undefined;
    return cached ?? (await (this.#nextFetch ??= this.#fetchInTurn())).get(id);
  }

  async #fetchInTurn(): Promise<Keys> {
    await Promise.allSettled([this.#latestFetch]);
    await pause(Math.max(0, this.#latestFetchAt + FETCH_GAP_MS - performance.now()), undefined);
    const fetching = fetchKeys(this.#url);
    this.#latestFetch = fetching;
    this.#latestFetchAt = performance.now();
    this.#nextFetch = undefined;
    const keys = await fetching;
    this.#cached = { keys, until: Date.now() + CACHE_MS };
    return keys;
  }
}

const byServer = new Map<string, PublishedKeys>();

/** The public key with this ID, if the Taskbay at `url` publishes one. */
export function findSigningKey(url: string, id: string): Promise<CryptoKey | undefined> {
  const published = byServer.get(url) ?? new PublishedKeys(`${url}/.well-known/jwks.json`);
  byServer.set(url, published);
  return published.find(id);
}
