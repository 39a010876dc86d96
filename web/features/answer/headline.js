// The answer as a sentence, with its reasons and the difference on the other major version.
import { announce, byId, h, redraw, renderMessage } from "../../ui/dom.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { STALE_TIMEOUT_MS } from "../../ui/visibility.js";
import { createOverviewButton } from "../project/entry.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { LocalizedError, LocalizedMessage, OverviewResponse } from "../../client/protocol.d.ts" */

/** The delay after the last keystroke before the answer is announced to screen readers. */
const ANNOUNCE_DELAY_MS = 900;
const CONTRAST_BUDGET = 500;

/** @param {LocalizedMessage[]} sentences */
const renderSentences = (sentences) =>
  sentences.flatMap((message) => [h("span", {}, renderMessage(message)), getSentenceSeparator()]);

/** @param {OverviewResponse} overview */
function createDagSwitcher({ dags, dag }) {
  const onchange = () => store.set({ dag: select.selectedIndex ? select.value : "" });
  const select = h(
    "select",
    { onchange },
    dags.map((id) => h("option", { selected: id === dag }, id)),
  );
  return h("label", { class: "dag-switcher" }, t("answer.dag"), select);
}

/**
 * The line above the answer: the DAG's id or the DAG switcher, and the Airflow release.
 * @param {OverviewResponse} overview
 */
function drawHeading(overview) {
  const name =
    overview.dags.length > 1
      ? createDagSwitcher(overview)
      : overview.title && h("h3", { class: "dag-title" }, overview.title);
  return [
    name,
    h("span", { class: "release" }, t("answer.release", { version: overview.airflow })),
    overview.dags.length > 1 && createOverviewButton("dags"),
  ];
}

/** @param {LocalizedError} deploy Its `field` is the DAG's `already_running` key. */
function drawDeployButton({ field, message }) {
  const onclick = () => store.set({ [field]: "" }, { navigate: true });
  return h("button", { type: "button", class: "link-button inline", onclick }, message);
}

/**
 * @param {LocalizedMessage} message
 * @param {string} className
 */
const drawNotice = (message, className) => h("div", { class: className }, h("p", {}, renderMessage(message)));

function createCompareButton() {
  const onclick = () => {
    store.set({ tab: "compare", compare: "" }, { navigate: true });
    byId("tab-compare").focus();
  };
  return h("button", { type: "button", class: "link-button inline chrome", onclick }, t("answer.compare"));
}

/** @param {HTMLElement} element */
export function mountHeadline(element) {
  const [switcher, warnings] = [h("div", { class: "answer-heading" }), h("div", { class: "findings" })];
  const [deployment, limits] = [h("span", { class: "deployment" }), h("ul", { class: "caveats" })];
  const answer = h("p", { class: "headline" });
  const [reasons, contrast] = [h("span"), h("span", { class: "contrast" })];
  element.append(switcher, answer, h("p", { class: "reasons" }, reasons, contrast, deployment), warnings, limits);
  /** @type {typeof session.overview} */
  let renderedOverview;
  /** @type {typeof session.overview} The overview whose contrast is complete. */
  let contrastedOverview;
  let cancel = () => {};
  let [timer, staleTimer] = [0, 0];

  /** @param {{ line?: LocalizedMessage, deploy?: LocalizedError }} response */
  function showContrast({ line, deploy }) {
    clearTimeout(staleTimer);
    staleTimer = 0;
    redraw(contrast, line, () => line && [...renderMessage(line), " ", createCompareButton()]);
    redraw(deployment, deploy, () => deploy && drawDeployButton(deploy));
  }

  function updateContrast() {
    const { overview } = session;
    if (!overview || overview === contrastedOverview || store.embedded) return;
    cancel();
    contrastedOverview = undefined;
    staleTimer ||= window.setTimeout(showContrast, STALE_TIMEOUT_MS, {});
    cancel = session.startJob("contrast", { budget: CONTRAST_BUDGET }, (response) => {
      if (response.done || response.error) contrastedOverview = overview;
      showContrast(response);
    });
  }

  session.on("shown", updateContrast);
  session.on("shown", () => {
    const { overview } = session;
    if (overview === renderedOverview) return;
    renderedOverview = overview;
    element.hidden = !overview;
    if (!overview) return;
    document.title = overview.title ? t("answer.document_title", { dag: overview.title }) : t("page.title");
    document.body.classList.toggle("imported", overview.imported);
    const headingKey = [overview.dags, overview.dags.length > 1 || overview.title, overview.airflow];
    redraw(switcher, headingKey, () => drawHeading(overview));
    for (const select of switcher.querySelectorAll("select")) select.value = overview.dag;
    redraw(answer, overview.answer, () => renderSentences(overview.answer));
    redraw(reasons, overview.reasons, () => renderSentences(overview.reasons));
    redraw(warnings, [overview.errors, overview.warnings], () => [
      ...overview.errors.map((message) => drawNotice(message, "notice danger")),
      ...overview.warnings.map((message) => drawNotice(message, "notice")),
    ]);
    redraw(limits, overview.limits, () => overview.limits.map((message) => h("li", {}, renderMessage(message))));
    clearTimeout(timer);
    timer = window.setTimeout(() => announce(answer.textContent ?? ""), ANNOUNCE_DELAY_MS);
  });

  const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
  session.on("progress", () => {
    const isBusy = session.progress < 1;
    progress.hidden = !isBusy;
    progress.value = session.progress;
    byId("loading").hidden = Boolean(session.overview) || !isBusy;
    document.body.classList.toggle("busy", isBusy);
  });
}
