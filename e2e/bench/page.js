// Opens the page in Chromium, with timers for its inputs.
import { watchMemory } from "./measure.js";

/** @import { Browser, Page } from "playwright-core" */

/**
 * Runs in the page. It times an input's handlers, and the next frame from its first callback to the end of its
 * painting.
 * The wait for that frame is excluded, since it depends on the display alone.
 */
function installTimer() {
  /** @param {() => void} input */
  const timeInput = (input) =>
    new Promise((resolve) => {
      let [frameStartedAt, handlers] = [0, 0];
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        resolve(handlers + performance.now() - frameStartedAt);
        port1.close(); // An open port is never collected, and would be counted as a leak in the page.
      };
      requestAnimationFrame(() => {
        frameStartedAt = performance.now();
        port2.postMessage(0);
      });
      const startedAt = performance.now();
      input();
      handlers = performance.now() - startedAt;
    });
  /** @param {string} selector @param {string} value */
  const typeInto = (selector, value) =>
    timeInput(() => {
      const input = /** @type {HTMLInputElement} */ (document.querySelector(selector));
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    });
  Object.assign(globalThis, { timeInput, type: typeInto });
}

/**
 * @param {Browser} browser
 * @param {string} url
 */
export async function openBenchPage(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, serviceWorkers: "block" });
  await page.addInitScript(`(${installTimer})(); globalThis.wasmBytes = (${watchMemory})();`);
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `globalThis.wasmBytes = (${watchMemory})(); ${await response.text()}` });
  });
  await page.goto(url);
  await page.waitForSelector(url.includes("embed=1") ? "html[data-state=ready]" : ".findings-list", {
    state: "attached",
  });
  return page;
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string} value
 * @returns {Promise<number>}
 */
export const typeInto = (page, selector, value) =>
  page.evaluate(`type(${JSON.stringify(selector)}, ${JSON.stringify(value)})`);
