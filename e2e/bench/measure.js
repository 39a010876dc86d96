// Benchmark helpers. Figures that are compared come from one run, so that their ratio means something.
import { resolve } from "node:path";
import { DIST } from "../../scripts/server.js";

/** The build to measure. Set BENCH_DIST to the dist directory of another build to compare the two. */
export const BENCH_DIST = resolve(process.env.BENCH_DIST || DIST);

const ROUND_COUNT = 9;

/**
 * @param {number[]} values
 * @param {number} fraction 0.5 for the median
 */
export function quantile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];
}

/**
 * Whether the row with `name` is measured. BENCH_ROWS is a regular expression that selects rows by their first cell.
 */
export const isSelected = (/** @type {string} */ name) => new RegExp(process.env.BENCH_ROWS ?? "").test(name);

/** Returns milliseconds: of the thread's CPU time if BENCH_CLOCK is "cpu", which suits long calls on a busy machine. */
function readClock() {
  if (process.env.BENCH_CLOCK !== "cpu") return performance.now();
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/**
 * Returns the median milliseconds of each workload. They are interleaved, after the warm-up rounds.
 * @param {(() => unknown)[]} workloads
 */
export function measureInterleaved(workloads, roundCount = ROUND_COUNT, warmUpCount = 1) {
  /** @type {number[][]} */
  const times = workloads.map(() => []);
  for (let round = -warmUpCount; round < roundCount; round++) {
    for (const [index, workload] of workloads.entries()) {
      const startedAt = readClock();
      workload();
      if (round >= 0) times[index].push(readClock() - startedAt);
    }
  }
  return times.map((list) => quantile(list, 0.5));
}

/** @param {number} number */
export const formatFigure = (number) => Number(number.toPrecision(3)).toLocaleString("en-US");

/**
 * Prints a Markdown table, a row at a time.
 * @param {string} title
 * @param {string[]} columns
 */
export function createTable(title, columns) {
  const row = (/** @type {(string | number)[]} */ ...cells) =>
    console.log(`| ${cells.map((cell) => (typeof cell === "number" ? formatFigure(cell) : cell)).join(" | ")} |`);
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
  return row;
}

/**
 * Throws for an error response, which would otherwise be timed as a fast success.
 * @template {object} Response
 * @param {Response} response
 */
export function requireSuccess(response) {
  if ("error" in response) throw new Error(JSON.stringify(response.error));
  return /** @type {Exclude<Response, { error: unknown }>} */ (response);
}

/**
 * Tracks the bytes of all WASM memories created after the call. It captures no variables, so a page can run it too.
 * @returns {() => number}
 */
export function watchMemory() {
  /** @type {WebAssembly.Memory[]} */
  const memories = [];
  const instantiate = /** @type {(...args: any[]) => Promise<any>} */ (WebAssembly.instantiate);
  WebAssembly.instantiate = async (/** @type {any[]} */ ...args) => {
    const instance = await instantiate(...args);
    if (instance.exports?.mem) memories.push(instance.exports.mem);
    return instance;
  };
  return () => memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
}

/**
 * Loads an engine, with a function that returns the size of its WASM memory.
 * @param {() => Promise<import("../../web/engine.d.ts").Engine>} load
 */
export async function loadWatched(load) {
  const { instantiate } = WebAssembly;
  /** @type {WebAssembly.Memory | undefined} The first instance is the running one, and the second its standby. */
  let memory;
  WebAssembly.instantiate = async (/** @type {any[]} */ ...args) => {
    const instance = await Reflect.apply(instantiate, WebAssembly, args);
    memory ??= instance.exports.mem;
    return instance;
  };
  const engine = await load();
  WebAssembly.instantiate = instantiate;
  return { engine, getMegabytes: () => (memory?.buffer.byteLength ?? NaN) / 1e6 };
}
