// A list of suggestions under a text input, with the keyboard behaviour of an ARIA combobox.
import { setChildren, h, createId } from "../../ui/dom.js";

/** @typedef {{ name: string, detail?: string }} Suggestion */

/**
 * @template {Suggestion} S
 * @param {HTMLInputElement | HTMLTextAreaElement} input inside a `.field`
 * @param {object} options
 * @param {string} options.label of the list
 * @param {(isBrowsing: boolean) => S[]} options.suggest `browsing` if the list was opened explicitly, not by typing
 * @param {(suggestion: S) => void} options.choose
 * @param {boolean} [options.eager] Whether the first suggestion is active at once. Enter and blur both choose it.
 */
export function attachCombobox(input, { label, suggest, choose, eager = false }) {
  const list = h("ul", {
    class: "suggestions",
    role: "listbox",
    id: createId(),
    "aria-label": label,
    tabindex: -1,
    hidden: true,
  });
  const isSingleLine = input instanceof HTMLInputElement;
  /** @type {S[]} */
  let suggestions = [];
  let activeIndex = -1;

  /** @param {number} index */
  function activate(index) {
    activeIndex = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", String(i === index)));
    if (index < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  }

  /** @param {S[]} matches */
  function showSuggestions(matches) {
    suggestions = matches;
    const option = (/** @type {S} */ item, /** @type {number} */ i) =>
      h(
        "li",
        { role: "option", id: `${list.id}-${i}`, onclick: () => acceptSuggestion(item) },
        h("span", {}, item.name),
        h("small", {}, item.detail),
      );
    setChildren(list, matches.map(option)).hidden = matches.length === 0;
    if (isSingleLine) input.ariaExpanded = String(matches.length > 0);
    activate(eager && matches.length && input.value ? 0 : -1);
  }

  /** @param {S} suggestion */
  function acceptSuggestion(suggestion) {
    showSuggestions([]);
    choose(suggestion);
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden) {
      if (!(isSingleLine && step) && !(event.ctrlKey && event.key === " ")) return;
      showSuggestions(suggest(true));
    } else if (step)
      activate((Math.max(activeIndex, -Math.max(step, 0)) + step + suggestions.length) % suggestions.length);
    else if (event.key === "Enter" && activeIndex >= 0) acceptSuggestion(suggestions[activeIndex]);
    else if (event.key === "Escape" || (isSingleLine && event.key === "Enter")) showSuggestions([]);
    else return void (/^(Arrow|Home|End)/.test(event.key) && showSuggestions([]));
    event.preventDefault();
  }

  if (isSingleLine) input.role = "combobox";
  input.ariaAutoComplete = "list";
  input.setAttribute("aria-controls", list.id);
  (input.closest(".chips") ?? input).after(h("div", { class: "anchor" }, list));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The input keeps the focus.
  input.addEventListener("input", () => showSuggestions(suggest(false)));
  input.addEventListener("click", () => showSuggestions(isSingleLine && list.hidden ? suggest(true) : []));
  input.addEventListener("blur", () => {
    if (eager && isSingleLine && activeIndex >= 0 && document.hasFocus()) acceptSuggestion(suggestions[activeIndex]);
    else showSuggestions([]);
  });
  /** @type {HTMLElement} */ (input).addEventListener("keydown", handleKey);
  showSuggestions([]);
}
