// The table of runs. It is virtualized: it contains only the visible rows, which a spacer's scroll position selects.
import { setChildren, h, hasChanged, redraw } from "../../ui/dom.js";
import { formatNumber, t } from "../../ui/labels.js";
import { patchChildren } from "../../ui/patch.js";
import { createOverviewButton } from "../project/entry.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { lookUpRun, mountLookup } from "./lookup.js";
import { renderHeaderRow, renderRow } from "./rows.js";

/** @import { OverviewResponse } from "../../client/protocol.d.ts" */

const DEFAULT_VISIBLE_ROW_COUNT = 10;
/** The maximum number of rows above the next run of an already running DAG, when the table opens. */
const MAX_PAST_ROWS = 2;
/** As in runs.css. */
const ROW_PX = 34;
/** Firefox ignores heights past 17 million px. A longer table has less than a row's height for each row. */
const MAX_SCROLL_PX = 6_000_000;

/**
 * A box that takes a run's number, a date, a run id or a row of `airflow dags list-runs`.
 * @param {(run: number) => void} selectRun
 */
function createSearchBox(selectRun) {
  const error = h("span", { class: "error", role: "alert" });
  const input = h("input", {
    "aria-label": t("runs.find"),
    placeholder: t("runs.find_short"),
    enterkeyhint: "go",
    spellcheck: "false",
  });
  input.addEventListener("input", () => setChildren(error));
  // The input drops the line breaks of a pasted table, so the lookup reads the clipboard's text.
  input.addEventListener("paste", async ({ clipboardData }) => {
    if (await lookUpRun(clipboardData?.getData("text/plain") ?? "")) input.value = "";
  });
  input.addEventListener("keydown", async (event) => {
    const text = input.value;
    if (event.key !== "Enter" || event.isComposing || !text.trim()) return;
    const response = session.call("findRun", { text });
    if (!response.error) selectRun(response.run);
    else if (!(await lookUpRun(text))) setChildren(error, response.error.message);
  });
  return h("div", { class: "finder" }, error, input);
}

/**
 * The table's title and the remarks beside it.
 * @param {OverviewResponse} overview
 */
function describeCounts({ runs, pastRuns, skipped, moreSkipped }) {
  const skippedCount = skipped > 0 && t(moreSkipped ? "runs.skipped_at_least" : "runs.skipped", { count: skipped });
  if (pastRuns === 0) return [t("runs.count", { count: runs }), skippedCount];
  if (pastRuns === runs) return [t("runs.past_count", { count: runs }), skippedCount];
  return [
    t("runs.upcoming_count", { count: runs - pastRuns }),
    t("runs.after_past", { count: pastRuns }),
    skippedCount,
  ];
}

/**
 * @param {HTMLElement} element
 * @param {(run: number) => void} onSelected called when a run is selected here
 */
