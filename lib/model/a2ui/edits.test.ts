import { describe, expect, test } from "vitest";
import { a2uiPart, create, setData } from "@/e2e/support/a2ui";
import { asSent, editedData, withEdit } from "./edits";
import { surfaceMessagesIn } from "./in-parts";
import { replaySurfaces } from "./replay";

const START = { form: { note: "" }, rows: [{ id: "a" }, { id: "b" }], plain: [{}, {}] };
const after = (...updates) =>
  replaySurfaces(surfaceMessagesIn(a2uiPart(create(), setData("/", START), ...updates))).surfaces[0];
const typed = (...path) => withEdit([], after(), path, "typed");
const sent = (edits, ...read) => edits.map((edit) => asSent(edits, after(), read).get(edit) ?? edit);

describe("a typed value", () => {
  test.each([
    ["the same place", [setData("/form/note", "agent's")]],
    ["what holds it", [setData("/form", { note: "agent's" })]],
    ["all the data", [setData("/", { form: { note: "agent's" } })]],
    ["a new surface of the same ID", [create()]],
  ])("outlives a write to %s until it is sent, and then gives way", (_, updates) => {
    const [edits, surface] = [typed("form", "note"), after(...updates)];
    expect(editedData(surface, edits).form.note).toBe("typed");
    expect(editedData(surface, sent(edits, ["form"]))).toEqual(surface.data);
  });

  test("stays once sent, until the agent writes its place, even with what it held before", () => {
    const edits = sent(typed("form", "note"), ["form", "note"]);
    expect(editedData(after(setData("/form/other", 1)), edits).form).toEqual({ note: "typed", other: 1 });
    expect(editedData(after(setData("/form/note", "")), edits).form.note).toBe("");
  });

  test("gives way, once sent, to a replaced artifact that has as many messages", () => {
    const replaced = { ...after(), data: { form: { note: "agent's" } } };
    expect(editedData(replaced, sent(typed("form", "note"), [])).form.note).toBe("agent's");
  });

  test("is not sent by an action that does not read it", () => {
    const edits = sent(typed("form", "note"), ["rows"]);
    expect(editedData(after(setData("/", START)), edits).form.note).toBe("typed");
  });

  test("follows its item when the list is reordered, and is replaced there", () => {
    const reordered = after(setData("/rows", [{ id: "b" }, { id: "a" }]));
    const edits = typed("rows", "0", "note");
    expect(editedData(reordered, edits).rows).toEqual([{ id: "b" }, { id: "a", note: "typed" }]);
    expect(withEdit(edits, reordered, ["rows", "1", "note"], "again")).toMatchObject([{ value: "again" }]);
  });

  test("goes with its item, and neither lands on another nor brings it back", () => {
    const shorter = after(setData("/rows", [{ id: "b" }]), setData("/plain", [{}]));
    const edits = [...typed("rows", "0", "note"), ...typed("plain", "1", "note")];
    expect(editedData(shorter, edits)).toEqual(shorter.data);
  });
});
