// The time slider. It steps between state changes, because tasks take minutes and runs are days apart.
import { createButton, h, createIconButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";
import { callTaskView } from "./view-state.js";

/** @import { PositionResponse } from "../../client/protocol.d.ts" */

/** @param {HTMLElement} element */
export function mountScrubber(element) {
  /** @param {number} index */
  const seekTo = (index) => store.set({ at: callTaskView("taskPosition", { index }).at ?? "" });

  /** @param {number} direction -1 or 1 */
  function step(direction) {
    const { index = 0, exact } = callTaskView("taskPosition");
    seekTo(direction < 0 && !exact ? index : index + direction);
  }

  const previous = createIconButton("previous", t("tasks.previous_change"), () => step(-1));
  const next = createIconButton("next", t("tasks.next_change"), () => step(1));
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": t("tasks.moment"),
    oninput: () => seekTo(slider.valueAsNumber),
  });
  const [words, positionLabel] = [h("strong"), h("span")];
  const endButton = createButton(t("tasks.to_end"), () => seekTo(Number(slider.max)), "small");
  element.append(h("div", { class: "scrubber" }, previous, next, h("p", {}, words, positionLabel), slider, endButton));

  return {
    step,
    /** @param {Required<PositionResponse>} position */
    update({ index, exact, last, words: text, alreadyRunning }) {
      slider.max = String(last);
      slider.value = String(index);
      slider.setAttribute("aria-valuetext", text);
      words.textContent = text;
      const start = t(alreadyRunning ? "tasks.at_present" : "tasks.at_start");
      const position = index === 0 && exact ? start : t("tasks.change", { index, last });
      positionLabel.textContent = index === last ? t("tasks.at_end") : position;
      previous.ariaDisabled = String(index === 0 && exact);
      next.ariaDisabled = endButton.ariaDisabled = String(index === last);
    },
  };
}
