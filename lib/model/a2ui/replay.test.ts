import { describe, expect, test } from "vitest";
import { a2uiPart, at, button, components, create, one, remove, setData, text } from "@/e2e/support/a2ui";
import { actionPart, surfaceMessagesIn, messagesSentIn } from "./in-parts";
import { A2UI_LIMITS } from "./limits";
import { replaySurfaces } from "./replay";

const received = (messages) => surfaceMessagesIn({ ...a2uiPart(), data: messages });
const play = (messages, earlier = []) => replaySurfaces(received(messages), received(earlier));
const dataAfter = (...updates) => play([create(), ...updates]).surfaces[0].data;
const idsIn = ({ surfaces }) => surfaces.map(({ id }) => id);

describe("messages", () => {
  test("a component replaces the one with its ID and leaves the others", () => {
    const { surfaces } = play([
      create(),
      components([text("root", "old"), text("other", "kept")]),
      components([text("root", "new")]),
    ]);
    expect(surfaces[0].components).toEqual([text("root", "new"), text("other", "kept")]);
  });

  test("a surface is gone once deleted, and empty once created again", () => {
    const filled = [create(), components([text("root", "old")]), setData("/a", 1)];
    expect(play([...filled, remove()]).surfaces).toEqual([]);
    const [again] = play([...filled, create()]).surfaces;
    expect([again.components, again.data]).toEqual([[], {}]);
  });

  test.each([
    ["of version 0.8", { beginRendering: { surfaceId: "s", root: "root" } }, "not one of the four"],
    ["of version 1.0", { ...setData("/a", 1), version: "v1.0" }, "not one of the four"],
    ["of two kinds", { ...setData("/a", 1), ...remove() }, "not one of the four"],
    ["that is no object", null, "not one of the four"],
    ["for an unknown surface", setData("/a", 1, { surfaceId: "t" }), "“t” was never created"],
    ["with a component that has no ID", components([text("root", "x"), {}]), "ID is missing"],
    ["with a path through __proto__", setData("/__proto__/polluted", 1), "__proto__"],
    ["with a huge index", setData("/list/4000000000", 1), "neither an item"],
    ["with a word for an index", setData("/list/length", 9), "neither an item"],
    ["with a deep path", setData("/a".repeat(33), 1), "more than 32 segments"],
    ["with a long path", setData("a".repeat(501), 1), "longer than 500"],
  ])("one %s is skipped whole, and the next applies", (_, message, reason) => {
    const { surfaces, problems } = play([create(), setData("/list", []), message, setData("/next", true)]);
    expect([surfaces[0].components, surfaces[0].data]).toEqual([[], { list: [], next: true }]);
    expect(problems).toEqual([expect.stringContaining(reason)]);
  });

  test("earlier tasks supply the start of a surface that this one changes, and nothing else", () => {
    const earlier = [create(), setData("/a", 1), create({ surfaceId: "left" }), "nonsense"];
    expect(play([setData("/b", 2)]).lacksStart).toBe(true);
    expect(play([setData("/b", 2)], earlier)).toMatchObject({
      surfaces: [{ id: "s", data: { a: 1, b: 2 } }],
      problems: [],
    });
  });
});

describe("data", () => {
  test("a write makes the objects and lists on its way", () => {
    expect(dataAfter(setData("/a/0/b", 1), setData("/a/1", 2), setData("/x~1y/~0", 3))).toEqual({
      a: [{ b: 1 }, 2],
      "x/y": { "~": 3 },
    });
  });

  test("no path, or a slash, replaces all of it", () => {
    for (const path of [undefined, "/"])
      expect(dataAfter(setData("/a", 1), setData(path, { b: 2 }))).toEqual({ b: 2 });
  });

  test("no value removes a key, keeps a list's length, and makes nothing", () => {
    const start = setData("/", { a: 1, list: [1, 2] });
    expect(dataAfter(start, setData("/a"), setData("/list/0"), setData("/no/such"))).toEqual({
      list: [null, 2],
    });
  });

  test("a write reaches neither a prototype nor the message that brought the value", () => {
    const first = { inner: { n: 1 } };
    const data = dataAfter(
      setData("/", first),
      setData("/inner/n", 2),
      setData("/constructor/prototype/n", 3),
    );
    expect(data).toEqual({ inner: { n: 2 }, constructor: { prototype: { n: 3 } } });
    expect([first.inner.n, {}.n]).toEqual([1, undefined]);
  });
});

describe("what a person sent", () => {
  const field = (id, path, variant) => one(id, "TextField", { value: at(path), variant });
  const context = { form: at("/form"), price: at("/price") };
  const shown = received([
    create(),
    components([
      field("name", "/form/name"),
      field("pin", "/form/pin", "obscured"),
      field("note", "/note"),
      ...button("b", "Go", { event: { name: "go", context } }),
    ]),
    setData("/price", 30),
  ]);
  const sent = (values, model) =>
    messagesSentIn(
      actionPart({ surfaceId: "s", sourceComponentId: "b", context: values }, shown[0].framing, model),
    );
  const dataOf = (...later) => replaySurfaces([...shown, ...later.flat()]).surfaces[0].data;

  test("is back in its fields, unless they are obscured, and changes nothing else", () => {
    expect(dataOf(sent({ form: { name: "Ada", pin: "1234" }, price: 20 }))).toEqual({
      form: { name: "Ada" },
      price: 30,
    });
    expect(dataOf(sent({}, { note: "Soon", price: 20 }))).toEqual({ note: "Soon", price: 30 });
  });

  test("is not put back over an artifact, which may hold the agent's correction", () => {
    const correction = { ...received([setData("/note", "80")])[0], inArtifact: true };
    expect(dataOf([correction], sent({}, { note: "100" })).note).toBe("80");
  });

  test("gives way to the agent's next write", () => {
    expect(dataOf(sent({ form: { name: "Ada" } }), received([setData("/form/name", "")])).form.name).toBe("");
  });
});

describe("limits", () => {
  test.each([
    ["of another catalog", [create({ catalogId: "urn:maps" })], "needs the catalog “urn:maps”"],
    [
      "past its size",
      [create(), setData("/a", "é".repeat(A2UI_LIMITS.surfaceBytes / 2))],
      "larger than 1 MiB",
    ],
  ])("a surface %s is named and not drawn, and its neighbour is", (_, messages, reason) => {
    const result = play([...messages, create({ surfaceId: "t" })]);
    expect(idsIn(result)).toEqual(["t"]);
    expect(result.problems).toEqual([expect.stringContaining(reason)]);
  });

  test("the surfaces that changed last are shown, in the order they were made", () => {
    const ids = [..."abcdefghijkl"];
    const result = play([
      ...ids.map((surfaceId) => create({ surfaceId })),
      setData("/n", 1, { surfaceId: "a" }),
    ]);
    expect(idsIn(result).join("")).toBe("adefghijkl");
    expect(result.problems).toEqual([expect.stringContaining("of 12")]);
  });

  test("the last message within the limit applies, and one more refuses them all", () => {
    const appends = Array.from({ length: A2UI_LIMITS.taskMessages - 1 }, (_, n) => setData(`/log/${n}`, n));
    expect(play([create(), ...appends]).surfaces[0].data.log).toHaveLength(appends.length);
    expect(play([create(), ...appends, setData("/a", 1)])).toMatchObject({
      surfaces: [],
      problems: [expect.stringContaining("more than 20000")],
    });
  });
});
