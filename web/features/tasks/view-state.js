// The Tasks tab's shared state: the view keys of the current instant and the selected cell.
import { createButton, setChildren, h, renderMessage } from "../../ui/dom.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { ignoreRepeatClicks } from "./clicks.js";

/**
 * @import { Method, RequestOf } from "../../client/core.js"
 * @import { CellKeys, InputFix, StateLabel } from "../../client/protocol.d.ts"
 */

/**
 * @typedef {Record<string, string>} Changes New texts for some keys, from the engine.
 */

export const getTaskViewState = () => ({
  at: store.get("at"),
  run: store.get("view.run"),
  task: store.get("view.task"),
  now: getCurrentSeconds(),
});

/**
 * Calls the engine with the current instant and the selected cell.
 * @template {Method} M
 * @param {M} method
 * @param {RequestOf<M> & object} [request]
 */
export const callTaskView = (method, request) => session.call(method, { ...getTaskViewState(), ...request });

/** @param {CellKeys | null | undefined} cell Nothing is selected without one. */
export function selectCell(cell) {
  const { dag, dags = [] } = session.overview ?? {};
  const dagChange = cell && cell.dag !== dag && { dag: cell.dag === dags[0] ? "" : cell.dag };
  store.set({ "view.run": cell?.run ?? "", "view.task": cell?.task ?? "", ...dagChange });
}

/**
 * One step of undo. The engine works from the last simulation, so nothing is done while that is out of date.
 * @param {Changes} changes
 */
export function applyChanges(changes) {
  if (session.progress === 1 && session.parseResult.problems.length === 0) store.set(changes, { keepView: true });
}

/**
 * @param {InputFix} fix
 * @param {string} [kind] the button's class
 */
export function createApplyButton(fix, kind = "small fix") {
  return setChildren(
    createButton(
      "",
      ignoreRepeatClicks(() => applyChanges(fix.changes)),
      kind,
    ),
    renderMessage(fix),
  );
}

/** @param {StateLabel} state */
export function renderStateLabel({ name, swatch }) {
  const swatchElement = h("span");
  swatchElement.innerHTML = swatch; // The markup contains no user text.
  return h("span", { class: "task-state" }, swatchElement, name);
}
