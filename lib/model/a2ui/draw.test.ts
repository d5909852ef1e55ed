import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  at,
  button,
  call,
  components,
  create,
  one,
  ORDER,
  orderForm,
  setData,
  text,
} from "@/e2e/support/a2ui";
import { invalidUnder, officialCatalog } from "@/e2e/support/a2ui-schemas";
import { CATALOG } from "./catalog";
import { draw } from "./draw";
import { A2UI_LIMITS } from "./limits";

const column = (id, children) => one(id, "Column", { children });
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test("checks count as components, since each can show a message", () => {
  const checks = times(A2UI_LIMITS.nodes, () => ({ condition: false }));
  expect(draw([one("root", "CheckBox", { checks })], {}).reason).toContain("more than 2000 components");
});

describe("the order form that the browser test fills in", () => {
  const form = orderForm("https://shop.example");

  test("is valid under the official schemas, which do refuse a wrong component", () => {
    const wrong = components([one("root", "Text", { words: "x" })]);
    const messages = [create({ sendDataModel: true }), components(form), setData("/", ORDER), wrong];
    expect(invalidUnder("server_to_client", messages)).toEqual([wrong]);
  });

  test("uses every component of the official catalog, and each is drawn", () => {
    const official = new Set(Object.keys(officialCatalog.components));
    expect(new Set(form.map(({ component }) => component))).toEqual(official);
    expect(new Set(CATALOG.keys())).toEqual(official);
    expect(JSON.stringify(draw(form, ORDER))).not.toContain("placeholder");
  });
});

test("a template's copies bind to their own items, and can hold the template again", () => {
  const root = draw(
    [
      column("root", ["name", "inside"]),
      one("name", "TextField", { label: at("/label"), value: at("name") }),
      column("inside", { componentId: "root", path: "folders" }),
    ],
    { label: "Folder", name: "top", folders: [{ name: "a" }, { name: "b" }] },
  );
  expect(root.children[1].children.map(({ children }) => children[0])).toMatchObject([
    { label: "Folder", value: "a", path: ["folders", "0", "name"] },
    { label: "Folder", value: "b", path: ["folders", "1", "name"] },
  ]);
});

test("a child keeps its key when others are put before it, and a repeated one gets another", () => {
  const keysOf = (ids) => draw([column("root", ids), text("a", "")], {}).children.map(({ key }) => key);
  const [, first, second] = keysOf(["new", "a", "a"]);
  expect(first).toBe(keysOf(["a"])[0]);
  expect(second).not.toBe(first);
});

test("checks are sorted into those that fail and those that are not run", () => {
  const checks = [
    { condition: call("required", { value: "x" }), message: "Passes" },
    { condition: at("/agreed"), message: "Fails" },
    { ...call("email", { value: "x" }), message: "Fails too" },
    { condition: call("regex", { value: `${"a".repeat(99)}!`, pattern: "^(a+)+$" }), message: "Pattern" },
  ];
  expect(draw([one("root", "TextField", { checks, validationRegexp: "(" })], {})).toMatchObject({
    failed: ["Fails", "Fails too"],
    unchecked: ["Pattern", "It must match a pattern."],
  });
});

describe("a placeholder takes the place, and only the place,", () => {
  const opening = (url) => button("x", "Go", { functionCall: call("openUrl", { url }) });

  test.each([
    ["of an unknown component", [one("x", "Script")], "“Script” is not a component"],
    ["of an inherited name", [one("x", "constructor")], "“constructor” is not a component"],
    ["of a missing component", [], "has not sent the component “x”"],
    ["of a cycle", [one("x", "Card", { child: "root" })], "Column “root” contains itself"],
    ["of an unknown function", [text("x", call("eval", { code: "1" }))], "the function “eval”"],
    ["of a link to a script", opening("javascript:alert(1)"), "not a web address"],
    ["of a link into the console", opening("/settings"), "not a web address"],
    ["of an unknown action", button("x", "Go", { functionCall: call("fetch", {}) }), "neither an event"],
    [
      "of what is nested too deeply",
      times(900, (n) => one(n === 0 ? "x" : `x${n}`, "Card", { child: `x${n + 1}` })),
      "“x31” is nested more than 32 deep",
    ],
  ])("%s", (_, list, reason) => {
    const { children } = draw([column("root", ["x", "after"]), text("after", "Still here"), ...list], {});
    expect(JSON.stringify(children[0])).toContain(reason);
    expect(children[1].text).toBe("Still here");
  });
});

describe("limits", () => {
  const repeated = (leaf) => [column("root", { componentId: "leaf", path: "/items" }), leaf];
  const items = (length) => times(length, () => 0);

  test("a surface with as many components as allowed is drawn", () => {
    const count = A2UI_LIMITS.nodes - 1;
    expect(draw(repeated(text("leaf", "x")), { items: items(count) }).children).toHaveLength(count);
  });

  test.each([
    ["one more", repeated(text("leaf", "x")), { items: items(A2UI_LIMITS.nodes) }],
    [
      "a tree that doubles at each level",
      times(31, (n) => column(n ? `n${n}` : "root", [`n${n + 1}`, `n${n + 1}`])),
      {},
    ],
    ["a long text repeated", repeated(text("leaf", at("/page"))), { items: items(9), page: "x".repeat(1e5) }],
    ["endless options", [one("root", "ChoicePicker", { options: times(2000, () => ({})) })], {}],
    [
      "endless checks",
      repeated(one("leaf", "CheckBox", { checks: times(1000, () => ({})) })),
      { items: items(1000) },
    ],
  ])("%s refuses the whole surface", (_, list, data) => {
    expect(draw(list, data)).toMatchObject({ reason: expect.stringContaining("This surface is too large") });
  });

  test("no value of any property of any component makes drawing throw", () => {
    const form = orderForm("https://shop.example");
    const properties = form.flatMap((component, index) =>
      Object.keys(component).map((name) => [index, name]),
    );
    const calls = fc.record({
      call: fc.constantFrom(...Object.keys(officialCatalog.functions)),
      args: fc.dictionary(
        fc.constantFrom("value", "values", "decimals", "currency", "format"),
        fc.jsonValue(),
      ),
    });
    const values = fc.oneof(fc.jsonValue(), fc.record({ path: fc.string() }), calls);
    fc.assert(
      fc.property(fc.constantFrom(...properties), values, ([index, name], value) => {
        expect(() => draw(form.with(index, { ...form[index], [name]: value }), ORDER)).not.toThrow();
      }),
      { numRuns: 500 },
    );
  });
});
