// DOM helpers. None parses HTML, so user text is never interpreted as markup.

/** @import { LocalizedError, Part } from "../client/protocol.d.ts" */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes] `on…` keys are listeners; false and undefined omit an attribute.
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function setChildren(element, ...children) {
  const nodes = /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));
  if (nodes.length || element.firstChild) element.replaceChildren(...nodes);
  return element;
}

/** @type {WeakMap<Element, string>} */
const renderedData = new WeakMap();

/**
 * Whether `data` differs from that of the previous call for `element`.
 * @param {Element} element
 * @param {unknown} data
 */
export function hasChanged(element, data) {
  const [before, key] = [renderedData.get(element), JSON.stringify(data) ?? ""];
  renderedData.set(element, key);
  return before !== key;
}

/**
 * Fills `element` only if `data` has changed, which preserves the focus, the selection and a screen reader's position.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child | Child[]} draw
 */
export function redraw(element, data, draw) {
  if (hasChanged(element, data)) setChildren(element, draw());
}

/** @param {string} id of an element in index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** A date or a name of this length fits a phone, and need not be broken across lines. */
const MAX_UNBROKEN_WIDTH = 24;

/**
 * Korean and Japanese characters count twice.
 * @param {string} text
 */
const measureWidth = (text) => text.replace(/[\u2e80-\uffff]/g, "..").length;

let lastId = 0;
export const createId = () => `id${++lastId}`;

/**
 * Returns the nodes of an engine message, with its code and emphasis.
 * @param {{ parts: Part[] }} message
 */
export function renderMessage({ parts }) {
  return parts.map(({ text, code, strong }) => {
    const style = { class: measureWidth(text) <= MAX_UNBROKEN_WIDTH && "short" };
    const node = code ? h("code", style, text) : text;
    return strong ? h("strong", style, node) : node;
  });
}

/**
 * Returns the nodes of an error, after its field unless the message names that.
 * @param {LocalizedError} error
 */
export function renderFieldError(error) {
  const needsField = error.field && !error.message.includes(error.field);
  return [...(needsField ? [h("code", {}, error.field), ": "] : []), ...renderMessage(error)];
}

const ICONS = {
  undo: "M6 3 2.500 6.500 6 10M3 6.500h6.500a3.500 3.500 0 0 1 0 7H7",
  redo: "m10 3 3.500 3.500L10 10m3-3.500H6.500a3.500 3.500 0 0 0 0 7H9",
  close: "m4 4 8 8m0-8-8 8",
  copy: "M6 5.500h7V14H6zM3.500 11V2.500H10",
  previous: "M4 3.500v9M12 3.500 6.500 8l5.500 4.500z",
  next: "M12 3.500v9M4 3.500 9.500 8 4 12.500z",
  left: "M10 3.500 5.500 8l4.500 4.500",
  right: "M6 3.500 10.500 8 6 12.500",
  globe: "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2ZM2 8h12M8 2C4.800 5.300 4.800 10.700 8 14M8 2c3.200 3.300 3.200 8.700 0 12",
  calendar: "M2.500 3.500h11v10h-11zM2.500 6.500h11M5.500 2v3m5-3v3",
  check: "m3 8.500 3.500 3.500L13 4.500",
};

/** @param {keyof typeof ICONS} name */
export function createIcon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [key, value] of Object.entries({ class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }))
    svg.setAttribute(key, value);
  path.setAttribute("d", ICONS[name]);
  return setChildren(svg, path);
}

/**
 * @param {Child | Child[]} content
 * @param {(event: MouseEvent) => void} onclick
 * @param {string} [kind] "small", "primary" or both
 */
export function createButton(content, onclick, kind = "") {
  return h("button", { type: "button", class: `button ${kind}`, onclick }, content);
}

/**
 * Returns a button that looks like a link.
 * @param {Child | Child[]} content
 * @param {(event: MouseEvent) => void} onclick
 * @param {string} [kind] "inline" in a sentence, or another class
 */
export function createLinkButton(content, onclick, kind = "") {
  return h("button", { type: "button", class: `link-button ${kind}`, onclick }, content);
}

/**
 * @param {Child | Child[]} content
 * @param {string} [kind] "danger", "info" or another class; a warning by default
 * @param {...(Child | Child[])} actions
 */
export function createNotice(content, kind = "", ...actions) {
  return h("div", { class: `notice ${kind}` }, h("p", {}, content), ...actions);
}

/**
 * Returns a notice that screen readers announce.
 * @param {Child | Child[]} content
 */
export const createAlert = (content) => Object.assign(createNotice(content, "danger"), { role: "alert" });

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {(event: MouseEvent) => void} onclick
 */
export function createIconButton(name, label, onclick) {
  return h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, onclick },
    createIcon(name),
  );
}

/**
 * Announces text to screen readers.
 * @param {string} text
 */
export function announce(text) {
  byId("announcer").textContent = text;
}
