// Fits the timeline and the table to the frame's height. A scrollable frame would capture the host page's wheel events.
import { byId } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createSegments } from "../../ui/segments.js";
import { session } from "../../state/session.js";

/** The timeline shrinks until the table has this many rows. */
const PREFERRED_ROW_COUNT = 3;
const MAX_ROW_COUNT = 30;
/** As in runs.css. */
const ROW_PX = 34;

/** The layouts of embed.css from largest to smallest, each with its minimum row count. The first that fits is used. */
const LAYOUTS = { whole: 2, tight: 1, "one-view": 1 };

/**
 * Returns the switch between the timeline and the table, which only the last layout shows.
 * @param {() => void} onChange
 */
function createViewSwitch(onChange) {
  /** @param {string} view */
  function showView(view) {
    document.body.dataset.view = view;
    onChange();
  }
  const { element, select } = createSegments(
    ["timeline", "table"].map((view) => [view, t(`embed.${view}`)]),
    t("embed.view"),
    showView,
  );
  element.classList.add("embed-switch");
  document.body.dataset.view = "timeline";
  select("timeline");
  return element;
}

/**
 * @param {ReturnType<typeof import("../runs/tab.js").mount>} tab
 * @param {HTMLElement} footer
 */
export function fitOnResize({ timeline, table }, footer) {
  const layout = /** @type {HTMLElement} */ (byId("views").parentElement);
  const getFreeHeight = () => innerHeight - layout.offsetHeight - footer.offsetHeight;
  const countVisibleRows = () =>
    [...layout.querySelectorAll(".runs tbody tr")].filter((row) => row.clientHeight).length;

  function fit() {
    if (!session.overview) return;
    for (const [name, minRowCount] of Object.entries(LAYOUTS)) {
      document.body.dataset.layout = name;
      const missingRowCount =
        countVisibleRows() && Math.min(PREFERRED_ROW_COUNT, session.overview.rows) - countVisibleRows();
      timeline.limit(
        (layout.querySelector(".timeline-drawing")?.clientHeight ?? 0) + getFreeHeight() - missingRowCount * ROW_PX,
      );
      if (countVisibleRows())
        table.fit(
          Math.min(Math.max(countVisibleRows() + Math.floor(getFreeHeight() / ROW_PX), minRowCount), MAX_ROW_COUNT),
        );
      if (getFreeHeight() >= 0) return;
    }
  }

  footer.prepend(createViewSwitch(fit));
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const target of [layout, footer]) observer.observe(target);
  addEventListener("resize", fit);
}
