// With several DAGs, the basic inputs are those of the DAG that the answer describes.
import { h, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { BASIC_KEYS } from "./dag.js";
import { findField, onFieldsRefreshed, refreshFields } from "./fields.js";

const DAG_KEYS = [...BASIC_KEYS, "already_running"];

/**
 * Returns a line that names the DAG whose inputs follow it. It is hidden in a scenario with one DAG.
 * @param {() => number} [getDagIndex] the first DAG by default
 */
export function createDagLabel(getDagIndex = () => 0) {
  const element = h("p", { class: "dag-label", hidden: true });
  onFieldsRefreshed(() => {
    const dags = session.overview?.dags ?? [];
    const id = dags.length > 1 && dags[getDagIndex()];
    if (element.hidden !== !id) element.hidden = !id;
    redraw(element, id, () => id && [t("answer.dag"), " ", h("code", {}, id)]);
  });
  return element;
}

export function bindBasicsToCurrentDag() {
  const fields = DAG_KEYS.map((key) => /** @type {HTMLElement} */ (findField(key)));
  let [boundIndex, boundPrefix] = [0, ""];

  function rebindFields() {
    const { overview, parseResult } = session;
    if (overview?.dags.length === 1 && !boundPrefix) return;
    // Emptying a DAG's only key removes that DAG, and the input must stay its own while it is edited.
    const isEditing = fields.some((field) => field.contains(document.activeElement));
    if (isEditing && boundPrefix && !store.listNumbers("dag").some((number) => boundPrefix === `dag${number}.`)) return;
    // The first DAG has no other inputs that could show its errors.
    const hasFirstDagError = parseResult.problems.some(({ field }) => DAG_KEYS.includes(field));
    const index = overview && !hasFirstDagError ? overview.dags.indexOf(overview.dag) : 0;
    const number = index > 0 && store.listNumbers("dag").filter((other) => other > 1)[index - 1];
    const prefix = number ? `dag${number}.` : "";
    boundIndex = number ? index : 0;
    if (prefix === boundPrefix) return;
    boundPrefix = prefix;
    fields.forEach((field, i) => {
      field.dataset.key = prefix + DAG_KEYS[i];
      for (const input of field.querySelectorAll("input")) {
        // The DAG's card has radio buttons of the same name. Without a form owner, these are a separate group.
        if (input.type === "radio") input.setAttribute("form", "");
        input.name = field.dataset.key;
      }
    });
    refreshFields();
  }

  onFieldsRefreshed(rebindFields);
  session.on("shown", () => {
    const { dags = [], dag = "" } = session.overview ?? {};
    if (dags.length > 1 && dags[boundIndex] !== dag) refreshFields();
  });
  fields[0].before(createDagLabel(() => boundIndex));
}
