// Updates DOM in place. Replacing it would repeat style, layout and paint for unchanged nodes.
import morphdom from "morphdom";

/**
 * Listeners are not carried over, so they belong on `element`.
 * @param {Element} element
 * @param {Node[] | string} content nodes, or markup from the engine, which escapes users' text
 */
export function patchChildren(element, content) {
  const target = /** @type {Element} */ (element.cloneNode());
  if (typeof content === "string") target.innerHTML = content;
  else target.append(...content);
  morphdom(element, target, {
    childrenOnly: true,
    getNodeKey: () => undefined,
    onBeforeElUpdated: (old, next) => !old.isEqualNode(next),
  });
}
