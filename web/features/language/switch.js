// The header's choice of language.
import { reloadInLanguage } from "../../state/address.js";
import { h, createIcon } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { getBrowserLanguage, LANGUAGES } from "./choose.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const { lang: current } = document.documentElement;
  const options = Object.entries(LANGUAGES).map(([lang, name]) =>
    h("option", { lang, value: lang, selected: lang === current }, name),
  );
  // Without the key, a shared link uses the recipient's browser language.
  const onchange = () => reloadInLanguage(select.value === getBrowserLanguage() ? "" : select.value);
  const select = h("select", { "aria-label": t("page.language"), onchange }, options);
  element.append(h("span", { class: "language" }, createIcon("globe"), select));
}
