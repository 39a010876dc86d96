// The form on a narrow screen, where it is below the answer.
import { byId } from "../../ui/dom.js";
import { store } from "../../state/store.js";

/** Scrolls by each change of the answer's height, so that the focused field does not move on screen. */
export function anchorFocusedField() {
  const [answer, form] = [byId("answer"), byId("form")];
  let previousHeight = answer.getBoundingClientRect().height;
  new ResizeObserver(() => {
    const { height, bottom } = answer.getBoundingClientRect();
    const growth = height - previousHeight;
    previousHeight = height;
    const field = form.querySelector(":focus")?.getBoundingClientRect();
    if (!field || form.getBoundingClientRect().top < bottom - 1) return;
    const wasVisible = field.bottom - growth > 0 && field.top - growth < innerHeight;
    if (wasVisible) scrollBy(0, growth);
  }).observe(answer, { box: "border-box" });
}

/** @param {boolean} isExpanded applies to an imported DAG's form, which starts collapsed */
export function setFormExpanded(isExpanded) {
  byId("form-toggle").ariaExpanded = String(isExpanded);
}

export function mountFormToggle() {
  const toggle = byId("form-toggle");
  toggle.addEventListener("click", () => setFormExpanded(toggle.ariaExpanded !== "true"));
  let { scenario } = store;
  store.subscribe(({ navigate }) => {
    const isReplaced = navigate && scenario !== store.scenario;
    scenario = store.scenario;
    if (isReplaced && !byId("form").matches(":focus-within")) setFormExpanded(false);
  });
}
