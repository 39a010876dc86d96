// The review of a DAG file: each value with its line, the questions, and the warnings.
import { createButton, setChildren, h, createId, renderFieldError, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";

/**
 * @import { LocalizedError, ReviewResponse, ReviewedDAG } from "../../client/protocol.d.ts"
 * @import { ReviewedNote, ReviewedSetting } from "../../client/protocol.d.ts"
 *
 * @typedef {{ fileName: string, airflow: string, chosen: number | null, answers: Record<string, string> }} Choices
 * @typedef {{ reimport(): void, applyAnswers(): void, submit(): void, showLine(line: number): void }} Actions
 */

/** These are shown even at their defaults. */
const MAIN_KEYS = ["schedule", "start_date", "timezone", "catchup"];
/** Up to this many unknown task settings are shown expanded. */
const MAX_EXPANDED_SETTINGS = 3;
const MAX_GRAPH_LINES = 4;
const MAX_NAMED_TASKS = 4;

/** @type {(items: string[], count: number) => string[]} */
const truncateList = (items, count) => (items.length > count ? [...items.slice(0, count), "…"] : items);

/**
 * @param {number} line
 * @param {Actions} actions
 * @param {string} [title]
 */
const createLineButton = (line, actions, title) =>
  line > 0 &&
  h(
    "button",
    { type: "button", class: "dagfile-line", title, onclick: () => actions.showLine(line) },
    t("dagfile.line", { line: String(line) }),
  );

/**
 * @param {ReviewResponse} review
 * @param {Choices} choices
 * @param {Actions} actions
 */
export function drawReview(review, choices, actions) {
  const { errors = [], warnings = [] } = Object.groupBy(review.notes, ([{ level }]) =>
    level === "refusal" ? "errors" : "warnings",
  );
  const errorList = drawNoteList([
    ...review.problems.map(drawFieldError),
    ...errors.map((group) => drawNoteGroup(group, actions)),
  ]);
  const warningList = drawNoteList(warnings.map((group) => drawNoteGroup(group, actions)));
  if (!review.dags.length) {
    const empty = h(
      "div",
      { class: "dagfile-empty" },
      h("h3", {}, t("dagfile.none")),
      h("p", {}, t("dagfile.none.about")),
    );
    return [empty, errorList, warningList];
  }
  return [
    h(
      "div",
      { class: "dagfile-choices" },
      review.ids.length > 1 && drawDagChoice(review, choices, actions),
      drawReleaseChoice(review, choices, actions),
    ),
    errorList,
    ...review.dags.map((dag) => drawDag(dag, review.dags.length > 1, choices, actions)),
    review.pools.length > 0 && drawPools(review.pools, choices, actions),
    warningList,
  ];
}

/** @type {(review: ReviewResponse) => ReviewedSetting[]} */
export const listSettings = ({ dags, pools }) => [...dags.flatMap(({ settings }) => settings), ...pools];

/** @type {(review: ReviewResponse, choices: Choices, actions: Actions) => HTMLElement} */
function drawDagChoice({ ids, chosen }, choices, actions) {
  const options = ids.map((id, index) =>
    h("option", { value: index, selected: index === chosen }, id || t("dagfile.unnamed")),
  );
  const select = h(
    "select",
    { id: "dagfile-dag" },
    options,
    h("option", { value: -1, selected: chosen < 0 }, t("dagfile.all", { count: ids.length })),
  );
  select.addEventListener("change", () => {
    choices.chosen = Number(select.value);
    actions.reimport();
  });
  return h(
    "div",
    { class: "field" },
    h("label", { for: select.id }, t("dagfile.which", { count: ids.length })),
    select,
  );
}

/** @type {(review: ReviewResponse, choices: Choices, actions: Actions) => HTMLElement} */
function drawReleaseChoice({ airflow, versions, suggested, suggestedAt }, choices, actions) {
  const names = versions.includes(airflow) ? versions : [...versions, airflow]; // It may be a patch release.
  const select = h(
    "select",
    { id: "dagfile-version" },
    names.map((name) => h("option", { value: name, selected: name === airflow }, name)),
  );
  select.addEventListener("change", () => {
    choices.airflow = select.value;
    actions.reimport();
  });
  const hint = suggested
    ? t("dagfile.suggested", { version: suggested.split(".")[0], line: String(suggestedAt) })
    : t("dagfile.no_suggestion");
  return h(
    "div",
    { class: "field" },
    h("label", { for: select.id }, t("dagfile.version")),
    select,
    h("p", { class: "hint" }, hint),
  );
}

/** @param {HTMLElement[]} items */
const drawNoteList = (items) => items.length > 0 && h("ul", { class: "dagfile-notes" }, items);

/** @param {LocalizedError} error */
const drawFieldError = (error) =>
  h("li", { class: "refusal" }, h("p", {}, h("strong", {}, t("dagfile.level.refusal")), " ", renderFieldError(error)));

/** @type {(group: ReviewedNote[], actions: Actions) => HTMLElement} */
function drawNoteGroup([first, ...others], actions) {
  /** @type {(note: ReviewedNote, ...prefix: import("../../ui/dom.js").Child[]) => HTMLElement} */
  const drawNote = (note, ...prefix) =>
    h(
      "div",
      { class: "dagfile-note" },
      h("p", {}, ...prefix, renderMessage(note)),
      createLineButton(note.line, actions),
    );
  const summary = h("summary", {}, t("dagfile.similar", { count: others.length }));
  return h(
    "li",
    { class: first.level },
    drawNote(first, h("strong", {}, t(`dagfile.level.${first.level}`)), " "),
    others.length > 0 &&
      h(
        "details",
        {},
        summary,
        others.map((note) => drawNote(note)),
      ),
  );
}

/** @type {(pools: ReviewedSetting[], choices: Choices, actions: Actions) => HTMLElement} */
function drawPools(pools, choices, actions) {
  const rows = pools.map((pool) => {
    const id = createId();
    return h(
      "div",
      { class: "dagfile-row" },
      h("dt", {}, h("label", { for: id }, h("code", {}, pool.key))),
      h("dd", {}, drawQuestion(id, pool, t("dagfile.unlimited"), choices, actions)),
    );
  });
  return h("div", { class: "dagfile-dag dagfile-pools" }, h("h3", {}, t("dagfile.pools")), h("dl", {}, rows));
}

/** @type {(dag: ReviewedDAG, hasTitle: boolean, choices: Choices, actions: Actions) => HTMLElement} */
function drawDag(dag, hasTitle, choices, actions) {
  const drawRow = (/** @type {ReviewedSetting} */ setting) => drawSetting(setting, choices, actions);
  const isMinor = (/** @type {ReviewedSetting} */ { key, state }) => state === "defaulted" && !MAIN_KEYS.includes(key);
  const dagSettings = dag.settings.filter(
    ({ tasks, key, text, state }) => !tasks && (text || state === "unknown" || key !== "dag_id"),
  );
  const listTaskSettings = (/** @type {string} */ expectedState) =>
    dag.settings.filter(({ tasks, state }) => tasks && state === expectedState);
  /** @type {(label: string, settings: ReviewedSetting[], open?: boolean) => HTMLElement | false} */
  const drawCollapsedGroup = (label, settings, open) =>
    settings.length > 0 &&
    h("details", { open }, h("summary", {}, t(label, { count: settings.length })), h("dl", {}, settings.map(drawRow)));
  const graph = h(
    "div",
    { class: "dagfile-row" },
    h("dt", {}, t("dagfile.tasks")),
    h(
      "dd",
      {},
      h("p", {}, dag.tasks ? t("dagfile.task_count", { count: dag.tasks }) : t("dagfile.no_tasks")),
      dag.templates > 0 && h("p", { class: "hint" }, t("dagfile.template_count", { count: dag.templates })),
    ),
    h("dd", { class: "dagfile-origin" }, dag.partial && drawState("partial")),
    dag.tasks > 0 &&
      h("dd", { class: "dagfile-graph" }, h("pre", {}, truncateList(dag.graph, MAX_GRAPH_LINES).join("\n"))),
  );
  return h(
    "div",
    { class: "dagfile-dag" },
    hasTitle && h("h3", {}, dag.id || t("dagfile.unnamed")),
    h("dl", {}, dagSettings.filter((setting) => !isMinor(setting)).map(drawRow), graph),
    drawCollapsedGroup(
      "dagfile.task_unknowns",
      listTaskSettings("unknown"),
      listTaskSettings("unknown").length <= MAX_EXPANDED_SETTINGS,
    ),
    drawCollapsedGroup("dagfile.task_settings", listTaskSettings("read")),
    drawCollapsedGroup("dagfile.more_defaults", dagSettings.filter(isMinor)),
  );
}

/** @param {string} state */
const drawState = (state) => h("span", { class: `dagfile-state ${state}` }, t(`dagfile.state.${state}`));

/** @type {(setting: ReviewedSetting, choices: Choices, actions: Actions) => HTMLElement} */
function drawSetting(setting, choices, actions) {
  const { key, state, text, line, source, tasks } = setting;
  const id = createId();
  const placeholder = t(setting.required ? "dagfile.required" : "dagfile.optional");
  return h(
    "div",
    { class: `dagfile-row ${state}` },
    h("dt", {}, state === "unknown" ? h("label", { for: id }, h("code", {}, key)) : h("code", {}, key)),
    h(
      "dd",
      {},
      state === "unknown" ? drawQuestion(id, setting, placeholder, choices, actions) : h("code", {}, text),
      tasks &&
        h("p", { class: "hint" }, t("dagfile.for_tasks", { tasks: truncateList(tasks, MAX_NAMED_TASKS).join(", ") })),
    ),
    h("dd", { class: "dagfile-origin" }, createLineButton(line, actions, source), state !== "read" && drawState(state)),
  );
}

/**
 * @param {string} id of the input
 * @param {ReviewedSetting} setting
 * @param {string} placeholder
 * @param {Choices} choices
 * @param {Actions} actions
 */
function drawQuestion(id, { id: name, text, source, why, required }, placeholder, choices, actions) {
  const input = h("input", {
    id,
    "data-setting": name,
    value: choices.answers[name],
    required,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    placeholder,
    "aria-describedby": `${id}-problem ${id}-why`,
    oninput() {
      choices.answers[name] = input.value;
      actions.applyAnswers();
    },
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      actions.submit();
    },
  });
  return [
    input,
    h("div", { id: `${id}-problem`, class: "dagfile-problem", "aria-live": "polite" }),
    h("p", { id: `${id}-why`, class: "hint" }, why && renderMessage(why)),
    source && h("p", { class: "hint" }, h("code", {}, source)),
    text && createUseButton(input, text, t("dagfile.use_fallback", { text })),
  ];
}

/** @type {(input: HTMLInputElement, text: string, label: string) => HTMLElement} */
const createUseButton = (input, text, label) =>
  createButton(
    label,
    () => {
      input.value = text;
      input.dispatchEvent(new Event("input"));
      input.focus();
    },
    "small fix",
  );

/**
 * Shows each answer's error without changing the inputs.
 * @param {HTMLElement} panel
 * @param {ReviewResponse} review
 */
export function showAnswerErrors(panel, review) {
  const problems = new Map(listSettings(review).map(({ id, problem }) => [id, problem]));
  for (const input of panel.querySelectorAll("input")) {
    if (!input.dataset.setting) continue;
    const problem = problems.get(input.dataset.setting);
    input.ariaInvalid = String(Boolean(problem));
    const fixes = problem?.fixes
      ?.filter(Boolean)
      .map((text) => createUseButton(input, text, t("dagfile.use", { text })));
    setChildren(
      /** @type {Element} */ (input.nextElementSibling),
      problem && h("p", { class: "error" }, renderMessage(problem)),
      fixes,
    );
  }
}
