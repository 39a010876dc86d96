// dagtime's whole runs against the bare ticks of JavaScript's cron libraries, and against Airflow itself.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { CronExpressionParser } from "cron-parser";
import { Cron } from "croner";
import { createTable, isSelected, measureInterleaved, quantile, requireSuccess } from "./measure.js";

/** @import { Engine, Scenario } from "../../web/engine.d.ts" */

const RUN_COUNT = 10_000;
const TRIAL_TICK_COUNT = 1000;
const ROUND_COUNT = 3;
const VISIBLE_ROW_COUNT = 100;
const START = "2001-01-01T00:00:00";
const TEMPLATE = "{{ data_interval_end.in_timezone('Asia/Tokyo').subtract(days=1) | ds }}";
const PYTHON = `${process.env.AIRFLOW_ENVS ?? `${homedir()}/.cache/airflow-envs`}/2/bin/python`;

/**
 * @param {string} cron
 * @param {string} zone
 * @returns {{ run: number, render: number }} microseconds
 */
function timeAirflow(cron, zone) {
  const output = execFileSync(PYTHON, ["-B", "conformance/time_airflow.py", cron, zone, TEMPLATE], { stdio: "pipe" });
  return JSON.parse(String(output));
}

/**
 * Returns the name of the library that lists the ticks of `cron` faster, and a function that does so.
 * @param {string} cron
 * @param {string} zone
 */
function findFasterLibrary(cron, zone) {
  const start = new Date(`${START}Z`);
  /** @type {[string, (count: number) => unknown][]} */
  const libraries = [
    ["croner", (count) => new Cron(cron, { timezone: zone }).nextRuns(count, start)],
    ["cron-parser", (count) => CronExpressionParser.parse(cron, { tz: zone, currentDate: start }).take(count)],
  ];
  const trials = libraries.map((library) => () => library[1](TRIAL_TICK_COUNT));
  const [first, second] = measureInterleaved(trials, 1);
  return libraries[first < second ? 0 : 1];
}

/**
 * A DAG that is unpaused at its tick number `count`.
 * @param {string} cron
 * @param {string} zone
 * @param {number} count
 * @returns {Scenario}
 */
export function createTickScenario(cron, zone, count) {
  const until = new Cron(cron, { timezone: zone }).nextRuns(count, new Date(`${START}Z`))[count - 1].toISOString();
  const dag = { dag_id: "timed", schedule: cron, start_date: START, timezone: zone, catchup: true };
  return { airflow: "2.10", from: until, until, dags: [dag] };
}

/**
 * Runs the page's call sequence: open, step to the end, the overview with its count, and one window of rows.
 * @param {import("../../web/client/core.js").Core} core
 * @param {Scenario} scenario
 * @param {number} count
 */
export function runPageSequence(core, { from, until, dags: [{ schedule, timezone }] }, count) {
  const keys = { schedule, timezone, start_date: START, catchup: "true", from, until };
  core.call("open", { pairs: Object.entries(keys).map(([key, value]) => ({ key, value: String(value) })), now: 0 });
  while (!requireSuccess(core.call("step", { budget: 1000 })).done);
  requireSuccess(core.call("overview"));
  return requireSuccess(
    core.call("rows", { first: Math.max(0, count - VISIBLE_ROW_COUNT - 1), count: VISIBLE_ROW_COUNT }),
  );
}

const ZONES = ["UTC", "America/New_York"];
const SCHEDULES = /** @type {const} */ ([
  ["30 2 * * 1-5", RUN_COUNT],
  ["*/15 * * * *", RUN_COUNT],
  ["0 6,18 1-20 * *", RUN_COUNT],
  ["0 5 * * *", 100],
]);

/**
 * @param {Engine} engine
 * @param {import("../../web/client/core.js").Core} core
 */
export function benchmarkLibraries(engine, core) {
  const row = createTable("Runs against the bare ticks of the faster library (ms)", [
    ...["Schedule", "Zone", "Runs", "Faster library", "Its ticks"],
    ...["`simulate`", "× faster", "As the page asks", "× faster"],
  ]);
  for (const [cron, count] of SCHEDULES) {
    for (const zone of ZONES.filter((name) => isSelected(`${cron} ${name}`))) {
      const [name, listTicks] = findFasterLibrary(cron, zone);
      const scenario = createTickScenario(cron, zone, count);
      const calls = [() => requireSuccess(engine.simulate(scenario)), () => runPageSequence(core, scenario, count)];
      /** @type {number[][]} */
      const rounds = [];
      for (let round = 0; round < ROUND_COUNT; round++) {
        rounds.push([...measureInterleaved([() => listTicks(count)], 1, 0), ...measureInterleaved(calls)]);
      }
      const [libraryMs, simulateMs, pageMs] = rounds[0].map((_, column) =>
        quantile(
          rounds.map((times) => times[column]),
          0.5,
        ),
      );
      row(`\`${cron}\``, zone, count, name, libraryMs, simulateMs, libraryMs / simulateMs, pageMs, libraryMs / pageMs);
    }
  }
}

/** @param {Engine} engine */
export function benchmarkAirflow(engine) {
  if (!existsSync(PYTHON)) return console.log("\nRun conformance/setup.sh to compare with Airflow.");
  const row = createTable("Against Airflow 2.10 (µs)", ["Work", "Airflow", "dagtime", "× faster"]);
  const [cron, copyCount, runCount] = [SCHEDULES[0][0], 10, RUN_COUNT / 5];
  for (const zone of ZONES) {
    const airflow = timeAirflow(cron, zone);
    const scenario = createTickScenario(cron, zone, runCount);
    const [plainMs, renderedMs] = measureInterleaved(
      [[], Array(copyCount).fill(TEMPLATE)].map(
        (templates) => () => requireSuccess(engine.simulate({ ...scenario, templates })),
      ),
      5,
    );
    const run = (plainMs * 1000) / runCount;
    const render = ((renderedMs - plainMs) * 1000) / (copyCount * runCount);
    row(`A run of \`${cron}\` in ${zone}`, airflow.run, run, airflow.run / run);
    row("A render of `in_timezone(…).subtract(…)` in it", airflow.render, render, airflow.render / render);
  }
}
