// The latest pairs of each scenario in this tab's history, whole templates included.
// Unlike history.state, a draft is shared by several history entries and can be written after the user has left one.

/** @import { Pair } from "../client/protocol.d.ts" */

const KEY_PREFIX = "dagtime.draft.";

export const createDraftId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * @param {string} draftId
 * @param {Pair[]} pairs
 */
export function saveDraft(draftId, pairs) {
  try {
    sessionStorage.removeItem(KEY_PREFIX + draftId); // A failed write must not leave an outdated draft.
    sessionStorage.setItem(KEY_PREFIX + draftId, JSON.stringify(pairs));
  } catch {
    // Storage is blocked or full. history.state still has each entry's own pairs.
  }
}

/**
 * @param {string} draftId
 * @returns {Pair[] | null}
 */
export function loadDraft(draftId) {
  try {
    return JSON.parse(sessionStorage.getItem(KEY_PREFIX + draftId) ?? "null");
  } catch {
    return null; // Storage is blocked.
  }
}
