// A drawing of any size in a scrolling frame. The engine draws only the viewport, and performs hit testing.
import { h } from "../../ui/dom.js";
import { patchChildren } from "../../ui/patch.js";
import { deferUntilVisible } from "../../ui/visibility.js";
import { callTaskView, selectCell } from "./view-state.js";

/**
 * @param {HTMLElement} parent
 * @param {"taskGrid" | "taskGantt" | "taskGraph"} method the engine's
 * @param {number} maxHeight the frame's maximum height
 * @param {Record<string, any>} attributes the frame's
 */
export function mountScrollView(parent, method, maxHeight, attributes) {
  const view = h("div", { class: "sheet-view" });
  const contentBox = h("div", {}, view);
  const frame = h("div", { class: "sheet", ...attributes }, contentBox);
  frame.style.maxHeight = `${maxHeight}px`;
  parent.append(frame);
  let [renderedViewport, markup] = ["", ""];
  let pending = "";

  const getViewport = () => ({
    x: frame.scrollLeft,
    y: frame.scrollTop,
    w: frame.clientWidth,
    h: frame.scrollHeight > frame.clientHeight ? frame.clientHeight : maxHeight,
  });

  /** @param {string} [reveal] "cell" or "position" */
  function draw(reveal = "") {
    pending = reveal || pending;
    parent.hidden = false;
    const window = getViewport();
    if (window.w === 0) return;
    const { svg = "", width = 0, height = 0, x = 0, y = 0 } = callTaskView(method, { window, reveal: pending });
    parent.hidden = !svg;
    if (svg !== markup) patchChildren(view, (markup = svg));
    Object.assign(contentBox.style, { width: `${Math.max(width, window.w)}px`, height: `${height}px` });
    frame.scrollTo(x, y);
    const { w, h: tall } = getViewport();
    // A new scroll bar shrinks the viewport, which may hide the revealed cell.
    if (svg && (w < window.w || tall < window.h)) return draw();
    [renderedViewport, pending] = [JSON.stringify(getViewport()), ""];
  }

  const redrawIfScrolled = () => frame.clientWidth > 0 && renderedViewport !== JSON.stringify(getViewport()) && draw();
  frame.addEventListener("scroll", redrawIfScrolled);
  new ResizeObserver(() => requestAnimationFrame(redrawIfScrolled)).observe(frame);

  /** @param {MouseEvent} event */
  function hitTest({ clientX, clientY }) {
    const { left, top } = view.getBoundingClientRect();
    return callTaskView(method, { window: getViewport(), point: [clientX - left, clientY - top] });
  }

  view.addEventListener("click", (event) => {
    const { cell } = hitTest(event);
    if (cell) selectCell(cell);
  });
  view.addEventListener("mousemove", (event) => (view.title = hitTest(event).tip ?? ""));
  const drawWhenVisible = deferUntilVisible(frame);
  return {
    draw,
    /** @param {string} [reveal] */
    drawWhenSeen(reveal = "") {
      pending = reveal || pending;
      if (parent.hidden) draw();
      else drawWhenVisible(draw);
    },
  };
}
