// An input for the size of each named pool that the DAG in view uses.
import { h, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { applyChanges, callTaskView } from "./view-state.js";

const UNLIMITED = -1;

/** @param {string} name */
function createPoolInput(name) {
  function onchange() {
    if (!input.reportValidity()) return;
    applyChanges(session.call("resizePool", { text: name, count: input.value ? input.valueAsNumber : UNLIMITED }));
  }
  const input = h("input", { type: "number", min: 0, max: 1_000_000, onchange });
  input.setAttribute("aria-label", t("tasks.pool_size", { pool: name }));
  return h("label", { class: "field" }, h("code", {}, name), input);
}

/** @param {HTMLElement} parent */
export function mountPoolSizes(parent) {
  const [list, hint] = [h("div", { class: "pool-sizes" }), h("span", { class: "hint" })];
  const title = h("div", { class: "block-title" }, h("h3", {}, t("tasks.pool_sizes")), hint);
  const section = parent.appendChild(h("section", { class: "task-block chrome" }, title, list));
  return {
    update() {
      /** @type {{ name: string, slots: number | null }[]} */
      const pools = callTaskView("taskPools");
      const names = pools.map(({ name }) => name);
      section.hidden = pools.length === 0;
      hint.textContent = pools.some(({ slots }) => slots === UNLIMITED) ? t("tasks.pool_sizes_hint") : "";
      redraw(list, names, () => names.map(createPoolInput));
      list.querySelectorAll("input").forEach((input, index) => {
        const { slots } = pools[index];
        input.placeholder = t(slots === null ? "tasks.pool_missing" : "tasks.pool_unlimited");
        input.value = slots === null || slots === UNLIMITED ? "" : String(slots);
      });
    },
  };
}
