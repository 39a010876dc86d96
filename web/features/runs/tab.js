// The Timeline tab: the drawing, the table of runs and the selected run, kept in sync.
import { h } from "../../ui/dom.js";
import { explainInstant, mountNoRunExplanation } from "../findings/why.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { backfillSpan } from "../tasks/events.js";
import { mountTimeline } from "../timeline/timeline.js";
import { mountDetails } from "./details.js";
import { mountTable } from "./table.js";
import { mountTaskTemplates } from "./task-templates.js";

/** @type {import("../timeline/timeline.js").TimelineCallbacks} The gestures that the timeline supports. */
const CALLBACKS = {
  onSelect: (index) => session.select(index),
  onSwitchOn: (from) => store.set({ from, run: "" }, { merge: true, keepView: true }),
  onWindow: (window) => store.set({ window }),
};

/** The index of the template that labels the bars, or -1. The `label` key counts from 1. */
function getLabelIndex() {
  const index = Number(store.get("label")) - 1;
  return session.overview?.templates[index] === undefined ? -1 : index;
}

/** @param {HTMLElement} element */
export function mount(element) {
  const timeline = mountTimeline(
    element,
    session.core,
    store.embedded ? CALLBACKS : { ...CALLBACKS, onPoint: explainInstant, onSpan: backfillSpan },
  );
  const noRunExplanation = store.embedded
    ? undefined
    : mountNoRunExplanation(element.appendChild(h("div", { class: "why" })), timeline.reveal);
  const taskTemplates = store.embedded ? undefined : mountTaskTemplates(element.appendChild(h("section")));
  const table = mountTable(element.appendChild(h("section", { class: "runs" })), timeline.reveal);
  const details = mountDetails(element.appendChild(h("section", { class: "run-details" })));

  const updateTaskTemplates = session.deferWhenBusy(() => taskTemplates?.update());
  function updateRuns() {
    noRunExplanation?.update();
    table.update(details.update());
    updateTaskTemplates();
  }

  const updateRunsWhenIdle = session.deferWhenBusy(updateRuns);
  return {
    timeline,
    table,
    update() {
      timeline.update({
        dag: session.overview?.dag,
        selected: session.selected,
        window: store.get("window"),
        label: getLabelIndex(),
      });
      // An embed measures its table in the same frame.
      if (store.embedded && !session.isLarge) updateRuns();
      else updateRunsWhenIdle();
    },
  };
}
