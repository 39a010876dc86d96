// A row or a column of tabs with the keyboard behaviour of an ARIA tablist.
import { h } from "./dom.js";

/**
 * @param {{ id: string, title: string | Node[], panelId: string }[]} tabs
 * @param {(index: number) => void} onOpen
 * @param {{ className?: string, isVertical?: boolean }} [options] `isVertical` enables the Up and Down keys too.
 */
export function createTabList(tabs, onOpen, { className = "tabs chrome", isVertical = false } = {}) {
  const buttons = tabs.map(({ id, title, panelId }, index) =>
    h("button", { type: "button", role: "tab", id, "aria-controls": panelId, onclick: () => onOpen(index) }, title),
  );

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const focusedIndex = buttons.findIndex((button) => button === event.target);
    const [previous, next] = [focusedIndex - 1, focusedIndex + 1];
    /** @type {Record<string, number>} */
    const targets = { ArrowLeft: previous, ArrowRight: next, Home: 0, End: -1 };
    if (isVertical) Object.assign(targets, { ArrowUp: previous, ArrowDown: next });
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const index = (target + tabs.length) % tabs.length;
    onOpen(index);
    buttons[index].focus();
  }

  return {
    element: h("div", { class: className, role: "tablist", onkeydown }, buttons),
    /** @param {number} selectedIndex */
    select(selectedIndex) {
      buttons.forEach((button, i) => {
        button.setAttribute("aria-selected", String(i === selectedIndex));
        button.tabIndex = i === selectedIndex ? 0 : -1;
      });
    },
  };
}
