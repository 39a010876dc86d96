import { openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";
import { EXAMPLE_KEY, GROUPS, getExamplePairs, renderExampleText, renderExampleTitle } from "./examples.js";

export function openGallery() {
  if (document.querySelector(".gallery")) return;

  /**
   * @param {MouseEvent} event
   * @param {import("../../client/protocol.d.ts").Pair[]} pairs
   */
  function openLink(event, pairs) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    dialog.close();
    store.load(pairs);
    scrollTo(0, 0);
  }

  /** @param {[id: string, link: string]} example */
  function renderCard([id, link]) {
    const onclick = (/** @type {MouseEvent} */ event) => openLink(event, getExamplePairs(id) ?? []);
    const version = t("examples.version", { version: new URLSearchParams(link).get("airflow") ?? "" });
    // Assistive technology treats a fragment link as navigation within the page.
    const attributes = {
      class: "example",
      href: `?${link}&${EXAMPLE_KEY}=${id}`,
      "aria-current": store.get(EXAMPLE_KEY) === id && "true",
      onclick,
    };
    return h(
      "li",
      {},
      h(
        "a",
        attributes,
        h("strong", {}, renderExampleTitle(id)),
        h("span", {}, renderExampleText(id)),
        h("small", {}, version),
      ),
    );
  }

  const sections = Object.entries(GROUPS).map(([group, links]) =>
    h("section", {}, h("h3", {}, t(`examples.group.${group}`)), h("ul", {}, Object.entries(links).map(renderCard))),
  );
  /** @param {MouseEvent} event */
  const openSample = (event) => openLink(event, [{ key: "project", value: "sample" }]);
  const sampleCard = h(
    "a",
    { class: "example-project", href: "?project=sample", onclick: openSample },
    h("strong", {}, t("examples.project")),
    h("span", {}, t("examples.project.text")),
  );
  sections.splice(1, 0, h("section", {}, h("h3", {}, t("examples.group.project")), sampleCard));
  const dialog = openDialog(
    t("examples.button"),
    "gallery",
    h("div", { class: "gallery-body" }, h("p", {}, t("examples.lead")), sections),
  );
  /** @type {HTMLElement | null} */ (dialog.querySelector("[aria-current]") ?? dialog.querySelector("a"))?.focus();
}
