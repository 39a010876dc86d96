// The table of DAGs. The worker searches, sorts and paginates it.
import { store } from "../../state/store.js";
import { createIconButton, h, hasChanged, renderMessage } from "../../ui/dom.js";
import { formatNumber, t } from "../../ui/labels.js";
import { openDag } from "./navigation.js";
import { SEVERITIES } from "./summary.js";

/**
 * @import { ProjectRow, ProjectViewResponse } from "../../client/protocol.d.ts"
 * @import { Child } from "../../ui/dom.js"
 * @import { Project } from "./project.js"
 */

/** The sort keys of each column. A cell has the first key's value above the second's. */
const COLUMNS = [["dag_id", "file"], ["schedule", "zone"], ["next_run", "ds"], ["owner", "tags"], ["findings"]];
const DEFAULT_SORT = "dag_id";
const MAX_VISIBLE_TAGS = 3;
/** The layout of a whole page of rows is a long task. */
const ROWS_PER_FRAME = 10;

/**
 * @param {string} dag
 * @param {string} tab
 */
const openTabForDag = (dag, tab) => store.set({ tab, "view.dag": dag }, { navigate: true });

/** @param {ProjectRow} row */
function renderFindings({ id, findings }) {
  const severities = SEVERITIES.filter((severity) => findings[severity] > 0);
  const label = severities
    .map((name) => t(`project.count.${name}`, { count: findings[name] }))
    .join(t("page.separator"));
  const pills = severities.map((name) =>
    h("span", { class: `project-pill ${name}-pill`, "aria-hidden": "true" }, formatNumber(findings[name])),
  );
  const attributes = { type: "button", title: label, onclick: () => openTabForDag(id, "findings") };
  return pills.length > 0 && h("button", attributes, h("span", { class: "unseen" }, label), pills);
}

/** @param {string[]} tags */
const renderTags = (tags) => [
  ...tags.slice(0, MAX_VISIBLE_TAGS).map((tag) => h("span", { class: "project-tag", title: tag }, tag)),
  tags.length > MAX_VISIBLE_TAGS &&
    h("span", { class: "project-tag", title: tags.join(", ") }, `+${tags.length - MAX_VISIBLE_TAGS}`),
];

/**
 * Allows a line break after each separator of an identifier or a path.
 * @param {string} text
 */
export const renderBreakable = (text) => text.split(/(?=[^_/])(?<=[_/])/).flatMap((part) => [part, h("wbr")]);

/**
 * @param {ProjectRow} row
 * @returns {Record<string, Child[]>} the content of each column, by its first sort key
 */
function renderCells(row) {
  const { id, source, zone, nextRun, ds, note, tags, owner } = row;
  const name = renderBreakable(id);
  const openCalendar = () => openTabForDag(id, "calendar");
  const calendarButton =
    !store.embedded && createIconButton("calendar", t("project.calendar_of", { dag: id }), openCalendar);
  return {
    dag_id: [
      store.embedded ? h("span", {}, name) : h("button", { type: "button", class: "link-button project-open" }, name),
      row.location && h("small", {}, renderBreakable(row.location)),
    ],
    schedule: [
      h("div", {}, renderMessage(row.schedule)),
      (source || zone) && h("small", {}, source && h("code", {}, source), source && zone && " · ", zone),
    ],
    next_run: [
      nextRun && h("div", {}, nextRun, calendarButton),
      ds && h("small", {}, "ds ", h("code", {}, ds)),
      note && h("small", { class: "project-note" }, renderMessage(note)),
    ],
    owner: [owner && h("div", {}, owner), tags && h("div", {}, renderTags(tags))],
    findings: [renderFindings(row)],
  };
}

/**
 * @param {Project} project
 * @param {ProjectRow} row
 * @param {string[][]} columns
 */
function renderRow(project, row, columns) {
  /** @param {MouseEvent} event */
  function onclick({ target }) {
    const button = target instanceof Element ? target.closest("button") : null;
    const isOpening = button ? button.matches(".project-open") : !getSelection()?.toString();
    if (isOpening && !store.embedded) openDag(project, row.id);
  }
  const contents = renderCells(row);
  const cells = columns.map(([key], i) =>
    h(i === 0 ? "th" : "td", { class: `column-${key}`, scope: i === 0 && "row" }, contents[key]),
  );
  return h("tr", { "data-status": row.status, onclick }, cells);
}

