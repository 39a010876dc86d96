// A DAG's inputs under any prefix: "" for the first DAG, "dag2." for another, "event1.set." for an edit.
// Their labels are Airflow's own argument names, in every language.
import { t } from "../../ui/labels.js";
import { createAlreadyRunningField, createBooleanField, createSelectField, createTextField } from "./fields.js";
import { trackRenames } from "./rename.js";
import { createZoneField } from "./zones.js";

/** @typedef {(key: string, label: string) => HTMLElement} FieldFactory */

const TIMETABLES = [
  "CronDataIntervalTimetable",
  "CronTriggerTimetable",
  "MultipleCronTriggerTimetable",
  "DeltaDataIntervalTimetable",
  "DeltaTriggerTimetable",
  "EventsTimetable",
  "CronPartitionTimetable",
];

/** @param {string} key */
const getAbsentLabel = (key) => t(key.includes(".set.") ? "form.unchanged" : "form.default");

/** @type {FieldFactory} */
const createFlagField = (key, label) => createBooleanField(key, label, getAbsentLabel(key));

/**
 * @param {string} example
 * @returns {FieldFactory}
 */
const withExample = (example) => (key, label) =>
  createTextField(key, label, { placeholder: t("form.example", { example }) });

/** @type {Record<string, FieldFactory>} Keys that need more than a text input. */
const FIELD_FACTORIES = {
  dag_id: (key, label) => trackRenames(createTextField(key, label)),
  timezone: createZoneField,
  timetable_timezone: createZoneField,
  catchup: createFlagField,
  fail_fast: createFlagField,
  already_running: createAlreadyRunningField,
  restrict_to_events: createFlagField,
  timetable: (key, label) =>
    createSelectField(key, label, [
      ["", getAbsentLabel(key)],
      ...TIMETABLES.map((name) => /** @type {[string, string]} */ ([name, name])),
    ]),
  dagrun_timeout: withExample("2h"),
  params: withExample('table="sales"'),
  interval: withExample("1 day"),
  allowed_run_types: withExample("scheduled, backfill"),
  run_offset: withExample("-1"),
  key_format: withExample("%Y-%m-%d"),
  run_immediately: withExample("True"),
};

export const BASIC_KEYS = ["schedule", "start_date", "timezone", "catchup"];
export const ADVANCED_KEYS = [
  "end_date",
  "max_active_runs",
  "max_active_tasks",
  "dagrun_timeout",
  "max_consecutive_failed_dag_runs",
  "fail_fast",
  "allowed_run_types",
  "params",
];
export const TIMETABLE_KEYS = [
  "timetable",
  "timetable_timezone",
  "interval",
  "run_immediately",
  "restrict_to_events",
  "run_offset",
  "key_format",
];

/**
 * @param {string} prefix
 * @param {string[]} names some of the lists above, "dag_id" or "already_running"
 */
export function createDagFields(prefix, names) {
  return names.map((name) => (FIELD_FACTORIES[name] ?? createTextField)(prefix + name, name));
}
