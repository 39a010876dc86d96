// The sidebar's "Tasks and pools": the first DAG's tasks, the pools, and further DAGs that share them.
import { createButton, h, createIconButton } from "../../ui/dom.js";
import { createCardPages } from "../form/card-pages.js";
import { createDagLabel } from "../form/current-dag.js";
import { BASIC_KEYS, createDagFields, ADVANCED_KEYS, TIMETABLE_KEYS } from "../form/dag.js";
import { onFieldsRefreshed, refreshFields, requestField, revealField, createTextField } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { deferTask, scheduleTask } from "../../ui/task-queue.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { ignoreRepeatClicks } from "./clicks.js";
import { showCommands } from "./commands.js";
import { createTaskSettings } from "./settings.js";

/** @import { TaskFormResponse } from "../../client/protocol.d.ts" */

const DAGS_PER_PAGE = 8;

/** @type {TaskFormResponse} */
let form = { dags: {}, events: {}, queuesBackfills: false };
/** @type {Map<string, ReturnType<typeof createTaskSettings>>} By the DAG's prefix. */
const editors = new Map();

/** Returns the key prefix of the current DAG. */
export const getCurrentDagPrefix = () =>
  Object.keys(form.dags).find((key) => form.dags[key].id === session.overview?.dag) ?? "";

/**
 * Shows and focuses the settings of a task of the current DAG.
 * @param {string} task
 */
export function revealSettings(task) {
  const prefix = getCurrentDagPrefix();
  requestField(prefix);
  editors.get(prefix)?.choose(task);
  revealField(`${prefix}task.${task}.duration`);
}

/** @param {string} prefix */
function showEditor(prefix) {
  editors.get(prefix)?.show(form.dags[prefix]?.tasks ?? [], form.dags[prefix]?.outcomes ?? {});
}

/** A further DAG starts as a copy of the first one's timing, so that the two compete for slots at once. */
function addDag() {
  const prefix = `dag${(store.listNumbers("dag").at(-1) ?? 1) + 1}.`;
  const copiedPairs = [...BASIC_KEYS, "already_running", ...TIMETABLE_KEYS].map((name) => [
    prefix + name,
    store.get(name),
  ]);
  store.set(
    {
      ...Object.fromEntries(copiedPairs),
      [`${prefix}schedule`]: store.get("schedule") || "@daily",
      [`${prefix}tasks`]: "report",
    },
    { keepView: true },
  );
  refreshFields();
  revealField(`${prefix}dag_id`);
}

/**
 * Removes a DAG and its events in one undo step.
 * @param {string} prefix
 */
function removeDag(prefix) {
  const id = form.dags[prefix]?.id;
  const removedPrefixes = [prefix, ...Object.keys(form.events).filter((event) => form.events[event].dag === id)];
  store.replace(
    store.pairs.filter(
      ({ key, value }) => !removedPrefixes.some((start) => key.startsWith(start)) && !(key === "dag" && value === id),
    ),
    {},
  );
}

/**
 * @param {number} number
 * @param {() => void} onRemoved
 */
function createDagCard(number, onRemoved) {
  const prefix = `dag${number}.`;
  const editor = createTaskSettings(prefix);
  editors.set(prefix, editor);
  const remove = ignoreRepeatClicks(() => {
    removeDag(prefix);
    onRemoved();
  });
  return h(
    "div",
    { class: "card fields", role: "group", "aria-label": t("tasks.dag_number", { number }) },
    h(
      "div",
      { class: "card-title" },
      h("strong", {}, t("tasks.dag_number", { number })),
      createIconButton("close", t("tasks.remove_dag", { number }), remove),
    ),
    createDagFields(prefix, ["dag_id", ...BASIC_KEYS, "already_running"]),
    h(
      "details",
      {},
      h("summary", {}, t("tasks.more_dag_settings")),
      h("div", { class: "fields" }, createDagFields(prefix, [...ADVANCED_KEYS, ...TIMETABLE_KEYS])),
    ),
    editor.element,
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [first, list] = [createTaskSettings(""), h("div", { class: "slot" })];
  const addButton = createButton(t("tasks.add_dag"), ignoreRepeatClicks(addDag), "small");
  /** @type {Map<number, HTMLElement>} */
  const cards = new Map();
  const pages = createCardPages("dag", DAGS_PER_PAGE, () => showCards());
  let serial = -1;
  /** @type {object | undefined} */
  let reading;
  editors.set("", first);
  element.append(
    createDagLabel(),
    first.element,
    h("h3", {}, t("tasks.site")),
    createTextField("pools", t("tasks.pools"), { placeholder: t("form.example", { example: "etl:2, db:5" }) }),
    createTextField("parallelism", "parallelism"),
    h("h3", {}, t("tasks.further_dags")),
    h("p", { class: "hint" }, t("tasks.further_dags_hint")),
    list,
    pages.moreButton,
    h("div", { class: "buttons" }, addButton),
  );

  /** @param {number} [maxNewCount] The refresh of the new fields then requests further cards. */
  function showCards(maxNewCount = Infinity) {
    const numbers = pages.selectNumbers(store.listNumbers("dag").filter((number) => number > 1));
    for (const [number, card] of cards) {
      // A card whose last input has just been emptied stays while it is being typed in.
      if (numbers.includes(number) || card.querySelector("input:focus, textarea:focus")) continue;
      card.remove();
      cards.delete(number);
      editors.delete(`dag${number}.`);
    }
    for (const [index, number] of numbers.entries()) {
      if (cards.has(number)) continue;
      if (maxNewCount === 0) return;
      maxNewCount--;
      cards.set(
        number,
        list.insertBefore(
          createDagCard(number, () => addButton.focus()),
          list.children[index] ?? null,
        ),
      );
      showEditor(`dag${number}.`);
      refreshFields();
    }
  }

  function showForm() {
    const response = serial !== session.serial && session.overview && session.call("taskForm");
    if (response && !response.error) [form, serial] = [response, session.serial];
    if (response || reading !== session.parseResult) {
      reading = session.parseResult;
      for (const prefix of editors.keys()) {
        // Each editor lists up to 2,000 tasks.
        if (session.isLarge) scheduleTask(() => showEditor(prefix));
        else showEditor(prefix);
      }
    }
    showCommands(form);
    if (response && !response.error) refreshFields(); // The section's summary has changed.
  }

  const showFormLater = deferTask(showForm);
  const showCardsLater = deferTask(() => showCards(2));
  onFieldsRefreshed(() => {
    if (session.isLarge) showCardsLater();
    else showCards();
    showFormLater();
  });
  return {
    summary() {
      const dags = Object.values(form.dags);
      const count = dags.reduce((sum, { tasks }) => sum + tasks.length, 0);
      return [count > 0 && t("tasks.count", { count }), dags.length > 1 && t("tasks.dag_count", { count: dags.length })]
        .filter(Boolean)
        .join(t("page.separator"));
    },
  };
}
