// Keeps an example's explanation under the answer, for as long as the scenario is that example's.
import { setChildren, h, createIconButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { isViewPair, store } from "../../state/store.js";

/** @import { Pair } from "../../client/protocol.d.ts" */

const KEY = "view.example";

/** @param {Pair[]} pairs */
const serializeScenario = (pairs) =>
  pairs
    .filter((pair) => !isViewPair(pair) && pair.key !== "zones")
    .map(({ key, value }) => `${key}=${value}`)
    .sort()
    .join("\n");

/** @param {HTMLElement} element */
export function mount(element) {
  let renderedId = "";
  async function updateNote() {
    const examples = store.get(KEY) ? await import("./examples.js") : undefined;
    const id = store.get(KEY);
    if (renderedId === id + store.scenario) return;
    renderedId = id + store.scenario;
    const dismiss = () => store.set({ [KEY]: "" });
    setChildren(element);
    if (!examples) return;
    if (serializeScenario(examples.getExamplePairs(id) ?? []) !== serializeScenario(store.pairs)) return dismiss();
    const paragraph = h(
      "p",
      {},
      h("strong", {}, examples.renderExampleTitle(id)),
      h("span", {}, examples.renderExampleText(id)),
    );
    setChildren(
      element,
      h(
        "div",
        { class: "notice info example-note" },
        paragraph,
        createIconButton("close", t("examples.dismiss"), dismiss),
      ),
    );
  }
  store.subscribe(updateNote);
  updateNote();
}
