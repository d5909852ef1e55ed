import { readFileSync } from "node:fs";
import fc from "fast-check";
import { STRUCTURED_FORM } from "@/lib/protocols/a2a/extensions";
import * as pauses from "./pauses";
import { artifact, artifactOf, chunk, says, status, task } from "./wire";

/** FUZZ_FACTOR multiplies the number of runs, and FUZZ_SEED picks other ones. */
const FACTOR = Number(process.env.FUZZ_FACTOR || 1);
export const runs = (usual) => ({
  seed: Number(process.env.FUZZ_SEED || 7),
  numRuns: Math.ceil(usual * FACTOR),
});
export const FUZZ_TIMEOUT_MS = 120_000 * Math.max(1, FACTOR);

/** Cards and whole conversations, as the agents of e2e/peers sent them. */
const RECORDED = readFileSync(new URL("recorded.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const { adkPause, batch, kagentPause, langgraphPause, refund } = pauses;
const subagent = { hitlParts: [{ id: "inner", originalFunctionCall: refund(5, "call2") }] };
const single = { id: "i2", value: { type: "tool_approval", name: "mail", args: { to: "a" } } };

/** The frameworks that have no peer, and the shapes that the peers do not show. */
const WRITTEN = [
  adkPause([refund(), refund(7, "call2")]),
  kagentPause(),
  kagentPause(undefined, subagent),
  pauses.kagentExtensionPause(),
  pauses.extensionPause({ risk: "low", expiresInSeconds: 600 }),
  pauses.extensionPause({ action: { kind: "send_message", text: "Go", data: { a: 1 } } }),
  pauses.formPause(),
  langgraphPause(batch([refund(), refund(7)])),
  langgraphPause(single),
  langgraphPause(pauses.inbox([refund(), refund(7)])),
  langgraphPause({ id: "i3", value: { action_requests: [{ name: "run_sql", arguments: { query: "q" } }] } }),
  pauses.kagentSubagentPause(),
  pauses.strandsPause(),
  { history: [pauses.extensionPause().message], metadata: { __interrupt__: [single] } },
].map((pause) => ({
  frames: [
    chunk("Checking"),
    { task: task("INPUT_REQUIRED", pause) },
    status("INPUT_REQUIRED", pause.message),
    artifactOf([pauses.adkResult("call1", { refunded: 40 }), { raw: "aGk=", filename: "a.txt" }]),
    status("COMPLETED"),
  ],
}));

/** As Gemini CLI goes through a turn: text in pieces, and a pause that says nothing itself. */
const IN_PIECES = {
  frames: [
    ...["Do ", "not ", "deploy"].map((text) => status("WORKING", says("m1", text))),
    status("WORKING", pauses.geminiCall()),
    status("INPUT_REQUIRED"),
    status("WORKING", pauses.geminiCall("success")),
    task("INPUT_REQUIRED", {
      history: [says("m1", "Do "), pauses.geminiCall(), pauses.geminiCall("success")],
      artifacts: [artifact("one "), artifact("two")],
    }),
  ],
};

const CONVERSATIONS = JSON.parse(
  JSON.stringify([...RECORDED.filter(({ frames }) => frames), ...WRITTEN, IN_PIECES]),
);
const CARDS = RECORDED.flatMap(({ card }) => card ?? []).flatMap((card) => [
  card,
  {
    ...card,
    capabilities: { extensions: [{ uri: STRUCTURED_FORM, params: { startForm: pauses.REFUND_FORM } }] },
    securitySchemes: {
      key: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/t", scopes: { a: "" } } } },
    },
    security: [{ key: ["a"] }],
    signatures: [{ protected: "eyJhbGciOiJFUzI1NiJ9", signature: "AAAA" }],
  },
]);

/** Every value within `owner`, as its parent and its key. */
function placesIn(owner) {
  if (typeof owner !== "object" || owner === null) return [];
  return Object.keys(owner).flatMap((key) => [[owner, key], ...placesIn(owner[key])]);
}

const KNOWN = placesIn([CONVERSATIONS.map(({ frames }) => frames), CARDS]);
const INHERITED = [
  "__proto__",
  "constructor",
  "prototype",
  "toString",
  "valueOf",
  "toJSON",
  "length",
  "then",
];

/** What JSON.stringify cannot write. Each stands in the value as its name, until `toText`. */
const LITERALS = {
  "<infinite>": "1e999",
  "<negative infinite>": "-1E+999",
  "<negative zero>": "-0",
  "<huge>": "123456789012345678901234567890",
  "<deep array>": `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
  "<deep object>": `${'{"data":'.repeat(58)}1${"}".repeat(58)}`,
  "<long>": `"${"🙂 ab".repeat(1500)}"`,
};

const oddText = fc.constantFrom(
  "",
  " ",
  "\0",
  "a\0b",
  "\ud800",
  "\udc00x",
  "\u202e",
  "..",
  "%",
  ...INHERITED,
);
const key = fc.oneof(oddText, fc.constantFrom(...new Set(KNOWN.map(([, name]) => name))));
const value = fc.oneof(
  oddText,
  fc.constantFrom(null, true, false, 0, -1, 0.5, 1e21, [], {}, [null], [[]], [{}], {
    toString: 1,
    valueOf: 1,
  }),
  fc.constantFrom(...Object.keys(LITERALS)),
  fc.constantFrom(...KNOWN).map(([owner, name]) => owner[name]),
  fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
);

/** Plain assignment to __proto__ would set the prototype, and JSON would never show it. */
const put = (owner, name, to) =>
  Object.defineProperty(owner, name, { value: to, enumerable: true, writable: true, configurable: true });

const EDITS = {
  replace: (owner, name, change) => put(owner, name, structuredClone(change.value)),
  remove: (owner, name) => delete owner[name],
  wrap: (owner, name) => put(owner, name, [owner[name], structuredClone(owner[name])]),
  extend: (owner, name, change) =>
    typeof owner[name] === "string" && put(owner, name, owner[name] + change.key),
  add: (owner, _, change) => Array.isArray(owner) || put(owner, change.key, structuredClone(change.value)),
  rename: (owner, name, change) =>
    Array.isArray(owner) || (put(owner, change.key, owner[name]), delete owner[name]),
};
const edits = fc.array(
  fc.record({ edit: fc.constantFrom("replace", ...Object.keys(EDITS)), at: fc.noBias(fc.nat()), key, value }),
  { minLength: 1, maxLength: 4 },
);

function damage(original, changes) {
  const root = [structuredClone(original)];
  for (const change of changes) {
    const places = placesIn(root);
    if (places.length > 0) EDITS[change.edit](...places[change.at % places.length], change);
  }
  return root[0] ?? null;
}

const toText = (json) =>
  JSON.stringify(json).replace(/"(<[a-z ]+>)"/g, (whole, name) => LITERALS[name] ?? whole);

/** Any JSON, with enough of the protocol's own keys to get past the first look. */
const { anything } = fc.letrec((tie) => ({
  anything: fc.oneof(
    { maxDepth: 4 },
    value,
    fc.array(tie("anything"), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie("anything")), { maxLength: 5 }).map(Object.fromEntries),
  ),
}));

const variantOf = (original) =>
  fc.oneof(
    { weight: 3, arbitrary: fc.constant(original) },
    { weight: 6, arbitrary: edits.map((changes) => damage(original, changes)) },
    { weight: 1, arbitrary: anything },
  );

/** `{ encoding, texts }`: what an agent sent for one task, with some frames damaged and some replaced. */
export const conversation = fc.oneof(
  ...CONVERSATIONS.map(({ encoding, frames }) =>
    fc.tuple(...frames.map(variantOf)).map((variants) => ({ encoding, texts: variants.map(toText) })),
  ),
);

export const cardText = fc.oneof(...CARDS.map(variantOf)).map(toText);
