// The scripts of the HTML report and of its tests run in a browser.
module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: require("globals").browser } },
];
