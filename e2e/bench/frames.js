// How long the page takes from an input to the end of the frame that shows it, in Chromium.
import { readFileSync } from "node:fs";
import { createTable, isSelected, quantile } from "./measure.js";
import { openBenchPage, typeInto } from "./page.js";

/** @import { Browser, Page } from "playwright-core" */

const FRAME_MS = 16;
const EDITS = 8;
/** The time for the page to finish the work that follows a new link's frame. */
const SETTLE_MS = 200;

/** @type {string[]} */
const GALLERY = Object.values(JSON.parse(readFileSync("web/features/examples/examples.json", "utf8"))).flatMap(
  Object.values,
);

/**
 * @param {Page} page
 * @param {string} link
 */
async function navigateTo(page, link) {
  await page.evaluate((hash) => void (location.hash = hash), link);
  await page.waitForTimeout(SETTLE_MS);
}

/**
 * Each gesture returns the milliseconds of one step.
 * @type {Record<string, (page: Page, step: number, link: string) => Promise<number>>}
 */
const GESTURES = {
  schedule: (page, step) => typeInto(page, "#schedule", `${step + 1} 0 * * *`),
  from: (page, step, link) =>
    typeInto(page, "#from", `${new URLSearchParams(link).get("from")?.slice(0, 10)} 00:${10 + step}`),
  zoom: (page, step) =>
    page.evaluate(`timeInput(() => document.querySelector(".timeline-drawing").dispatchEvent(
      new WheelEvent("wheel", { deltaY: ${step < EDITS / 2 ? 40 : -40}, ctrlKey: true,
        clientX: 700, clientY: 450, bubbles: true, cancelable: true })))`),
  scrub: (page, step) => typeInto(page, ".scrubber input", String(step)),
  pan: (page, step) => dragStep(page, ".timeline-stage", step),
  "unpause drag": (page, step) => dragStep(page, ".timeline [role=slider]", step),
};

/**
 * Only a real press captures the pointer, so the mouse goes down for real and the moves are made in the page.
 * @param {Page} page
 * @param {string} selector
 * @param {number} step
 * @returns {Promise<number>}
 */
async function dragStep(page, selector, step) {
  if (step === 0) {
    await page.locator(selector).scrollIntoViewIfNeeded();
    const box = await page.locator(selector).boundingBox();
    if (!box) throw new Error(`${selector} is not on the page`);
    const at = [box.x + box.width / 2, box.y + box.height / 2];
    await page.mouse.move(at[0], at[1]);
    await page.mouse.down();
    await page.evaluate(`globalThis.pressed = [${at}]`);
  }
  const time = await page.evaluate(`timeInput(() => document.querySelector(".timeline-drawing").dispatchEvent(
    new PointerEvent("pointermove", { pointerId: 1, buttons: 1,
      clientX: pressed[0] + ${12 * (step + 1)}, clientY: pressed[1], bubbles: true })))`);
  if (step === EDITS - 1) await page.mouse.up();
  return Number(time);
}

/**
 * @type {[view: string, linkStride: number, gestures: string[]][]} A view's keystrokes are compared with the last pan.
 */
const VIEWS = [
  ["tab=timeline", 1, ["pan", "schedule", "from", "zoom", "unpause drag"]],
  ["tab=tasks", 3, ["schedule", "scrub"]],
  ["tab=backward", 3, ["schedule"]],
  ["tab=compare", 3, ["schedule"]],
  ["tab=python", 3, ["schedule"]],
  ["embed=1&inputs=1", 2, ["pan", "schedule", "zoom"]],
];

/**
 * @param {Browser} browser
 * @param {string} url
 */
export async function benchmarkFrames(browser, url) {
  const row = createTable("From an input to the end of its frame, over the gallery's scenarios (ms)", [
    ...["View", "Input", "Median", "÷ a pan", "95th percentile", `Within ${FRAME_MS} ms`],
  ]);
  let panMedian = NaN;
  for (const [view, linkStride, gestures] of VIEWS.filter(([name]) => isSelected(name))) {
    const page = await openBenchPage(browser, `${url}#${GALLERY[0]}&${view}`);
    /** @type {number[][]} */
    const times = gestures.map(() => []);
    for (const link of GALLERY.filter((_, index) => index % linkStride === 0)) {
      for (const [index, gesture] of gestures.entries()) {
        if (gesture === "scrub" && !link.includes("&tasks=")) continue;
        await navigateTo(page, `${link.replace(/&tab=\w+/, "")}&${view}&view.gesture=${index}`);
        for (let step = 0; step < EDITS; step++) {
          times[index].push(await GESTURES[gesture](page, step, link));
          // The table follows a keystroke in the next frame, which is over before a person's next keystroke.
          if (gesture === "schedule" || gesture === "from") await page.evaluate("timeInput(() => {})");
        }
      }
    }
    for (const [index, gesture] of gestures.entries()) {
      const [median, slow] = [quantile(times[index], 0.5), quantile(times[index], 0.95)];
      const share = times[index].filter((time) => time <= FRAME_MS).length / times[index].length;
      if (gesture === "pan") panMedian = median;
      row(`\`${view}\``, gesture, median, median / panMedian, slow, `${Math.round(100 * share)}%`);
    }
    await page.close();
  }
}

/**
 * @param {Browser} browser
 * @param {string} url
 */
export async function benchmarkMemory(browser, url) {
  const row = createTable("Memory over 5,000 edits (MB)", ["Edits", "WASM", "JavaScript heap", "DOM nodes"]);
  const page = await openBenchPage(browser, `${url}#${GALLERY[0]}&template={{ds}}`);
  const devtools = await page.context().newCDPSession(page);
  for (let edits = 1000; edits <= 5000; edits += 1000) {
    await page.evaluate(`(async () => {
      for (let i = 0; i < 1000; i++) await type("#schedule", (i % 60) + " " + ((i + ${edits / 1000}) % 24) + " * * *");
    })()`);
    await devtools.send("HeapProfiler.collectGarbage");
    const [{ usedSize }, { nodes }] = [
      await devtools.send("Runtime.getHeapUsage"),
      await devtools.send("Memory.getDOMCounters"),
    ];
    let wasmBytes = Number(await page.evaluate("wasmBytes()"));
    for (const worker of page.workers()) wasmBytes += Number(await worker.evaluate("wasmBytes()"));
    row(edits, wasmBytes / 1e6, usedSize / 1e6, nodes);
  }
  await page.close();
}
