// Marks the field of a key that a DAG's `unknown` lists.
import { createButton, h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";
import { getCanonicalText } from "./readings.js";

/** @param {string} key */
function findUnknownList(key) {
  const prefix = /^dag\d+\./.exec(key)?.[0] ?? "";
  const listKey = `${prefix}unknown`;
  const names = store.get(listKey) ? (getCanonicalText(listKey)?.match(/\w+/g) ?? []) : [];
  return { listKey, names: [...names], name: key.slice(prefix.length) };
}

/**
 * Whether the DAG's file does not determine a key, and no typed value has answered it.
 * @param {string} key
 */
export function isUnknown(key) {
  const { names, name } = findUnknownList(key);
  return names.includes(name);
}

/**
 * The note under an unknown key's input. Its button accepts the present value, or the default, as the answer.
 * @param {string} key
 * @param {() => void} onAccepted
 */
export function drawUnknownNote(key, onAccepted) {
  const { name } = findUnknownList(key);
  const accept = () => {
    const { listKey, names } = findUnknownList(key);
    store.set({ [listKey]: names.filter((other) => other !== name).join(",") });
    onAccepted();
  };
  const hasValue = store.get(key) !== "";
  const isOptional = name !== "schedule" && name !== "start_date";
  const acceptButton = createButton(t(hasValue ? "form.mark_complete" : "form.use_default"), accept, "small");
  return [
    h("p", { class: "note unknown" }, t(hasValue ? "form.partly_unknown" : "form.unknown_note")),
    isOptional && h("div", { class: "buttons" }, acceptButton),
  ];
}
