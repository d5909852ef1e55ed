import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";

/**
 * A request exactly as written, which fetch does not allow. A body given as an array goes out in chunks.
 * It has the server's local key, unless it is given a token or a cookie, or is `anonymous`.
 */
export async function rawRequest(server, method, path, { headers, body, anonymous } = {}) {
  if (server.key && !anonymous) headers = server.withKey(headers);
  const outgoing = request(server.url, { method, path, headers, agent: false }).on("error", () => null);
  if (Array.isArray(body)) for (const chunk of body) outgoing.write(chunk);
  const [response] = await once(outgoing.end(Array.isArray(body) ? undefined : body), "response");
  const bytes = await buffer(response);
  outgoing.destroy();
  const isJson = bytes.length > 0 && /json/.test(response.headers["content-type"]);
  return {
    status: response.statusCode,
    headers: new Headers(response.headers),
    body: isJson ? JSON.parse(bytes) : bytes.toString(),
  };
}

export function expectProblem({ status, headers, body }, expectedStatus, code) {
  expect({ status, type: headers.get("content-type"), body }).toEqual({
    status: expectedStatus,
    type: "application/problem+json",
    body: { type: "about:blank", title: expect.any(String), status, code, detail: expect.any(String) },
  });
}
