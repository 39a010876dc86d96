// The hint under an input: a schedule's description, or the canonical form of its text.
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { getCanonicalText, getDefaultText } from "./readings.js";

const INSTANT_KEY = /^(from|until|event\d+\.(at|\w+_date))$/;

/** @type {WeakMap<Element, { text: string, words: string }>} The last description, which is kept while another field has an error. */
const lastDescriptions = new WeakMap();

/**
 * @param {string} key
 * @param {Element} field
 */
function getScheduleHint(key, field) {
  const [text, schedule] = [store.get(key), session.parseResult.schedules[key]];
  if (schedule)
    lastDescriptions.set(field, { text: session.parseResult.texts.get(key) ?? "", words: schedule.words ?? "" });
  const last = lastDescriptions.get(field);
  return text && last?.text === text ? last.words : "";
}

/** @param {string} text */
const normalizeText = (text) =>
  text
    .toLowerCase()
    .replace(/(\d)t(\d)/, "$1 $2")
    .replace(/ 00:00$/, "")
    .replaceAll(" ", "");

/**
 * @param {string} key
 * @param {Element} field
 */
export function getHint(key, field) {
  const { schedules, zone } = session.parseResult;
  if (key === "airflow" && session.overview?.recorded === false && getCanonicalText(key) === session.overview.airflow)
    return t("hint.early_patch", { version: session.overview.airflow });
  if (/(^|\.)schedule$/.test(key)) return getScheduleHint(key, field);
  if (/^(dag\d+\.)?timetable$/.test(key)) {
    const { timetable, covers = "" } = schedules[key.replace(/timetable$/, "schedule")] ?? {};
    return timetable && !store.get(key) ? t("hint.timetable", { timetable, covers }) : covers;
  }
  const text = key === "from" && !store.get(key) ? getDefaultText(key) : getCanonicalText(key);
  if (
    !text ||
    normalizeText(text) === normalizeText(store.get(key)) ||
    !field.querySelector("input[name]:not([type=radio])")
  )
    return "";
  return t(INSTANT_KEY.test(key) ? "hint.read_as_moment" : "hint.read_as", { text, zone });
}
