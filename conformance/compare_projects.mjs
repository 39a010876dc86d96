// Compares a case of record_project.py with importProject, and its sensors with the `sensor-misses` findings.
import { findDifference, findUnexpectedSetting } from "./compare_results.mjs";

/** @import { Engine, Json, Verdict } from "./check.mjs" */

/**
 * Describes the first sensor whose misses in Airflow disagree with the findings, or returns null.
 * @param {Engine} engine
 * @param {Json} imported
 * @param {Json[]} sensors
 */
function compareSensors(engine, { airflow, dags, pools }, sensors) {
  const period = { from: "2027-01-01T00:00:00Z", until: "2027-01-02T00:00:00Z" };
  const running = dags.map((/** @type {Json} */ dag) => ({ ...dag, already_running: true }));
  const { error, findings } = engine.advise({ airflow, ...period, pools, dags: running });
  if (error) return error.message;
  for (const { dag_id, task_id, external_dag_id, miss_count } of sensors) {
    const hasUpstream = dags.some((/** @type {Json} */ dag) => dag.dag_id === external_dag_id);
    const isReported = findings.some(
      (/** @type {Json} */ finding) =>
        finding.id === "sensor-misses" && finding.dag_id === dag_id && finding.task_id === task_id,
    );
    if (hasUpstream && isReported !== miss_count > 0) {
      return `${dag_id}.${task_id}: miss_count is ${miss_count}, and sensor-misses is reported: ${isReported}`;
    }
  }
  return null;
}

/**
 * @param {Engine} engine
 * @param {{ airflow: string, files: Record<string, string>, expect: Json }} recorded
 * @returns {Verdict}
 */
export function compareProject(engine, { airflow, files, expect: { dags, sensors } }) {
  const imported = engine.importProject(files, { airflow });
  const detail =
    findDifference({ dags }, imported, "result") ??
    findUnexpectedSetting({ dags }, imported, "result") ??
    (sensors.length > 0 ? compareSensors(engine, imported, sensors) : null);
  return detail ? { outcome: "wrong", detail } : { outcome: "exact" };
}
