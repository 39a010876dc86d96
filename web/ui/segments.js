// A row of radio buttons, for a choice that no form field stores.
import { createId, h } from "./dom.js";

/**
 * @template Value
 * @param {[value: Value, text: string][]} choices
 * @param {string} label for screen readers
 * @param {(value: Value) => void} onChange
 */
export function createSegments(choices, label, onChange) {
  const name = createId();
  const inputs = choices.map(([value]) =>
    h("input", { type: "radio", name, value: String(value), onchange: () => onChange(value) }),
  );
  const labels = choices.map(([, text], i) => h("label", {}, inputs[i], h("span", {}, text)));
  return {
    element: h("div", { class: "segments", role: "radiogroup", "aria-label": label }, labels),
    /** @param {Value} selectedValue Any that is not among the choices selects the first. */
    select(selectedValue) {
      const index = choices.findIndex(([value]) => value === selectedValue);
      inputs[Math.max(0, index)].checked = true;
    },
  };
}
