/**
 * Wraps a click listener so that a double-click calls it once. For buttons that add or remove something.
 * @param {() => unknown} listener
 * @returns {(event: MouseEvent) => void}
 */
export const ignoreRepeatClicks = (listener) => (event) => void (event.detail > 1 || listener());