export function mountTable(element, onSelected) {
  /** @param {number} run */
  function selectRun(run) {
    session.select(run);
    onSelected(run);
  }

  const [title, counts, searchBox] = [
    h("h3", { id: "runs-title" }),
    h("span", { class: "hint" }),
    createSearchBox(selectRun),
  ];
  const [head, body] = [h("thead"), h("tbody")];
  const table = h("table", { role: "grid", tabindex: 0, "aria-labelledby": title.id }, head, body);
  const spacer = h("div");
  const scroller = h("div", { class: "scroller" }, table, spacer);
  const titleBar = h("div", { class: "block-title" }, title, counts, createOverviewButton("calendar"), searchBox);
  const explanation = h("div", { class: "run-lookup", role: "status" });
  const lookup = mountLookup(explanation, onSelected);
  element.append(titleBar, explanation, scroller);

  /** The index of the first visible row. It is fractional during wheel scrolling. */
  let top = 0;
  let visibleRowCount = DEFAULT_VISIBLE_ROW_COUNT;
  /** The scrollTop that `scrollToRow` set. In a long table, scrollTop is too coarse to derive the row from. */
  let lastScrollTop = 0;
  let revealedSelection = "";
  let cancelRendering = () => {};
  const getMaxTop = () => Math.max(0, (session.overview?.rows ?? 0) - visibleRowCount);
  const getScrollRange = () => Math.min(getMaxTop() * ROW_PX, MAX_SCROLL_PX);

  function draw() {
    const { overview, view } = session;
    if (!overview) return;
    const first = Math.round(top);
    if (hasChanged(body, [view, first, visibleRowCount])) {
      cancelRendering();
      cancelRendering = session.startRendering("rows", { first, count: visibleRowCount }, (response) => {
        const rows = response.error ? [] : response;
        patchChildren(
          body,
          rows.map((row, i) => renderRow(row, first + i, overview)),
        );
        return rows.some((row) => row.cells.some((cell) => cell.pending));
      });
    }
    controls.onDraw(first, Math.min(visibleRowCount, overview.rows));
    const active = body.querySelector("[aria-selected=true]");
    if (active) table.setAttribute("aria-activedescendant", active.id);
    else table.removeAttribute("aria-activedescendant");
  }

  /** @param {number} row */
  function scrollToRow(row) {
    top = Math.max(0, Math.min(row, getMaxTop()));
    draw();
    const target = getMaxTop() && (top / getMaxTop()) * getScrollRange();
    if (target === 0 && lastScrollTop === 0) return; // Avoids a forced layout.
    scroller.scrollTop = target;
    lastScrollTop = scroller.scrollTop;
  }

  // A horizontal scroll bar must not cover the last row.
  const reserveScrollbarHeight = () =>
    scroller.style.setProperty("--bar", `${scroller.offsetHeight - scroller.clientHeight - 2 * scroller.clientTop}px`);
  new ResizeObserver(() => requestAnimationFrame(reserveScrollbarHeight)).observe(scroller);

  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop === lastScrollTop) return;
    lastScrollTop = scroller.scrollTop;
    top = lastScrollTop > getScrollRange() - 1 ? getMaxTop() : (lastScrollTop / getScrollRange()) * getMaxTop();
    draw();
  });
  scroller.addEventListener(
    "wheel",
    (event) => {
      const isAtEnd = event.deltaY < 0 ? top === 0 : top === getMaxTop();
      if (
        getScrollRange() < MAX_SCROLL_PX ||
        isAtEnd ||
        event.ctrlKey ||
        Math.abs(event.deltaX) > Math.abs(event.deltaY)
      )
        return;
      event.preventDefault();
      scrollToRow(top + event.deltaY / (event.deltaMode ? 1 : ROW_PX));
    },
    { passive: false },
  );
  body.addEventListener("click", ({ target }) => {
    const run = /** @type {Element} */ (target).closest("tr")?.dataset.run;
    if (run) selectRun(Number(run));
  });
  table.addEventListener("keydown", (event) => {
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -visibleRowCount,
      PageDown: visibleRowCount,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (!step || !session.overview) return;
    event.preventDefault();
    selectRun(Math.min(Math.max(session.selected + step, 0), session.overview.runs - 1));
  });

  let lastSelectedRow = 0;
  const controls = {
    /** @type {(first: number, count: number) => void} Receives the range of visible rows. */
    onDraw() {},
    /** @param {number} pages */
    turn: (pages) => scrollToRow(Math.round(top) + pages * visibleRowCount),
    /** @param {number} count how many rows to show at once */
    fit(count) {
      if (count === visibleRowCount) return;
      [visibleRowCount, revealedSelection] = [count, ""];
      controls.update(lastSelectedRow);
    },
    /** @param {number} selectedRow */
    update(selectedRow) {
      const { overview } = session;
      lastSelectedRow = selectedRow;
      titleBar.hidden = scroller.hidden = !overview?.rows;
      lookup.update();
      if (!overview) return;
      const [titleText, ...remarks] = describeCounts(overview);
      if (overview.omittedColumns) remarks.push(t("runs.omitted_columns", { count: overview.omittedColumns }));
      const remark = remarks.filter(Boolean).join(t("page.separator"));
      redraw(title, titleText, () => titleText);
      redraw(counts, remark, () => remark);
      table.ariaRowCount = String(overview.rows + 1);
      table.style.setProperty("--digits", String(formatNumber(overview.runs).length));
      spacer.style.height = `${getScrollRange()}px`;
      scroller.style.setProperty("--rows", String(Math.min(overview.rows, visibleRowCount) + 1));
      redraw(head, [overview.zone, overview.columns], () => renderHeaderRow(overview));

      const selection = `${overview.dag} ${selectedRow} ${overview.rows}`;
      const first = Math.round(top);
      const rowsAbove = overview.alreadyRunning
        ? Math.min(MAX_PAST_ROWS, Math.floor(visibleRowCount / 3))
        : visibleRowCount / 2;
      if (selection === revealedSelection) scrollToRow(top);
      else if (selectedRow < first - 1 || selectedRow > first + visibleRowCount || !store.get("run"))
        scrollToRow(selectedRow - rowsAbove);
      else scrollToRow(Math.max(Math.min(first, selectedRow), selectedRow - visibleRowCount + 1));
      revealedSelection = selection;
    },
  };
  return controls;
}
