// Transforms web/index.html: expands its placeholders, and rewrites its paths to a release's directory.

/** @typedef {{ modules: string[], scripts: string[], styles: string[] }} Entries Paths within web/. */

/** Matches a tag that loads a file by a relative path. The groups are the prefix, the path and the suffix. */
const LOADING_TAG = /(<(?:script|link|img)\b[^>]*?\s(?:src|href)=")(?:\.\/)?([\w./-]+)("[^>]*>)/g;

/**
 * @param {string} html
 * @returns {Entries}
 */
export function listPageEntries(html) {
  /** @type {Entries} */
  const entries = { modules: [], scripts: [], styles: [] };
  for (const [tag, , path] of html.matchAll(LOADING_TAG)) {
    if (tag.startsWith("<script")) (tag.includes('type="module"') ? entries.modules : entries.scripts).push(path);
    else if (tag.includes('rel="stylesheet"')) entries.styles.push(path);
  }
  return entries;
}

/**
 * Prefixes every loaded path with `directory`, and preloads `imports`. boot.js selects and preloads the WASM module.
 * @param {string} html
 * @param {string} directory
 * @param {import("./files.js").Files} files the contents of `directory`
 * @param {string[]} imports
 */
export function linkPage(html, directory, files, imports) {
  const preloads = imports.map((name) => `<link rel="modulepreload" href="${name}">`);
  return html.replace("</head>", `${preloads.join("\n")}\n</head>`).replace(LOADING_TAG, (_, prefix, path, suffix) => {
    if (!(path in files)) throw new Error(`web/index.html loads ${path}, which is not among the built files`);
    return prefix + directory + path + suffix;
  });
}

/** @param {string} text */
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

/**
 * Writes a label into each empty element with a `data-label`, so that the page has text before any script runs.
 * The other languages go into attributes such as `data-ko`, for boot.js.
 * @param {string} html
 * @param {Record<string, Record<string, string>>} labels By language.
 */
export function fillLabels(html, { en, ...otherLanguages }) {
  return html.replace(/ data-label="([^"]+)"([^>]*>)(?=<\/)/g, (_, id, tagEnd) => {
    if (!(id in en)) throw new Error(`web/index.html uses the label ${id}, which is missing from web/labels/en`);
    const translations = Object.entries(otherLanguages).map(
      ([language, labels]) => ` data-${language}="${escapeHtml(labels[id] ?? en[id])}"`,
    );
    return translations.join("") + tagEnd + escapeHtml(en[id]);
  });
}
