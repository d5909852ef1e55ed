import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import { STRUCTURED_FORM } from "@/lib/protocols/a2a/extensions";
import { a2uiPart, at, button, components, create, one, shows, text } from "../support/a2ui";
import { runDesk } from "../support/desk";
import { REFUND_FORM } from "../support/pauses";
import { task } from "../support/wire";
import { checkPage, composer, expect, open, test, timeline } from "./fixtures";

const FILE = { name: "receipt.txt", mimeType: "text/plain", buffer: Buffer.from("Paid") };
const FILE_PART = { raw: FILE.buffer.toString("base64"), filename: FILE.name };

const amount = (page) => page.getByLabel("Amount");
const alert = (page) => page.getByRole("main").getByRole("alert");
const shownToken = (page) => page.getByRole("textbox", { name: "Token" });
const answerTo = (agent) => expect.poll(() => agent.got("send")[1]?.message.parts);

async function writeAndAttach(page) {
  await composer(page).fill("See the receipt");
  await page.getByLabel("Attach files").setInputFiles(FILE);
}

async function asked(taskbay, agentId, title) {
  const id = await taskbay.start(agentId, title);
  await expect.poll(async () => (await taskbay.api("GET", `/tasks/${id}`)).body.pauseId).toBeTruthy();
  return id;
}

const WHOLE = [{ data: { amount: 1250 } }, { text: "See the receipt" }, FILE_PART];

for (const which of ["first", "last"]) {
  test(`a form, a message and a file arrive together, with the ${which} Send`, async ({
    page,
    taskbay,
    agent,
  }) => {
    await open(page, `/tasks/${await asked(taskbay, await taskbay.connect(runDesk(agent)), "Fill it in")}`);
    const send = page.getByRole("button", { name: "Send", exact: true })[which]();
    await amount(page).fill("1.250");
    await writeAndAttach(page);
    await send.click();
    await expect(alert(page)).toContainText("Amount could mean 1250 or 1.25");
    await expect(amount(page)).toHaveAccessibleDescription(/^This could mean 1250 or 1.25/);
    await amount(page).fill("1250");
    await send.click();
    await answerTo(agent).toMatchObject(WHOLE);
    await expect(composer(page)).toHaveValue("");
    await expect(timeline(page).getByRole("term")).toContainText(["Amount"]);
    await expect(timeline(page).getByRole("definition")).toContainText(["1250"]);
  });
}

test("an artifact shows its description, and the names of its texts", async ({ page, taskbay, agent }) => {
  const parts = [
    { text: "Up by 4%", filename: "summary.md" },
    { text: "a,b\n1,2", filename: "figures.csv" },
  ];
  const artifacts = [{ artifactId: "a1", name: "Report", description: "Sales in March", parts }];
  agent.card.streaming = false;
  agent.on.send = (call) => call.answer({ task: { ...task("COMPLETED"), artifacts } });
  await open(page, `/tasks/${await taskbay.start(await taskbay.connect(agent), "Report")}`);
  await expect(page.getByRole("region", { name: "Report" })).toContainText(
    /Sales in March.*summary\.md.*Up by 4%.*figures\.csv/,
  );
});

test("a message goes alone past a form in which nothing was entered", async ({ page, taskbay, agent }) => {
  await open(page, `/tasks/${await asked(taskbay, await taskbay.connect(runDesk(agent)), "Fill it in")}`);
  await composer(page).fill("Which order?");
  await composer(page).press("Control+Enter");
  await answerTo(agent).toEqual([{ text: "Which order?" }]);
});

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("a start form, a message and a file arrive together", async ({ page, taskbay, agent }) => {
    agent.card.extensions = [{ uri: STRUCTURED_FORM, params: { startForm: REFUND_FORM } }];
    await page.goto(`/tasks/new?agentId=${await taskbay.connect(agent)}`);
    await amount(page).fill("1250");
    await writeAndAttach(page);
    await page.getByRole("button", { name: "Start task" }).click();
    expect((await agent.next("send")).message.parts).toMatchObject(WHOLE);
  });

  test("a settings form that is posted again shows the same token", async ({ page, taskbay }) => {
    await page.goto("/settings/tokens");
    await page.getByLabel("What it is for").fill("Nightly");
    await page.getByLabel("What it is for").press("Enter");
    const token = await shownToken(page).inputValue();
    await page.reload();
    await expect(shownToken(page)).toHaveValue(token);
    expect((await taskbay.api("GET", "/tokens")).body.items).toHaveLength(1);
  });
});

test("a draft keeps its file through J and K, and names it after a reload", async ({
  page,
  taskbay,
  agent,
}) => {
  const agentId = await taskbay.connect(runDesk(agent));
  for (const title of ["Plan one", "Plan two"]) await asked(taskbay, agentId, title);
  const item = page.getByRole("region", { name: "Open item" });
  async function step(key, title) {
    await page.keyboard.press("Escape");
    await page.keyboard.press(key);
    await expect(item.getByRole("heading", { name: title }).first()).toBeVisible();
    await expect(item).not.toHaveAttribute("inert");
    await composer(page).focus();
  }
  await open(page, "/");
  await writeAndAttach(page);
  await page.reload();
  await expect(item.getByText("Attach again: receipt.txt")).toBeVisible();
  await page.getByLabel("Attach files").setInputFiles(FILE);
  await composer(page).focus();

  await step("j", "Plan two");
  await expect(item.getByText(FILE.name)).toBeHidden();
  await step("k", "Plan one");
  await expect(item.getByText(FILE.name)).toHaveText(FILE.name);
  await composer(page).press("Control+Enter");
  await expect.poll(() => agent.got("send")[2]?.message.parts).toMatchObject(WHOLE.slice(1));
});

