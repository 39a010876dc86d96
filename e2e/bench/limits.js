// The time until an input past a limit is rejected.
import { createChain, createHourlyDags, createList, createScenario, formatHours } from "./inputs.js";
import { createTable, isSelected, measureInterleaved } from "./measure.js";

/** @import { Engine } from "../../web/engine.d.ts" */
/** @import { Dag } from "./inputs.js" */

const DECADE_DAYS = 3653;
const TARGET_MS = 1000;

/**
 * Hourly DAGs for ten years.
 * @param {number} dagCount
 * @param {Partial<Dag>} dag
 */
const createDecade = (dagCount, dag) =>
  createScenario(
    DECADE_DAYS,
    createList(dagCount, () => ({ schedule: "@hourly", ...dag })),
  );

/** @param {number} count */
const createTasks = (count) => createList(count, (i) => ({ task_id: `t${i}` }));

const ALWAYS = { from: formatHours(0), until: formatHours(24 * DECADE_DAYS) };
const FAILING_TASK = { task_id: "t", retries: 1e9, retry_delay: 1, fails: [ALWAYS] };
const SENSOR_TASK = {
  task_id: "sensor",
  operator: { class: "TimeDeltaSensor", delta: { timedelta: { seconds: 60 } } },
};
const PARSE_TIME_START = { schedule: "* * * * *", start_date: { seconds_ago: 0 } };
const BACKFILL = { at: ALWAYS.from, do: "backfill", start_date: "2000-01-01T00:00:00Z", end_date: ALWAYS.from };

/** @type {[string, "simulate" | "svg" | "importDags", () => unknown][]} */
const LIMIT_CASES = [
  ["Runs in one result", "simulate", () => createDecade(1, { schedule: "* * * * *" })],
  ["Runs in one result, 1,000 DAGs", "simulate", () => createDecade(1000, { tasks: createTasks(1) })],
  ["A link's size", "svg", () => `#schedule=@daily&template=${"x".repeat(300_000)}`],
  ["A DAG file's size", "importDags", () => "#".repeat(1_100_000)],
  ["DAGs", "simulate", () => createDecade(5001, {})],
  ["Tasks in one DAG", "simulate", () => createDecade(1, { tasks: createTasks(2001) })],
  ["Tasks in all DAGs", "simulate", () => createDecade(101, { tasks: createTasks(2000) })],
  ["Task instances, with catchup", "simulate", () => createDecade(1, { tasks: createTasks(100) })],
  ["Task instances, without catchup", "simulate", () => createDecade(1, { tasks: createTasks(100), catchup: false })],
  ["Task instances, 100 DAGs", "simulate", () => createDecade(100, { tasks: createTasks(20) })],
  ["Task instances, 1,000 DAGs", "simulate", () => createDecade(1000, { tasks: createChain(10), catchup: false })],
  [
    "Task instances, 100 DAGs, 5% above",
    "simulate",
    () => createScenario(11, createDecade(100, { tasks: createTasks(20) }).dags),
  ],
  [
    "Task instances, 100 DAGs with sensors",
    "simulate",
    () => createDecade(100, { tasks: [SENSOR_TASK, ...createTasks(19)] }),
  ],
  ["Runs in one result, 100 DAGs for two months", "simulate", () => createScenario(61, createHourlyDags(100))],
  [
    "Runs of `@continuous`",
    "simulate",
    () => createDecade(1, { schedule: "@continuous", max_active_runs: 1, tasks: createTasks(1) }),
  ],
  ["Scheduler iterations", "simulate", () => createDecade(1, PARSE_TIME_START)],
  ["Retries", "simulate", () => createDecade(1, { schedule: "@once", tasks: [FAILING_TASK] })],
  ["Dates in a backfill", "simulate", () => ({ ...createDecade(1, {}), events: [BACKFILL] })],
];

/** @param {() => Promise<Engine>} load */
export async function benchmarkLimits(load) {
  const row = createTable("Errors for limits", ["Past the limit on", "ms", `÷ ${TARGET_MS} ms`]);
  for (const [name, method, createInput] of LIMIT_CASES.filter(([name]) => isSelected(name))) {
    const [engine, input] = [await load(), createInput()];
    const argument = typeof input === "string" ? input : JSON.stringify(input);
    const expectError = () => {
      if (!Object(engine[method](argument)).error) throw new Error(`${name} was not rejected`);
    };
    const [milliseconds] = measureInterleaved([expectError], 3, 0);
    row(name, milliseconds, milliseconds / TARGET_MS);
  }
}
