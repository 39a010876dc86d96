// The selected run: its times in each zone, its templates in full, and every macro's value.
import { h, hasChanged, redraw, setChildren } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { appendProgressively } from "../../ui/progressive.js";
import { deferUntilVisible } from "../../ui/visibility.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { mountMacros } from "./macros.js";
import { renderRemarks, getSelectedRenderings, onRenderingsCompleted, showFullText } from "./rendering.js";
import { formatInterval, EMPTY_CELL } from "./rows.js";

/** @import { Rendering, RunTimes } from "../../client/protocol.d.ts" */

const TEMPLATES_PER_FRAME = 12;
/** A template with this much text is the last of its frame. */
const LONG_TEXT_LENGTH = 2000;

/** @param {RunTimes[]} times */
function renderTimesTable(times) {
  const headings = ["details.zone", "details.starts", "details.logical_date", "details.interval"];
  const row = (/** @type {RunTimes} */ time) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, time.zone),
      [time.starts, time.logicalDate, formatInterval(time)].map((text) =>
        h("td", { class: "code" }, text || EMPTY_CELL),
      ),
    );
  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((id) => h("th", { scope: "col" }, t(id))),
      ),
    ),
    h("tbody", {}, times.map(row)),
  );
}

/**
 * @param {Rendering} rendering
 * @param {number} index
 */
function renderFullTemplate(rendering, index) {
  const name = t("templates.name", { number: index + 1 });
  const text = rendering.pieces && showFullText(name, rendering.pieces);
  return h("div", {}, h("h4", {}, name), text, renderRemarks(rendering));
}

/**
 * @param {Rendering[]} renderings
 * @returns {Generator<HTMLElement[]>}
 */
function* renderInBatches(renderings) {
  let batch = [];
  for (const [index, rendering] of renderings.entries()) {
    const element = renderFullTemplate(rendering, index);
    batch.push(element);
    if (batch.length < TEMPLATES_PER_FRAME && element.textContent.length < LONG_TEXT_LENGTH) continue;
    yield batch;
    batch = [];
  }
  if (batch.length) yield batch;
}

/** @param {HTMLElement} element */
export function mountDetails(element) {
  const [title, id] = [h("h3", { id: "details-title" }), h("code", { class: "hint" })];
  const times = h("div", { class: "times", tabindex: 0, role: "group", "aria-labelledby": title.id });
  element.append(h("div", { class: "block-title" }, title, id), times);
  const templates = element.appendChild(h("div"));
  const macros = h("div");
  element.append(h("details", { class: "macro-lists" }, h("summary", {}, t("macros.summary")), macros));
  const showMacros = mountMacros(macros);
  const draw = deferUntilVisible(element);
  let [renderedView, row] = ["", 0];

  function show() {
    const { selected, overview } = session;
    const run = session.call("runDetails", { run: selected });
    if (run.error) return;
    title.textContent = t("details.title", { number: selected + 1 });
    id.textContent = run.id;
    redraw(times, run.times, () => renderTimesTable(run.times));
    const renderings = getSelectedRenderings();
    if (hasChanged(templates, renderings)) appendProgressively(setChildren(templates), renderInBatches(renderings));
    showMacros(run.macros, overview?.airflow ?? "");
  }

  const showWhenIdle = session.deferWhenBusy(() => draw(show));
  onRenderingsCompleted(showWhenIdle);
  return {
    /** @returns {number} the selected run's row in the table */
    update() {
      const { selected, view } = session;
      if (renderedView === view) return row;
      renderedView = view;
      const response = session.call("rowOfRun", { run: selected });
      element.hidden = Boolean(response.error);
      if (!store.embedded) showWhenIdle();
      return (row = response.row ?? 0);
    },
  };
}
