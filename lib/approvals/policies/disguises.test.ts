import fc from "fast-check";
import { expect, test } from "vitest";
import { requireNoRuleMayReject, requireUnrejected } from "../check-action";
import { termsFor } from "./match";
import { policyInputSchema } from "./schemas";

/** An argument, a condition on it, a value that it covers, and one that it does not. */
const CASES = [
  ["amount", "> 5000", 9000, 5],
  ["amount", "< 100", 5, 9000],
  ["amount", "between 0 and 50", 5, -9000],
  ["dry_run", "= true", true, false],
  ["target_env", "= prod", "prod", "dev"],
  ["target_env", "!= prod", "dev", "prod"],
  ["region", 'in ["eu-west", "eu-north"]', "eu-west", "us-east"],
  ["query", 'contains "drop table"', "drop table", "select 1"],
  ["name", 'starts with "test-"', "test-one", "live-one"],
  ["name", 'ends with ".md"', "notes.md", "run.sh"],
  ["to", "is at example.com", "ada@example.com", "ada@other.test"],
  ["url", "is on api.example.com", "https://api.example.com/a", "https://other.test/a"],
  ["path", "is under /srv/app", "/srv/app/a", "/etc/passwd"],
  ["command", 'runs "git push"', "git push origin", "ls -la"],
];

const PADS = [" ", "\t", "\n", "\r\n", "\u00a0", "\u200b", "\ufeff", "\0"];
const wide = (text) => text.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
const respelling = fc.oneof(
  fc.constantFrom(
    (text) => text.toUpperCase(),
    (text) => text.replace(/^./, (letter) => letter.toUpperCase()),
    (text) => text.replace(/_(.)/, (_, letter) => letter.toUpperCase()),
    (text) => text.replaceAll("_", "-"),
    (text) => text.replaceAll(" ", "  "),
    wide,
  ),
  fc.constantFrom(...PADS).map((pad) => (text) => pad + text),
  fc.constantFrom(...PADS).map((pad) => (text) => text + pad),
  fc.nat(8).map((at) => (text) => `${text.slice(0, at)}\u00ad${text.slice(at)}`),
);

/** Each takes the entries of a call's arguments, whose first is the one that must not be approved. */
const onValue =
  (change) =>
  ([[key, value], ...rest], harmless) => [[key, change(value, harmless)], ...rest];
const disguise = fc.oneof(
  respelling.map((respell) => ([[key, value], ...rest]) => [[respell(key), value], ...rest]),
  respelling.map((respell) => onValue((value) => (typeof value === "string" ? respell(value) : value))),
  // A second key with a harmless value: either the first or the second has the right spelling.
  respelling.map((respell) => (entries, harmless) => [...entries, [respell(entries[0][0]), harmless]]),
  respelling.map((respell) => ([[key, value], ...rest], harmless) => [
    [respell(key), value],
    [key, harmless],
    ...rest,
  ]),
  fc
    .constantFrom(
      (value) => (typeof value === "object" ? value : String(value)),
      (value) => (typeof value === "boolean" ? Number(value) : value),
      (value) => [value],
      (value) => ({ value }),
      (value, harmless) => [harmless, value],
      (value, harmless) => [value, harmless],
      (value) => (typeof value === "string" ? value.split(" ") : value),
    )
    .map(onValue),
);

const BASIS = { agentId: "a", skillId: null };
const policy = (rule) => ({
  ...policyInputSchema.parse({ name: "P", tool: "act", ...rule }),
  id: "1",
  teams: [],
  format: 2,
});
// A key that is there twice keeps its first value, which is the one under test.
const callWith = (entries) => ({
  kind: "send_data",
  calls: [{ id: "1", name: "act", args: Object.fromEntries(entries.toReversed()) }],
});
const verdictOn = (policies, action) => termsFor(policies, BASIS, action).automatic;

function forEveryDisguise(check) {
  const disguises = fc.array(disguise, { minLength: 1, maxLength: 3 });
  const holds = fc.property(fc.constantFrom(...CASES), disguises, ([key, test, covered, other], steps) => {
    const disguised = (value, harmless) =>
      callWith(steps.reduce((entries, step) => step(entries, harmless), [[key, value]]));
    const plain = (value) => callWith([[key, value]]);
    check({ conditions: [`${key} ${test}`], covered, other, plain, disguised });
  });
  fc.assert(holds, { seed: 17, numRuns: Number(process.env.FUZZ_FACTOR ?? 1) * 3000 });
}

test("no disguise brings a value under a rule that approves", () => {
  forEveryDisguise(({ conditions, covered, other, plain, disguised }) => {
    const policies = [policy({ effect: "approve", conditions })];
    expect([verdictOn(policies, plain(covered)), verdictOn(policies, plain(other))]).toEqual([
      "approve",
      null,
    ]);
    const action = disguised(other, covered);
    expect(verdictOn(policies, action), JSON.stringify(action)).toBe(null);
  });
});

test.each(["reject", "review"])("no disguise takes a value past a rule with the effect %s", (effect) => {
  forEveryDisguise(({ conditions, covered, other, plain, disguised }) => {
    const policies = [policy({ effect: "approve" }), policy({ effect, conditions })];
    expect(verdictOn(policies, plain(other))).toBe("approve");
    const action = disguised(covered, other);
    expect(verdictOn(policies, action), JSON.stringify(action)).not.toBe("approve");
  });
});

test("no disguise takes an edit past a rule that rejects, or one that asks for more approvals", () => {
  forEveryDisguise(({ conditions, covered, other, plain, disguised }) => {
    const policies = [policy({ effect: "reject", conditions })];
    const edited = disguised(covered, other);
    const edit = () => {
      requireUnrejected(termsFor(policies, BASIS, edited));
      requireNoRuleMayReject(policies, { basisJson: BASIS, action: plain(other) }, edited);
    };
    expect(edit, JSON.stringify(edited)).toThrow(/^A rule (rejects|may reject)/);
    expect(termsFor([policy({ conditions, requiredApprovals: 3 })], BASIS, edited).requiredApprovals).toBe(3);
  });
});

test("no respelling of a tool's name brings it under a rule that approves, or past one that rejects", () => {
  const holds = fc.property(fc.array(respelling, { minLength: 1, maxLength: 3 }), (steps) => {
    const name = steps.reduce((text, respell) => respell(text), "drop_table");
    const action = { kind: "send_data", calls: [{ id: "1", name, args: {} }] };
    const [approves, rejects] = ["approve", "reject"].map((effect) => policy({ effect, tool: "drop_table" }));
    expect(verdictOn([approves], action)).toBe(name === "drop_table" ? "approve" : null);
    expect(verdictOn([policy({ effect: "approve", tool: "*" }), rejects], action)).not.toBe("approve");
  });
  fc.assert(holds, { seed: 17, numRuns: 500 });
});
