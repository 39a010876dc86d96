// The examples: examples.json has each group's links by id, and the labels have their texts.
import { renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import groups from "./examples.json" with { type: "json" };

/** @import { Pair } from "../../client/protocol.d.ts" */

/** @type {Record<string, Record<string, string>>} */
export const GROUPS = groups;

/** The view key that contains the id of the example to explain. */
export const EXAMPLE_KEY = "view.example";

/**
 * @param {string} id
 * @returns {Pair[] | undefined}
 */
export function getExamplePairs(id) {
  const group = Object.values(GROUPS).find((links) => Object.hasOwn(links, id));
  return group && session.call("splitLink", { text: `${group[id]}&${EXAMPLE_KEY}=${id}` }).pairs;
}

/** @param {string} label one with `code` in backticks */
const renderLabelWithCode = (label) =>
  renderMessage({
    parts: t(label)
      .split("`")
      .map((text, i) => ({ text, code: i % 2 === 1 })),
  });

/** @param {string} id */
export const renderExampleTitle = (id) => renderLabelWithCode(`example.${id}`);

/** @param {string} id */
export const renderExampleText = (id) => renderLabelWithCode(`example.${id}.text`);
