// The benchmarks' inputs, each as a function of its size.

/** @import { Engine, Scenario } from "../../web/engine.d.ts" */
/** @typedef {Scenario["dags"][0]} Dag */
/** @typedef {NonNullable<Dag["tasks"]>[0]} Task */

const PAGE_URL = "https://example.com/";
const HOUR_MS = 3_600_000;
const START_DATE = "2024-01-01T00:00:00";

/** @param {number} hours since START_DATE */
export const formatHours = (hours) => new Date(Date.parse(`${START_DATE}Z`) + hours * HOUR_MS).toISOString();

/**
 * @template Item
 * @param {number} length
 * @param {(index: number) => Item} createItem
 */
export const createList = (length, createItem) => Array.from({ length }, (_, index) => createItem(index));

/**
 * Daily DAGs with catchup, unless `dags` overrides that, which are deployed at their start_date.
 * @param {number} days
 * @param {Partial<Dag>[]} dags
 * @param {Partial<Scenario>} [overrides]
 * @returns {Scenario}
 */
export function createScenario(days, dags = [{}], overrides = {}) {
  const defaults = { schedule: "0 5 * * *", start_date: START_DATE, timezone: "America/New_York", catchup: true };
  return {
    airflow: "2.10",
    from: formatHours(0),
    until: formatHours(24 * days),
    dags: dags.map((dag, index) => ({ dag_id: `d${index}`, ...defaults, ...dag })),
    ...overrides,
  };
}

/**
 * A daily DAG that is unpaused half way through its runs.
 * @param {number} runCount
 * @param {Partial<Dag>} [dag]
 * @param {Partial<Scenario>} [overrides]
 */
export const createLateScenario = (runCount, dag = {}, overrides = {}) =>
  createScenario(runCount + 1, [dag], { from: formatHours(12 * runCount), ...overrides });

/**
 * @param {number} count
 * @param {Partial<Task>} [settings]
 * @returns {Task[]}
 */
export const createChain = (count, settings) =>
  createList(count, (i) => ({ task_id: `t${i}`, upstream: i ? [`t${i - 1}`] : [], ...settings }));

/**
 * One task that all others follow, which waits for them in the previous run.
 * @param {number} count
 * @returns {Task[]}
 */
export const createFan = (count) =>
  createList(count, (i) => ({
    task_id: `t${i}`,
    upstream: i ? ["t0"] : [],
    depends_on_past: true,
    wait_for_downstream: true,
  }));

/** Ten layers of ten tasks, each of which follows two of the layer before. */
export const HUNDRED_TASKS = createList(100, (i) => ({
  task_id: `t${i}`,
  duration: 60 + ((i * 7) % 23),
  upstream: i < 10 ? [] : [i - 10, i - 10 - (i % 10) + ((i + 1) % 10)].map((parent) => `t${parent}`),
}));

/** @param {number} count */
export const createHourlyDags = (count) =>
  createList(count, () => ({ schedule: "@hourly", catchup: false, tasks: createChain(5) }));

/**
 * A daily DAG that is triggered, paused and unpaused in turn, every seven hours.
 * @param {number} count
 */
export function createEventScenario(count) {
  const actions = /** @type {const} */ (["trigger", "pause", "unpause"]);
  const events = createList(count, (i) => ({
    dag_id: "d0",
    at: formatHours(7 * i + 1),
    do: actions[i % actions.length],
  }));
  return createScenario(Math.ceil((7 * count) / 24) + 1, [{}], { events });
}

/** @param {number} lineCount of 70 bytes each */
export const createSql = (lineCount) =>
  "WHERE day = '{{ macros.ds_add(ds, -1) }}' {% if ds %}AND 1{% endif %}\n".repeat(lineCount);

export const ENDLESS_TEMPLATE = "{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}";

