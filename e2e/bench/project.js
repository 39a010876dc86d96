// The time from dropping a generated project to its table and its findings, and the longest main-thread task.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createTable, quantile } from "./measure.js";

/** Maps a number of DAGs to the number of measurements. */
const ROUND_COUNTS = new Map([
  [500, 3],
  [5000, 1],
]);
const TIMEOUT_MS = 600_000;

/** @param {number} dagCount */
export function generateProject(dagCount) {
  const directory = resolve(`.cache/projects/${dagCount}`);
  if (!existsSync(directory))
    execFileSync("python3", ["conformance/generate_project.py", directory, `${dagCount}`, "1"]);
  return directory;
}

/** Runs in the page. It records when each part enters the DOM, from the drop, and the longest task. */
function recordMilestones() {
  const selectors = {
    table: ".project-table tbody tr",
    findings: ".project-counts .project-pill",
    drawing: ".project-drawing svg",
  };
  /** @type {Record<string, number>} */
  const milestones = { longestTask: 0 };
  let droppedAt = 0;
  addEventListener("drop", () => (droppedAt = performance.now()), true);
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(selectors)) {
      if (!(name in milestones) && document.querySelector(selector)) milestones[name] = performance.now() - droppedAt;
    }
  }).observe(document, { subtree: true, childList: true });
  new PerformanceObserver((list) => {
    milestones.longestTask = Math.max(milestones.longestTask, ...list.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
  Object.assign(globalThis, { milestones });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {string} directory
 * @returns {Promise<Record<string, number>>}
 */
async function measureDrop(browser, url, directory) {
  const page = await browser.newPage({ serviceWorkers: "block", bypassCSP: true });
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.goto(url);
  await page.locator('.findings-list[aria-busy="false"]').waitFor({ state: "attached" });
  await page.evaluate(recordMilestones);
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [directory], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"]))
    await devtools.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
  await page.waitForFunction("milestones.findings", undefined, { polling: 100 });
  await page.evaluate('document.getElementById("project-tab-load").click()');
  await page.waitForFunction("milestones.drawing", undefined, { polling: 100 });
  const milestones = await page.evaluate("milestones");
  await page.close();
  return /** @type {Record<string, number>} */ (milestones);
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 */
export async function benchmarkProject(browser, url) {
  const row = createTable("Dropping a generated project on the page", [
    "DAGs",
    "Table (ms)",
    "Findings (ms)",
    "Longest main-thread task (ms)",
  ]);
  for (const [dagCount, roundCount] of ROUND_COUNTS) {
    const directory = generateProject(dagCount);
    /** @type {Record<string, number>[]} */
    const rounds = [];
    while (rounds.length < roundCount) rounds.push(await measureDrop(browser, url, directory));
    const getMedian = (/** @type {string} */ name) =>
      quantile(
        rounds.map((round) => round[name]),
        0.5,
      );
    // The browser reports only tasks of more than 50 ms.
    const longestTask = Math.max(...rounds.map((round) => round.longestTask)) || "under 50";
    row(dagCount, getMedian("table"), getMedian("findings"), longestTask);
  }
}
