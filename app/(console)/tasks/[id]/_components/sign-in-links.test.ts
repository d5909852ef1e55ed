import { expect, test } from "vitest";
import { signInLinks } from "./sign-in-links";

const LINK = "https://id.example/authorize?state=a_b&scope[]=mail";
const found = (...parts) => signInLinks(parts).map(({ href }) => href);

test.each([
  { text: `Open ${LINK}.` },
  { text: `Use [your bank](${LINK}), or **${LINK}**` },
  { text: `(see <${LINK}>)` },
  { text: `${LINK}。そのあと` },
  { url: LINK },
  { data: { steps: [{ open: LINK }], tokenUrl: "https://id.example/token" } },
])("the link in %j is found, once", (part) => {
  expect(found(part)).toEqual([LINK]);
});

test.each(["authUri", "auth_uri"])("of ADK's request, only %s is a link", (name) => {
  const authConfig = {
    authScheme: { flows: { authorizationCode: { authorizationUrl: "https://id.example/authorize" } } },
    exchangedAuthCredential: { oauth2: { [name]: LINK, redirectUri: "https://agent.example/back" } },
  };
  expect(found({ data: { name: "adk_request_credential", args: { authConfig } } })).toEqual([LINK]);
});

test("the host is the one that a browser would go to", () => {
  const links = signInLinks([{ text: "https://bank.example@other.example/ https://bаnk.example/" }]);
  expect(links.map(({ host }) => host)).toEqual(["other.example", expect.stringMatching(/^xn--/)]);
});

test("only web addresses count, and only the first five", () => {
  expect(found({ url: "javascript:alert(1)" }, { url: "/api/v1/me" }, { text: "https://." })).toEqual([]);
  expect(found({ data: [1, 2, 3, 4, 5, 6].map((n) => `https://${n}a.example/`) })).toHaveLength(5);
});
