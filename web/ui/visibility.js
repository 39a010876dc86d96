// Defers drawing of off-screen elements, so that an edit's frame stays short.

/** The time without an edit or a scrub after which the page counts as idle. */
export const IDLE_DELAY_MS = 120;

/** A result that the worker is replacing is removed after this long. Removing it at once would flicker on each edit. */
export const STALE_TIMEOUT_MS = 100;

/**
 * Returns a function that draws immediately while the element is visible. Otherwise only the last draw runs, when
 * the page is idle or the element becomes visible.
 * @param {Element} element
 */
export function deferUntilVisible(element) {
  let [isVisible, timer] = [true, 0];
  /** @type {(() => void) | undefined} */
  let pendingDraw;

  function flush() {
    const draw = pendingDraw;
    pendingDraw = undefined;
    draw?.();
  }

  new IntersectionObserver((entries) => {
    isVisible = entries[entries.length - 1].isIntersecting;
    if (isVisible) flush();
  }).observe(element);

  return (/** @type {() => void} */ draw) => {
    clearTimeout(timer);
    pendingDraw = draw;
    if (isVisible) flush();
    else timer = window.setTimeout(flush, IDLE_DELAY_MS);
  };
}
