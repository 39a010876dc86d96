// The inputs that several views share.
import { store } from "../../state/store.js";
import { createIconButton, createId, h, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { attachZoneSearch } from "../form/zones.js";

/** @import { ProjectSummary } from "../../client/protocol.d.ts" */

const TEXT_INPUT = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

export function createSearchInput() {
  const element = h("input", {
    ...TEXT_INPUT,
    type: "search",
    class: "project-search chrome",
    placeholder: t("project.search"),
    "aria-label": t("project.search"),
    oninput: () => store.set({ "view.search": element.value }),
  });
  return {
    element,
    update() {
      if (element.value !== store.get("view.search")) element.value = store.get("view.search");
    },
  };
}

export function createZoneInput() {
  const errorText = h("p", { class: "error", id: createId(), role: "status" });
  const input = h("input", {
    ...TEXT_INPUT,
    id: createId(),
    name: "view.timezone",
    "aria-describedby": errorText.id,
    onchange: () => store.set({ [input.name]: input.value }),
    onfocus: () => input.select(),
  });
  const label = h("label", { for: input.id }, t("project.zone"));
  const element = h("div", { class: "project-zone chrome" }, label, h("div", {}, input, errorText));
  attachZoneSearch(input);
  return {
    element,
    /** @param {ProjectSummary} summary */
    update({ zone = "", zoneError }) {
      const text = zoneError ? store.get(input.name) : zone;
      if (input.defaultValue !== text || input !== document.activeElement) input.value = input.defaultValue = text;
      input.ariaInvalid = String(Boolean(zoneError));
      redraw(errorText, zoneError, () => zoneError && renderMessage(zoneError));
    },
  };
}

/** @param {() => void} onChange */
export function createPager(onChange) {
  let [index, count] = [0, 0];
  /** @param {number} step */
  function changePage(step) {
    index = Math.max(0, Math.min(index + step, count - 1));
    onChange();
    const panel = element.parentElement;
    if (!store.embedded && panel && panel.getBoundingClientRect().top < 0) panel.scrollIntoView();
  }
  const previous = createIconButton("left", t("project.page.previous"), () => changePage(-1));
  const next = createIconButton("right", t("project.page.next"), () => changePage(1));
  const text = h("span", { role: "status" });
  const element = h("div", { class: "project-pager", hidden: true }, previous, text, next);
  return {
    element,
    getIndex: () => index,
    reset: () => void (index = 0),
    /** @param {number} pageCount */
    update(pageCount) {
      count = pageCount;
      element.hidden = count < 2;
      redraw(text, [index, count], () => t("project.page", { number: Math.min(index + 1, count), count }));
      previous.ariaDisabled = String(index === 0);
      next.ariaDisabled = String(index >= count - 1);
    },
  };
}
