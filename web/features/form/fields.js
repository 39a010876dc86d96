// Binds inputs to keys. Any `.field[data-key]` in the document is bound for as long as it is there: its controls named by
// the key show and set its text, and its error, note, fixes and "read as" echo appear beneath them.
import { createButton, h, hasChanged, createId, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { isViewPair, store } from "../../state/store.js";
import { getHint } from "./hints.js";
import { getCanonicalText, getDefaultText, listFieldErrors } from "./readings.js";
import { drawUnknownNote, isUnknown } from "./unknown.js";
import { setFormExpanded } from "./viewport.js";

/** @import { LocalizedError } from "../../client/protocol.d.ts" */

/**
 * @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @typedef {[value: string, text: string]} Choice
 */

/** @type {Map<string, LocalizedError[]>} By feature, notes on the last simulation. */
export const extraNotes = new Map();
/** @type {Set<() => void>} */
const listeners = new Set();
/** @type {Set<(key: string) => void>} */
const requestListeners = new Set();
/** @type {WeakSet<Element>} Fields that were expanded for an error that they still have. The user may collapse them again. */
const expandedFields = new WeakSet();
let isRefreshPending = false;

/**
 * A labelled control of any kind.
 * @param {string} key
 * @param {string} label
 * @param {Control} control
 */
function wrapField(key, label, control) {
  control.id ||= createId();
  return h("div", { class: "field", "data-key": key }, h("label", { for: control.id }, label), control);
}

/**
 * @param {string} key
 * @param {string} label
 * @param {{ placeholder?: string, multiline?: boolean }} [options] Without a placeholder, the engine's default shows.
 */
export function createTextField(key, label, { placeholder, multiline } = {}) {
  return wrapField(key, label, h(multiline ? "textarea" : "input", { name: key, placeholder }));
}

/**
 * @param {string} key
 * @param {string} label
 * @param {Choice[]} choices
 */
export function createSelectField(key, label, choices) {
  return wrapField(
    key,
    label,
    h(
      "select",
      { name: key },
      choices.map(([value, text]) => h("option", { value }, text)),
    ),
  );
}

/**
 * A few choices side by side.
 * @param {string} key
 * @param {string} label
 * @param {Choice[]} choices
 */
export function createChoiceField(key, label, choices) {
  const id = createId();
  const segments = choices.map(([value, text]) =>
    h("label", {}, h("input", { type: "radio", name: key, value }), h("span", {}, text)),
  );
  return h(
    "div",
    { class: "field", "data-key": key, role: "radiogroup", "aria-labelledby": id },
    h("span", { class: "label", id }, label),
    h("div", { class: "segments" }, segments),
  );
}

/**
 * @param {string} key
 * @param {string} label
 * @param {string} [absentLabel] the label of the choice that omits the key
 */
export function createBooleanField(key, label, absentLabel = t("form.default")) {
  return createChoiceField(key, label, [
    ["", absentLabel],
    ["true", "True"],
    ["false", "False"],
  ]);
}

/**
 * The choice between a new DAG and one that is already running. index.html has the first DAG's.
 * @param {string} key
 */
export function createAlreadyRunningField(key) {
  const choices = /** @type {Choice[]} */ ([
    ["", t("form.new_dag")],
    ["true", t("form.already_running")],
  ]);
  const field = createChoiceField(key, t("form.deployment"), choices);
  field.querySelector("input")?.setAttribute("data-alias", "false");
  return field;
}

/** @param {string} key */
export function findField(key) {
  return document.querySelector(`.field[data-key="${CSS.escape(key)}"]`);
}

/** @param {Element} field */
function expandAncestors(field) {
  if (field.closest("#form")) setFormExpanded(true);
  for (let details = field.closest("details"); details; details = details.parentElement?.closest("details") ?? null)
    details.open = true;
}

/**
 * Makes the list that omits a key's card add it.
 * @param {string} key
 */
export function requestField(key) {
  for (const listener of requestListeners) listener(key);
}

/** @param {(key: string) => void} listener */
export function onFieldRequested(listener) {
  requestListeners.add(listener);
}

/**
 * Expands the sections around a key's input, and focuses it.
 * @param {string} key
 */
export function revealField(key) {
  requestField(key);
  flushRefresh();
  const field = findField(key);
  if (!field) return;
  expandAncestors(field);
  /** @type {HTMLElement | null} */ (
    field.querySelector("input:checked") ?? field.querySelector("input, textarea, select")
  )?.focus();
}

/** @param {LocalizedError} error */
export function createFixButtons({ field: key, fixes = [] }) {
  return fixes.map((fix) => {
    const apply = () => {
      store.set({ [key]: fix });
      revealField(key);
    };
    return createButton(fix ? t("form.use_fix", { fix }) : t("form.clear"), apply, "small fix");
  });
}

/**
 * @param {string} key
 * @param {string} value
 */
const describeDefault = (key, value) => (isUnknown(key) ? t("form.unknown") : t("form.default_is", { value }));

/**
 * @param {Control} control
 * @param {string} key
 */
function showValue(control, key) {
  const [text, canonical, defaultValue] = [store.get(key), getCanonicalText(key), getDefaultText(key)];
  const selectedValue = text && canonical !== "None" ? (canonical ?? text) : "";
  if (control instanceof HTMLSelectElement) {
    control.value = selectedValue || (isViewPair({ key, value: text }) && defaultValue) || "";
  } else if (control instanceof HTMLInputElement && control.type === "radio") {
    const selectsDefault = !selectedValue && isViewPair({ key, value: text });
    const values = [control.value, control.dataset.alias];
    control.checked = values.includes(selectedValue) || (selectsDefault && control.value === defaultValue);
    const name = control.value === "" && defaultValue && describeDefault(key, defaultValue);
    if (name && control.nextElementSibling) redraw(control.nextElementSibling, name, () => name);
  } else {
    if (control.value !== text) control.value = text;
    control.dataset.placeholder ??= control.placeholder;
    const placeholder = isUnknown(key) ? t("form.unknown") : control.dataset.placeholder || (defaultValue ?? "");
    if (control.placeholder !== placeholder) control.placeholder = placeholder;
  }
}

/**
 * @param {HTMLElement} field
 * @param {LocalizedError | undefined} fieldError
 * @param {LocalizedError | undefined} note
 */
function refreshField(field, fieldError, note) {
  const key = field.dataset.key ?? "";
  const hint = fieldError ? "" : getHint(key, field);
  const [text, unknown] = [store.get(key), !fieldError && isUnknown(key)];
  if (!hasChanged(field, [key, text, getCanonicalText(key), getDefaultText(key), hint, fieldError, note, unknown]))
    return;
  const remarks =
    field.querySelector(":scope > .remarks") ?? field.appendChild(h("div", { class: "remarks", id: createId() }));
  for (const control of /** @type {NodeListOf<Control>} */ (field.querySelectorAll("input, textarea, select"))) {
    if (control.name === key) showValue(control, key);
    if (!control.hasAttribute("aria-describedby")) control.setAttribute("aria-describedby", remarks.id);
    if (control.ariaInvalid !== String(Boolean(fieldError))) control.ariaInvalid = String(Boolean(fieldError));
  }
  const fieldMessage = fieldError ?? note;
  redraw(remarks, [fieldMessage, hint, unknown, unknown && text === ""], () => [
    hint && h("p", { class: "hint" }, hint),
    fieldMessage &&
      h("p", { class: fieldError ? "error" : "note", "data-message": fieldMessage.id }, renderMessage(fieldMessage)),
    fieldMessage?.fixes && h("div", { class: "buttons" }, createFixButtons(fieldMessage)),
    ...(unknown ? drawUnknownNote(key, () => revealField(key)) : []),
  ]);
  if (!fieldError) expandedFields.delete(field);
  else if (!expandedFields.has(field)) {
    expandedFields.add(field);
    if (field === findField(key)) expandAncestors(field); // A key can have a second field.
  }
}

/**
 * Updates every field in a microtask, once for any number of calls.
 * Call it after adding fields at a time when no key has changed.
 */
export function refreshFields() {
  if (!isRefreshPending) queueMicrotask(flushRefresh);
  isRefreshPending = true;
}

function flushRefresh() {
  if (!isRefreshPending) return;
  isRefreshPending = false;
  refreshEach(document.querySelectorAll(".field[data-key]"));
  for (const listener of listeners) listener();
}

/** @param {Iterable<HTMLElement>} fields */
function refreshEach(fields) {
  const indexByKey = (/** @type {LocalizedError[]} */ list) =>
    new Map(list.map((fieldMessage) => [fieldMessage.field, fieldMessage]));
  const problems = indexByKey(listFieldErrors());
  const resultNotes = session.parseResult.problems.length
    ? []
    : [session.overview?.refused ?? [], ...extraNotes.values()];
  const notes = indexByKey([session.parseResult.notes, ...resultNotes].flat());
  for (const field of fields) {
    refreshField(field, problems.get(field.dataset.key ?? ""), notes.get(field.dataset.key ?? ""));
  }
}

/** @param {() => void} listener */
export function onFieldsRefreshed(listener) {
  listeners.add(listener);
}

export function bindFields() {
  /** @type {HTMLElement[]} The field that was typed in last. A keystroke's frame updates no other. */
  let editedFields = [];
  document.addEventListener("input", ({ target }) => {
    const control = /** @type {Control} */ (target);
    const field = /** @type {HTMLElement | null} */ (control.closest(".field"));
    if (!control.name || field?.dataset.key !== control.name) return;
    editedFields = [field];
    const isTextControl = control.type === "text" || control.type === "textarea";
    store.set({ [control.name]: control.value }, { merge: isTextControl });
  });
  // The slices of a long simulation change no field.
  /** @type {object | undefined} */
  let refreshedResult;
  const refreshWhenIdle = session.deferWhenBusy(refreshFields);
  session.on("progress", () => {
    if (session.progress < 1 && refreshedResult === session.parseResult) return;
    refreshedResult = session.parseResult;
    if (session.isInGesture) refreshEach(editedFields);
    refreshWhenIdle();
  });
  session.on("read", () => session.parseResult.problems.length && refreshFields());
}
