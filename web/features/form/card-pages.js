// Limits the cards of a numbered list, such as the events, that are in the document. Thousands would block the page.
import { createButton, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { onFieldRequested } from "./fields.js";

/**
 * @param {string} prefixWord as for `store.listNumbers`
 * @param {number} pageSize the number of cards at first, and for each press of the button
 * @param {() => void} drawCards draws the cards that `selectNumbers` returns
 */
export function createCardPages(prefixWord, pageSize, drawCards) {
  const pattern = new RegExp(`^${prefixWord}(\\d+)\\.`);
  const parseNumber = (/** @type {string} */ key) => Number(pattern.exec(key)?.[1]);
  /**
   * @type {Set<number>} The cards that are shown whatever their position, because they were revealed or had an error.
   */
  const pinnedNumbers = new Set();
  let shownCount = pageSize;
  const showNextPage = () => {
    shownCount += pageSize;
    drawCards();
  };
  const moreButton = createButton("", showNextPage, "small more-cards");
  moreButton.hidden = true;

  onFieldRequested((key) => {
    if (!parseNumber(key)) return;
    pinnedNumbers.add(parseNumber(key));
    drawCards();
  });

  return {
    moreButton,
    /** @param {number[]} numbers of all cards */
    selectNumbers(numbers) {
      for (const { field } of session.parseResult.problems.slice(0, pageSize)) pinnedNumbers.add(parseNumber(field));
      const selected = numbers.filter((number, index) => index < shownCount || pinnedNumbers.has(number));
      const count = numbers.length - selected.length;
      moreButton.hidden = count === 0;
      redraw(moreButton, count, () => t("form.show_more", { count }));
      return selected;
    },
  };
}