/** @param {string[]} keys */
function createHeader(keys) {
  const buttons = keys.map((key) => {
    function onclick() {
      const sort = (store.get("view.sort") || DEFAULT_SORT) === key ? `-${key}` : key;
      store.set({ "view.sort": sort === DEFAULT_SORT ? "" : sort });
    }
    return h("button", { type: "button", onclick }, t(`project.column.${key}`));
  });
  const element = h("th", { scope: "col", class: `column-${keys[0]}` }, buttons);
  return {
    element,
    /** @param {string[]} emptyKeys */
    update(emptyKeys) {
      const sort = store.get("view.sort") || DEFAULT_SORT;
      const sortedIndex = keys.findIndex((key) => sort === key || sort === `-${key}`);
      buttons.forEach((button, i) => {
        button.hidden = emptyKeys.includes(keys[i]);
        button.ariaCurrent = i === sortedIndex ? "true" : null;
      });
      element.hidden = buttons.every(({ hidden }) => hidden);
      element.ariaSort = sortedIndex < 0 ? null : sort.startsWith("-") ? "descending" : "ascending";
    },
  };
}

/** @returns {import("./views.js").View} */
export function createTable() {
  const headers = COLUMNS.map(createHeader);
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headers.map(({ element }) => element),
    ),
  );
  const [body, emptyText] = [h("tbody"), h("p", { class: "project-empty" }, t("project.no_match"))];
  const table = h("table", { "aria-label": t("project.tab.dags") }, head, body);
  const element = h("div", { class: "project-table" }, table, emptyText);
  let [frameId, height] = [0, 0];
  let redrawRows = () => {};
  /** @type {Project | undefined} */
  let drawnProject;

  /**
   * Replaces the rows that have changed, from `start`, with at most ROWS_PER_FRAME in each frame.
   * @param {Project} project
   * @param {ProjectRow[]} rows
   * @param {string[][]} columns
   * @param {number} start
   */
  function drawRows(project, rows, columns, start) {
    for (const [offset, row] of rows.slice(start, start + ROWS_PER_FRAME).entries()) {
      const [previous, data] = [body.rows[start + offset], [row, columns]];
      if (previous && !hasChanged(previous, data)) continue;
      const [rowElement, hadFocus] = [renderRow(project, row, columns), previous?.contains(document.activeElement)];
      hasChanged(rowElement, data);
      if (previous) previous.replaceWith(rowElement);
      else body.append(rowElement);
      if (hadFocus) rowElement.querySelector("button")?.focus({ preventScroll: true });
    }
    const next = start + ROWS_PER_FRAME;
    if (next < rows.length) frameId = requestAnimationFrame(() => drawRows(project, rows, columns, next));
    else element.style.minHeight = "";
  }

  // Showing a hidden table would lay out every row in one task. It keeps only its height, for the scroll position.
  new ResizeObserver(([{ contentRect }]) => {
    const wasHidden = height === 0;
    if (contentRect.height === 0 && !wasHidden) {
      cancelAnimationFrame(frameId);
      body.replaceChildren();
      element.style.minHeight = `${height}px`;
    } else if (wasHidden && body.rows.length === 0) {
      frameId = requestAnimationFrame(redrawRows);
    }
    height = contentRect.height;
  }).observe(element);

  return {
    element,
    method: "projectView",
    getRequest: () => ({ width: 0 }),
    /**
     * @param {Project} project
     * @param {ProjectViewResponse} response
     */
    draw(project, { rows = [], emptyColumns = [] }) {
      for (const header of headers) header.update(store.embedded ? [...emptyColumns, "findings"] : emptyColumns);
      const columns = COLUMNS.filter((_, i) => !headers[i].element.hidden);
      cancelAnimationFrame(frameId);
      if (project !== drawnProject) body.replaceChildren();
      drawnProject = project;
      while (body.rows.length > rows.length) body.deleteRow(-1);
      redrawRows = () => drawRows(project, rows, columns, 0);
      redrawRows();
      emptyText.hidden = rows.length > 0;
    },
  };
}
