// A pasted run id, or row of `airflow dags list-runs`: selects that run and explains its dates.
import { h, createIconButton, redraw, renderMessage } from "../../ui/dom.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { RunLookupResponse } from "../../client/protocol.d.ts" */

/** The text being explained. `isNew` until the explanation has been scrolled into view. */
const query = { text: "", isNew: false };

/**
 * Selects the run that `text` identifies, on the Timeline tab.
 * @param {string} text
 * @returns {Promise<boolean>} false if `text` is neither a run id nor a row
 */
export async function lookUpRun(text) {
  await session.waitForSimulation();
  const { dag, run = -1, summary } = session.call("lookUpRun", { text });
  if (!summary) return false;
  Object.assign(query, { text, isNew: true });
  const dagChange = dag === session.overview?.dag ? undefined : { dag };
  store.set({ ...dagChange, tab: "", ...(run >= 0 && { run: String(run + 1) }) }, { navigate: true });
  return true;
}

/**
 * @param {HTMLElement} element
 * @param {(runIndex: number) => void} reveal pans the timeline to a run
 */
export function mountLookup(element, reveal) {
  function close() {
    query.text = "";
    update();
  }

  function update() {
    /** @type {RunLookupResponse} */
    const { dag, run = -1, summary, details = [] } = query.text ? session.call("lookUpRun", { text: query.text }) : {};
    const isCurrent = summary && dag === session.overview?.dag && (run < 0 || run === session.selected);
    if (!isCurrent && !query.isNew) query.text = "";
    redraw(element, isCurrent && [summary, details], () => {
      if (!isCurrent) return undefined;
      const text = h(
        "p",
        {},
        h("span", {}, renderMessage(summary)),
        ...details.map((message) => [...renderMessage(message), getSentenceSeparator()]),
      );
      const closeButton = createIconButton("close", t("lookup.close"), close);
      return h("div", { class: run < 0 ? "notice" : "notice info" }, text, closeButton);
    });
    if (!isCurrent || !query.isNew) return;
    query.isNew = false;
    if (run >= 0) reveal(run);
    element.scrollIntoView({ block: "nearest" });
  }

  return { update };
}
