// Updates settings, events and the view while a task or a DAG is renamed by typing.
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { Pair } from "../../client/protocol.d.ts" */

/**
 * Handles the input events of a `tasks` or `dag_id` field. Each keystroke is compared with the form as it was
 * before the first one, so an intermediate invalid or duplicate id loses nothing.
 * @param {HTMLElement} field
 */
export function trackRenames(field) {
  const key = field.dataset.key ?? "";
  /** @type {Pair[]} */
  let baseline = [];
  /** @type {Pair[] | undefined} The store's pairs after the last keystroke. */
  let lastWrittenPairs;
  field.addEventListener("focusin", () => (lastWrittenPairs = undefined));
  field.addEventListener("input", (event) => {
    event.stopPropagation();
    if (store.pairs !== lastWrittenPairs) baseline = store.pairs;
    const text = /** @type {HTMLInputElement} */ (event.target).value;
    store.replace(session.call("applyRename", { pairs: baseline, key, text }).pairs, { gesture: key });
    lastWrittenPairs = store.pairs;
  });
  return field;
}
