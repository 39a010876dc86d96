// What the tasks' templates render for the selected run: the date expressions, then one row for each distinct outcome.
import { createButton, setChildren, h, hasChanged, createId, redraw } from "../../ui/dom.js";
import { formatNumber, t } from "../../ui/labels.js";
import { deferUntilVisible } from "../../ui/visibility.js";
import { session } from "../../state/session.js";
import { renderOneLine, renderRemarks, showFullText, renderSegments } from "./rendering.js";

/**
 * @import { DateValue, RenderFailure, Rendering, RenderingGroup, TaskRenderings } from "../../client/protocol.d.ts"
 */

const COLLAPSED_ROW_COUNT = 5;
/** A longer list gets a filter once it is expanded. */
const MAX_UNFILTERED_ROW_COUNT = 12;

/** @param {DateValue} date */
function createDateCard({ expression, value, taskIds }) {
  const title = t("task_templates.tasks", { names: taskIds.join(", ") });
  return h("div", { title }, h("dt", {}, expression), h("dd", {}, renderSegments([value])));
}

/**
 * @param {string} source
 * @param {RenderFailure} failure
 */
function splitFailingSource(source, { start, end }) {
  return [
    { text: source.slice(0, start) },
    { text: source.slice(start, end), isFailing: true },
    { text: source.slice(end) },
  ];
}

/**
 * @param {string[]} taskIds
 * @param {{ source: string, rendering?: Rendering }} response
 */
function createRowBody(taskIds, { source, rendering }) {
  if (!rendering) return [];
  if (rendering.pending) return [h("p", {}, renderOneLine(rendering))];
  const content = rendering.failure ? splitFailingSource(source, rendering.failure) : (rendering.pieces ?? []);
  return [
    showFullText(t("task_templates.name", { task: taskIds[0] }), content),
    ...renderRemarks(rendering),
    taskIds.length > 1 && h("p", { class: "hint" }, t("task_templates.tasks", { names: taskIds.join(", ") })),
  ];
}

/** Returns a row that keeps its element, and so its focus and open state, from run to run. */
function createRow() {
  const [summary, body] = [h("summary"), h("div", { class: "task-template-body" })];
  /** @type {RenderingGroup} */
  let group;
  let cancelRendering = () => {};
  const element = h("details", { class: "task-template", ontoggle: drawBody }, summary, body);

  function drawBody() {
    if (!element.open || !hasChanged(body, session.view)) return;
    const { taskIds, templateIndex } = group;
    const request = { run: session.selected, text: taskIds[0], first: templateIndex };
    cancelRendering();
    cancelRendering = session.startRendering("taskRendering", request, (response) => {
      setChildren(body, createRowBody(taskIds, response));
      return Boolean(response.rendering?.pending);
    });
  }

  /**
   * @param {RenderingGroup} next
   * @param {string} taskId The one of its tasks to name.
   * @param {boolean} isRepeated Whether the row above names the same tasks.
   */
  function update(next, taskId, isRepeated) {
    group = next;
    const { taskIds, expression, excerpt } = group;
    element.classList.toggle("repeated", isRepeated);
    redraw(summary, [group, taskId], () => [
      h(
        "span",
        { class: "task-names", title: taskId },
        h("code", {}, taskId),
        taskIds.length > 1 && h("span", { class: "task-count" }, `+${formatNumber(taskIds.length - 1)}`),
      ),
      h(
        "span",
        { class: "excerpt" },
        expression && h("span", { class: "expression" }, `${expression} → `),
        renderOneLine(excerpt),
        excerpt.failure && h("span", { class: "hint" }, ` · ${excerpt.failure.message}`),
      ),
    ]);
    drawBody();
  }

  return { element, update };
}

/** @param {HTMLElement} element It is hidden while the selected run's tasks have no templates. */
export function mountTaskTemplates(element) {
  const title = h("h3", { id: createId() }, t("task_templates.title"));
  const runName = h("span", { class: "hint" });
  const filterLabel = t("task_templates.filter");
  const filter = h("input", { type: "search", "aria-label": filterLabel, placeholder: filterLabel });
  filter.addEventListener("input", drawRows);
  const dates = h("dl", { class: "date-values" });
  const list = h("div", { class: "task-template-list" });
  const toggle = createButton("", toggleExpanded, "small");
  const footer = h("div", { class: "task-template-footer" }, toggle);
  element.className = "task-templates";
  element.hidden = true;
  element.setAttribute("aria-labelledby", title.id);
  element.append(
    h("div", { class: "block-title" }, title, runName, filter),
    h("div", { class: "frame" }, dates, list, footer),
  );

  const drawWhenVisible = deferUntilVisible(element);
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  let rows = new Map();
  /** @type {RenderingGroup[]} */
  let groups = [];
  let [drawnView, isExpanded] = ["", false];
  let cancelRendering = () => {};

  function toggleExpanded() {
    isExpanded = !isExpanded;
    drawRows();
    toggle.scrollIntoView({ block: "nearest" });
  }

  function drawRows() {
    const isCollapsible = groups.length > COLLAPSED_ROW_COUNT + 1;
    filter.hidden = !isExpanded || groups.length <= MAX_UNFILTERED_ROW_COUNT;
    list.classList.toggle("long", !filter.hidden);
    footer.hidden = !isCollapsible;
    toggle.ariaExpanded = String(isExpanded);
    setChildren(
      toggle,
      isExpanded ? t("task_templates.show_fewer") : t("task_templates.show_all", { number: groups.length }),
    );

    const query = filter.hidden ? "" : filter.value.trim().toLowerCase();
    const previousRows = rows;
    let previousTasks = "";
    rows = new Map();
    for (const group of isCollapsible && !isExpanded ? groups.slice(0, COLLAPSED_ROW_COUNT) : groups) {
      const taskId = group.taskIds.find((id) => id.toLowerCase().includes(query));
      if (!taskId) continue;
      const key = `${session.overview?.dag} ${group.taskIds[0]} ${group.templateIndex}`;
      const row = previousRows.get(key) ?? createRow();
      row.update(group, taskId, previousTasks === String(group.taskIds));
      rows.set(key, row);
      previousTasks = String(group.taskIds);
    }
    redraw(list, [...rows.keys(), Boolean(query)], () =>
      query && rows.size === 0
        ? h("p", { class: "hint" }, t("task_templates.no_match"))
        : [...rows.values()].map((row) => row.element),
    );
  }

  function draw() {
    cancelRendering();
    cancelRendering = session.startRendering("taskRenderings", { run: session.selected }, (response) => {
      if (!response.pending) showRenderings(response);
      element.ariaBusy = String(Boolean(response.pending));
      return Boolean(response.pending);
    });
  }

  /** @param {Partial<TaskRenderings>} renderings an error if no run is selected */
  function showRenderings(renderings) {
    const dateValues = renderings.dates ?? [];
    groups = renderings.groups ?? [];
    element.hidden = groups.length + dateValues.length === 0;
    const run = { number: session.selected + 1, starts: renderings.starts ?? "" };
    setChildren(runName, t(run.starts ? "task_templates.run" : "details.title", run));
    redraw(dates, dateValues, () => dateValues.map(createDateCard));
    drawRows();
  }

  return {
    update() {
      if (drawnView === session.view) return;
      drawnView = session.view;
      drawWhenVisible(draw);
    },
  };
}
