import { chromium } from "@playwright/test";
import { addKey } from "../../e2e/support/local-key";
import { findBrowser, findHeadlessShell } from "../../scripts/find-tools.mjs";

const PATIENCE_MS = 60_000;

export async function startBrowser(stage) {
  const executablePath = findHeadlessShell() ?? findBrowser();
  if (!executablePath) throw new Error("Chromium was not found. Install it, or set TEST_BROWSER.");
  // The stage ends it, after whatever else a signal must end.
  const browser = await chromium.launch({ executablePath, handleSIGINT: false, handleSIGTERM: false });
  stage.defer(() => browser.close());
  return browser;
}

/** A page of the local administrator's, with a cache of its own, which is empty. */
export async function newPage(browser, options) {
  const page = await browser.newPage({
    viewport: { width: 1920, height: 1080 },
    extraHTTPHeaders: addKey(),
    ...options,
  });
  page.setDefaultTimeout(PATIENCE_MS);
  // tsx wraps named functions in this, also those that are sent to the page.
  await page.addInitScript("globalThis.__name = (named) => named");
  return page;
}

export async function openLive(page, url) {
  await page.goto(url);
  await page.getByText("Live", { exact: true }).waitFor();
}

/**
 * Notes when each text that fits the pattern is first painted within the element. Gives a function that waits for
 * one of them and tells that time, by the clock of `Date.now()`.
 */
export async function watchPaints(page, selector, pattern) {
  await page.evaluate(
    ([selector, pattern]) => {
      const paints = new Map();
      window.paintOf = (text) => paints.get(text) ?? paints.set(text, Promise.withResolvers()).get(text);
      new MutationObserver(() => {
        const texts = document.querySelector(selector)?.textContent.match(pattern) ?? [];
        // A frame's callbacks run before it is drawn, and a task that they post runs after.
        requestAnimationFrame(() =>
          setTimeout(() => texts.forEach((text) => window.paintOf(text).resolve(Date.now()))),
        );
      }).observe(document.body, { childList: true, characterData: true, subtree: true });
    },
    [selector, pattern],
  );
  return (text) =>
    page.evaluate(
      ([text, ms]) => {
        const { promise, reject } = window.paintOf(text);
        setTimeout(reject, ms, new Error(`"${text}" was never painted.`));
        return promise;
      },
      [text, PATIENCE_MS],
    );
}
