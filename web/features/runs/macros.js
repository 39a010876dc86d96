// Every macro's value for the selected run.
import { createCopyButton } from "../../ui/clipboard.js";
import { h, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { renderSegments } from "./rendering.js";

/** @import { TemplateVariable } from "../../client/protocol.d.ts" */

/** @param {TemplateVariable} macro */
function renderMacroValue({ name, pieces, lacking, removed, replacement }) {
  if (pieces) return renderSegments(pieces);
  if (removed && replacement) return replacement;
  return h(
    "span",
    { class: "hint", title: lacking },
    t(removed ? "macros.no_replacement" : "macros.lacking", { name }),
  );
}

/** @param {HTMLElement} element */
export function mountMacros(element) {
  /** @type {Map<string, { value: HTMLElement, copy: HTMLElement }>} Rows are reused between runs, so that an edit rewrites only values. */
  const rows = new Map();

  /** @param {TemplateVariable} macro */
  function createRow({ name, removed }) {
    const value = h("span", { class: "value" });
    const copy = createCopyButton(removed ? t("macros.replacement_of", { name }) : name, value);
    rows.set(name, { value, copy });
    return h(
      "div",
      { class: removed ? "macro removed" : "macro" },
      h("dt", {}, removed ? h("s", {}, name) : name),
      h("dd", {}, value, copy),
    );
  }

  /**
   * @param {string} title
   * @param {TemplateVariable[]} macros
   */
  const renderGroup = (title, macros) =>
    macros.length ? [h("h4", {}, title), h("dl", { class: "macros" }, macros.map(createRow))] : [];

  /**
   * @param {TemplateVariable[]} macros
   * @param {string} version
   */
  return (macros, version) => {
    redraw(element, version, () => [
      ...renderGroup(
        t("macros.title"),
        macros.filter((macro) => !macro.removed && !macro.deprecated),
      ),
      ...renderGroup(
        t("macros.deprecated"),
        macros.filter((macro) => macro.deprecated),
      ),
      ...renderGroup(
        t("macros.removed", { version }),
        macros.filter((macro) => macro.removed),
      ),
    ]);
    for (const macro of macros) {
      const { value, copy } = rows.get(macro.name) ?? {};
      if (!value || !copy) continue;
      redraw(value, macro, () => renderMacroValue(macro));
      copy.hidden = !macro.pieces && !(macro.removed && macro.replacement);
    }
  };
}
