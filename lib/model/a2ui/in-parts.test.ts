import { describe, expect, test } from "vitest";
import { a2uiPart, at, create, format } from "@/e2e/support/a2ui";
import { invalidUnder } from "@/e2e/support/a2ui-schemas";
import { withA2uiMetadata } from "@/lib/protocols/a2a/a2ui-metadata";
import { A2UI } from "@/lib/protocols/a2a/extensions";
import { actionPart, isSurfaceActionPart, surfaceMessagesIn } from "./in-parts";
import { SurfaceTooLarge } from "./limits";
import { press } from "./press";

const ACTION = {
  name: "go",
  surfaceId: "s",
  sourceComponentId: "b",
  timestamp: "2027-01-05T10:00:00Z",
  context: {},
};
const ANSWER = { version: "v0.9", action: ACTION };
const [{ framing }] = surfaceMessagesIn(a2uiPart(create()));

test("a label alone does not make data an action", () => {
  const packed = ["list", "wrapper", "single"].map((packing) => actionPart(ACTION, { ...framing, packing }));
  const labelled = [{ amount: 1 }, { ...ANSWER, amount: 1 }, { messages: [ANSWER], amount: 1 }].map(
    (data) => ({ ...a2uiPart(), data }),
  );
  expect([packed.every(isSurfaceActionPart), labelled.some(isSurfaceActionPart)]).toEqual([true, false]);
});

test.each([
  ["a list", { data: [create()], mediaType: "application/a2ui+json" }, [ANSWER]],
  ["one message", { data: create(), mediaType: "application/json+a2ui" }, ANSWER],
  [
    "a wrapper",
    { data: { messages: [create()] }, mediaType: "application/a2ui+json" },
    { messages: [ANSWER] },
  ],
  ["a list over A2A 0.3", { data: { value: [create()] }, mediaType: "application/a2ui+json" }, [ANSWER]],
])("an agent that sends %s is read, and answered in kind", (_, part, data) => {
  const received = surfaceMessagesIn(part);
  const { mediaType } = part;
  expect(received.map(({ message }) => message)).toEqual([create()]);
  expect(actionPart(ACTION, received[0].framing)).toEqual({
    data,
    mediaType,
    metadata: { mimeType: mediaType },
  });
});

test("data of another media type is not A2UI", () => {
  expect(surfaceMessagesIn({ data: [create()], mediaType: "application/json" })).toEqual([]);
});

describe("a message's metadata", () => {
  const words = { parts: [{ text: "Hello" }], metadata: { approval: 1 } };

  test("names the catalogs only to an agent that declares the extension", () => {
    expect(withA2uiMetadata(words, [])).toEqual({ approval: 1 });
    expect(Object.keys(withA2uiMetadata(words, [A2UI]))).toEqual(["approval", "a2uiClientCapabilities"]);
  });

  test("is valid under the official schemas beside an action, and takes nothing else from the part", () => {
    const part = actionPart(ACTION, framing, { a: 1 });
    part.metadata.approval = { forged: true };
    const { a2uiClientCapabilities, a2uiClientDataModel, ...rest } = withA2uiMetadata({ parts: [part] }, []);
    expect(invalidUnder("client_to_server", part.data)).toEqual([]);
    expect(invalidUnder("client_capabilities", [a2uiClientCapabilities])).toEqual([]);
    expect(invalidUnder("client_data_model", [a2uiClientDataModel])).toEqual([]);
    expect([a2uiClientDataModel.surfaces, rest]).toEqual([{ s: { a: 1 } }, {}]);
  });
});

describe("a press", () => {
  const data = { rows: [{ id: 7 }], private: "x".repeat(1000) };
  const pressed = (context, sendDataModel = false) =>
    press({ id: "s", components: [], framing, sendDataModel }, data, {
      componentId: "b",
      name: "go",
      context,
      scope: ["rows", "0"],
    });

  test("carries its context, worked out for its item, and the data only when the surface asked", () => {
    const context = { row: at("id"), gone: at("/gone"), list: [1, format("#${id}")] };
    expect(pressed(context).press).toEqual({
      action: {
        name: "go",
        surfaceId: "s",
        sourceComponentId: "b",
        context: { row: 7, gone: null, list: [1, "#7"] },
      },
      framing,
    });
    expect(pressed(undefined, true)).toMatchObject({ press: { data }, read: [[]] });
  });

  test("is refused when its context multiplies the data past the limit", () => {
    expect(() => pressed({ copies: Array(300).fill(at("/")) })).toThrow(SurfaceTooLarge);
  });
});
