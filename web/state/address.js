// Keeps the store and the browser's history the same. The address has the redacted pairs; the entry's state and its
// draft have the whole ones.
import { isEmbedUrl } from "../client/modules.js";
import { byId, h, redraw, renderMessage } from "../ui/dom.js";
import { BROWSER_ZONE } from "./browser-zone.js";
import { createDraftId, loadDraft, saveDraft } from "./drafts.js";
import { loadLastRelease } from "./last-release.js";
import { getSentenceSeparator, t } from "../ui/labels.js";
import { getCurrentSeconds, isLongLink, session } from "./session.js";
import { isViewPair, store } from "./store.js";

/** @import { LocalizedError, Pair } from "../client/protocol.d.ts" */

/**
 * @typedef {{ draftId: string, pairs: Pair[] }} EntryState Entries that differ only by tab have the same `draftId`.
 */

/** Safari throws after 100 calls of replaceState in 30 s. */
const WRITE_DELAY_MS = 350;

let timer = 0;
/** @type {Pair[] | undefined} Pairs that the address does not hold yet. */
let pendingPairs;
let draftId = "";
let cancelJoin = () => {};
/** @type {{ id: string, pairs: Pair[] }} The project whose files are in memory, and the pairs of its link. */
let localProject = { id: "", pairs: [] };

/** The prefix of a `project` value that identifies files in memory. No link has one, unless the files exceed a link. */
export const LOCAL_PROJECT_PREFIX = "local.";

/**
 * Sets the pairs that represent `project=ID` in the address.
 * @param {string} id
 * @param {Pair[]} pairs
 */
export function setLocalProject(id, pairs = [{ key: "project", value: id }]) {
  localProject = { id, pairs };
  if (store.get("project") !== id || store.embedded) return;
  pendingPairs = store.pairs;
  flushEdits();
}

/** @param {Pair} pair */
const isClosedProject = ({ key, value }) =>
  key === "project" && value.startsWith(LOCAL_PROJECT_PREFIX) && value !== localProject.id;

/**
 * The scenario of a visit without one.
 * @returns {Pair[]}
 */
export function getFirstVisitPairs() {
  return session.call("firstVisit", {
    text: BROWSER_ZONE,
    now: getCurrentSeconds(),
    airflow: isEmbedUrl() ? "" : loadLastRelease(),
  });
}

/** @param {LocalizedError} [fieldError] why the address could not be written */
function showAddressError(fieldError) {
  const renderNotice = () =>
    fieldError &&
    h(
      "div",
      { class: "notice" },
      h("p", {}, h("strong", {}, t("problems.not_in_address")), getSentenceSeparator(), renderMessage(fieldError)),
    );
  redraw(byId("address-problem"), fieldError, renderNotice);
}

/**
 * @param {"pushState" | "replaceState"} method
 * @param {Pair[]} pairs
 * @param {{ keepAddress?: boolean }} [options] `keepAddress`: rewrite the address only if it has text to redact.
 */
function writeEntry(method, pairs, { keepAddress = false } = {}) {
  const linkPairs = pairs.flatMap((pair) =>
    pair.key === "project" && pair.value === localProject.id ? localProject.pairs : pair,
  );
  const state = { draftId, pairs };
  const isDelayed = isLongLink(linkPairs);
  cancelJoin();
  if (isDelayed) history[method](state, "");
  cancelJoin = session.joinLink(linkPairs, ({ fragment, isRedacted, error }) => {
    showAddressError(error);
    // The query is dropped, or a key that was cleared would come back from it.
    const address = fragment && (isRedacted || !keepAddress) ? `${location.pathname}#${fragment}` : undefined;
    if (!isDelayed) history[method](state, "", address);
    else if (address) history.replaceState(state, "", address);
  });
}

function savePendingDraft() {
  if (pendingPairs) saveDraft(draftId, pendingPairs);
}

function flushEdits() {
  clearTimeout(timer);
  savePendingDraft();
  if (pendingPairs) writeEntry("replaceState", pendingPairs);
  pendingPairs = undefined;
}

