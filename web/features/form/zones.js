// Inputs for time zones: one zone with a search, and the chips of "Also show times in".
import { h, createIconButton, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { attachCombobox } from "./combobox.js";
import { onFieldsRefreshed, createTextField } from "./fields.js";
import { getCanonicalText } from "./readings.js";

/**
 * @param {string} text
 * @returns {import("./combobox.js").Suggestion[]}
 */
function searchZones(text) {
  const matches = session.call("searchZones", { text, now: getCurrentSeconds() });
  return matches.error ? [] : matches.map((/** @type {any} */ { name, offset }) => ({ name, detail: offset }));
}

/** @param {HTMLInputElement} input named by its key */
export function attachZoneSearch(input) {
  attachCombobox(input, {
    label: t("zones.list"),
    suggest: (isBrowsing) =>
      searchZones(isBrowsing ? "" : input.value).filter(({ name }, _, all) => all.length > 1 || name !== input.value),
    choose: ({ name }) => store.set({ [input.name]: name }),
  });
}

/**
 * @param {string} key
 * @param {string} label
 */
export function createZoneField(key, label) {
  const field = createTextField(key, label);
  attachZoneSearch(/** @type {HTMLInputElement} */ (field.querySelector("input")));
  return field;
}

/** @param {HTMLInputElement} input inside `.chips` */
export function mountZoneChips(input) {
  const chips = h("span", { class: "slot" });
  const listSelectedZones = () => (getCanonicalText("zones") ?? store.get("zones")).split(",").filter(Boolean);
  const setSelectedZones = (/** @type {string[]} */ names) => store.set({ zones: [...new Set(names)].join(",") });

  /** @param {string} name */
  function createChip(name) {
    const remove = () => {
      setSelectedZones(listSelectedZones().filter((other) => other !== name));
      input.focus();
    };
    return h(
      "span",
      { class: "chip" },
      h("span", {}, name),
      createIconButton("close", t("zones.remove", { name }), remove),
    );
  }

  /** @param {{ name: string }} zone */
  function choose({ name }) {
    input.value = "";
    setSelectedZones([...listSelectedZones(), name]);
  }

  input.before(chips);
  input.placeholder = t("zones.add");
  // A listed zone stays among the matches of typed text, or Enter would add the next best match.
  const suggest = () =>
    searchZones(input.value).filter(({ name }) => input.value || !listSelectedZones().includes(name));
  attachCombobox(input, { label: t("zones.list"), suggest, choose, eager: true });
  // Text without a match is sent to the engine unchanged, which reports the error.
  const submitText = () => input.value.trim() && choose({ name: input.value });
  input.addEventListener("blur", () => document.hasFocus() && submitText());
  input.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing) return;
    if (event.key === "Backspace" && !input.value && !event.repeat) setSelectedZones(listSelectedZones().slice(0, -1));
    if (event.key === "Enter") submitText();
  });
  onFieldsRefreshed(() => redraw(chips, listSelectedZones(), () => listSelectedZones().map(createChip)));
}
