import { at, button, components, create, one, ORDER, orderForm, setData, shows, text } from "../support/a2ui";
import { invalidUnder } from "../support/a2ui-schemas";
import { status, task } from "../support/wire";
import { checkPage, expect, open, state, test } from "./fixtures";

test.use({ timezoneId: "Europe/Berlin" });

const surfaceIn = (page) => page.getByRole("region", { name: /^Form from/ });

test("a surface with every component is filled in, outlives an update, and answers", async ({
  page,
  taskbay,
  agent,
}) => {
  const elsewhere = new URL("/shop", agent.cardUrl).href;
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const messages = [create({ sendDataModel: true }), components(orderForm(elsewhere)), setData("/", ORDER)];
  expect(invalidUnder("server_to_client", messages)).toEqual([]);
  agent.task = task("WORKING");
  const id = await taskbay.start(await taskbay.connect(agent), "Order some books");
  const stream = (await agent.next("send")).stream(
    { task: agent.task },
    status("WORKING", shows("m1", ...messages)),
  );
  await open(page, `/tasks/${id}`);
  const surface = surfaceIn(page);
  const field = (name) => surface.getByLabel(name, { exact: true });
  const order = surface.getByRole("button", { name: "Place the order" });

  await expect(surface.getByRole("heading", { name: "Your order" })).toBeVisible();
  await expect(surface.getByRole("img", { name: "shoppingCart" })).toBeVisible();
  await expect(surface.getByRole("separator")).toBeVisible();
  await expect(order).toBeDisabled();
  await expect(field("Delivery")).toHaveValue("2027-03-04T10:30");
  await field("Delivery").fill("2027-03-05T12:00");
  await field("Door code").fill("no digits");
  await expect(field("Door code")).toHaveAccessibleDescription(/Not checked here: Digits only/);
  await field("Cloth").check();
  await field("Card").check();
  await field("Filter Extras").fill("rib");
  await expect(field("Card")).toBeHidden();
  await field("Ribbon").check();
  await surface.getByRole("slider", { name: "Copies" }).fill("3");
  await field("Rush").check();

  await surface.getByRole("tab", { name: "Books" }).click();
  await expect(surface.getByRole("listitem")).toContainText(["Atlas: €1,200.00", "Bestiary: €8.50"]);
  await surface.getByRole("textbox", { name: "Note on Atlas" }).fill("Signed");
  await surface.getByRole("tab", { name: "Books" }).press("ArrowRight");
  await expect(surface.getByRole("link")).toHaveText([
    "Image: The cover",
    "Video: untitled",
    "Audio: A reading",
    "Visit the shop",
  ]);
  await expect(surface.getByRole("link").last()).toHaveAttribute("href", `${elsewhere}/shop`);
  await surface.getByRole("button", { name: "Terms" }).click();
  await expect(page.getByRole("dialog", { name: "Terms" })).toContainText("No <b>refunds</b>.");
  await page.keyboard.press("Escape");

  await surface.getByRole("tab", { name: "Details" }).click();
  await field("Name").pressSequentially("Ad");
  await expect(field("Name")).toHaveAccessibleDescription("At least three letters.");
  const update = shows(
    "m2",
    setData("/", { ...ORDER, name: "Nobody", status: "Priced", lines: ORDER.lines.toReversed() }),
    components([one("cart", "Hologram")]),
  );
  agent.task = task("INPUT_REQUIRED", { message: update });
  stream.stream(status("INPUT_REQUIRED", update));
  await expect(surface.getByText("Priced")).toBeVisible();
  await expect(surface.getByText("Not shown: “Hologram” is not a component")).toBeVisible();
  await page.keyboard.type("a");
  await expect(surface.getByText("For Ada, on Friday 5 March, 12:00")).toBeVisible();
  await page.setViewportSize({ width: 360, height: 740 });
  await checkPage(page);

  await order.click();
  const answer = await agent.next("send");
  expect(invalidUnder("client_to_server", answer.message.parts[0].data)).toEqual([]);
  expect(answer.message).toMatchObject({
    taskId: "t1",
    parts: [{ data: [{ action: { name: "order", context: { name: "Ada", copies: 3, shop: 7 } } }] }],
  });
  expect(answer.message.metadata.a2uiClientDataModel.surfaces.s).toEqual({
    name: "Ada",
    pin: "no digits",
    rush: true,
    wrap: ["cloth"],
    extras: ["card", "ribbon"],
    copies: 3,
    when: "2027-03-05T11:00:00.000Z",
    status: "Priced",
    lines: [ORDER.lines[1], { ...ORDER.lines[0], note: "Signed" }],
  });
  await expect(order).toBeDisabled();

  const again = button("again", "Order again", { event: { name: "again", context: { name: at("/name") } } });
  const done = shows(
    "m3",
    setData("/name", "Ada L."),
    components([one("root", "Column", { children: ["who", "again"] }), text("who", at("/name")), ...again]),
  );
  agent.task = task("COMPLETED", { message: done });
  answer.stream({ task: agent.task });
  await expect(surface.getByText("Ada L.")).toBeVisible();
  await surface.getByRole("button", { name: "Order again" }).click();
  const followUp = await agent.next("send");
  expect([followUp.message.taskId, followUp.message.contextId]).toEqual([undefined, "c1"]);
  followUp.stream({ task: task("COMPLETED", { id: "t2", message: shows("m4", setData("/name", "Twice")) }) });
  await expect(surface.getByText("Twice")).toBeVisible();
  expect(page.url()).not.toContain(id);
  expect(requests.filter((url) => !url.startsWith(taskbay.url))).toEqual([]);
});

test("the sample's surface is answered from the inbox, but not while its task is held", async ({
  page,
  taskbay,
}) => {
  const { items } = (await taskbay.api("POST", "/agents/samples")).body;
  const id = await taskbay.start(items.find(({ name }) => name === "Room booking").id, "Book a room");
  await expect.poll(async () => (await taskbay.api("GET", "/inbox")).body.items).toHaveLength(1);
  await open(page, "/");
  const surface = surfaceIn(page);
  const book = surface.getByRole("button", { name: "Book" });

  await expect(surface.getByText("Harbour for 2 people")).toBeVisible();
  await expect(page.getByRole("region", { name: "Open item" })).not.toHaveAttribute("inert");
  await page.keyboard.press("f");
  await page.keyboard.type("Roadmap");
  await surface.getByRole("slider", { name: "People" }).fill("6");
  await checkPage(page);
  await book.click();
  await expect
    .poll(async () => JSON.stringify((await taskbay.api("GET", `/tasks/${id}`)).body))
    .toContain("Harbour seats only 4");

  await open(page, `/tasks/${id}`);
  await expect(surface.getByRole("radio", { name: "Summit" })).toBeChecked();
  await expect(surface.getByLabel("Topic")).toHaveValue("Roadmap");
  await surface.getByLabel("Topic").fill("Budget");
  await expect(book).toBeEnabled();
  await taskbay.api("POST", "/approvals", {
    taskId: id,
    title: "Ask first",
    action: { kind: "send_message", text: "Any room" },
  });
  await expect(surface.getByRole("status")).toContainText("waits for approval");
  await expect(book).toBeDisabled();
  await expect(surface.getByLabel("Topic")).toHaveValue("Budget");
  await expect(state(page)).toContainText("approval");
});
