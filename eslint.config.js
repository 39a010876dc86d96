import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", ".cache/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["web/**"], languageOptions: { globals: { ...globals.browser, Go: "readonly" } } },
  { files: ["scripts/**", "conformance/**"], languageOptions: { globals: globals.nodeBuiltin } },
  // Browser tests hold functions that run in the page.
  { files: ["e2e/**"], languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } } },
];