test("a surface's button takes the draft along, and no value that its field refuses", async ({
  page,
  taskbay,
  agent,
}) => {
  const context = { day: at("/day"), price: at("/price") };
  const message = shows(
    "m1",
    create(),
    components([
      one("root", "Column", { children: ["about", "day", "price", "book"] }),
      text("about", "Rooms for **5~10 and 20~30**"),
      one("day", "DateTimeInput", { label: "Day", enableDate: true, min: "2027-03-01", value: at("/day") }),
      one("price", "TextField", { label: "Price", variant: "number", value: at("/price") }),
      ...button("book", "Book", { event: { name: "book", context } }),
    ]),
  );
  agent.task = task("INPUT_REQUIRED", { message });
  agent.on.send = (call) => call.stream({ task: agent.task }).end();
  const id = await asked(taskbay, await taskbay.connect(agent), "Book a room");

  const action = { name: "book", surfaceId: "s", sourceComponentId: "book", context: { day: "2027-02-28" } };
  const early = await taskbay.api("POST", `/tasks/${id}/messages`, {
    parts: [a2uiPart({ version: "v0.9", action })],
  });
  expect([early.status, early.body.code]).toEqual([422, "values_invalid"]);

  await open(page, `/tasks/${id}`);
  const surface = page.getByRole("region", { name: /^Form from/ });
  await expect(surface.getByText("Rooms for 5~10 and 20~30")).toBeVisible();
  await surface.getByRole("button", { name: "Show source" }).click();
  await expect(surface.getByText("Rooms for **5~10 and 20~30**")).toBeVisible();

  await writeAndAttach(page);
  for (const [day, price, refusal] of [
    ["2027-02-28", "5", "Day: Choose 2027-03-01 or later."],
    ["2027-03-01", "1,250", "Price: This could mean 1250 or 1.25"],
    ["2027-03-01", "1.250", "Price: This could mean 1250 or 1.25"],
    ["2027-03-01", "1.250,50"],
  ]) {
    await surface.getByLabel("Day").fill(day);
    await surface.getByLabel("Price").fill(price);
    await surface.getByRole("button", { name: "Book" }).click();
    if (refusal) await expect(alert(page)).toContainText(refusal);
  }
  const sent = { data: [{ action: { context: { day: "2027-03-01", price: "1250.5" } } }] };
  await answerTo(agent).toMatchObject([sent, ...WHOLE.slice(1)]);
  await expect(composer(page)).toHaveValue("");
});

test("an artifact is shown as it was sent, and downloads whole", async ({ page, taskbay, agent }) => {
  const parts = [
    { text: "**From** 5~10 and 20~30", mediaType: "text/markdown" },
    { text: "2*3*4 in __init__.py is *it*", mediaType: "text/plain" },
    { text: "Meier, Hans;1,50\nRoth, Eva;2,50\n", filename: "../pay.csv" },
    { data: { total: 4 } },
    FILE_PART,
  ];
  agent.task = task("COMPLETED", { artifacts: [{ artifactId: "out", name: "Report", parts }] });
  agent.on.send = (call) => call.stream({ task: agent.task }).end();
  await open(page, `/tasks/${await taskbay.start(await taskbay.connect(agent), "Report")}`);
  await expect(timeline(page).getByText("From 5~10 and 20~30")).toBeVisible();
  await expect(timeline(page).getByText(parts[1].text)).toBeVisible();
  await expect(timeline(page).getByRole("cell")).toHaveText(["Roth, Eva", "2,50"]);
  await timeline(page).getByRole("button", { name: "Show source" }).first().click();
  await expect(timeline(page).getByText(parts[0].text)).toBeVisible();
  await checkPage(page);

  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download Report" }).click(),
  ]);
  const entries = Object.entries(unzipSync(await readFile(await file.path())));
  expect([
    file.suggestedFilename(),
    entries.map(([name, bytes]) => [name, Buffer.from(bytes).toString()]),
  ]).toEqual([
    "Report.zip",
    [
      ["Report.md", parts[0].text],
      ["Report.txt", parts[1].text],
      [".._pay.csv", parts[2].text],
      ["receipt.txt", "Paid"],
      ["Report.json", '{\n  "total": 4\n}\n'],
    ],
  ]);
});

test("a settings form whose answer is lost makes one record, and shows its secret", async ({
  page,
  taskbay,
}) => {
  await open(page, "/settings/tokens");
  const name = page.getByLabel("What it is for");
  const count = async () => (await taskbay.api("GET", "/tokens")).body.items.length;
  // The server takes the first post, and the page sends it again by itself.
  await page.route("**/settings/tokens", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const dropped = page.waitForEvent("requestfailed", (request) => request.method() === "POST");
  await name.fill("Nightly");
  await name.press("Enter");
  await dropped;
  const token = await shownToken(page).inputValue();
  expect((await taskbay.api("GET", "/me", undefined, { authorization: `Bearer ${token}` })).status).toBe(200);
  expect(await count()).toBe(1);

  await name.fill("Nightly");
  await name.press("Enter");
  await expect.poll(count).toBe(2);

  const channel = { name: "Ops", format: "webhook", url: taskbay.url };
  const post = () => taskbay.api("POST", "/channels", channel, { "idempotency-key": "ops" });
  const [first, again] = [await post(), await post()];
  expect([again.status, again.body]).toEqual([
    201,
    { ...first.body, secret: expect.stringMatching(/^whsec_/) },
  ]);
  expect(again.body.secret).toBe(first.body.secret);
});
