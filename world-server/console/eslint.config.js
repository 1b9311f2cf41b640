import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Names and chat must stay text: build elements with `h`.",
}));

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...markup],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
