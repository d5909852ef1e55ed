import { GET as respond } from "@/app/api/v1/[...path]/route";
import { loadLocalKey } from "@/lib/access";

/** Calls /api/v1 in this process, as the local administrator unless a token is given. Throws unless it succeeds. */
async function call(method, path, body, token) {
  const url = new URL(`http://127.0.0.1/api/v1${path}`);
  const headers = {
    "content-type": "application/json",
    authorization: `Bearer ${token ?? (await loadLocalKey())}`,
  };
  const params = Promise.resolve({ path: url.pathname.split("/").slice(3).map(decodeURIComponent) });
  const response = await respond(new Request(url, { method, headers, body: JSON.stringify(body) }), {
    params,
  });
  if (response.ok) return response;
  const { code, detail } = await response.json();
  throw Object.assign(new Error(`${method} ${path}: ${detail}`), { code });
}

export const api = async (...request) => (await call(...request)).json();

/** A GET's answer. A list's pages are joined. */
export async function read(path, token) {
  const { next, ...answer } = await api("GET", path, undefined, token);
  for (let cursor = next; cursor;) {
    const page = await api(
      "GET",
      `${path}${path.includes("?") ? "&" : "?"}cursor=${cursor}`,
      undefined,
      token,
    );
    answer.items.push(...page.items);
    cursor = page.next;
  }
  return answer;
}

export const download = async (path) => Buffer.from(await (await call("GET", path)).arrayBuffer());
