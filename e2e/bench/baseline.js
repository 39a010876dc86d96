// This build against an earlier one, interleaved in one process.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { callMethod, createArgument, createHourlyDags, createScenario, WORKLOADS } from "./inputs.js";
import { createTable, isSelected, loadWatched, measureInterleaved } from "./measure.js";

/** @import { Engine } from "../../web/engine.d.ts" */

const ROUND_COUNT = 5;
const REPEAT_COUNT = 3;

/**
 * @param {() => Promise<Engine>} load
 * @param {string | undefined} baselineDirectory the dist directory of the earlier build
 */
export async function benchmarkBaseline(load, baselineDirectory) {
  if (!baselineDirectory) return console.log("\nSet BASELINE_DIST to compare with an earlier build.");
  const baseline = await import(pathToFileURL(join(baselineDirectory, "engine.js")).href);
  const engines = [await baseline.load(), await load()];
  const row = createTable("Against the baseline (ms)", ["Work", "Size", "Baseline", "This build", "Ratio"]);
  for (const workload of WORKLOADS) {
    const name = `\`${workload.method}\`: ${workload.unit}`;
    if (!isSelected(name)) continue;
    const argument = createArgument(engines[1], workload, workload.size);
    const calls = engines.map((engine) => () => callMethod(engine, workload.method, argument));
    const [baselineMs, currentMs] = measureInterleaved(calls, ROUND_COUNT);
    row(name, workload.size, baselineMs, currentMs, currentMs / baselineMs);
  }
  if (isSelected("for a month")) await benchmarkManyDags([baseline.load, load]);
}

/** @param {(() => Promise<Engine>)[]} loaders the baseline's, then this build's */
async function benchmarkManyDags(loaders) {
  const row = createTable("100 hourly DAGs of 5 tasks for a month", ["Figure", "Baseline", "This build", "Ratio"]);
  const argument = JSON.stringify(createScenario(31, createHourlyDags(100)));
  const builds = [await loadWatched(loaders[0]), await loadWatched(loaders[1])];
  const calls = builds.map((build) => () => callMethod(build.engine, "simulate", argument));
  /** @type {(name: string, figures: number[]) => void} */
  const printRatio = (name, [before, after]) => row(name, before, after, after / before);
  const listMegabytes = () => builds.map((build) => build.getMegabytes());
  printRatio("First call (ms)", measureInterleaved(calls, 1, 0));
  printRatio("WASM memory after it (MB)", listMegabytes());
  printRatio(`Median of ${REPEAT_COUNT} repeats (ms)`, measureInterleaved(calls, REPEAT_COUNT, 0));
  printRatio("WASM memory after them (MB)", listMegabytes());
}
