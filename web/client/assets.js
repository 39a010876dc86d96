// Downloads the large files of a release: the WASM modules and the catalogs. Each has a gzip copy, which is decoded
// here, for hosts that do not send brotli.

/** Hosts give the extension .gz a Content-Encoding, or not, so the copies have one that none interprets. */
export const GZIP_SUFFIX = ".gzip.bin";
/** An empty module, whose response shows how the host encodes modules before the engine's is requested. */
export const PROBE_FILE = "probe.wasm";
/** Larger than the smallest file that hosts compress. */
export const PROBE_SIZE = 2048;

/** @param {Response} response */
const hasBrotliEncoding = (response) => /\b(br|zstd)\b/.test(response.headers.get("Content-Encoding") ?? "");

/** @param {URL} url */
async function fetchFile(url) {
  if (url.protocol === "file:") {
    const fsModuleName = "node:fs/promises"; // A variable keeps bundlers from resolving it.
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ fsModuleName);
    return new Response(await readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.pathname.split("/").at(-1)}: HTTP ${response.status}`);
  return response;
}

/**
 * Returns the decoded content of a gzip copy.
 * @param {URL} url
 */
export async function fetchGzipCopy(url) {
  const { body } = await fetchFile(url);
  return new Response(body?.pipeThrough(new DecompressionStream("gzip")));
}

/**
 * Reports whether the original files are the smaller download.
 * @param {URL} directory the release's
 */
export async function probeHost(directory) {
  try {
    const response = await fetchFile(new URL(PROBE_FILE, directory));
    await response.arrayBuffer();
    // A sandboxed frame cannot read Content-Encoding, only the length.
    if (response.type === "cors") return response.headers.get("Content-Length") !== String(PROBE_SIZE);
    return hasBrotliEncoding(response);
  } catch {
    return false;
  }
}

/**
 * Downloads a file that has a gzip copy.
 * @param {URL} url
 * @param {boolean} sendsBrotli the result of `probeHost`
 */
export async function downloadAsset(url, sendsBrotli) {
  if (sendsBrotli) {
    const response = await fetchFile(url);
    if (response.type === "cors" || hasBrotliEncoding(response)) return response;
    response.body?.cancel(); // Some hosts compress only files of up to a few megabytes.
  }
  return fetchGzipCopy(new URL(url.href + GZIP_SUFFIX));
}

/** @param {Response} response */
export function compileModule({ body }) {
  // compileStreaming requires this type, which some hosts do not send.
  return WebAssembly.compileStreaming(new Response(body, { headers: { "Content-Type": "application/wasm" } }));
}
