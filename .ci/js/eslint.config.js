import js from "@eslint/js";
import globals from "globals";

// Browsers and Node load a relative import by its exact name, but tsc would accept one without ".js".
const importWithoutExtension = {
  selector: "[source.value=/^\\./]:not([source.value=/\\.js$/])",
  message: 'A relative import must end in ".js".',
};

// Patterns are relative to the repository's root, where the "check" script runs ESLint.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { rules: { "no-restricted-syntax": ["error", importWithoutExtension] } },
  { files: ["bench/**", "examples/**", "netsys/**", "web/test/**"], languageOptions: { globals: globals.node } },
  { files: ["internal/pages/**", "match/**", "web/client/{connection,wasm,websocket,webtransport}.js"], languageOptions: { globals: globals.browser } },
  { files: ["web/client/**"], languageOptions: { globals: globals["shared-node-browser"] } },
];
