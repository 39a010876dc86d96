// Moves between the overview and the page of a single DAG.
import { getFirstVisitPairs } from "../../state/address.js";
import { store } from "../../state/store.js";
import { announce, byId, createIcon, createLinkButton, h, renderMessage, setChildren } from "../../ui/dom.js";
import { openErrorDialog } from "../../ui/dialog.js";
import { t } from "../../ui/labels.js";
import { getZoneRequest } from "./project.js";

/**
 * @import { LocalizedMessage, Pair } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/** @type {{ pairs: Pair[], name: string, notes: Map<string, LocalizedMessage[]> } | undefined} */
let origin;
let cancelOpening = () => {};

/** Whether the overview shows the form's own scenario. */
export const isFormScenario = () => !store.get("project");

/**
 * Closes the project, and returns to what the page showed before it.
 * @param {Project} project
 */
export async function leaveProject(project) {
  if (isFormScenario()) return store.set({ tab: "", "view.dag": "" }, { navigate: true });
  const { selection } = await import("./open.js");
  project.close();
  if (selection?.id === project.id) store.replace(selection.previousPairs);
  else store.load(getFirstVisitPairs());
}

/**
 * Opens a DAG, with those that it waits for, in the form.
 * @param {Project} project
 * @param {string} dag
 */
export function openDag(project, dag) {
  if (isFormScenario()) return store.set({ tab: "", "view.dag": "", dag }, { navigate: true });
  cancelOpening();
  cancelOpening = project.startJob("projectDag", { dag, ...getZoneRequest() }, ({ pairs = [], notes = [], error }) => {
    if (!store.isOverviewOpen) return;
    if (error) return void openErrorDialog(dag, renderMessage(error));
    const isSameProject = origin?.pairs.some(({ key, value }) => key === "project" && value === store.get("project"));
    const notesByDag = origin && isSameProject ? origin.notes : new Map();
    const typedId = pairs.find(({ key }) => key === "dag_id")?.value ?? dag;
    origin = { pairs: store.pairs, name: project.name, notes: notesByDag.set(typedId, notes) };
    store.load(pairs);
    announce(t("project.opened_dag", { dag }));
  });
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export const createBackButton = (label, onclick) =>
  createLinkButton([createIcon("left"), label], onclick, "back chrome");

/** Shows a link to the overview above each DAG that was opened from it. */
export function mountBreadcrumb() {
  const element = h("nav", { class: "project-breadcrumb", "aria-label": t("project.title"), hidden: true });
  byId("answer").prepend(element);
  store.subscribe(() => {
    const notes = store.isOverviewOpen ? undefined : origin?.notes.get(store.get("dag_id"));
    const wasHidden = element.hidden;
    element.hidden = !notes;
    if (!origin || !notes || !wasHidden) return;
    const { pairs, name } = origin;
    const label = name ? t("project.back_to", { name }) : t("project.title");
    const button = createBackButton(label, () => store.replace(pairs));
    setChildren(
      element,
      button,
      notes.map((note) => h("p", { class: "note" }, renderMessage(note))),
    );
    requestAnimationFrame(() => setTimeout(() => button.focus({ preventScroll: true })));
  });
}
