// The event actions. Each action's name is the label "events.do.ACTION".
import { h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";
import { TASK_ACTIONS } from "../tasks/events.js";
import { BASIC_KEYS, createDagFields, ADVANCED_KEYS, TIMETABLE_KEYS } from "./dag.js";
import { refreshFields, createChoiceField, createTextField } from "./fields.js";

/** @param {string} prefix */
function createEditFields(prefix) {
  const [first, ...others] = [...BASIC_KEYS, ...ADVANCED_KEYS, ...TIMETABLE_KEYS];
  const usedKeys = others.filter((name) => store.get(prefix + name));
  const collapsedFields = h("div", { class: "fields" });
  const ontoggle = () => {
    if (!collapsedFields.hasChildNodes())
      collapsedFields.append(
        ...createDagFields(
          prefix,
          others.filter((name) => !usedKeys.includes(name)),
        ),
      );
    refreshFields();
  };
  return [
    ...createDagFields(prefix, [first, ...usedKeys]),
    h("details", { ontoggle }, h("summary", {}, t("events.other_changes")), collapsedFields),
  ];
}

/** @param {string} prefix */
function createTriggerFields(prefix) {
  const viaField = createChoiceField(`${prefix}via`, t("events.via"), [
    ["", t("events.via.cli")],
    ["ui", t("events.via.ui")],
  ]);
  viaField.querySelector("input")?.setAttribute("data-alias", "cli");
  const createOptionalField = (/** @type {string} */ name) =>
    createTextField(prefix + name, name, { placeholder: t("form.optional") });
  return [viaField, createOptionalField("logical_date"), createOptionalField("run_id")];
}

/**
 * Maps each value of `do` to its inputs other than `at`, given a key prefix such as "event1.".
 * @type {Record<string, (prefix: string) => HTMLElement[]>}
 */
export const EVENT_ACTIONS = {
  pause: () => [],
  unpause: () => [],
  drain: () => [],
  trigger: createTriggerFields,
  edit: (prefix) => createEditFields(`${prefix}set.`),
  ...TASK_ACTIONS,
};
