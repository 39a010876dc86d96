// Compares a recorded `simulate` or `importDags` result with the engine's.
// Every key of a case's `expect` must match; the engine may return more. Of an error, only the field is compared.

/** @import { Engine, Json, Verdict } from "./check.mjs" */

const DAG_SETTINGS = ["schedule", "start_date", "end_date", "timezone", "catchup", "max_active_runs"];
const TASK_DEFAULTS = {
  depends_on_past: false,
  wait_for_downstream: false,
  priority_weight: 1,
  weight_rule: "downstream",
  pool: "default_pool",
  retries: 0,
  retry_delay: 300,
};

/**
 * Describes the first path at which `actual` differs from `expected`, or returns null.
 * @param {Json} expected
 * @param {Json} actual
 * @param {string} path
 * @returns {string | null}
 */
export function findDifference(expected, actual, path) {
  const describeMismatch = () => `${path}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`;
  if (expected === null || typeof expected !== "object") return expected === actual ? null : describeMismatch();
  if (actual === null || typeof actual !== "object") return describeMismatch();
  if ("error" in expected) {
    return actual.error && actual.error.field === expected.error.field ? null : describeMismatch();
  }
  if (actual.error) return `${path}: unexpected error ${JSON.stringify(actual.error)}`;
  if (Array.isArray(expected) && expected.length !== actual.length) {
    return `${path}: expected ${expected.length} entries, got ${actual.length}`;
  }
  for (const [key, value] of Object.entries(expected)) {
    const difference = key !== "absent" && findDifference(value, actual[key], `${path}.${key}`);
    if (difference) return difference;
  }
  return null;
}

/**
 * Describes a setting that importDags returns although the file does not set it, or returns null.
 * @param {Json} expected
 * @param {Json} actual
 * @param {string} path
 */
export function findUnexpectedSetting(expected, actual, path) {
  for (const [dagIndex, dag] of expected.dags.entries()) {
    const actualDag = actual.dags[dagIndex];
    // The recorders omit a start_date of None, which the format writes as null if Airflow accepts it with a schedule.
    const isSet = (/** @type {string} */ key) => key in actualDag && !(key === "start_date" && actualDag[key] === null);
    const unexpectedKey = DAG_SETTINGS.find((key) => !(key in dag) && isSet(key));
    if (unexpectedKey) return `${path}.dags.${dagIndex}.${unexpectedKey}: expected it to be absent`;
    for (const [index, task] of (dag.tasks ?? []).entries()) {
      const actualTask = { ...TASK_DEFAULTS, ...actualDag.tasks[index] };
      const difference = findDifference({ ...TASK_DEFAULTS, ...task }, actualTask, `${path}.${task.task_id}`);
      if (difference) return difference;
    }
  }
  return null;
}

/**
 * @param {Engine} engine
 * @param {{ scenario?: Json, source: string, airflow?: string, expect: Json }} recorded
 * @returns {Verdict}
 */
export function compareResult(engine, { scenario, source, airflow, expect }) {
  const actual = scenario ? engine.simulate(scenario) : engine.importDags(source, { airflow });
  const detail =
    findDifference(expect, actual, "result") ?? (scenario ? null : findUnexpectedSetting(expect, actual, "result"));
  return detail ? { outcome: "wrong", detail } : { outcome: "exact" };
}
