/** Each language that has labels and a catalog, by its own name. */
export const LANGUAGES = { en: "English", ko: "한국어", ja: "日本語" };

/** @param {readonly string[]} tags such as "ko-KR", best first */
const findSupportedLanguage = (tags) =>
  tags.map((tag) => tag.trim().toLowerCase().split(/[-_]/)[0]).find((name) => Object.keys(LANGUAGES).includes(name));

export const getBrowserLanguage = () => findSupportedLanguage(navigator.languages) ?? "en";

/** Returns the link's `lang`, or else the browser's. It is needed before the engine can parse the link. */
export function chooseLanguage() {
  return (
    findSupportedLanguage(
      [location.hash, location.search].map((part) => new URLSearchParams(part.slice(1)).get("lang") ?? ""),
    ) ?? getBrowserLanguage()
  );
}
