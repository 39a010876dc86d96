// The editor of a `task.ID.templates` key: a choice of task, and a field for each of its templates.
import { setChildren, h, createId, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { deferTask } from "../../ui/task-queue.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { attachCompletions } from "./completion.js";

/** @import { TaskSources } from "../../client/protocol.d.ts" */

/** @param {HTMLElement} element It is hidden while no task of the DAG shown has templates. */
export function mountTaskTemplateEditor(element) {
  const select = h("select", { id: createId(), onchange: update });
  const inputs = h("div", { class: "fields" });
  element.append(h("div", { class: "field" }, h("label", { for: select.id }, t("templates.of_task")), select), inputs);
  let drawnKey = "";

  /** @param {TaskSources} task */
  function createInputs({ taskId, key, sources = [] }) {
    return sources.map((source, index) => {
      const label = `${taskId}: ${t("templates.name", { number: index + 1 })}`;
      const input = h("textarea", { rows: 1, spellcheck: "false", "aria-label": label });
      input.value = source;
      input.addEventListener("input", () => {
        sources[index] = input.value;
        store.set({ [key]: JSON.stringify(sources.filter(Boolean)) }, { merge: true });
        drawnKey = `${key} ${store.get(key)}`;
      });
      attachCompletions(input, taskId);
      return h("div", { class: "template" }, input);
    });
  }

  function update() {
    // The fields stay as they are while one is being edited, even if the last template has been emptied.
    const [editedKey] = drawnKey.split(" ", 1);
    if (inputs.contains(document.activeElement) && drawnKey === `${editedKey} ${store.get(editedKey)}`) return;
    const selectedId = select.value;
    const response = session.call("taskSources", { text: selectedId });
    /** @type {TaskSources[]} */
    const tasks = response.error ? [] : response;
    const taskIds = tasks.map((task) => task.taskId);
    element.hidden = tasks.length === 0;
    redraw(select, taskIds, () => [
      h("option", { value: "" }, t("templates.choose_task")),
      ...taskIds.map((id) => h("option", { value: id, selected: id === selectedId }, id)),
    ]);
    const selectedTask = tasks.find((task) => task.taskId === selectedId);
    const key = selectedTask ? `${selectedTask.key} ${store.get(selectedTask.key)}` : "";
    if (key !== drawnKey) setChildren(inputs, selectedTask && createInputs(selectedTask));
    drawnKey = key;
  }

  session.on("shown", deferTask(update));
  update();
}
