// A DAG's tasks as they are typed, and their settings: for all of them, as default_args, or for one.
import { h, createId, redraw } from "../../ui/dom.js";
import { createChoiceField, refreshFields, createSelectField, createTextField } from "../form/fields.js";
import { trackRenames } from "../form/rename.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { createOperatorField, createOutcomeFields } from "./operator.js";

/** @import { OutcomesByTask } from "./operator.js" */

const TRIGGER_RULES = [
  "all_success",
  "all_failed",
  "all_done",
  "all_skipped",
  "all_done_min_one_success",
  "always",
  "one_success",
  "one_failed",
  "one_done",
  "none_failed",
  "none_failed_min_one_success",
  "none_skipped",
  "all_done_setup_success",
];

/** Maps each setting to its default, followed by its other choices. */
const SETTINGS = {
  duration: ["1m"],
  priority_weight: ["1"],
  pool: ["default_pool"],
  retries: ["0"],
  depends_on_past: ["false"],
  wait_for_downstream: ["false"],
  fails: [""],
  retry_delay: ["5m"],
  max_retry_delay: [""],
  start_date: [""],
  end_date: [""],
  pool_slots: ["1"],
  weight_rule: ["downstream", "upstream", "absolute"],
  trigger_rule: TRIGGER_RULES,
  max_active_tis_per_dag: [""],
  outlets: [""],
  mapped_count: [""],
  is_setup: ["false"],
  is_teardown: ["false"],
  on_failure_fail_dagrun: ["false"],
};
/** @type {Record<string, string>} */
const EXAMPLES = {
  fails: "2023-08-02 x2; always",
  outlets: "sales",
  mapped_count: "3",
  max_retry_delay: "1h",
  start_date: "2023-08-02",
  end_date: "2023-12-31",
};
const NAMES = /** @type {(keyof typeof SETTINGS)[]} */ (Object.keys(SETTINGS));
const VISIBLE_SETTING_COUNT = 7;
/** The settings from this index on are shown only for a single task. */
const SHARED_SETTING_COUNT = NAMES.indexOf("mapped_count");
const HALF_WIDTH = ["duration", "priority_weight", "pool", "retries", "retry_delay", "max_retry_delay"];

/**
 * @param {string} key
 * @param {keyof typeof SETTINGS} name
 * @param {string} inherited the text of default_args, for a task's own setting
 */
function createSettingField(key, name, inherited) {
  const choices = SETTINGS[name];
  const value = inherited || choices[0];
  if (choices[0] === "false") {
    return createChoiceField(key, name, [
      ["", t("form.default_is", { value: value === "true" ? "True" : "False" })],
      ["true", "True"],
      ["false", "False"],
    ]);
  }
  if (choices.length > 1) {
    return createSelectField(key, name, [
      ["", t("form.default_is", { value })],
      ...choices.map((choice) => /** @type {[string, string]} */ ([choice, choice])),
    ]);
  }
  const label = ["duration", "fails", "mapped_count"].includes(name) ? t(`tasks.setting.${name}`) : name;
  const example = EXAMPLES[name];
  const field = createTextField(key, label, { placeholder: value || (example && t("form.example", { example })) });
  field.classList.toggle("half", HALF_WIDTH.includes(name));
  if (name === "max_retry_delay") field.append(h("p", { class: "hint when-filled" }, t("tasks.max_retry_delay_hint")));
  return field;
}

/**
 * @param {string} prefix the DAG's
 * @returns {{ element: HTMLElement, show(tasks: string[], outcomes: OutcomesByTask): void,
 *   choose(task: string): void }}
 */
export function createTaskSettings(prefix) {
  /** @type {string[]} */
  let ids = [];
  /** @type {OutcomesByTask} */
  let outcomesByTask = {};
  const operatorSlot = h("div", { class: "slot" });
  const outcomeSlot = h("div", { class: "slot" });
  const select = h("select", { id: createId(), onchange: () => choose(select.value) });
  const body = h("div", { class: "task-settings" });
  const disclosure = h("details", {}, h("summary", {}, t("tasks.more_settings")));
  const collapsedSettings = disclosure.appendChild(h("div", { class: "task-settings" }));
  const settings = h(
    "div",
    { class: "fields", hidden: true },
    h("div", { class: "field" }, h("label", { for: select.id }, t("tasks.settings_for")), select),
    operatorSlot,
    outcomeSlot,
    body,
    disclosure,
  );
  const graphField = createTextField(`${prefix}tasks`, t("tasks.typed"), {
    placeholder: "extract >> [clean, check] >> load",
    multiline: true,
  });
  trackRenames(graphField);
  let selectedTaskId = "";

  /** @param {string} task */
  const getKeyPrefix = (task) => (task ? `${prefix}task.${task}.` : `${prefix}default_args.`);

  function showOperator() {
    const keyPrefix = getKeyPrefix(selectedTaskId);
    redraw(operatorSlot, [selectedTaskId], () => (selectedTaskId ? [createOperatorField(`${keyPrefix}operator`)] : []));
    const key = `${keyPrefix}assume`;
    const outcomes = Object.hasOwn(outcomesByTask, selectedTaskId) ? outcomesByTask[selectedTaskId] : [];
    const current = session.parseResult.canonical[key] ?? store.get(key);
    const unlisted = outcomes.some(({ value }) => value === current) ? "" : current;
    redraw(outcomeSlot, [key, outcomes, unlisted], () => {
      refreshFields();
      return createOutcomeFields(key, outcomes, unlisted);
    });
  }

  /**
   * @param {string[]} tasks
   * @param {OutcomesByTask} outcomes
   */
  function show(tasks, outcomes) {
    outcomesByTask = outcomes;
    // A renamed task stays chosen.
    if (selectedTaskId && !tasks.includes(selectedTaskId) && tasks.length === ids.length)
      selectedTaskId = tasks[ids.indexOf(selectedTaskId)];
    ids = tasks;
    settings.hidden = ids.length === 0;
    if (!ids.includes(selectedTaskId)) selectedTaskId = "";
    /** @type {Record<string, number>} */
    const counts = {};
    for (const { key } of store.pairs) {
      const keyPrefix = key.slice(0, key.lastIndexOf(".") + 1);
      counts[keyPrefix] = (counts[keyPrefix] ?? 0) + 1;
    }
    const options = ["", ...ids].map((id) => {
      const [name, count] = [id || t("tasks.all_tasks"), counts[getKeyPrefix(id)]];
      return [id, count ? t("tasks.with_settings", { name, count }) : name];
    });
    redraw(select, options, () => options.map(([value, text]) => new Option(text, value)));
    select.value = selectedTaskId;
    showOperator();
    const inherited = NAMES.map(
      (name) => (selectedTaskId && session.parseResult.canonical[getKeyPrefix("") + name]) || "",
    );
    for (const [element, from, to] of /** @type {[HTMLElement, number, number][]} */ ([
      [body, 0, VISIBLE_SETTING_COUNT],
      [collapsedSettings, VISIBLE_SETTING_COUNT, selectedTaskId ? NAMES.length : SHARED_SETTING_COUNT],
    ])) {
      redraw(element, [selectedTaskId, inherited], () => {
        refreshFields();
        return NAMES.slice(from, to).map((name, i) =>
          createSettingField(getKeyPrefix(selectedTaskId) + name, name, inherited[from + i]),
        );
      });
    }
  }

  /** @param {string} task */
  function choose(task) {
    selectedTaskId = task;
    show(ids, outcomesByTask);
  }

  return { element: h("div", { class: "fields" }, graphField, settings), show, choose };
}