/**
 * Returns the latest pairs of a visited entry's scenario, with that entry's tab and the overview's DAG filter.
 * @param {EntryState} state
 */
function restoreEntry(state) {
  draftId = state.draftId;
  const isTab = (/** @type {Pair} */ { key }) => key === "tab" || key === "view.dag";
  const omitTab = (/** @type {Pair[]} */ pairs) => pairs.filter((pair) => !isTab(pair));
  const draft = omitTab(loadDraft(draftId) ?? state.pairs);
  const isCurrent = JSON.stringify(draft) === JSON.stringify(omitTab(state.pairs));
  const pairs = isCurrent ? state.pairs : [...draft, ...state.pairs.filter(isTab)];
  writeEntry("replaceState", pairs, { keepAddress: isCurrent && !isLongLink(pairs) }); // The entry may have been left before its address was written.
  return { pairs, error: undefined };
}

/** Returns the pairs of a new entry's address. */
function parseAddress() {
  draftId = createDraftId();
  /** @type {{ pairs: Pair[], error?: LocalizedError }} */
  const { pairs: given = [], error } = session.call("splitLink", { text: location.href });
  // A link of a newer format yields no pairs, and its frame must still show the error as an embed.
  const isEmptyFrame = error && isEmbedUrl() && !given.some(({ key }) => key === "embed");
  if (isEmptyFrame) given.push({ key: "embed", value: "1" });
  const hasScenario = error || given.some((pair) => !isViewPair(pair) && pair.key !== "zones");
  const defaults = hasScenario ? [] : getFirstVisitPairs().filter(({ key }) => !given.some((pair) => pair.key === key));
  return { pairs: [...defaults, ...given], error };
}

function readEntry() {
  showAddressError();
  clearTimeout(timer);
  cancelJoin();
  savePendingDraft();
  pendingPairs = undefined;
  const isVisited = Boolean(history.state?.draftId) && !history.state.pairs.some(isClosedProject);
  const { pairs, error } = isVisited ? restoreEntry(history.state) : parseAddress();
  session.brokenLink = error;
  store.replace(pairs, { fromAddress: true });
  if (!isVisited && !error && !store.embedded) writeEntry("replaceState", store.pairs, { keepAddress: true });
}

/**
 * Loads the page again with another `lang`. The rest of the address stays as it is, even if it is invalid.
 * @param {string} language "" for the browser's
 */
export function reloadInLanguage(language) {
  flushEdits();
  const address = new URL(location.href);
  address.hash = address.hash
    .slice(1)
    .split("&")
    .filter((pair) => !pair.startsWith("lang="))
    .join("&");
  address.searchParams.delete("lang");
  if (language) address.searchParams.set("lang", language);
  const pairs = store.pairs.filter(({ key }) => key !== "lang");
  if (language) pairs.push({ key: "lang", value: language });
  saveDraft(draftId, pairs);
  history.replaceState(session.brokenLink ? null : { draftId, pairs }, "", address);
  location.reload();
}

/** Loads the history entry into the store, now and whenever it changes, and writes every edit back. */
export function syncWithHistory() {
  let previousScenario = "";
  store.subscribe(({ fromAddress, navigate }) => {
    const isNewScenario = store.scenario !== previousScenario;
    previousScenario = store.scenario;
    if (fromAddress || store.embedded) return;
    if (navigate) {
      flushEdits();
      if (isNewScenario) draftId = createDraftId();
      writeEntry("pushState", store.pairs);
      saveDraft(draftId, store.pairs);
    } else {
      pendingPairs = store.pairs;
      clearTimeout(timer);
      timer = window.setTimeout(flushEdits, WRITE_DELAY_MS);
    }
  });
  addEventListener("pagehide", savePendingDraft);
  // Unlike hashchange, popstate also fires between entries that differ in their query or only in their state.
  addEventListener("popstate", readEntry);
  // The user may be moving to the address bar to copy the URL.
  addEventListener("blur", flushEdits);
  readEntry();
}
