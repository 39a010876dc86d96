// The findings under the headline. They are computed after the answer is painted, and the next edit cancels the job.
import { createCopyButton } from "../../ui/clipboard.js";
import { announce, createButton, setChildren, h, redraw, renderMessage } from "../../ui/dom.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { IDLE_DELAY_MS } from "../../ui/visibility.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { renderPreviews } from "./previews.js";
import { renderParagraph } from "./paragraph.js";
import { updateTemplateFixes } from "./template-fix.js";

/** @import { LocalizedFinding, LocalizedMessage, Pair } from "../../client/protocol.d.ts" */

/** The list keeps its height until typing or dragging has stopped for this long. */
const HEIGHT_LOCK_MS = 700;
const SEARCH_REQUEST = { budget: 500 };

/**
 * Returns the keys of `pairs` whose texts differ from those of `original`.
 * @param {Pair[]} original
 * @param {Pair[]} pairs
 */
function diffPairs(original, pairs) {
  /** @type {Record<string, string[]>} */
  const texts = Object.fromEntries([...original, ...pairs].map(({ key }) => [key, []]));
  for (const { key, value } of pairs) texts[key].push(value);
  const isChanged = (/** @type {[string, string[]]} */ [key, values]) =>
    JSON.stringify(values) !== JSON.stringify(original.filter((pair) => pair.key === key).map(({ value }) => value));
  return Object.fromEntries(Object.entries(texts).filter(isChanged));
}

/**
 * @param {LocalizedFinding} finding
 * @param {(finding: LocalizedFinding) => void} onFix
 */
function renderFinding(finding, onFix) {
  const { id, dag, severity, title, details, code, fix, previews } = finding;
  const text = renderParagraph(title, details);
  if (dag && dag !== session.overview?.dag) text.prepend(h("code", { class: "finding-dag" }, dag), " ");
  text.prepend(h("span", { class: "unseen" }, t(`findings.${severity}`), " "));
  const expression = [...text.querySelectorAll("code")].find((element) => element.textContent === code);
  if (expression) {
    const expressionWrapper = h("span", { class: "finding-expression" });
    expression.replaceWith(expressionWrapper);
    expressionWrapper.append(expression, createCopyButton(t("findings.expression"), expression));
  }
  const action = fix && createButton(renderMessage(fix), () => onFix(finding));
  const attributes = { class: `notice finding finding-${severity}`, "data-finding": id };
  return h("div", attributes, text, previews && renderPreviews(previews), action);
}

/**
 * Locks an element's height during a gesture, so that the content below it does not move.
 * @param {HTMLElement} element
 */
function lockHeightWhileEditing(element) {
  let timer = 0;
  const unlockHeight = () => {
    if (document.querySelector("body:active") || element.ariaBusy === "true")
      timer = window.setTimeout(unlockHeight, HEIGHT_LOCK_MS);
    else element.style.height = "";
  };
  store.subscribe(({ merge }) => {
    if (!merge) return;
    element.style.height ||= `${element.offsetHeight}px`;
    clearTimeout(timer);
    timer = window.setTimeout(unlockHeight, HEIGHT_LOCK_MS);
  });
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [appliedNotice, expandedList, titles, collapsedList] = [h("div"), h("div"), h("summary"), h("div")];
  const disclosure = h("details", { class: "findings-more", hidden: true }, titles, collapsedList);
  const root = element.appendChild(
    h(
      "section",
      { class: "findings-list", "aria-label": t("findings.title") },
      appliedNotice,
      expandedList,
      disclosure,
    ),
  );
  /** @type {LocalizedFinding[]} */
  let findings = [];
  let [serial, fixedScenario] = [-1, ""];
  let cancel = () => {};
  let cancelFix = () => {};

  /** @param {LocalizedFinding} finding */
  function applyFix({ index, fix }) {
    if (!fix || serial !== session.serial) return; // The scenario has changed, and new findings are pending.
    const request = { finding: index, pairs: store.pairs, now: getCurrentSeconds() };
    const onResponse = (/** @type {{ pairs?: Pair[] }} */ { pairs }) =>
      pairs && commitFix(diffPairs(request.pairs, pairs), fix);
    cancelFix();
    cancelFix = session.startJob("fixFinding", request, onResponse, ["findings", SEARCH_REQUEST]);
  }

  /**
   * @param {Record<string, string[]>} changes
   * @param {LocalizedMessage} fix
   */
  function commitFix(changes, fix) {
    store.set(changes);
    fixedScenario = store.scenario;
    const undo = createButton(t("findings.undo"), () => store.undo(), "small");
    setChildren(
      appliedNotice,
      h("p", { class: "finding-applied" }, h("span", {}, t("findings.applied", { fix: fix.message })), undo),
    );
    announce(t("findings.applied", { fix: fix.message }));
    undo.focus({ preventScroll: true });
  }

  function draw() {
    const dag = session.overview?.dag;
    const isOtherDag = (/** @type {LocalizedFinding} */ finding) => Number(finding.dag !== dag);
    const sorted = [...findings].sort((a, b) => isOtherDag(a) - isOtherDag(b));
    const count = sorted[1]?.severity === "error" || (sorted.length === 2 && sorted[1].severity === "warning") ? 2 : 1;
    const [first, others] = [sorted.slice(0, count), sorted.slice(count)];
    redraw(expandedList, [first, dag], () => first.map((finding) => renderFinding(finding, applyFix)));
    redraw(collapsedList, [others, dag], () => others.map((finding) => renderFinding(finding, applyFix)));
    redraw(titles, others, () => [
      h("strong", {}, t("findings.more", { count: others.length })),
      h(
        "span",
        {},
        others.flatMap(({ title }) => [...renderMessage(title), getSentenceSeparator()]),
      ),
    ]);
    disclosure.hidden = others.length === 0;
  }

  /** @param {import("../../client/core.js").ResponseOf<"findings">} response */
  function showFindings(response) {
    if (!response.done && !response.error) return;
    [findings, serial] = [response.findings ?? [], session.serial];
    root.setAttribute("aria-busy", "false");
    updateTemplateFixes(findings, applyFix);
    draw();
  }

  function update() {
    root.hidden = !session.overview;
    if (serial === session.serial || !session.overview) return draw();
    root.setAttribute("aria-busy", "true");
    cancel();
    const search = () => void (cancel = session.startJob("findings", SEARCH_REQUEST, showFindings));
    if (!session.isInGesture) return search();
    const timer = setTimeout(search, IDLE_DELAY_MS); // The worker would compete with the next keystroke's frame.
    cancel = () => clearTimeout(timer);
  }

  lockHeightWhileEditing(root);
  store.subscribe(() => store.scenario === fixedScenario || setChildren(appliedNotice));
  session.on("shown", update);
  update();
}
