// The person's keyboard. A hidden text area has the focus, so that input methods, a phone's
// keyboard and paste work as they do in any field.

import { element } from "../view/dom.js";
import { say } from "../view/messages.js";

/** A phone's keyboard sends no Backspace for a field that is empty. */
const FILLER = "\u200b";
/** What these lead to comes as text. */
const LEFT_TO_THE_FIELD = ["Dead", "Process", "Unidentified", "Compose"];
const MODIFIER_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
const LONGEST_PASTE = 100_000;

/**
 * @param {import("./live-view-link.js").SendInput} send
 * @param {() => void} leave moves the focus out of the page
 * @param {(cause: string) => void} refuse
 */
export function keyboardField(send, leave, refuse) {
  const field = element("textarea", {
    class: "live-keys",
    "aria-label": say("live_keys"),
    autocapitalize: "off",
    autocomplete: "off",
    autocorrect: "off",
    spellcheck: "false",
  });
  const reset = () => {
    field.value = FILLER;
  };
  /** @param {string} key */
  const press = (key) => send({ type: "key", key, modifiers: [] });
  /** @param {string} text */
  const type = (text) => ([...text].length === 1 ? press(text) : send({ type: "text", text }));
  reset();

  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.shiftKey) return leave();
    if (isLeftToTheField(event)) return;
    event.preventDefault();
    send({ type: "key", key: keyOf(event), modifiers: typesText(event) ? [] : modifiersOf(event) });
  });
  field.addEventListener("beforeinput", (event) => {
    if (event.isComposing) return;
    event.preventDefault();
    if (event.inputType === "deleteContentBackward") press("Backspace");
    else if (/^insert(LineBreak|Paragraph)$/.test(event.inputType)) press("Enter");
    else if (event.data) type(event.data);
  });
  field.addEventListener("compositionupdate", ({ data }) => send({ type: "compose", text: data }));
  field.addEventListener("compositionend", ({ data }) => {
    send({ type: data ? "text" : "compose", text: data });
    reset();
  });
  field.addEventListener("paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text && text.length > LONGEST_PASTE) refuse(say("live_longPaste"));
    else if (text) send({ type: "paste", text });
  });
  return field;
}

/** @param {KeyboardEvent} event */
function isLeftToTheField(event) {
  const isPaste =
    ((event.ctrlKey || event.metaKey) && keyOf(event).toLowerCase() === "v") ||
    (event.shiftKey && event.key === "Insert");
  // Safari has ended a composition by the time of the Enter that ends it.
  const isComposing = event.isComposing || event.keyCode === 229;
  return isPaste || isComposing || [...LEFT_TO_THE_FIELD, ...MODIFIER_KEYS].includes(event.key);
}

/**
 * AltGr and a Mac's Option key make characters, and are no part of a shortcut then.
 * @param {KeyboardEvent} event
 */
function typesText(event) {
  if ([...event.key].length !== 1) return false;
  if (event.getModifierState("AltGraph")) return true;
  const hasOption = event.altKey && navigator.platform.startsWith("Mac");
  return !event.ctrlKey && !event.metaKey && (!event.altKey || hasOption);
}

/**
 * A shortcut goes by the key's Latin letter, whatever the layout writes.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  const letter = /^Key([A-Z])$/.exec(event.code)?.[1].toLowerCase();
  return letter && !typesText(event) && /^[^ -~]$/u.test(event.key) ? letter : event.key;
}

/** @param {KeyboardEvent | MouseEvent} event */
export function modifiersOf({ ctrlKey, shiftKey, altKey, metaKey }) {
  const held = { ctrl: ctrlKey, shift: shiftKey, alt: altKey, meta: metaKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? name : []));
}
