/** The A2A_LOCAL_KEY of the tests' servers. */
export const LOCAL_KEY = "the-local-key-of-the-tests";

/** These headers with the key, unless they name a caller already. */
export function addKey(headers, key = LOCAL_KEY) {
  const given = headers instanceof Headers ? Object.fromEntries(headers) : headers;
  const hasCaller = Object.keys(given ?? {}).some((name) => /^(authorization|cookie)$/i.test(name));
  return hasCaller ? given : { ...given, authorization: `Bearer ${key}` };
}

/** The link that a start prints when there is no sign-in. */
export const linkIn = (stdout) => /http\S+\?key=\S+/.exec(stdout)?.[0];
