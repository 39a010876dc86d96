// The timeline's elements. The engine draws into them and listens to them: see wasm/bridge/timeline.go.
import { patchChildren } from "../../ui/patch.js";

/**
 * @typedef {object} TimelineCallbacks A gesture without a callback is disabled.
 * @property {(runIndex: number) => void} [onSelect]
 * @property {(text: string) => void} [onSwitchOn] New text for the `from` key, while the unpause marker is dragged.
 * @property {(text: string) => void} [onWindow] New text for the `window` key. Pass it to later updates.
 * @property {(seconds: number, reach: number) => void} [onPoint] An instant with no run, in seconds since 1970, with the tolerance `reach`.
 * @property {(fromText: string, untilText: string) => void} [onSpan]
 *
 * @typedef {object} TimelineState
 * @property {string} [dag] A dag_id, or "" for the first.
 * @property {number} [selected] An index into the DAG's runs, or -1.
 * @property {string} [window] The `window` key, or "" for the automatic window.
 * @property {number} [label] An index into the templates, or -1 for `ds`.
 */

const FOCUSABLE = "[tabindex], button";

/** @param {string} path */
const buildIconMarkup = (path) =>
  `<svg viewBox="0 0 12 12" width="12" height="12" aria-hidden="true"><path d="${path}"/></svg>`;

/**
 * The engine fills in each `data-textcontent`, `data-title` and `data-arialabel` from its catalog.
 * @param {TimelineCallbacks} callbacks
 */
const buildMarkup = ({ onSwitchOn, onPoint, onSpan }) => `
  <div class="timeline-stage" tabindex="0" role="application" data-arialabel="timeline.name">
    <div class="timeline-drawing"></div>
    <div class="timeline-handle" tabindex="0" role="slider" data-arialabel="timeline.handle" ${onSwitchOn ? "" : "hidden"}></div>
    <div class="timeline-tip" aria-hidden="true"></div>
  </div>
  <div class="timeline-bar">
    <p class="timeline-hint">
      <span class="timeline-for-mouse" data-textcontent="timeline.hint_mouse"></span>
      ${onSwitchOn ? '<span class="timeline-for-mouse" data-textcontent="timeline.hint_handle"></span>' : ""}
      <span class="timeline-for-touch" data-textcontent="timeline.hint_touch"></span>
      <span class="timeline-for-keys" data-textcontent="timeline.hint_keys"></span>
      ${onPoint ? '<span class="timeline-for-keys" data-textcontent="timeline.hint_point"></span>' : ""}
      <span class="timeline-for-span" data-textcontent="timeline.hint_span"></span>
    </p>
    <div class="timeline-buttons">
      <button type="button" data-key="s" data-textcontent="timeline.span" ${onSpan ? "" : "hidden"}></button>
      <button type="button" data-key="-" data-arialabel="timeline.zoom_out" data-title="timeline.zoom_out">${buildIconMarkup("M1 6h10")}</button>
      <button type="button" data-key="+" data-arialabel="timeline.zoom_in" data-title="timeline.zoom_in">${buildIconMarkup("M1 6h10M6 1v10")}</button>
      <button type="button" data-key="0" data-textcontent="timeline.fit" data-title="timeline.fit_explained"></button>
      <button type="button" data-key="a" data-textcontent="timeline.all" data-title="timeline.all_explained"></button>
    </div>
  </div>
  <div class="timeline-live" aria-live="polite"></div>`;

/**
 * Draws the scenario that the engine shows, at each `update`.
 * @param {HTMLElement} element
 * @param {import("../../client/core.js").Core} core
 * @param {TimelineCallbacks} callbacks
 */
export function mountTimeline(element, core, callbacks) {
  const root = document.createElement("div");
  root.className = "timeline";
  element.append(root);

  // Callbacks run once Go has returned: an exception thrown into Go would crash the engine.
  const deferred = Object.fromEntries(
    Object.entries(callbacks).map(([name, callback]) => [
      name,
      callback &&
        ((/** @type {unknown[]} */ ...args) => queueMicrotask(() => Reflect.apply(callback, undefined, args))),
    ]),
  );

  /** @type {{ instance: unknown, calls: Record<string, (argument?: unknown) => void> } | undefined} */
  let mounted;
  /** Returns the engine's timeline functions, or undefined after a restart. */
  const getLiveCalls = () => (mounted?.instance === core.program.instance ? mounted.calls : undefined);
  const resize = () => root.clientWidth > 0 && getLiveCalls()?.resize(root.clientWidth);
  const observer = new ResizeObserver(resize);
  observer.observe(root);

  return {
    /** @param {TimelineState} state */
    update({ dag = "", selected = -1, window = "", label = -1 } = {}) {
      if (!getLiveCalls()) {
        const { instance } = core.program;
        const focusedIndex = [...root.querySelectorAll(FOCUSABLE)].findIndex(
          (control) => control === document.activeElement,
        );
        root.innerHTML = "<div></div>"; // A new element has none of a crashed instance's listeners.
        root.children[0].innerHTML = buildMarkup(callbacks);
        mounted = {
          instance,
          calls: instance.mountTimeline({ ...deferred, root: root.children[0], patch: patchChildren }),
        };
        resize();
        /** @type {HTMLElement | undefined} */ (root.querySelectorAll(FOCUSABLE)[focusedIndex])?.focus({
          preventScroll: true,
        });
      }
      getLiveCalls()?.update({ dag, selected: Number(selected), window, label: Number(label) });
      queueMicrotask(() => getLiveCalls()?.paint()); // The page updates within a frame, which waiting for the next would miss.
    },
    /** @param {number} runIndex */
    reveal(runIndex) {
      getLiveCalls()?.reveal(Number(runIndex));
    },
    /** @param {number} height the maximum height of the drawing, which is redrawn synchronously */
    limit(height) {
      resize();
      getLiveCalls()?.limit(Math.max(height, 1));
    },
    destroy() {
      observer.disconnect();
      getLiveCalls()?.destroy();
      mounted = undefined;
      root.remove();
    },
  };
}
