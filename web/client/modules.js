// Selects the WASM module that a document loads. boot.js preloads it, so the choice cannot depend on the engine.

/** The module of the page, its worker and the JavaScript API. */
export const PAGE_MODULE = "engine.wasm";
/** The smaller module of embeds. Its methods are a subset of PAGE_MODULE's. */
export const EMBED_MODULE = "embed.wasm";
/** The directory of an embed's labels and messages, which are a subset of the page's. */
export const EMBED_DIRECTORY = "embed/";
/** The `name` of the Share dialog's preview frame, which reuses the page's cached module. */
export const PREVIEW_FRAME_NAME = "dagtime-preview";

/**
 * Returns the value of a key of the URL. The fragment takes precedence over the query.
 * @param {string} key
 */
function getUrlValue(key) {
  const values = [location.search, location.hash].flatMap((part) =>
    new URLSearchParams(part.slice(1).replaceAll("&amp;", "&")).getAll(key),
  );
  return values.at(-1)?.trim() ?? "";
}

/** Reports whether the `embed` key of the URL is true. */
export const isEmbedUrl = () => /^(1|true|yes|on)$/i.test(getUrlValue("embed"));

/** Returns the file name of the module for this document. */
export function selectModule() {
  const needsAnalysis = ["findings", "upgrade"].includes(getUrlValue("tab")) || getUrlValue("project") === "sample";
  return isEmbedUrl() && !needsAnalysis && self.name !== PREVIEW_FRAME_NAME ? EMBED_MODULE : PAGE_MODULE;
}

/**
 * Returns the path of the labels or messages that a WASM module is loaded with.
 * @param {"labels" | "messages"} kind
 * @param {string} language
 * @param {string} moduleName
 */
export function getCatalogPath(kind, language, moduleName) {
  return `${moduleName === EMBED_MODULE ? EMBED_DIRECTORY : ""}${kind}/${language}.json`;
}
