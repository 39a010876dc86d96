// Each feature of the JavaScript and Go APIs on an input, and on ten times that input.
import { execFileSync } from "node:child_process";
import { callMethod, createArgument, WORKLOADS } from "./inputs.js";
import { createTable, isSelected, loadWatched, measureInterleaved } from "./measure.js";

/** @import { Engine } from "../../web/engine.d.ts" */

const ROUND_COUNT = 3;
const SCALES = [1, 10];
const COLUMNS = ["Work", "Size", "ms", "ms at 10×", "Ratio", "MB", "MB at 10×", "Ratio"];
const GO_PROGRAM = ".cache/goapi";

const listWorkloads = () =>
  WORKLOADS.map((workload) => ({ ...workload, name: `\`${workload.method}\`: ${workload.unit}` })).filter(({ name }) =>
    isSelected(name),
  );

/** @param {() => Promise<Engine>} load */
export async function benchmarkScaling(load) {
  const row = createTable("Ten times the input: the JavaScript API, with the module's memory after a call", COLUMNS);
  const linker = await load();
  for (const workload of listWorkloads()) {
    const [calls, megabytes] = /** @type {[(() => unknown)[], number[]]} */ ([[], []]);
    for (const scale of SCALES) {
      const { engine, getMegabytes } = await loadWatched(load);
      const argument = createArgument(linker, workload, workload.size * scale);
      callMethod(engine, workload.method, argument);
      megabytes.push(getMegabytes());
      calls.push(() => callMethod(engine, workload.method, argument));
    }
    const [small, large] = measureInterleaved(calls, ROUND_COUNT, 0);
    row(workload.name, workload.size, small, large, large / small, ...megabytes, megabytes[1] / megabytes[0]);
  }
}

/** @param {Engine} engine formats the links */
export function benchmarkGoApi(engine) {
  execFileSync("go", ["build", "-o", GO_PROGRAM, "./e2e/bench/goapi"]);
  const row = createTable("Ten times the input: the Go API, with the memory that a call allocates", COLUMNS);
  for (const workload of listWorkloads()) {
    const inputs = SCALES.map((scale) => createArgument(engine, workload, workload.size * scale));
    const input = JSON.stringify({ method: workload.method, inputs, roundCount: ROUND_COUNT });
    const [small, large] = JSON.parse(execFileSync(GO_PROGRAM, { input, encoding: "utf8" }));
    const listFigures = (/** @type {string} */ key) => [small[key], large[key], large[key] / small[key]];
    row(workload.name, workload.size, ...listFigures("milliseconds"), ...listFigures("megabytes"));
  }
}
