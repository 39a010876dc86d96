// The "Work backwards" tab: four questions, each a small form whose keys are stored in the link.
import { h, redraw } from "../../ui/dom.js";
import { createChoiceField, createSelectField, createTextField } from "../form/fields.js";
import { createZoneField } from "../form/zones.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { createJobStarter } from "./job.js";
import { renderProposal, createProposalList } from "./proposals.js";

/** The value of view.wait.dag for a DAG that is typed into the form. */
const CUSTOM_DAG = ":typed";

/**
 * @param {string} name of a key, without "view."
 * @param {string[]} values
 */
function createSelect(name, values) {
  return createSelectField(
    `view.${name}`,
    t(`backward.${name}`),
    values.map((value) => [value, t(`backward.${name}.${value}`)]),
  );
}

const createTextInput = (/** @type {string} */ name) => createTextField(`view.${name}`, t(`backward.${name}`));
const createZoneInput = (/** @type {string} */ name) => createZoneField(`view.${name}`, t(`backward.${name}`));
const listOtherDags = () => session.overview?.dags.filter((id) => id !== session.overview?.dag) ?? [];

function createWaitFields() {
  const choices = listOtherDags().map((id) => /** @type {[string, string]} */ ([id, id]));
  const hasDagChoice = choices.length > 0 || store.get("view.wait.dag") !== "";
  const isCustomDag = choices.length === 0 || store.get("view.wait.dag") === CUSTOM_DAG;
  return [
    hasDagChoice &&
      createSelectField("view.wait.dag", t("backward.wait.dag"), [
        ...choices,
        [CUSTOM_DAG, t("backward.wait.dag.typed")],
      ]),
    isCustomDag && createTextInput("wait.schedule"),
    isCustomDag && createZoneInput("wait.timezone"),
    createSelect("wait.run", ["latest", "next"]),
    createTextField("view.wait.delta", t("backward.wait.delta"), { placeholder: t("backward.optional") }),
  ];
}

/** @type {Record<string, () => import("../../ui/dom.js").Child[]>} */
const QUESTIONS = {
  first: () => [
    createTextInput("first.at"),
    createZoneInput("zone"),
    createSelect("first.every", ["hourly", "daily", "weekdays", "weekly", "monthly"]),
    createZoneInput("first.dag_zone"),
  ],
  date: () => [
    createSelect("date.want", [
      "same_day",
      "day_before",
      "previous_month",
      "previous_month_start",
      "previous_month_end",
    ]),
    createZoneInput("zone"),
    createSelect("date.format", ["ds", "ds_nodash"]),
  ],
  redo: () => [
    createTextInput("redo.from"),
    createTextInput("redo.to"),
    createZoneInput("zone"),
    createSelect("redo.data", ["interval", "same_day", "day_before"]),
  ],
  wait: createWaitFields,
};

/** @param {HTMLElement} element */
export function mount(element) {
  const questions = createChoiceField(
    "view.ask",
    t("backward.ask"),
    Object.keys(QUESTIONS).map((id) => [id, t(`backward.ask.${id}`)]),
  );
  const [form, results] = [h("div", { class: "question-form" }), createProposalList()];
  questions.classList.add("questions");
  element.append(questions, form, results);

  const startJob = createJobStarter(
    "backward",
    /^view\.(ask$|zone$|(first|date|redo|wait)\.)/,
    results,
    ({ done, proposals }) => {
      if (done) redraw(results, proposals, () => proposals.map(renderProposal));
    },
  );

  return {
    update() {
      const question = Object.hasOwn(QUESTIONS, store.get("view.ask")) ? store.get("view.ask") : "first";
      const focusedName = form.contains(document.activeElement) && document.activeElement?.getAttribute("name");
      redraw(
        form,
        [question, question === "wait" && [listOtherDags(), store.get("view.wait.dag")]],
        QUESTIONS[question],
      );
      if (focusedName) /** @type {HTMLElement | null} */ (form.querySelector(`[name="${focusedName}"]`))?.focus();
      startJob();
    },
  };
}
