// boot.js starts loading the engine and the catalogs before the page's modules arrive, and passes them on in a global.
import { compileModule, downloadAsset, probeHost } from "./assets.js";
import { getCatalogPath, PAGE_MODULE, selectModule } from "./modules.js";

/** @typedef {{ module: Promise<WebAssembly.Module>, messages: Promise<string>, labels: Promise<string> }} Preloads */

const GLOBAL_NAME = "dagtimePreloads";

/**
 * Returns the file from the service worker's cache, which has it decoded.
 * @param {URL} url
 */
async function findCachedAsset(url) {
  try {
    return await caches.match(url, { ignoreVary: true });
  } catch {
    return undefined; // Sandboxed frames and plain HTTP have no caches.
  }
}

/**
 * @param {URL} directory the release's
 * @param {string} language
 */
export function startPreloads(directory, language) {
  const sendsBrotli = probeHost(directory);
  // Only the page's files are cached. They are supersets of an embed's.
  const loadAsset = async (/** @type {(moduleName: string) => string} */ getPath) =>
    (await findCachedAsset(new URL(getPath(PAGE_MODULE), directory))) ??
    downloadAsset(new URL(getPath(selectModule()), directory), await sendsBrotli);
  const loadCatalog = async (/** @type {"labels" | "messages"} */ kind) =>
    (await loadAsset((moduleName) => getCatalogPath(kind, language, moduleName))).text();
  /** @type {Preloads} */
  const preloads = {
    module: loadAsset((moduleName) => moduleName).then(compileModule),
    messages: loadCatalog("messages"),
    labels: loadCatalog("labels"),
  };
  Promise.allSettled(Object.values(preloads)); // The module that awaits them reports a failure, if it loads.
  Reflect.set(globalThis, GLOBAL_NAME, preloads);
}

/** @returns {Preloads} */
export const getPreloads = () => Reflect.get(globalThis, GLOBAL_NAME);
