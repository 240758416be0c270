// The keyboard without the debugger: the events that a real one raises, and its common defaults.

/**
 * @typedef {"ctrl" | "shift" | "alt" | "meta"} Modifier
 * @typedef {{key: string, code: string, keyCode: number, text: string, modifiers: Modifier[]}} Keystroke
 * @typedef {Keystroke & {kind: "down" | "up"}} KeyStep
 */

/** @param {KeyStep[]} steps */
function synthesizeKeys(steps) {
  for (const step of steps) fireKey(step);
}

/** @param {Keystroke} stroke */
function synthesizeKey(stroke) {
  fireKey({ ...stroke, kind: "down" });
  fireKey({ ...stroke, kind: "up" });
}

/** @param {KeyStep} step */
function fireKey(step) {
  const { kind, key, code, keyCode, text, modifiers } = step;
  const held = Object.fromEntries(modifiers.map((modifier) => [`${modifier}Key`, true]));
  const fire = (/** @type {string} */ type, codes = { keyCode, charCode: 0 }) =>
    (focusedElement() ?? pageRoot()).dispatchEvent(
      new KeyboardEvent(type, {
        bubbles: true,
        cancelable: true,
        composed: true,
        view: window,
        key,
        code,
        which: codes.keyCode,
        ...codes,
        ...held,
      }),
    );
  const charCode = text.codePointAt(0) ?? 0;
  if (kind === "up") fire("keyup");
  else if (fire("keydown") && (!text || fire("keypress", { keyCode: charCode, charCode }))) {
    applyKey(focusedElement() ?? pageRoot(), step);
  }
}

/**
 * @param {Element} element
 * @param {Keystroke} stroke
 */
function applyKey(element, { key, code, text, modifiers }) {
  const kind = Reflect.get(element, "editContext") ? "context" : fieldKindOf(element);
  const isShortcut = modifiers.includes("ctrl") || modifiers.includes("meta");
  if (isShortcut && code === "KeyA") document.execCommand("selectAll");
  else if (key === "Tab") tabFrom(element, modifiers.includes("shift") ? -1 : 1);
  else if (kind === "context") {
    // No event that a script can make types into an edit context.
    if (text) fireClipboard("paste", text.replace("\r", "\n"));
  } else if (kind !== "text" && kind !== "editor") {
    const works = key === "Enter" ? "a[href],button,summary,[type=submit]" : "button,summary,input";
    if (/^[\r ]$/.test(text) && element instanceof HTMLElement && element.matches(works))
      element.click();
  } else if (key === "Backspace") editText(element, "deleteContentBackward", "delete");
  else if (key === "Delete") editText(element, "deleteContentForward", "forwardDelete");
  else if (text !== "\r") {
    if (text) editText(element, "insertText", "insertText", text);
  } else if (!(element instanceof HTMLInputElement)) {
    const command = kind === "editor" ? "insertParagraph" : "insertLineBreak";
    editText(element, command, command);
  } else if (element.form) {
    const button = submitterOf(element.form);
    if (button) button.click();
    else requestSubmission(element.form);
  }
}

/**
 * @param {Element} element
 * @param {number} step
 */
function tabFrom(element, step) {
  const stops = [...queryDeep(FOCUSABLE_CSS)].filter(
    (stop) => stop === element || (!stop.matches(':disabled,[tabindex^="-"]') && isShown(stop)),
  );
  const next = stops[stops.indexOf(element) + step];
  if (next) moveFocusTo(next);
}

/**
 * An editor that keeps its own model takes the edit over in `beforeinput`.
 * @param {Element} element
 * @param {string} inputType
 * @param {string} command
 * @param {string} [data]
 */
function editText(element, inputType, command, data) {
  const init = { bubbles: true, cancelable: true, composed: true, inputType, data };
  if (!element.dispatchEvent(new InputEvent("beforeinput", init))) return;
  if (command === "insertText") return insertInFocused(data ?? "");
  thinOutSelected();
  document.execCommand(command, false, data);
}

/**
 * Replaces the selection in a focused field, as an input method does. Its key events wake the
 * pages that listen only for keys.
 * @param {number} id
 * @param {string} text
 */
function synthesizeText(id, text) {
  const inputMethodKey = { key: "Unidentified", code: "", keyCode: 229, text: "", modifiers: [] };
  fireKey({ ...inputMethodKey, kind: "down" });
  if (text) editText(elementOf(id), "insertText", "insertText", text);
  else editText(elementOf(id), "deleteContentBackward", "delete");
  fireKey({ ...inputMethodKey, kind: "up" });
}
