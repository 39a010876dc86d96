// The files that let a first visit be small on any host. web/client/assets.js loads them.
import { promisify } from "node:util";
import { constants, gzip } from "node:zlib";
import { GZIP_SUFFIX, PROBE_SIZE } from "../web/client/assets.js";

/** @import { Files } from "./files.js" */

/**
 * @param {Files} files
 * @returns {Promise<Files>} a gzip copy of each file
 */
export async function createGzipCopies(files) {
  const compressFile = async (/** @type {[string, Files[string]]} */ [name, content]) => [
    name + GZIP_SUFFIX,
    await promisify(gzip)(content, { level: constants.Z_BEST_COMPRESSION }),
  ];
  return Object.fromEntries(await Promise.all(Object.entries(files).map(compressFile)));
}

/** Returns a module of PROBE_SIZE bytes, which has only a custom section of zeros. */
export function createProbe() {
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 0];
  const sectionSize = PROBE_SIZE - header.length - 2;
  const probe = new Uint8Array(PROBE_SIZE);
  probe.set([...header, 0x80 | (sectionSize & 0x7f), sectionSize >> 7]);
  return probe;
}
