// The page's labels, from labels/LANGUAGE/TOPIC.json. Engine messages arrive localized in its responses.
import { getPreloads } from "../client/preload.js";

/** @type {Record<string, string>} */
let labels = {};
/** @type {Intl.NumberFormat | undefined} Created on first use, because loading a locale would delay the headline. */
let numberFormat;

export async function loadLabels() {
  labels = JSON.parse(await getPreloads().labels);
}

/** Returns the separator between sentences: a space, or "" in Japanese. */
export const getSentenceSeparator = () => t("page.gap");

/** @param {number} value */
export function formatNumber(value) {
  numberFormat ??= new Intl.NumberFormat(document.documentElement.lang);
  return numberFormat.format(value);
}

/**
 * A label's text. As in the engine's catalogs, `{name}` is an argument, and "ID.one" is used when `count` is 1.
 * @param {string} id
 * @param {Record<string, string | number>} [values]
 */
export function t(id, values = {}) {
  const pattern = (values.count === 1 && labels[`${id}.one`]) || labels[id];
  if (pattern === undefined) console.error(`No label has the id ${id}`);
  return (pattern ?? id).replace(/\{(\w+)\}/g, (placeholder, name) => {
    const value = values[name] ?? placeholder;
    return typeof value === "number" ? formatNumber(value) : value;
  });
}
