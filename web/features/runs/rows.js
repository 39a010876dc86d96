// The cells of the run table.
import { h } from "../../ui/dom.js";
import { formatNumber, t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { renderOneLine } from "./rendering.js";

/** @import { OverviewResponse, TableRow } from "../../client/protocol.d.ts" */

export const EMPTY_CELL = "–";
/** More characters of a template than fit in its column heading. */
const MAX_HEADING_LENGTH = 120;

/** @param {Pick<TableRow, "intervalStart" | "intervalEnd">} interval */
export function formatInterval({ intervalStart, intervalEnd }) {
  if (!intervalStart) return EMPTY_CELL;
  if (intervalStart === intervalEnd) return t("runs.no_length", { at: intervalStart });
  const [day] = intervalStart.split(" ");
  return `${intervalStart} → ${intervalEnd.replace(`${day} `, "")}`;
}

/** @param {OverviewResponse} overview */
export function renderHeaderRow({ zone, columns }) {
  const renderHeading = (/** @type {string} */ text, kind = "") => h("th", { scope: "col", class: kind }, text);
  return h(
    "tr",
    { "aria-rowindex": 1 },
    renderHeading(t("runs.number"), "number"),
    renderHeading(t("runs.starts_in", { zone })),
    renderHeading(t("runs.why")),
    renderHeading("{{ ds }}", "code"),
    columns.map((source) =>
      h("th", { scope: "col", class: "code template" }, h("div", {}, source.slice(0, MAX_HEADING_LENGTH))),
    ),
    renderHeading(t("runs.interval_in", { zone })),
  );
}

/**
 * @param {TableRow} row
 * @param {number} index
 * @param {OverviewResponse} overview
 */
export function renderRow(row, index, { columns }) {
  const rowAttributes = { id: `row-${index}`, "aria-rowindex": index + 2 };
  const interval = h("td", { class: "code quiet" }, formatInterval(row));
  if (row.run < 0) {
    return h(
      "tr",
      { ...rowAttributes, class: "skipped" },
      h("td"),
      h("td", { colspan: 3 + columns.length }, row.why),
      interval,
    );
  }
  return h(
    "tr",
    {
      ...rowAttributes,
      class: row.past && "past",
      "data-run": row.run,
      "aria-selected": String(row.run === session.selected),
    },
    h("td", { class: "number" }, formatNumber(row.run + 1)),
    h(
      "td",
      { class: "code" },
      row.starts ? [h("span", { class: "weekday" }, row.weekday), " ", row.starts] : EMPTY_CELL,
    ),
    h(
      "td",
      {},
      h("span", { class: `reason ${row.firstStart ? "manual" : row.reason}` }, row.why),
      row.state !== "success" && h("span", { class: `state ${row.state}` }, row.state),
      row.firstStart && h("span", { class: "first-start" }, t("runs.first_start", { at: row.firstStart })),
    ),
    h("td", { class: "code ds" }, row.ds || EMPTY_CELL),
    row.cells.map((cell) => h("td", { class: "code template" }, h("div", {}, renderOneLine(cell)))),
    interval,
  );
}
