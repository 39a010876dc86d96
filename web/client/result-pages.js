// Builds the result of `simulate` from its pages. engine/internal/export/result_pages.go describes them.

/** @import { Failure, Result, Run } from "../engine.d.ts" */

/**
 * @param {{ values: any[], numbers: number[] }} page
 * @param {Run[]} runs receives the page's runs
 */
function appendRuns({ values, numbers }, runs) {
  let offset = 0;
  while (offset < numbers.length) {
    const status = values[numbers[offset++]];
    /** @type {Run} */
    const run = {
      dag_id: status.dag_id,
      run_id: values[numbers[offset++]],
      run_type: status.run_type,
      state: status.state,
      reason: status.reason,
      logical_date: values[numbers[offset++]],
      run_after: values[numbers[offset++]],
      data_interval_start: values[numbers[offset++]],
      data_interval_end: values[numbers[offset++]],
      started_at: values[numbers[offset++]],
      ended_at: values[numbers[offset++]],
    };
    if (numbers[offset++]) {
      run.tasks = [];
      for (let index = numbers[offset++]; index > 0; index = numbers[offset++]) {
        const task = { ...values[index] };
        task.tries = new Array(numbers[offset++]);
        for (let i = 0; i < task.tries.length; i++) {
          task.tries[i] = { started_at: values[numbers[offset++]], ended_at: values[numbers[offset++]] };
        }
        const members = values[numbers[offset++]];
        run.tasks.push(members ? Object.assign(task, members) : task);
      }
    }
    const members = values[numbers[offset++]];
    runs.push(members ? Object.assign(run, members) : run);
  }
}

/**
 * @param {import("./core.js").Core} core
 * @param {import("./core.js").RequestOf<"simulate">} scenario
 * @returns {Result | Failure}
 */
export function simulateScenario(core, scenario) {
  /** @type {Run[]} */
  const runs = [];
  for (let page = core.call("simulate", scenario); ; page = core.call("nextResultPage")) {
    if (page.error) return { error: page.error };
    appendRuns(page, runs);
    if (page.summary) return { ...page.summary, runs };
  }
}
