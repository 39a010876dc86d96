// The views that the worker draws as SVG: the run starts, the calendar and the dependencies.
import { store } from "../../state/store.js";
import { createButton, createIconButton, createId, h, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createSegments } from "../../ui/segments.js";
import { openDag } from "./navigation.js";

/**
 * @import { ProjectViewResponse } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/**
 * @param {string} key the view key of the choice
 * @param {string[]} ranges the first is the default
 */
function createRangeSwitch(key, ranges) {
  const { element, select } = createSegments(
    ranges.map((range) => [range, t(`project.range.${range}`)]),
    t("project.range"),
    (range) => store.set({ [key]: range === ranges[0] ? "" : range }),
  );
  return { element, update: () => select(store.get(key)) };
}

/**
 * @param {string} tab
 * @param {string[]} ranges the lengths of time that it can show; none if it has no time axis
 * @returns {import("./views.js").View}
 */
export function createDrawing(tab, ranges) {
  /** @type {{ project: Project, response: ProjectViewResponse } | undefined} */
  let drawn;
  const showDay = (day = "") => store.set({ "view.day": day });
  const rangeSwitch = ranges.length > 0 ? createRangeSwitch(`view.${tab}`, ranges) : undefined;
  const stepButtons = h(
    "div",
    { class: "project-steps" },
    createIconButton("left", t("project.earlier"), () => showDay(drawn?.response.previous)),
    createButton(t("project.today"), () => showDay()),
    createIconButton("right", t("project.later"), () => showDay(drawn?.response.next)),
  );

  /** @param {MouseEvent} event */
  function onclick({ target }) {
    const group = target instanceof Element && target.closest("[data-dag], [data-date]");
    if (store.embedded || !drawn || !(group instanceof SVGElement)) return;
    const { dag, date } = group.dataset;
    if (dag) openDag(drawn.project, dag);
    else if (date) store.set({ tab: "load", "view.load": "", "view.day": date }, { navigate: true });
  }

  const [title, notes] = [
    h(store.embedded ? "h2" : "h3", { id: createId(), "aria-live": "polite" }),
    h("ul", { class: "project-view-notes" }),
  ];
  const picture = h("div", {
    class: "project-drawing",
    role: "group",
    "aria-labelledby": title.id,
    tabindex: 0,
    onclick,
  });
  return {
    element: h("div", {}, title, notes, picture),
    controls: rangeSwitch && h("div", { class: "slot" }, rangeSwitch.element, stepButtons),
    method: "projectView",
    /** @param {Project} project @param {ProjectViewResponse} response */
    draw(project, response) {
      drawn = { project, response };
      rangeSwitch?.update();
      redraw(title, response.title, () => response.title && renderMessage(response.title));
      redraw(notes, response.notes, () => response.notes?.map((note) => h("li", {}, renderMessage(note))));
      picture.innerHTML = response.svg ?? ""; // The engine escapes users' text.
      picture.hidden = !response.svg;
    },
  };
}
