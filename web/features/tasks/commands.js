// Completes the cards of the event list: the chosen version's flags, what a backfill covers, and the command to copy.
import { createCopyButton } from "../../ui/clipboard.js";
import { h, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { createApplyButton } from "./view-state.js";

/** @import { FormEvent, TaskFormResponse } from "../../client/protocol.d.ts" */

/** @param {string} text */
function renderCommand(text) {
  // Prevents line breaks at a flag's hyphens.
  const code = h(
    "code",
    {},
    text.split(/( )/).map((word) => (word === " " ? word : h("span", {}, word))),
  );
  return h("div", { class: "command" }, code, createCopyButton(t("tasks.command"), code));
}

/** @param {FormEvent} event */
function describeEvent({ inputNotes, rejected, notes, command: text }) {
  return [
    ...inputNotes.flatMap((note) => [
      // A rejection is already shown under the event's time.
      !rejected && h("p", { class: "note" }, renderMessage(note)),
      note.fix && h("div", { class: "buttons" }, createApplyButton(note.fix)),
    ]),
    ...notes.map((note) => h("p", { class: "hint" }, renderMessage(note))),
    text && renderCommand(text),
  ];
}

/** @param {TaskFormResponse} form */
export function showCommands({ events, queuesBackfills }) {
  for (const flag of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-queued]"))) {
    flag.hidden =
      flag.dataset.queued !== String(queuesBackfills) &&
      !store.get(flag.querySelector(".field")?.getAttribute("data-key") ?? "");
  }
  for (const slot of document.querySelectorAll("[data-command]")) {
    // While the form has an error, the last valid command would not match the inputs.
    const event = session.parseResult.problems.length ? undefined : events[slot.getAttribute("data-command") ?? ""];
    redraw(slot, event, () => event && describeEvent(event));
  }
}
