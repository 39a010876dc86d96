// The "Compare" tab: the scenario beside itself on another version, or beside an earlier state of the form.
import { RELEASE_NAMES } from "../../client/releases.js";
import { createJobStarter } from "../backward/job.js";
import { renderProposal, createProposalList } from "../backward/proposals.js";
import { announce, createButton, h, redraw, renderMessage } from "../../ui/dom.js";
import { createSelectField, createTextField } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { isViewPair, store } from "../../state/store.js";
import { mountRuns } from "./runs.js";

const BASELINE_TARGET = "before";

const getScenarioPairs = () => store.pairs.filter((pair) => !isViewPair(pair));

function saveBaseline() {
  const pairs = getScenarioPairs();
  store.set({ "view.before": new URLSearchParams(pairs.map(({ key, value }) => [key, value])).toString() });
  announce(t("compare.kept"));
}

const getBaselinePairs = () =>
  [...new URLSearchParams(store.get("view.before"))].map(([key, value]) => ({ key, value }));

/** Returns the keys whose text differs from the baseline. */
function listChangedKeys() {
  const [before, after] = [getBaselinePairs(), getScenarioPairs()];
  const joinValues = (/** @type {typeof before} */ pairs, /** @type {string} */ targetKey) =>
    pairs
      .filter(({ key }) => key === targetKey)
      .map(({ value }) => value)
      .join("; ");
  const keys = new Set([...before, ...after].map(({ key }) => key));
  return [...keys]
    .map((key) => ({ key, oldValue: joinValues(before, key), newValue: joinValues(after, key) }))
    .filter(({ oldValue, newValue }) => oldValue !== newValue);
}

/** @param {ReturnType<typeof listChangedKeys>} changes */
function renderChanges(changes) {
  const renderValue = (/** @type {string} */ text) => (text ? h("code", {}, text) : h("em", {}, t("compare.absent")));
  if (changes.length === 0) return h("li", { class: "hint" }, t("compare.unchanged"));
  return changes.map(({ key, oldValue, newValue }) =>
    h("li", {}, h("b", {}, key), " ", renderValue(oldValue), " → ", renderValue(newValue)),
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  const choices = RELEASE_NAMES.map(
    (version) => /** @type {[string, string]} */ ([version, t("compare.version", { version })]),
  );
  const targetField = createSelectField("compare", t("compare.with"), [
    ...choices,
    [BASELINE_TARGET, t("compare.before")],
  ]);
  const targetSelect = /** @type {HTMLSelectElement} */ (targetField.querySelector("select"));
  const saveButton = createButton(t("compare.keep"), saveBaseline, "primary");
  const restoreButton = createButton(t("compare.restore"), () =>
    store.replace([...getBaselinePairs(), ...store.pairs.filter(isViewPair)]),
  );
  const baselineButtons = h("div", { class: "buttons" }, saveButton, restoreButton);
  const [changes, summary, runs] = [h("ul", { class: "changes" }), h("div", { class: "compare-summary" }), h("div")];
  const [upgradeTitle, upgradeField] = [h("h3"), createTextField("view.upgrade", "")];
  const upgradeLabel = /** @type {Element} */ (upgradeField.querySelector("label"));
  const upgrade = h("div", { class: "upgrade", hidden: true }, upgradeTitle, upgradeField);
  const results = createProposalList();
  element.append(
    h("div", { class: "compare-with" }, targetField, baselineButtons),
    changes,
    summary,
    runs,
    upgrade,
    results,
  );
  const showRuns = mountRuns(runs);

  const startJob = createJobStarter(
    "compare",
    /^(compare|view\.(before|upgrade))$/,
    results,
    ({ done, comparison, proposals, defaults, canonical }, request) => {
      const version = canonical?.compare; // A link can name a patch release, which the list lacks.
      if (version && ![...targetSelect.options].some(({ value }) => value === version))
        targetSelect.add(new Option(t("compare.version", { version }), version));
      if (done) redraw(results, proposals, () => proposals.map(renderProposal));
      if (!comparison && !done) return;
      redraw(summary, comparison?.summary, () =>
        comparison?.summary.map((/** @type {any} */ message) => h("p", {}, renderMessage(message))),
      );
      showRuns(comparison, request);
      if (done || defaults["view.upgrade"]) upgrade.hidden = !defaults?.["view.upgrade"];
      if (!comparison) return;
      const [older, newer] = comparison.sides;
      upgradeTitle.textContent = t("compare.upgrade", { older, newer });
      upgradeLabel.textContent = t("compare.upgrade_in", { zone: comparison.zone });
    },
  );

  return {
    update() {
      const [isBaselineMode, hasBaseline] = [store.get("compare") === BASELINE_TARGET, store.get("view.before") !== ""];
      for (const option of targetSelect.options) option.disabled = option.value === session.overview?.airflow;
      baselineButtons.hidden = !isBaselineMode;
      restoreButton.hidden = !hasBaseline;
      saveButton.classList.toggle("primary", !hasBaseline);
      changes.hidden = !isBaselineMode || !hasBaseline;
      const changed = changes.hidden ? [] : listChangedKeys();
      redraw(changes, changed, () => renderChanges(changed));
      startJob();
    },
  };
}
