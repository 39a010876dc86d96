// Looks up the engine's results by key. Each parse result keeps the texts that it was parsed from.
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @typedef {Pick<import("../../state/session.js").Reading, "texts" | "problems" | "canonical" | "defaults">} KeyParseResult */

/** @type {Map<string, KeyParseResult>} By tab, the parse result of its view keys, which the scenario's omits. */
const viewParseResults = new Map();

const listParseResults = () => [...viewParseResults.values(), session.parseResult];

/**
 * Replaces a tab's parse result. Defaults are merged, because a partial response omits some.
 * @param {string} tab
 * @param {Pick<KeyParseResult, "texts"> & Partial<KeyParseResult>} reading
 */
export function setViewParseResult(tab, { texts, problems = [], canonical, defaults }) {
  const merged = { ...viewParseResults.get(tab)?.defaults, ...defaults };
  viewParseResults.set(tab, { texts, problems, canonical: canonical ?? {}, defaults: merged });
}

export const listFieldErrors = () => listParseResults().flatMap(({ problems }) => problems ?? []);

/**
 * The canonical form of a key's current text, or undefined if that text is invalid or not parsed yet.
 * @param {string} key
 */
export function getCanonicalText(key) {
  const isCurrent = (/** @type {KeyParseResult} */ { texts }) => texts.get(key) === store.get(key);
  return listParseResults().find((parseResult) => key in parseResult.canonical && isCurrent(parseResult))?.canonical[
    key
  ];
}

/**
 * The value that applies while a key is absent.
 * @param {string} key
 */
export function getDefaultText(key) {
  return listParseResults().find(({ defaults }) => key in defaults)?.defaults[key];
}
