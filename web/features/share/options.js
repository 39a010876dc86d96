// The Share dialog's choices. They persist until the page is unloaded, and are not stored in the link.
import { h, createId } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createSegments } from "../../ui/segments.js";

/**
 * @typedef {object} Option
 * @property {string} key in the engine's request
 * @property {string | number | boolean} value
 * @property {[value: string | number | boolean, label: string][]} [choices] Without them it is a number, and 0
 *   is the engine's default.
 */

/** @type {Record<string, Option>} */
export const options = {
  time: {
    key: "fromNow",
    value: false,
    choices: [
      [false, "share.pinned"],
      [true, "share.from_now"],
    ],
  },
  inputs: {
    key: "inputs",
    value: false,
    choices: [
      [false, "share.hidden"],
      [true, "share.editable"],
    ],
  },
  frame_theme: {
    key: "theme",
    value: "",
    choices: [
      ["", "share.automatic"],
      ["light", "share.light"],
      ["dark", "share.dark"],
    ],
  },
  theme: {
    key: "theme",
    value: "light",
    choices: [
      ["light", "share.light"],
      ["dark", "share.dark"],
    ],
  },
  width: {
    key: "width",
    value: 880,
    choices: [
      [480, "share.narrow"],
      [880, "share.medium"],
      [1200, "share.wide"],
    ],
  },
  language: {
    key: "language",
    value: "",
    choices: [
      ["", "share.reader_language"],
      [document.documentElement.lang, "share.page_language"],
    ],
  },
  templates: {
    key: "wholeTemplates",
    value: false,
    choices: [
      [false, "share.expressions_only"],
      [true, "share.whole_templates"],
    ],
  },
  answers: {
    key: "includesAnswers",
    value: false,
    choices: [
      [false, "share.answers_omitted"],
      [true, "share.answers_included"],
    ],
  },
  height: { key: "height", value: 0 },
  rows: { key: "rows", value: 0 },
};

/**
 * @param {string} name
 * @param {() => void} onChange
 */
export function createOptionField(name, onChange) {
  const [option, id, label] = [options[name], createId(), t(`share.option.${name}`)];
  const set = (/** @type {Option["value"]} */ value) => {
    option.value = value;
    onChange();
  };
  if (!option.choices) {
    const input = h("input", {
      id,
      type: "number",
      min: 1,
      value: option.value || "",
      placeholder: t("share.automatic"),
    });
    // Not on "change": that fires between the mousedown and the click on Copy, and the redraw replaces the button.
    input.addEventListener("input", () => set(Math.min(Math.round(input.valueAsNumber), 1e9) || 0));
    return h("div", { class: "field" }, h("label", { for: id }, label), input);
  }
  const segments = createSegments(
    option.choices.map(([value, choiceLabel]) => [value, t(choiceLabel)]),
    label,
    set,
  );
  segments.select(option.value);
  return h("div", { class: "field" }, h("span", { class: "label", "aria-hidden": "true" }, label), segments.element);
}
