// The files that the JavaScript API loads. A bundler copies a file only if its URL is a literal.

export const getModuleUrl = () => new URL("./engine.wasm.gzip.bin", import.meta.url);

/** @param {string} language */
export function getCatalogUrl(language) {
  switch (language) {
    case "en":
      return new URL("./messages/en.json.gzip.bin", import.meta.url);
    case "ko":
      return new URL("./messages/ko.json.gzip.bin", import.meta.url);
    case "ja":
      return new URL("./messages/ja.json.gzip.bin", import.meta.url);
  }
  throw new RangeError(`language must be "en", "ko" or "ja"; got ${JSON.stringify(language)}`);
}
