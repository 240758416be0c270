// Keys by name, on a US layout. The table is ../keys.json, which the engine reads too.

import { invalid } from "./params.js";

/**
 * @typedef {object} KeyDefinition
 * @property {string} key its DOM name, or the character that it types
 * @property {string} [shifted] what it types with Shift
 * @property {string} code
 * @property {number} keyCode
 * @property {string} [text] what a key with a name types
 * @property {string[]} [aliases]
 */

/** @type {Promise<KeyDefinition[]>} */
const KEYS = fetch("/keys.json").then((file) => file.json());

/** @type {Map<string, Modifier>} By their keys, in the order in which they go down. */
const MODIFIERS = new Map([
  ["Control", "ctrl"],
  ["Shift", "shift"],
  ["Alt", "alt"],
  ["Meta", "meta"],
]);

/**
 * The presses and releases of a key and of the modifiers that are held for it.
 * @param {string} written a character or a key's name, which may have modifiers before it: `Control+a`
 * @param {string[]} held
 * @returns {Promise<KeyStep[]>}
 */
export async function keySteps(written, held = []) {
  const table = await KEYS;
  const [, before = "", last = written] = /^((?:\w+\+)+)(.+)$/s.exec(written) ?? [];
  const heldKeys = [...held, ...before.split("+").filter(Boolean)].map((name) => {
    const { key } = keyNamed(table, name) ?? { key: "" };
    return MODIFIERS.has(key) ? key : invalid("modifiers", "ctrl, shift, alt or meta");
  });
  // "Control+A" means the A key, not a capital.
  const isHeldLetter = heldKeys.length > 0 && /^[a-z]$/i.test(last);
  const inCase = heldKeys.includes("Shift") ? last.toUpperCase() : last.toLowerCase();
  const { needsShift, ...main } =
    keyNamed(table, isHeldLetter ? inCase : last) ??
    invalid("key", "one character or a name such as Enter");

  /** @type {[KeyStep[], KeyStep[]]} */
  const [presses, releases] = [[], []];
  /** @type {Modifier[]} */
  let modifiers = [];
  for (const [name, modifier] of MODIFIERS) {
    const row = heldKeys.includes(name) && table.find(({ key }) => key === name);
    if (!row) continue;
    const key = { key: row.key, code: row.code, keyCode: row.keyCode, text: "" };
    releases.unshift({ ...key, kind: "up", modifiers });
    modifiers = [...modifiers, modifier];
    presses.push({ ...key, kind: "down", modifiers });
  }
  const isShortcut = modifiers.some((modifier) => modifier !== "shift");
  if (needsShift) modifiers = [...modifiers, "shift"];
  return [
    ...presses,
    { ...main, kind: "down", text: isShortcut ? "" : main.text, modifiers },
    { ...main, kind: "up", text: "", modifiers },
    ...releases,
  ];
}

/**
 * Any one character is a key, though one that the layout lacks has no codes.
 * @param {KeyDefinition[]} table
 * @param {string} name
 */
function keyNamed(table, name) {
  const isCharacter = (/** @type {string} */ text) => [...text].length === 1;
  const fits = (/** @type {string | undefined} */ known) =>
    isCharacter(name) ? known === name : known?.toLowerCase() === name.toLowerCase();
  const row = table.find(({ key, shifted, aliases = [] }) => [key, shifted, ...aliases].some(fits));
  if (!row && !isCharacter(name)) return undefined;
  const needsShift = row?.shifted === name;
  const key = row && !needsShift ? row.key : name;
  const text = isCharacter(key) ? key : (row?.text ?? "");
  return { key, code: row?.code ?? "", keyCode: row?.keyCode ?? 0, text, needsShift };
}
