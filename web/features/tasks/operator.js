// The form fields for a task's operator, and for the outcome to assume when its function cannot be evaluated.
import { h } from "../../ui/dom.js";
import { createSelectField, createTextField, refreshFields } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";

/** @import { TaskFormResponse } from "../../client/protocol.d.ts" */
/** @typedef {TaskFormResponse["dags"][string]["outcomes"]} OutcomesByTask */

/** Maps each class to example arguments. */
const EXAMPLE_ARGUMENTS = {
  ExternalTaskSensor: 'external_dag_id="dag2", execution_delta=timedelta(hours=1), mode="reschedule", timeout=3600',
  TimeDeltaSensor: "delta=timedelta(hours=2)",
  TimeSensor: "target_time=time(9, 0)",
  DateTimeSensor: 'target_time="{{ data_interval_end + macros.timedelta(hours=6) }}"',
  DayOfWeekSensor: 'week_day=["Monday"], use_task_logical_date=True, timeout=3600, soft_fail=True',
  BaseSensorOperator: 'mode="reschedule", poke_interval=300',
  TriggerDagRunOperator: 'trigger_dag_id="dag2", logical_date="{{ logical_date }}"',
  ShortCircuitOperator: "python_callable=lambda logical_date: logical_date.weekday() < 5",
  BranchPythonOperator: "",
  BranchDayOfWeekOperator:
    'week_day=["Saturday", "Sunday"], follow_task_ids_if_true=["weekend"], follow_task_ids_if_false=["weekday"]',
  BranchDateTimeOperator:
    'target_upper=time(12, 0), follow_task_ids_if_true=["morning"], follow_task_ids_if_false=["afternoon"]',
  LatestOnlyOperator: "",
  EmptyOperator: "",
};

/** @param {string} key */
export function createOperatorField(key) {
  const field = createTextField(key, t("tasks.operator.label"), {
    placeholder: t("tasks.operator.placeholder"),
    multiline: true,
  });
  const examples = h(
    "select",
    { "aria-label": t("tasks.operator.insert_example") },
    h("option", { value: "" }, t("tasks.operator.insert_example")),
    Object.entries(EXAMPLE_ARGUMENTS).map(([name, text]) => h("option", { value: `${name}(${text})` }, name)),
  );
  examples.addEventListener("change", () => {
    store.set({ [key]: examples.value }, { keepView: true });
    examples.value = "";
    refreshFields();
  });
  return h("div", { class: "operator-field" }, field, examples);
}

/**
 * Returns no field if the task has no function and `key` is not set.
 * @param {string} key
 * @param {OutcomesByTask[string]} outcomes
 * @param {string} unlisted the value of `key` if it is not among `outcomes`, such as a list of several tasks
 */
export function createOutcomeFields(key, outcomes, unlisted) {
  /** @type {[string, string][]} */
  const choices = outcomes.map(({ value, kind }) => [value, t(`tasks.operator.outcome.${kind}`, { id: value })]);
  if (unlisted) choices.push([unlisted, unlisted]);
  if (choices.length === 0) return [];
  return [createSelectField(key, t("tasks.operator.outcome"), [["", t("tasks.operator.outcome.unset")], ...choices])];
}
