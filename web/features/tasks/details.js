// The selected cell: why it is in its state, its tries, its priority, and its actions.
import { announce, createButton, h, createIconButton, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { ignoreRepeatClicks } from "./clicks.js";
import { renderWaitChain } from "./reasons.js";
import { applyChanges, callTaskView, selectCell, renderStateLabel } from "./view-state.js";
import { revealSettings } from "./section.js";

/** @import { LocalizedExplanation, TaskDetailsResponse, TryDescription } from "../../client/protocol.d.ts" */

/** Each button takes the first of its actions that the engine offers. The elements are reused, so they keep the focus. */
const BUTTONS = [["fail", "stop_failing"], ["clear_downstream"], ["clear"], ["mark_success"], ["mark_failed"]];

/**
 * @param {TryDescription[]} tries
 * @param {string} zone
 */
function renderTries(tries, zone) {
  const rows = tries.map(({ number, from, until, at, outcome, ahead }) =>
    h(
      "li",
      { value: number, class: ahead && "ahead" },
      h(
        "button",
        {
          type: "button",
          class: "link-button inline code",
          title: t("tasks.go_to_try"),
          onclick: () => store.set({ at }),
        },
        t(until ? "tasks.try" : "tasks.open_try", { from, until }),
      ),
      renderStateLabel(outcome),
      ahead && h("span", { class: "hint" }, t("tasks.later")),
    ),
  );
  return [
    h("h4", {}, t("tasks.tries", { zone })),
    rows.length ? h("ol", { class: "tries" }, rows) : h("p", { class: "hint" }, t("tasks.no_tries")),
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement} remedyList
 * @param {() => void} focusGrid
 */
export function mountDetails(parent, remedyList, focusGrid) {
  /** @type {Record<string, import("./view-state.js").Changes>} */
  let availableActions = {};
  let lastAnnouncement = "";
  const [title, reasons, properties, actionTime] = [
    h("div", { class: "block-title" }),
    h("div"),
    h("div"),
    h("p", { class: "hint" }),
  ];
  const buttons = BUTTONS.map((names) =>
    createButton(
      "",
      ignoreRepeatClicks(() => applyChanges(availableActions[names.find((name) => availableActions[name]) ?? ""])),
    ),
  );
  const settings = createButton(t("tasks.settings"), () => revealSettings(store.get("view.task")));
  const close = createIconButton("close", t("tasks.deselect"), () => (selectCell(null), focusGrid()));
  const card = h(
    "section",
    { class: "task-details", "aria-label": t("tasks.selected") },
    h("header", {}, title, close),
    h("div", { class: "task-columns" }, h("div", {}, reasons, remedyList), properties),
    h("footer", { class: "chrome" }, h("div", { class: "buttons" }, buttons, settings), actionTime),
  );
  const hint = h("p", { class: "task-invitation" }, t("tasks.select_hint"), " ", h("span", {}, t("tasks.keys_hint")));
  parent.append(hint, card);

  return {
    /** @returns {LocalizedExplanation | undefined} */
    update() {
      const cell = /** @type {Required<TaskDetailsResponse>} */ (callTaskView("taskDetails")); // It is empty without a title.
      [card.hidden, hint.hidden] = [!cell.title, Boolean(cell.title)];
      if (!cell.title) return undefined;
      availableActions = cell.actions;
      redraw(title, [cell.title, cell.state, cell.runId], () => [
        h("h3", {}, renderMessage(cell.title)),
        renderStateLabel(cell.state),
        h("code", { class: "hint" }, cell.runId),
      ]);
      redraw(reasons, cell.why, () => renderWaitChain(cell.why, focusGrid));
      redraw(properties, [cell.tries, cell.priority, cell.pool], () => [
        ...renderTries(cell.tries, session.overview?.zone ?? ""),
        cell.priority && h("h4", {}, t("tasks.in_pool", { pool: cell.pool })),
        cell.priority && h("p", {}, renderMessage(cell.priority)),
      ]);
      BUTTONS.forEach((names, i) => {
        const name = names.find((candidate) => availableActions[candidate]);
        buttons[i].hidden = !name;
        if (name)
          buttons[i].textContent = t(
            `tasks.do.${name === "clear" && availableActions.clear_downstream ? "clear_alone" : name}`,
          );
      });
      actionTime.textContent = availableActions.clear ? t("tasks.acts_at", { when: cell.actsAt }) : "";
      const announcement = t("tasks.spoken", {
        title: cell.title.message,
        state: cell.state.name,
        why: cell.why.links[0].message,
      });
      if (announcement !== lastAnnouncement) announce((lastAnnouncement = announcement));
      return cell.why;
    },
  };
}
