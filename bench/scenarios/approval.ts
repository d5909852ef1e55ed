import assert from "node:assert/strict";
import { eventually } from "../../e2e/support/eventually";
import { extensionPause } from "../../e2e/support/pauses";
import { newPage, startBrowser } from "../support/browser";
import { interleave } from "../support/measure";
import { startRig } from "../support/rig";
import { startTasks } from "../support/tasks";

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
/** The preset of Chromium's developer tools: 1.6 Mbit/s down, 750 kbit/s up and 150 ms, with its corrections. */
const SLOW_4G = {
  offline: false,
  downloadThroughput: (1_600_000 / 8) * 0.9,
  uploadThroughput: (750_000 / 8) * 0.9,
  latency: 150 * 3.75,
};

/** Someone follows a notification's link on a slow phone that has never seen Taskbay, and approves at once. */
export async function run(stage) {
  const [rig, browser] = await Promise.all([startRig(stage), startBrowser(stage)]);
  const visit = async (risk, work) => {
    const request = await newRequest(rig, risk);
    const page = await newPage(browser, PHONE);
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    if (!stage.smoke) {
      await session.send("Network.emulateNetworkConditions", SLOW_4G);
      await session.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    }
    await page.goto(`${rig.taskbay.web.url}/approvals/${request.id}`, { waitUntil: "commit" });
    return work({ ...rig, ...request, page }).finally(() => page.close());
  };

  const got = await interleave(stage, {
    low: () => visit("low", (visited) => approve(visited, ["Approve"])),
    high: () => visit("high", (visited) => approve(visited, ["Approve", "Yes, approve"])),
    read: () => visit("low", weigh),
  });
  const of = (name, field) => got[name].map((sample) => sample[field]);
  return [
    { what: "Compressed JavaScript", samples: of("read", "kilobytes"), unit: "kB", atMost: 200 },
    { what: "Readable", samples: of("low", "readable"), unit: "ms", atMost: 2500 },
    { what: "Approve takes a tap", samples: of("low", "decidable"), unit: "ms", atMost: 2500 },
    {
      what: "High risk: the second step takes a tap",
      samples: of("high", "decidable"),
      unit: "ms",
      atMost: 2500,
    },
    { what: "The script runs and the page is live", samples: of("read", "live"), unit: "ms" },
  ];
}

async function newRequest({ taskbay, agents, agentIds }, risk) {
  const [job] = await startTasks(taskbay, agents, agentIds, 1);
  job.enter("INPUT_REQUIRED", extensionPause({ risk }).message);
  const { id } = await eventually(async () => {
    const [request] = (await taskbay.api("GET", `/approvals?taskId=${job.taskId}`)).items;
    assert.equal(request?.risk, risk);
    return request;
  });
  return { id, job };
}

/** Taps each button in the first frame in which a finger would hit it. The agent must then get that approval. */
async function approve({ taskbay, id, job, page }, labels) {
  const began = await page.evaluate(() => performance.timeOrigin);
  const taps = [];
  for (const label of labels) {
    const tap = await (await page.waitForFunction(whereToTap, label)).jsonValue();
    await page.touchscreen.tap(tap.x, tap.y);
    assert.match(tap.request, /Refund A-17.*Amount40/s);
    taps.push(tap);
  }
  await eventually(async () =>
    assert.equal((await taskbay.api("GET", `/approvals/${id}`)).status, "approved"),
  );
  await eventually(() => assert.deepEqual(job.history[1].parts[0].data, { amount: 40 }));
  assert.equal(job.history.length, 2);
  job.enter("COMPLETED");
  return { readable: taps[0].painted, decidable: taps.at(-1).at - began };
}

/** Runs in the page. The form follows the request, so once it has come, all of that has. */
function whereToTap(label) {
  const [paint] = performance.getEntriesByName("first-contentful-paint");
  const buttons = document.querySelectorAll("[aria-label=Decision] :is(a, button)");
  const button = paint && [...buttons].find(({ textContent }) => textContent.startsWith(label));
  if (!button) return null;
  const { left, top, width, height } = button.getBoundingClientRect();
  const [x, y] = [left + width / 2, top + height / 2];
  window.laidOut ??= performance.now();
  return (
    button.contains(document.elementFromPoint(x, y)) && {
      x,
      y,
      at: Date.now(),
      painted: Math.max(paint.startTime, window.laidOut),
      request: document.querySelector("[aria-label=Request]").textContent,
    }
  );
}

/** Every script that the page loads until it is live, as it went over the wire. */
async function weigh({ page }) {
  const isLive = () =>
    [...document.querySelectorAll("[role=status]")].some(({ textContent }) => textContent === "Live") &&
    performance.now();
  const live = await (await page.waitForFunction(isLive)).jsonValue();
  await page.waitForLoadState("load");
  const sizes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .flatMap((one) => (/\.js(\?|$)/.test(one.name) ? one.encodedBodySize : [])),
  );
  assert(sizes.length > 0 && sizes.every((size) => size > 0), "No script came from a cache.");
  return { live, kilobytes: sizes.reduce((sum, size) => sum + size) / 1000 };
}
