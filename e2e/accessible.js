// Checks of accessibility and layout.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { retryAssertion, waitForFrame, waitForValue } from "./page-helpers.js";

const AXE_SOURCE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Runs in the page. It returns only strings, because serializing axe's whole result is slower than the audit. */
async function listViolations(selector) {
  const { violations } = await globalThis.axe.run(selector, { iframes: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`));
}

/**
 * Fails if axe reports a violation that persists. A part that is waiting for its answer is dimmed for that time.
 * @param {import("playwright-core").Page} page
 * @param {string} [selector] of the part to check
 */
export async function assertAccessible(page, selector = "html") {
  if (!(await page.evaluate("'axe' in globalThis"))) await page.evaluate(AXE_SOURCE);
  await retryAssertion(async () => assert.deepEqual(await page.evaluate(listViolations, selector), []));
}

/** Fails if the page scrolls horizontally. */
export const assertFitsViewport = (page) =>
  waitForValue(() => page.evaluate("document.documentElement.scrollWidth"), page.viewportSize().width);

/** Calls `check` in the light theme on a desktop, and then in the dark theme on a phone. */
export async function checkBothAppearances(page, check) {
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 360],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await waitForFrame(page);
    await check();
    await assertFitsViewport(page);
  }
}
