import { expect, test } from "vitest";
import { at, button, call, one } from "@/e2e/support/a2ui";
import { problemWithAction } from "./constraints";
import { press } from "./press";
import { readTextField } from "./typed-text";

const send = (context) => button("send", "Send", { event: { name: "send", context } });

function surfaceWith(input, { context = { value: at("/value") }, more = [], ...surface } = {}) {
  const components = [
    one("root", "Column", { children: ["input", "send", ...more.map(({ id }) => id)] }),
    { id: "input", label: "When", value: at("/value"), ...input },
    ...send(context),
    ...more,
  ];
  return { id: "s", components, data: {}, ...surface };
}

function inBrowser(surface, data, context = { value: at("/value") }) {
  try {
    press(surface, data, { componentId: "send", name: "send", context, scope: [] });
    return null;
  } catch (error) {
    return error.message;
  }
}
const onServer = (surface, context, model) =>
  problemWithAction(surface, { sourceComponentId: "send", context }, model);

const DAY = { component: "DateTimeInput", enableDate: true, min: "2027-03-01", max: "2027-03-31" };
const NIGHT = { component: "DateTimeInput", enableTime: true, min: "22:00", max: "06:00" };
const MOMENT = { component: "DateTimeInput", min: "2027-03-01T09:00:00+01:00" };
const CHOICE = { component: "ChoicePicker", options: [{ value: "a" }, { value: "b" }] };
const REQUIRED = {
  component: "TextField",
  checks: [{ condition: call("required", { value: at("/value") }), message: "Fill it in." }],
};

test.each([
  [DAY, "2027-02-28", "When: Choose 2027-03-01 or later."],
  [DAY, "2027-04-01", "When: Choose 2027-03-31 or earlier."],
  [DAY, "soon", "When: Enter a date."],
  ...["2027-03-01", "2027-03-31", ""].map((value) => [DAY, value, null]),
  [{ ...DAY, enableTime: true }, "2027-03-31T18:00", null],
  [MOMENT, "2027-03-01T07:59:00.000Z", expect.stringContaining("or later")],
  [MOMENT, "2027-03-01T08:00:00.000Z", null],
  [NIGHT, "12:00", "When: Choose from 22:00 to 06:00."],
  [NIGHT, "01:00", null],
  [{ component: "Slider", min: 1, max: 5 }, 6, "When: Choose from 1 to 5."],
  [CHOICE, ["c"], "When: Choose from the options."],
  [CHOICE, ["a", "b"], "When: Choose only one."],
  [{ component: "TextField", variant: "number" }, "ten", "When: Enter a number."],
  [REQUIRED, "", "When: Fill it in."],
])("%j with %j gets one verdict in the browser and on the server", (input, value, verdict) => {
  const surface = surfaceWith(input);
  expect([inBrowser(surface, { value }), onServer(surface, { value })]).toEqual([verdict, verdict]);
});

test("a button that does not name a field is stopped only by a wrong value that goes along", () => {
  expect(inBrowser(surfaceWith(DAY), { value: "2020-01-01" }, {})).toBeNull();
  const whole = { context: {}, sendDataModel: true };
  expect(inBrowser(surfaceWith(REQUIRED, whole), { value: "" }, {})).toBeNull();
  expect(inBrowser(surfaceWith(DAY, whole), { value: "2020-01-01" }, {})).toContain("or later");
  expect(onServer(surfaceWith(DAY, whole), {}, { value: "2020-01-01" })).toContain("or later");
});

test("the server refuses nothing that hangs on the reader's time zone, or on a field that was not sent", () => {
  const local = surfaceWith({ component: "DateTimeInput", min: "2027-03-10T09:00" });
  expect(onServer(local, { value: "2027-03-09T21:00:00.000Z" })).toBeNull();
  expect(onServer(local, { value: "2027-03-07T21:00:00.000Z" })).toContain("or later");

  const more = [one("start", "DateTimeInput", { enableDate: true, value: at("/start") })];
  const bound = surfaceWith({ ...DAY, min: at("/start") }, { more, data: { start: "2027-03-20" } });
  expect(onServer(bound, { value: "2027-03-10" })).toBeNull();
});

test("the server holds an action from a list to the limits of its own item", () => {
  const components = [
    one("root", "List", { children: { componentId: "row", path: "/rooms" } }),
    one("row", "Row", { children: ["day", "send"] }),
    one("day", "DateTimeInput", { label: "Day", enableDate: true, value: at("day"), min: at("from") }),
    ...send({ id: at("id"), day: at("day") }),
  ];
  const rooms = [
    { id: "a", from: "2027-01-01" },
    { id: "b", from: "2027-06-01" },
  ];
  const verdicts = ["a", "b"].map((id) =>
    onServer({ components, data: { rooms } }, { id, day: "2027-03-01" }),
  );
  expect(verdicts).toEqual([null, "Day: Choose 2027-06-01 or later."]);
});

test.each([
  ["1.234,50", { value: "1234.5" }],
  [" 1.50 ", { value: "1.50" }],
  ["00123456789012345678", { value: "00123456789012345678" }],
  ["1.250", { value: "1.250", problem: "This could mean 1250 or 1.25: write one of those." }],
])("%j in a number field", (text, read) => expect(readTextField(text, "number")).toEqual(read));
