// ./build.sh bench [PART...] prints the tables of docs/internals/performance.md. It reads the built site, and asserts
// nothing.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/chromium.js";
import { serve } from "../../scripts/server.js";
import { benchmarkBaseline } from "./baseline.js";
import { benchmarkBlocking } from "./blocking.js";
import { benchmarkFrames, benchmarkMemory } from "./frames.js";
import { benchmarkCommand } from "./command.js";
import { benchmarkLimits } from "./limits.js";
import { benchmarkLoading } from "./loading.js";
import { BENCH_DIST } from "./measure.js";
import { benchmarkProject } from "./project.js";
import { benchmarkRepeatVisit } from "./repeat.js";
import { benchmarkAirflow, benchmarkLibraries } from "./rivals.js";
import { benchmarkGoApi, benchmarkScaling } from "./scaling.js";

const release = join(BENCH_DIST, "assets", readdirSync(join(BENCH_DIST, "assets"))[0]);
const [{ load }, { Core }] = await Promise.all(
  ["engine.js", "core.js"].map((name) => import(pathToFileURL(join(release, name)).href)),
);

/** @param {(browser: import("playwright-core").Browser, url: string) => Promise<void>} part */
const inChromium = (part) => async () => {
  const [site, browser] = await Promise.all([
    serve({ root: BENCH_DIST }),
    chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] }),
  ]);
  try {
    await part(browser, site.url);
  } finally {
    await browser.close();
    site.close();
  }
};

/** @type {Record<string, () => Promise<void>>} */
const parts = {
  rivals: async () => benchmarkLibraries(await load(), await Core.load("en")),
  airflow: async () => benchmarkAirflow(await load()),
  scaling: () => benchmarkScaling(load),
  go: async () => benchmarkGoApi(await load()),
  baseline: () => benchmarkBaseline(load, process.env.BASELINE_DIST),
  limits: () => benchmarkLimits(load),
  command: benchmarkCommand,
  frames: inChromium(benchmarkFrames),
  blocking: inChromium(async (browser, url) => benchmarkBlocking(browser, url, await load())),
  memory: inChromium(benchmarkMemory),
  loading: inChromium(benchmarkLoading),
  repeat: () => benchmarkRepeatVisit(process.env.BASELINE_DIST),
  project: inChromium(benchmarkProject),
};

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
