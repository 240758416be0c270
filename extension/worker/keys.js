// Keys by their DOM names.

import { invalid } from "./params.js";

/** @type {Record<string, number>} */
const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 24 }, (_, at) => [`F${at + 1}`, 112 + at])),
};

/** @type {Map<string, string>} */
const OTHER_NAMES = new Map([
  ["\n", "Enter"],
  ["\t", "Tab"],
  ["space", " "],
  ["esc", "Escape"],
  ["return", "Enter"],
]);

/** @type {Map<string, Modifier>} */
const MODIFIERS = new Map([
  ["ctrl", "ctrl"],
  ["control", "ctrl"],
  ["shift", "shift"],
  ["alt", "alt"],
  ["meta", "meta"],
  ["cmd", "meta"],
]);

/**
 * @param {string} written a character or a key's name, which may have modifiers before it: `Control+a`
 * @param {string[]} held
 * @returns {Keystroke}
 */
export function keystroke(written, held = []) {
  const [, before = "", last = written] = /^((?:\w+\+)+)(.+)$/s.exec(written) ?? [];
  const modifiers = [...held, ...before.split("+").filter(Boolean)].map(
    (name) => MODIFIERS.get(name.toLowerCase()) ?? invalid("modifiers", "ctrl, shift, alt or meta"),
  );
  const wanted = OTHER_NAMES.get(last.toLowerCase()) ?? last;
  const named = Object.keys(KEY_CODES).find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (!named && [...wanted].length !== 1) invalid("key", "one character or a name such as Enter");
  const isShortcut = modifiers.some((modifier) => modifier !== "shift");
  if (named) {
    const text = named === "Enter" && !isShortcut ? "\r" : "";
    return { key: named, code: named, keyCode: KEY_CODES[named], text, modifiers };
  }
  const upper = wanted.toUpperCase();
  const code = /^[a-z]$/i.test(wanted)
    ? `Key${upper}`
    : /^\d$/.test(wanted)
      ? `Digit${wanted}`
      : wanted === " "
        ? "Space"
        : "";
  const key = modifiers.includes("shift") ? upper : wanted;
  return {
    key,
    code,
    keyCode: code ? upper.charCodeAt(0) : 0,
    text: isShortcut ? "" : key,
    modifiers,
  };
}
