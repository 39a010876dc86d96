// Both sides' runs on one time axis, and in a table that requests only the visible page.
import { createButton, setChildren, h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { patchChildren } from "../../ui/patch.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { ComparedRow, ComparedRun, ComparisonSummary } from "../../client/protocol.d.ts" */

const PAGE_SIZE = 8;
/** The cells of a run, in the engine's order. Its templates follow. */
const [START, DS, INTERVAL, ID, TEMPLATES] = [0, 1, 2, 3, 4];
const EMPTY_CELL = "–";

/**
 * Marks the numbers and words of a text that differ from another's.
 * @param {string} text
 * @param {string} other
 */
function highlightDifferences(text, other) {
  const [tokens, otherTokens] = [text, other].map((source) => source.split(/(\d+|\p{L}+)/u));
  if (tokens.length !== otherTokens.length) return [h("mark", {}, text || EMPTY_CELL)];
  return tokens.map((token, i) => (token === otherTokens[i] ? token : h("mark", {}, token)));
}

/**
 * @param {ComparedRun | null} run
 * @param {ComparedRun | null} other
 * @param {number} cell
 */
function renderCellValue(run, other, cell) {
  if (!run) return EMPTY_CELL;
  if (run.failures[cell]) return h("mark", { class: "failure", title: run.failures[cell] }, t("compare.fails"));
  return other && !other.failures[cell] && other.cells[cell] !== run.cells[cell]
    ? highlightDifferences(run.cells[cell], other.cells[cell])
    : run.cells[cell] || EMPTY_CELL;
}

/**
 * A row that is the same on both sides takes one line, and any other a line for each side that has the run.
 * @param {ComparedRow} row
 * @param {string[]} sides
 * @param {number[]} cells
 */
function renderRowGroup({ due, weekday, count, last, runs }, sides, cells) {
  const isIdentical = JSON.stringify(runs[0]) === JSON.stringify(runs[1]);
  const visibleSides = isIdentical ? [0] : [0, 1].filter((side) => runs[side]);
  const [day, ...clock] = due.split(" "); // On a phone the time wraps below the date.
  const isOneSided = !runs[0] || !runs[1];
  const lines = visibleSides.map((side, line) =>
    h(
      "tr",
      {},
      line === 0 &&
        h(
          "th",
          { scope: "rowgroup", rowspan: visibleSides.length, class: "code" },
          h("span", { class: "weekday" }, weekday, " "),
          h("span", {}, day),
          " ",
          clock.join(" "),
        ),
      h(
        "td",
        { class: "side" },
        isOneSided
          ? h("mark", {}, t("compare.only", { side: sides[side] }))
          : isIdentical
            ? t("compare.both")
            : sides[side],
      ),
      count > 1
        ? h("td", { colspan: cells.length }, t("compare.in_a_row", { count, last }))
        : cells.map((cell) => h("td", { class: "code" }, renderCellValue(runs[side], runs[1 - side], cell))),
    ),
  );
  return h("tbody", {}, lines);
}

/**
 * @param {ComparisonSummary} comparison
 * @param {ComparedRow[]} rows
 */
function renderTable({ zone, sides, columns }, rows) {
  const renderHeading = (/** @type {string} */ text, kind = "") => h("th", { scope: "col", class: kind }, text);
  const hasDifferentStart = rows.some(
    ({ runs: [older, newer] }) => older && newer && older.cells[START] !== newer.cells[START],
  );
  const headings = new Map([
    [START, renderHeading(t("compare.starts_in", { zone }))],
    [DS, renderHeading("ds", "code")],
    ...columns.map(
      (sources, i) =>
        /** @type {const} */ ([
          TEMPLATES + i,
          renderHeading([...new Set(sources)].filter(Boolean).join(" → "), "code"),
        ]),
    ),
    [INTERVAL, renderHeading(t("runs.interval_in", { zone }))],
    [ID, renderHeading("run_id", "code")],
  ]);
  if (!hasDifferentStart) headings.delete(START);
  const head = h(
    "thead",
    {},
    h("tr", {}, renderHeading(t("compare.due_in", { zone })), renderHeading(t("compare.side")), [...headings.values()]),
  );
  return h(
    "table",
    {},
    head,
    rows.map((row) => renderRowGroup(row, sides, [...headings.keys()])),
  );
}

/** @param {HTMLElement} element */
export function mountRuns(element) {
  const chart = h("div", { class: "timeline compare-chart" });
  const tableContainer = h("div", {
    class: "times compared",
    tabindex: 0,
    role: "group",
    "aria-label": t("compare.table"),
  });
  const rangeLabel = h("span", { class: "hint", role: "status" });
  const [previousButton, nextButton] = [-1, 1].map((step) =>
    createButton(t(step < 0 ? "compare.earlier" : "compare.later"), () => changePage(step), "small"),
  );
  const pager = h("div", { class: "pager" }, rangeLabel, previousButton, nextButton);
  element.classList.add("compare-runs");
  element.append(chart, tableContainer, pager);

  /** @type {ComparisonSummary | undefined} */
  let comparison;
  /** @type {number | undefined} The first visible row, once the user has changed the page. */
  let requestedFirstRow;
  let [comparisonKey, width] = ["", 0];
  /** The request that `comparison` is the response to. */
  let compareRequest = {};
  /** The subject and the page of the rows that are displayed. */
  let drawnKey = "";
  let cancelJob = () => {};
  const getMaxFirstRow = () => Math.max(0, (comparison?.rows ?? 0) - PAGE_SIZE);
  const getFirstRow = () => Math.max(0, Math.min(requestedFirstRow ?? (comparison?.focus ?? 0) - 3, getMaxFirstRow()));

  /** @param {number} step */
  function changePage(step) {
    requestedFirstRow = getFirstRow() + step * PAGE_SIZE;
    draw();
  }

  function draw() {
    const current = comparison;
    if (!current) return;
    width ||= chart.clientWidth;
    cancelJob();
    const request = { first: getFirstRow(), count: PAGE_SIZE, width, follow: requestedFirstRow !== undefined };
    const key = JSON.stringify([comparisonKey, request]);
    element.ariaBusy = String(key !== drawnKey);
    /** @param {import("../../client/core.js").ResponseOf<"compareRows">} response */
    const showRows = ({ rows = [], svg = "" }) => {
      drawnKey = key;
      element.ariaBusy = "false";
      patchChildren(chart, svg);
      const range = { first: request.first + 1, last: request.first + rows.length, count: current.rows };
      setChildren(rangeLabel, t("compare.place", range));
      setChildren(tableContainer, renderTable(current, rows));
    };
    if (key !== drawnKey) cancelJob = session.startJob("compareRows", request, showRows, ["compare", compareRequest]);
    tableContainer.hidden = current.rows === 0;
    pager.hidden = current.rows <= PAGE_SIZE;
    previousButton.ariaDisabled = String(getFirstRow() === 0);
    nextButton.ariaDisabled = String(getFirstRow() === getMaxFirstRow());
  }

  new ResizeObserver(() => {
    if (!chart.clientWidth || chart.clientWidth === width) return;
    width = chart.clientWidth;
    requestAnimationFrame(draw);
  }).observe(chart);

  // The worker keeps one comparison, which the tab may replace after any change of the store.
  store.subscribe(() => cancelJob());

  return (/** @type {ComparisonSummary | undefined} */ next, /** @type {object} */ request) => {
    compareRequest = request;
    const nextKey = JSON.stringify([
      session.serial,
      session.overview?.dag,
      store.get("compare"),
      store.get("view.before"),
    ]);
    if (nextKey !== comparisonKey) requestedFirstRow = undefined;
    [comparison, comparisonKey] = [next, nextKey];
    element.hidden = !next;
    draw();
  };
}
