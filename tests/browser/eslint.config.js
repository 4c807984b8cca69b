// Paths are from the top of the repository.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "crates/ofr-report/vendor/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "prefer-const": "error" } },
  { files: ["crates/ofr-model/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  {
    files: ["crates/ofr-report/scripts/*"],
    languageOptions: { globals: { ...globals.browser, d3: "readonly", model: "readonly" } },
    // Users' names must stay text.
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/browser/*"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
