// The Airflow release that the visitor chose last, which a visit without a scenario uses. An embed never stores it.
import { store } from "./store.js";

const STORAGE_KEY = "dagtime.airflow";

/** Returns "" if no release is stored. */
export function loadLastRelease() {
  try {
    return localStorage.getItem(STORAGE_KEY) ?? "";
  } catch {
    return ""; // Storage is blocked.
  }
}

/** @param {string} name */
export function saveLastRelease(name) {
  if (store.embedded) return;
  try {
    localStorage.setItem(STORAGE_KEY, name);
  } catch {
    // Storage is blocked or full. The next visit uses the engine's default.
  }
}
