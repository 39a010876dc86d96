// The editor of the `template` keys, each with its outcome for the selected run.
import { createButton, setChildren, h, createIconButton, createId, redraw } from "../../ui/dom.js";
import { createTemplateFix } from "../findings/template-fix.js";
import { t } from "../../ui/labels.js";
import { renderOneLine, renderRemarks, getSelectedRenderings, onRenderingsCompleted } from "../runs/rendering.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { attachCompletions } from "./completion.js";
import { mountTaskTemplateEditor } from "./task-templates.js";

/** @import { RenderFailure } from "../../client/protocol.d.ts" */

/**
 * @typedef {object} Card It may be empty, which the store's templates never are.
 * @property {string} source As stored: a textarea would turn CRLF into LF.
 * @property {HTMLElement} element
 * @property {HTMLTextAreaElement} input
 * @property {() => void} show
 */

const CARDS_PER_PAGE = 25;

/** @type {Card[]} */
let cards = [];
/** @type {string[]} The templates after those of the cards. */
let hiddenSources = [];
const listFilledCards = () => cards.filter((card) => card.source);
const listSources = () => [...listFilledCards().map((card) => card.source), ...hiddenSources];

/**
 * Updates the `label` key so that it refers to the same card after cards are added or removed.
 * @param {() => void} change
 * @param {boolean} [merge]
 */
function editCards(change, merge) {
  const [previousNumber, previousCards] = [Number(store.get("label")), listFilledCards()];
  change();
  const labelNumber =
    previousNumber > previousCards.length && hiddenSources.length
      ? previousNumber + listFilledCards().length - previousCards.length
      : listFilledCards().indexOf(previousCards[previousNumber - 1]) + 1;
  store.set(
    {
      template: listSources(),
      label: String(labelNumber || ""),
    },
    { merge },
  );
}

/**
 * @param {Card} card
 * @param {RenderFailure} failure
 */
function createFailureButtons(card, { start, end, fix }) {
  const select = (/** @type {number} */ until) => {
    card.input.focus();
    card.input.setSelectionRange(start, until);
  };
  const apply = () => {
    editCards(() => (card.input.value = card.source = card.source.slice(0, start) + fix + card.source.slice(end)));
    select(start + fix.length);
  };
  return h(
    "div",
    { class: "buttons" },
    fix && createButton(t("form.use_fix", { fix }), apply, "small fix"),
    createButton(t("templates.show_place"), () => select(end), "small"),
  );
}

/**
 * @param {string} source
 * @param {() => void} onRemoved
 * @returns {Card}
 */
function createCard(source, onRemoved) {
  const remarks = h("div", { class: "remarks", id: createId() });
  const input = h("textarea", {
    id: createId(),
    rows: 1,
    placeholder: "sales_{{ ds_nodash }}",
    "aria-describedby": remarks.id,
  });
  const label = h("label", { for: input.id });
  const labelCheckbox = h("input", {
    type: "checkbox",
    onchange: () => store.set({ label: labelCheckbox.checked ? String(listFilledCards().indexOf(card) + 1) : "" }),
  });
  const remove = createIconButton("close", t("templates.remove"), () => {
    editCards(() => (cards = cards.filter((other) => other !== card)));
    card.element.remove();
    onRemoved();
  });
  const element = h(
    "div",
    { class: "card template" },
    h("div", { class: "card-title" }, label, remove),
    input,
    remarks,
    h("label", { class: "check" }, labelCheckbox, t("templates.label_bars")),
  );

  function show() {
    const name = t("templates.name", { number: cards.indexOf(card) + 1 });
    redraw(label, name, () => name);
    labelCheckbox.disabled = !card.source;
    labelCheckbox.checked =
      !labelCheckbox.disabled && store.get("label") === String(listFilledCards().indexOf(card) + 1);
    const rendering = getSelectedRenderings()[session.overview?.templates.indexOf(card.source) ?? -1] ?? {};
    input.ariaInvalid = String(Boolean(rendering.failure));
    redraw(remarks, [rendering, card.source], () => [
      rendering.pieces && h("p", { class: "preview" }, renderOneLine(rendering)),
      ...renderRemarks(rendering),
      rendering.failure && createFailureButtons(card, rendering.failure),
      rendering.failure && createTemplateFix(card.source),
    ]);
  }

  const card = { source, element, input, show };
  input.value = source;
  input.addEventListener("input", () => editCards(() => (card.source = input.value), true));
  attachCompletions(input);
  return card;
}

/** @param {HTMLElement} element */
export function mount(element) {
  const list = h("div", { class: "slot" });
  const add = createButton(t("templates.add"), () => addCard().input.focus(), "small");

  const moreButton = createButton("", () => (addPage(), show()), "small more-cards");

  function addPage() {
    for (const source of hiddenSources.splice(0, CARDS_PER_PAGE)) addCard(source);
  }

  function addCard(source = "") {
    const card = createCard(source, () => (add.focus(), show()));
    cards.push(card);
    list.append(card.element);
    card.show();
    return card;
  }

  function show() {
    const sources = store.getAll("template");
    const shownSources = listSources();
    if (
      sources.length !== shownSources.length ||
      sources.some((source, i) => source !== shownSources[i]) ||
      !list.hasChildNodes()
    ) {
      cards = [];
      setChildren(list);
      hiddenSources = sources.length ? sources : [""];
      addPage();
    }
    const count = hiddenSources.length;
    moreButton.hidden = count === 0;
    redraw(moreButton, count, () => t("form.show_more", { count }));
    for (const card of cards) card.show();
  }

  element.append(
    h("p", { class: "hint" }, t("templates.hint")),
    list,
    moreButton,
    h("div", { class: "field", "data-key": "template" }, add),
  );
  mountTaskTemplateEditor(element.appendChild(h("div", { class: "fields" })));
  const showWhenIdle = session.deferWhenBusy(show);
  session.on("progress", () => (list.matches(":focus-within") && !session.isLarge ? show() : showWhenIdle()));
  onRenderingsCompleted(show);
  show();
  return { summary: () => String(store.getAll("template").length || "") };
}