/** @param {number} lineCount */
function createDagFile(lineCount) {
  const formatTask = (/** @type {number} */ i) => `    t${i} = BashOperator(
        task_id="step_${i}",
        bash_command=f"load {TABLE} {{{{ ds }}}}",
        retries=${i % 3},
    )
    # Step ${i}.
    note_${i} = {"owner": "etl", "tags": ["a", "b"]}


    t${Math.max(i - 1, 0)}${i ? ` >> t${i}` : ""}
`;
  return `from airflow import DAG
import pendulum
TABLE = "sales"
with DAG("x", schedule="@daily", start_date=pendulum.datetime(2024, 1, 1)):
${createList(lineCount / 10, formatTask).join("")}`;
}

/**
 * @typedef {object} Workload
 * @property {"simulate" | "advise" | "link" | "importDags" | "svg" | "markdown" | "csv" | "scenario"} method
 * @property {string} unit what `size` counts
 * @property {number} size the smaller of the two sizes
 * @property {(size: number) => Scenario | string} createInput
 */

/** @type {[Workload["method"], string, number, Workload["createInput"]][]} */
const WORKLOAD_ROWS = [
  ["simulate", "runs", 9000, (size) => createLateScenario(size)],
  ["simulate", "runs of 100 tasks", 365, (size) => createLateScenario(size, { tasks: HUNDRED_TASKS })],
  ["simulate", "hourly DAGs of 5 tasks, for a week", 10, (size) => createScenario(7, createHourlyDags(size))],
  ["simulate", "tasks in a chain", 200, (size) => createScenario(30, [{ tasks: createChain(size, { duration: 9 }) }])],
  ["simulate", "tasks in a fan that waits", 200, (size) => createScenario(30, [{ tasks: createFan(size) }])],
  ["simulate", "events", 200, createEventScenario],
  ["simulate", "lines of a template", 80, (size) => createScenario(100, [{}], { templates: [createSql(size)] })],
  [
    "simulate",
    "runs past the step limit",
    100,
    (size) => createScenario(size, [{}], { templates: [ENDLESS_TEMPLATE] }),
  ],
  ["importDags", "lines", 2000, createDagFile],
  ["advise", "runs", 3650, (size) => createLateScenario(size)],
  ["advise", "tasks in a chain", 200, (size) => createScenario(10, [{ tasks: createChain(size, { duration: 9 }) }])],
  ["advise", "events", 200, createEventScenario],
  ["link", "tasks in a chain", 200, (size) => createScenario(10, [{ tasks: createChain(size) }])],
  ["scenario", "events", 200, createEventScenario],
  ["svg", "runs", 3650, (size) => createLateScenario(size)],
  ["markdown", "runs", 3650, (size) => createLateScenario(size)],
  ["csv", "runs", 3650, (size) => createLateScenario(size)],
  ["csv", "runs with a 6 kB template", 74, (size) => createScenario(size, [{}], { templates: [createSql(86)] })],
];

/** @type {Workload[]} */
export const WORKLOADS = WORKLOAD_ROWS.map(([method, unit, size, createInput]) => ({
  method,
  unit,
  size,
  createInput,
}));

/**
 * Returns the argument of a workload's method: a scenario's JSON, its link, or Python source.
 * @param {Engine} engine
 * @param {Workload} workload
 * @param {number} size
 */
export function createArgument(engine, { method, createInput }, size) {
  const input = createInput(size);
  if (typeof input === "string") return input;
  return ["simulate", "advise", "link"].includes(method) ? JSON.stringify(input) : PAGE_URL + formatLink(engine, input);
}

/**
 * @param {Engine} engine
 * @param {Scenario} scenario
 */
export function formatLink(engine, scenario) {
  const link = engine.link(scenario, { wholeTemplates: true });
  if (typeof link !== "string") throw new Error(link.error.message);
  return link;
}

/**
 * @param {Engine} engine
 * @param {Workload["method"]} method
 * @param {string} argument
 */
export function callMethod(engine, method, argument) {
  const result = method === "csv" ? engine.csv(argument, { rows: 100_000 }) : engine[method](argument);
  if (typeof result === "object" && "error" in result) throw new Error(JSON.stringify(result.error));
}
