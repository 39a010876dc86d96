// The embedded view: the Timeline tab, fitted to its frame. Its table is paginated, so that the host page scrolls.
import { createButton, createIconButton, byId, h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { deferPastFrame } from "../../ui/task-queue.js";
import * as runs from "../runs/tab.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { followClock } from "./clock.js";
import { fitOnResize } from "./fit.js";

const FRAME_KEYS = ["embed", "inputs", "theme", "view.broken"];

/** A link and, where a sandbox blocks new windows, its address as text. */
export function createOpenLink() {
  const link = h("a", { target: "_blank", rel: "noopener" }, t("embed.open"));
  const text = h("input", { readonly: true });
  const fallbackLabel = h("label", { class: "embed-blocked", hidden: true }, t("embed.blocked"), text);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const newWindow = open(link.href);
    if (newWindow) return void (newWindow.opener = null);
    fallbackLabel.hidden = false;
    text.focus({ preventScroll: true });
    text.select();
  });
  let cancelJoin = () => {};
  function updateUrl() {
    cancelJoin();
    const pairs = store.pairs.filter(({ key }) => !FRAME_KEYS.includes(key));
    cancelJoin = session.joinLink(pairs, ({ fragment = "" }) => {
      link.href = text.value = `${location.href.split(/[?#]/)[0]}#${fragment}`;
    });
  }
  store.subscribe(deferPastFrame(updateUrl));
  updateUrl();
  return [link, fallbackLabel];
}

function createResetButton() {
  let originalPairs = store.pairs;
  const reset = createButton(t("embed.reset"), () => store.replace(originalPairs), "small");
  reset.hidden = true;
  store.subscribe(({ fromAddress }) => {
    if (fromAddress) originalPairs = store.pairs;
    reset.hidden = JSON.stringify(store.pairs) === JSON.stringify(originalPairs);
  });
  return reset;
}

/** @param {ReturnType<typeof runs.mount>["table"]} table */
function createPager(table) {
  const range = h("span");
  const previousButton = createIconButton("left", t("embed.earlier"), () => table.turn(-1));
  const nextButton = createIconButton("right", t("embed.later"), () => table.turn(1));
  const element = h("span", { class: "embed-pager" }, previousButton, range, nextButton);
  table.onDraw = (first, count) => {
    const total = session.overview?.rows ?? 0;
    element.hidden = total <= count;
    range.textContent = t("embed.rows", { first: first + 1, last: first + count, total });
    previousButton.ariaDisabled = String(first === 0);
    nextButton.ariaDisabled = String(first + count >= total);
  };
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} footer
 */
function mountRuns(element, footer) {
  const tab = runs.mount(element);
  footer.prepend(createPager(tab.table));
  // Prevents a table of millions of rows from capturing wheel events.
  element
    .querySelector(".runs")
    ?.addEventListener("wheel", (event) => event.stopPropagation(), { capture: true, passive: true });
  fitOnResize(tab, footer);
  return tab;
}

/**
 * Adds the footer, and returns the embed's only tab.
 * @returns {import("../../ui/shell.js").Tab[]}
 */
export function startEmbed() {
  const version = h("span", { class: "embed-version" });
  const footer = h("footer", { class: "embed-footer" }, version, createResetButton(), createOpenLink());
  document.querySelector(".layout")?.after(footer);
  document.body.classList.toggle("with-inputs", store.isOn("inputs"));
  byId("answer").prepend(h("h1", { class: "unseen" }, t("page.title")));
  byId("answer").before(byId("form")); // Inputs above the answer do not move when its height changes.
  session.on("shown", () => {
    version.textContent = session.overview ? t("answer.release", { version: session.overview.airflow }) : "";
  });
  followClock();

  // Otherwise every frame on a page would announce its answer.
  footer.append(Object.assign(byId("announcer"), { ariaLive: "off" }));
  addEventListener("focusin", () => (byId("announcer").ariaLive = "polite"));
  return [{ id: "timeline", title: "tab.timeline", load: () => ({ mount: (element) => mountRuns(element, footer) }) }];
}
