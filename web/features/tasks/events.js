// The inputs of the events that act on tasks, and the backfill of a span of the timeline. This module loads with the page.
import { h } from "../../ui/dom.js";
import { createChoiceField, revealField, createSelectField, createTextField } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/**
 * @param {string} prefix
 * @param {string} [noTaskLabel] the placeholder for an empty task_id
 */
function createInstanceFields(prefix, noTaskLabel) {
  return [
    createTextField(`${prefix}logical_date`, "logical_date"),
    createTextField(`${prefix}run_id`, "run_id", { placeholder: t("tasks.or_run_id") }),
    createTextField(`${prefix}task_id`, "task_id", { placeholder: noTaskLabel }),
  ];
}

/**
 * @param {string} key
 * @param {string} label
 * @param {boolean} [defaultValue] the value of an absent key
 */
function createSwitchField(key, label, defaultValue = false) {
  const value = (/** @type {boolean} */ on) =>
    on === defaultValue && session.parseResult.canonical[key] !== String(on) ? "" : String(on);
  return createChoiceField(key, label, [
    [value(false), t("tasks.no")],
    [value(true), t("tasks.yes")],
  ]);
}

/**
 * commands.js shows the flags of the chosen version, and any of the other's that are set.
 * @param {boolean} queued whether they belong to the versions whose scheduler runs backfills
 * @param {HTMLElement[]} fields
 */
const wrapReleaseFlags = (queued, fields) =>
  fields.map((field) => h("div", { "data-queued": String(queued), hidden: true }, field));

/** @type {Record<string, (prefix: string) => HTMLElement[]>} */
export const TASK_ACTIONS = {
  clear: (prefix) => [
    ...createInstanceFields(prefix, t("tasks.every_task")),
    createSwitchField(`${prefix}downstream`, "--downstream", true),
  ],
  mark_success: (prefix) => createInstanceFields(prefix),
  mark_failed: (prefix) => createInstanceFields(prefix),
  backfill: (prefix) => [
    createTextField(`${prefix}start_date`, t("tasks.backfill_from")),
    createTextField(`${prefix}end_date`, t("tasks.backfill_to")),
    ...wrapReleaseFlags(false, [
      createSwitchField(`${prefix}reset_dagruns`, "--reset-dagruns"),
      createSwitchField(`${prefix}rerun_failed_tasks`, "--rerun-failed-tasks"),
    ]),
    ...wrapReleaseFlags(true, [
      createSelectField(`${prefix}reprocess_behavior`, "--reprocess-behavior", [
        ["", t("form.default")],
        ["none", "none"],
        ["failed", "failed"],
        ["completed", "completed"],
      ]),
      createTextField(`${prefix}max_active_runs`, "--max-active-runs", { placeholder: "10" }),
    ]),
    createSwitchField(`${prefix}run_backwards`, "--run-backwards"),
  ],
};

/**
 * Adds a backfill of the logical dates in a span, and shows it in the list of events.
 * @param {string} from
 * @param {string} until
 */
export async function backfillSpan(from, until) {
  await session.waitForSimulation();
  const changes = session.call("backfillSpan", { from, until });
  if (changes.error) return;
  store.set(changes, { keepView: true });
  const key = Object.keys(changes).find((name) => name.endsWith(".start_date")) ?? "";
  const unsubscribe = session.on("progress", () => {
    unsubscribe();
    queueMicrotask(() => revealField(key));
  });
}
