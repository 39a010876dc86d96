// The time from navigation to the painted headline, in a profile whose service worker has stored the release.
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/chromium.js";
import { serve } from "../../scripts/server.js";
import { BENCH_DIST, createTable, quantile } from "./measure.js";

const VISIT_COUNT = 9;
/** Lets the browser finish closing one tab and opening the next. */
const IDLE_DELAY_MS = 1500;

/** Runs in the page. It logs the time of the headline's paint, because polling would run a script during the load. */
function logHeadlinePaint() {
  new MutationObserver((_, observer) => {
    const headline = document.querySelector(".headline:not(:empty)");
    headline?.setAttribute("elementtiming", "headline");
    if (headline) observer.disconnect();
  }).observe(document, { subtree: true, childList: true });
  new PerformanceObserver((list) => console.debug(list.getEntries()[0].startTime)).observe({ type: "element" });
}

/**
 * @param {import("playwright-core").BrowserContext} context
 * @param {string} url
 */
async function measureVisit(context, url) {
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  await devtools.send("ServiceWorker.enable");
  await devtools.send("ServiceWorker.stopAllWorkers"); // Without a debugger, an idle one stops after 30 seconds.
  await devtools.detach();
  await setTimeout(IDLE_DELAY_MS);
  const [message] = await Promise.all([
    page.waitForEvent("console", (message) => message.type() === "debug"),
    page.goto(url, { waitUntil: "commit" }),
  ]);
  await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  await page.close();
  return Number(message.text());
}

/** @param {string | undefined} baselineDirectory the dist directory of an earlier build. The builds take turns. */
export async function benchmarkRepeatVisit(baselineDirectory) {
  const roots = baselineDirectory ? [BENCH_DIST, baselineDirectory] : [BENCH_DIST];
  const sites = await Promise.all(roots.map((root) => serve({ root })));
  // A temporary profile on disk. An ordinary context has its caches in memory, as a private window does.
  const context = await chromium.launchPersistentContext("", { executablePath: findChromium() });
  await context.addInitScript(logHeadlinePaint);
  /** @type {number[][]} */
  const times = sites.map(() => []);
  for (let round = 0; round <= VISIT_COUNT; round++) {
    for (const [index, site] of sites.entries()) times[index].push(await measureVisit(context, site.url));
  }
  await context.close();
  for (const site of sites) site.close();
  const medians = times.map((list) => quantile(list.slice(1), 0.5)); // The first visit stores the release.
  const row = createTable("A repeat visit", ["Build", "Headline (ms)", "÷ the baseline"]);
  for (const [index, median] of medians.entries()) {
    row(["This build", "Baseline"][index], median, baselineDirectory ? median / medians[1] : "");
  }
}
