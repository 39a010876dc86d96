// Shows, under the headline, the events that Airflow rejects and the inputs that have no effect.
import { createButton, h, redraw, renderMessage } from "../../ui/dom.js";
import { extraNotes, createFixButtons, refreshFields, revealField } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { deferTask } from "../../ui/task-queue.js";
import { session } from "../../state/session.js";
import { createApplyButton } from "./view-state.js";

/** @import { InputNote } from "../../client/protocol.d.ts" */

const MAX_NOTICES = 3;

/** @param {InputNote} note */
function createNotice(note) {
  return h(
    "div",
    { class: "notice input-note", role: "status" },
    h("p", {}, h("strong", {}, note.subject), " ", renderMessage(note)),
    h(
      "div",
      { class: "buttons chrome" },
      note.fix ? createApplyButton(note.fix) : createFixButtons(note),
      createButton(t("tasks.show"), () => revealField(note.field), "small"),
    ),
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  let serial = -1;
  function update() {
    if (serial === session.serial || !session.overview) return;
    serial = session.serial;
    /** @type {{ notes?: InputNote[] }} */
    const { notes = [] } = session.call("inputNotes");
    // An event's card shows its own notes.
    extraNotes.set(
      "tasks",
      notes.filter(({ field }) => field.endsWith(".fails")),
    );
    refreshFields();
    const hiddenCount = notes.length - MAX_NOTICES;
    redraw(element, notes, () => [
      ...notes.slice(0, MAX_NOTICES).map(createNotice),
      hiddenCount > 0 && h("p", { class: "hint" }, t("tasks.more_notes", { count: hiddenCount })),
    ]);
  }
  session.on("shown", deferTask(update));
  update();
}
