// Adds long content over several frames, because creating and laying out all of it would block the page.
import { h } from "./dom.js";

/** The characters that are laid out in one frame, and how many each element counts as. */
const BLOCK_LENGTH = 4000;
const PIECE_LENGTH = 16;

/**
 * Appends one batch now and one in each further frame, until the last is replaced or removed from the document.
 * @param {Element} parent
 * @param {Iterator<Node[]>} batches each has at least one node
 */
export function appendProgressively(parent, batches) {
  const { done, value: nodes } = batches.next();
  if (done) return;
  parent.append(...nodes);
  requestAnimationFrame(() => nodes[0].isConnected && appendProgressively(parent, batches));
}

/**
 * Splits a text into blocks, so that adding one does not lay out the others again. A block ends at the first line
 * break past BLOCK_LENGTH, or else at twice that length.
 * @template {{ text: string }} Piece
 * @param {Piece[]} pieces
 * @returns {Generator<Piece[]>}
 */
function* splitIntoBlocks(pieces) {
  /** @type {Piece[]} */
  let block = [];
  let length = 0;
  for (const piece of pieces) {
    for (let { text } = piece; ;) {
      const lineEnd = text.indexOf("\n", BLOCK_LENGTH - length) + 1;
      const end = Math.min(lineEnd || Infinity, Math.max(2 * BLOCK_LENGTH - length, 0));
      const head = text.slice(0, end + Number(/^[\udc00-\udfff]/.test(text.charAt(end)))); // Keeps a surrogate pair.
      block.push({ ...piece, text: head });
      length += head.length + PIECE_LENGTH;
      if (end > text.length) break;
      yield block;
      [block, length, text] = [[], 0, text.slice(head.length)];
      if (!text) break;
    }
  }
  if (block.length) yield block;
}

/**
 * Appends a text of any length progressively.
 * @template {{ text: string }} Piece
 * @param {Element} parent preserves white space
 * @param {Piece[]} pieces
 * @param {(pieces: Piece[]) => import("./dom.js").Child[]} renderPieces
 */
export function appendLongText(parent, pieces, renderPieces) {
  function* renderBlocks() {
    for (const block of splitIntoBlocks(pieces)) yield [h("span", { class: "text-block" }, renderPieces(block))];
  }
  appendProgressively(parent, renderBlocks());
}
