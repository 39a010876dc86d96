// Compares importDags, then simulate, with a recording of a whole DAG file by record_file.py.

/** @import { Engine, Json, Verdict } from "./check.mjs" */

const JINJA_TAG = /\{[{%]/;

/**
 * @param {Json} run
 * @param {boolean} withEnds whether to include the end of each try
 */
function formatRun(run, withEnds) {
  const formatTry = (/** @type {Json} */ { started_at, ended_at }) =>
    withEnds ? `${started_at}..${ended_at ?? ""}` : started_at;
  const tasks = (run.tasks ?? []).map(
    (/** @type {Json} */ { task_id, map_index, state, tries }) =>
      `${task_id}[${map_index ?? ""}]:${state}@${tries.map(formatTry)}`,
  );
  const dates = [run.logical_date, run.data_interval_start, run.data_interval_end, run.started_at];
  return [run.dag_id, run.run_type, ...dates, run.state, ...tasks].join(" ");
}

/**
 * Sorts runs by their formatted text. Airflow 2 has no run_after by which to order an operator's triggered runs.
 * @param {Json[]} runs
 * @param {boolean} withEnds
 * @returns {{ text: string, tasks: Json[] }[]}
 */
function sortRuns(runs, withEnds) {
  return runs
    .map((run) => ({ text: formatRun(run, withEnds), tasks: run.tasks }))
    .sort((first, second) => first.text.localeCompare(second.text));
}

/**
 * Returns the verdict on each template of a task that is not exact.
 * @param {Json} expectedTask
 * @param {Json} actualTask
 * @returns {Verdict[]}
 */
function compareTemplates(expectedTask, actualTask) {
  return Object.entries(expectedTask.rendered).flatMap(([source, expected]) => {
    const actual = actualTask.rendered?.[source];
    if (!JINJA_TAG.test(source) || actual === expected || (actual?.error && expected?.error)) return [];
    const detail = `${source}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`;
    return [{ outcome: actual?.unknown ? "declared" : "wrong", detail }];
  });
}

/**
 * @param {Engine} engine
 * @param {Json} recorded
 * @returns {Verdict}
 */
export function compareFile(engine, { source, airflow, from, until, events, config, pools, fails, execute, expect }) {
  const imported = engine.importDags(source, { airflow });
  if (imported.error) return { outcome: "wrong", detail: imported.error.message };
  const dags = imported.dags.map((/** @type {Json} */ dag) => ({
    ...dag,
    tasks: dag.tasks?.map((/** @type {Json} */ task) => ({ ...task, fails: fails?.[task.task_id] })),
  }));
  const allPools = { ...imported.pools, ...pools };
  const actual = engine.simulate({ airflow, from, until, events, config, dags, pools: allPools });

  const errorNote = imported.notes.find((/** @type {Json} */ note) => note.level === "refusal");
  if (expect.import_error) {
    if (errorNote || actual.error) return { outcome: "exact" };
    return { outcome: "wrong", detail: `Airflow raises ${expect.import_error}` };
  }
  if (errorNote) return { outcome: "wrong", detail: `unexpected import error: ${errorNote.message}` };

  const unknownKeys = dags.flatMap((/** @type {Json} */ dag) => dag.unknown ?? []);
  /** @type {(detail: string) => Verdict} */
  const reportMismatch = (detail) =>
    unknownKeys.length > 0
      ? { outcome: "declared", detail: `unknown ${unknownKeys}; ${detail}` }
      : { outcome: "wrong", detail };
  if (actual.error) return reportMismatch(actual.error.message);
  // Only where every operator was executed does a try's duration come from Airflow.
  const [expectedRuns, actualRuns] = [expect, actual].map(({ runs }) => sortRuns(runs, execute === true));
  const index = [...expectedRuns, undefined].findIndex((run, runIndex) => run?.text !== actualRuns[runIndex]?.text);
  if (index >= 0) {
    return reportMismatch(`run ${index}: expected ${expectedRuns[index]?.text}, got ${actualRuns[index]?.text}`);
  }

  /** @type {Verdict[]} */
  const verdicts = [];
  for (const [runIndex, run] of expectedRuns.entries()) {
    for (const [taskIndex, task] of run.tasks.entries()) {
      verdicts.push(...compareTemplates(task, actualRuns[runIndex].tasks[taskIndex]));
    }
  }
  return verdicts.find(({ outcome }) => outcome === "wrong") ?? verdicts[0] ?? { outcome: "exact" };
}
