// Compares every language's catalog and labels with the English. It needs no browser.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { LANGUAGES } from "../web/features/language/choose.js";

const DIRECTORIES = ["engine/internal/message/catalogues", "web/labels"].map((path) => [
  path,
  new URL(`../${path}/`, import.meta.url),
]);

/** Patterns by "TOPIC.json ID". */
function readCatalog(directory, language) {
  const topics = readdirSync(new URL(`${language}/`, directory));
  const entries = (topic) =>
    Object.entries(JSON.parse(readFileSync(new URL(`${language}/${topic}`, directory), "utf8")));
  return new Map(topics.flatMap((topic) => entries(topic).map(([id, pattern]) => [`${topic} ${id}`, pattern])));
}

const listDistinct = (pattern, mark) => [...new Set(pattern.match(mark))].sort();

/** What a translation must keep, in any order. */
const extractMarkers = (pattern) => ({
  arguments: listDistinct(pattern, /\{\w+\}/g),
  code: listDistinct(pattern, /`[^`]*`/g),
  strong: pattern.split("**").length - 1,
  unclosedCode: pattern.split("`").length % 2 === 0,
});

/** These take another form after a consonant than after a vowel, and an argument can end in either. */
const PARTICLE_AFTER_ARGUMENT = /\{\w+\}[`*]*(이|가|은|는|을|를|과|와|로|으로|나|이나)(?![가-힣])/;

for (const [path, directory] of DIRECTORIES) {
  const english = readCatalog(directory, "en");

  test(`${path} has the languages that the page offers`, () => {
    const found = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    assert.deepEqual(found.map(({ name }) => name).sort(), Object.keys(LANGUAGES).sort());
  });

  for (const language of Object.keys(LANGUAGES).filter((name) => name !== "en")) {
    const translated = readCatalog(directory, language);

    test(`${path}/${language} lacks no message, and has none left over`, () => {
      const missing = [...english.keys()].filter((id) => !id.endsWith(".one") && !translated.has(id));
      const extraIds = [...translated.keys()].filter((id) => !english.has(id));
      assert.deepEqual({ missing, leftOver: extraIds }, { missing: [], leftOver: [] });
    });

    test(`${path}/${language} keeps the arguments, code and emphasis of the English`, () => {
      const shared = [...translated.keys()].filter((id) => english.has(id));
      const marks = (patterns) => Object.fromEntries(shared.map((id) => [id, extractMarkers(patterns.get(id))]));
      assert.deepEqual(marks(translated), marks(english));
    });

    test(`${path}/${language} leaves no sentence empty or in English`, () => {
      const isProse = (pattern) => /\b[a-z]+ [a-z]+\b/.test(pattern.replace(/`[^`]*`|\{\w+\}/g, "·"));
      const untranslatedIds = [...translated].filter(
        ([id, pattern]) => isProse(english.get(id) ?? "") && /^[ -~‘-”]*$/.test(pattern),
      );
      assert.deepEqual(untranslatedIds, []);
    });
  }

  test(`${path}/ko has no particle that depends on an argument's last sound`, () => {
    assert.deepEqual(
      [...readCatalog(directory, "ko")].filter(([, pattern]) => PARTICLE_AFTER_ARGUMENT.test(pattern)),
      [],
    );
  });
}
