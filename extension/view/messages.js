// The words of the interface, from `_locales/`. The transcript page has no `chrome.i18n`, so both
// it and the panel read the files themselves.

import { element } from "./dom.js";

/** @typedef {Record<string, {message: string} | undefined>} Catalog */

const LANGUAGES = ["en", "ar", "ko"];

/** @type {Catalog} */
let english = {};
/** @type {Catalog} */
let chosen = {};

/**
 * Takes the first of these languages that we have, and sets the page's language and direction.
 * @param {readonly string[]} preferred
 * @param {(language: string) => Catalog | Promise<Catalog>} read
 */
export async function chooseLanguage(preferred, read) {
  const languages = preferred.map((tag) => tag.split("-")[0].toLowerCase());
  const language = languages.find((each) => LANGUAGES.includes(each)) ?? "en";
  [english, chosen] = await Promise.all([read("en"), read(language)]);
  document.documentElement.lang = say("language");
  document.documentElement.dir = say("direction");
}

/**
 * @param {string} language
 * @returns {Promise<Catalog>}
 */
export async function fetchCatalog(language) {
  return (await fetch(new URL(`../_locales/${language}/messages.json`, import.meta.url))).json();
}

/**
 * A message, with `$1` and `$2` replaced.
 * @param {string} key
 * @param {(string | number)[]} values
 */
export function say(key, ...values) {
  const message = (chosen[key] ?? english[key])?.message ?? key;
  return message.replace(/\$(\d)/g, (_, number) => String(values[number - 1] ?? ""));
}

/**
 * A message as nodes, with what is in backticks as code.
 * @param {string} key
 * @param {(string | number)[]} values
 */
export function sayWithCode(key, ...values) {
  const parts = say(key, ...values).split("`");
  return parts.map((part, at) => (at % 2 ? element("code", { dir: "ltr" }, part) : part));
}

/**
 * For a key that is made from data, and so may not exist.
 * @param {string} key
 */
export function inEnglish(key) {
  return english[key]?.message;
}
