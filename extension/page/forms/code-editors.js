// Code editors. They draw only the lines in view, beside gutters and cursors, and take input in
// an element that is often hidden. Here the whole editor is one field.

const CODE_INPUT_CSS =
  ".cm-content,.native-edit-context,.CodeMirror-code[contenteditable],textarea:not([aria-hidden=true])";
const CODE_LINE_CSS = ".CodeMirror-code .CodeMirror-line,.cm-line,.view-line,.ace_line";
/** What an editor shows that is not its text. */
const CODE_PANEL_CSS =
  ".cm-panels,.cm-tooltip,.CodeMirror-dialog,.suggest-widget.visible,.find-widget.visible";
const TIME_TO_RENDER = 500;

/** @param {Element} element */
function isCodeEditor(element) {
  return element.localName === "div" && element.matches(CODE_EDITOR_CSS);
}

/** @param {Element} editor */
function codeInputOf(editor) {
  return [...editor.querySelectorAll(CODE_INPUT_CSS)].find(
    (input) => !input.closest(CODE_PANEL_CSS),
  );
}

/**
 * The editor that an element is part of, or that has taken this textarea's place.
 * @param {Element} element
 */
function codeEditorFor(element) {
  if (element.closest(CODE_PANEL_CSS)) return null;
  const next =
    element.localName === "textarea" && !element.checkVisibility() && element.nextElementSibling;
  return element.closest(CODE_EDITOR_CSS) ?? (next && isCodeEditor(next) ? next : null);
}

/**
 * @param {Element} editor
 * @returns {string}
 */
function codeEditorNameOf(editor) {
  const replaced = editor.previousElementSibling;
  const sources = [
    codeInputOf(editor),
    replaced && codeEditorFor(replaced) === editor ? replaced : undefined,
  ];
  return sources.map((source) => source && givenNameOf(source)).find(Boolean) ?? "";
}

/**
 * The lines that are drawn.
 * @param {Element} editor
 */
function drawnCodeOf(editor) {
  const lines = [...editor.querySelectorAll(CODE_LINE_CSS)].map((line) => {
    const placeholder = line.querySelector(".cm-placeholder");
    return {
      top: line.getBoundingClientRect().top,
      text: placeholder ? "" : (line.textContent ?? ""),
    };
  });
  const texts = lines.sort((a, b) => a.top - b.top).map(({ text }) => text);
  return texts.join("\n").replaceAll("\u00a0", " ").replaceAll("\u200b", "");
}

function isOnMac() {
  return navigator.platform.startsWith("Mac");
}

/**
 * An editor keeps a selection of its own, which only its keys move.
 * @param {boolean} all else the caret goes to the end
 */
function selectInCode(all) {
  synthesizeKey({
    key: "a",
    code: "KeyA",
    keyCode: 65,
    text: "",
    modifiers: [isOnMac() ? "meta" : "ctrl"],
  });
  if (all) return;
  synthesizeKey({ key: "ArrowRight", code: "ArrowRight", keyCode: 39, text: "", modifiers: [] });
  const focused = focusedElement();
  if (focused instanceof HTMLElement && focused.isContentEditable && !getSelection()?.isCollapsed)
    getSelection()?.collapseToEnd();
}

/**
 * @param {"copy" | "paste"} type
 * @param {string} [text]
 * @returns {string | undefined} the text on the event's clipboard, if the page handled it
 */
function fireClipboard(type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent(type, {
    bubbles: true,
    cancelable: true,
    composed: true,
    clipboardData,
  });
  return focusedElement()?.dispatchEvent(event) ? undefined : clipboardData.getData("text/plain");
}

/**
 * Replaces the selection of a focused editor by a paste, which gets no indents or closing
 * brackets as typed text does. The system's clipboard is not touched.
 * @param {number} id
 * @param {string} text
 */
async function pasteInto(id, text) {
  const editor = elementOf(id);
  const before = textIn(editor);
  if (!text)
    synthesizeKey({ key: "Backspace", code: "Backspace", keyCode: 8, text: "", modifiers: [] });
  else if (fireClipboard("paste", text) === undefined) insertInFocused(text);
  const giveUpAt = performance.now() + TIME_TO_RENDER;
  while (textIn(editor) === before && before !== text && performance.now() < giveUpAt)
    await pause(10);
}

/**
 * Whether a focused editor holds exactly this text. What is not drawn is had by asking it to copy.
 * @param {Element} editor
 * @param {string} text
 */
function holdsCode(editor, text) {
  const sameBreaks = (/** @type {string} */ each) => each.replace(/\r\n?/g, "\n");
  if (drawnCodeOf(editor) === sameBreaks(text)) return true;
  selectInCode(true);
  const [copied, input] = [fireClipboard("copy"), focusedElement()];
  const held = copied ?? (input instanceof HTMLTextAreaElement ? input.value : "");
  selectInCode(false);
  return sameBreaks(held) === sameBreaks(text);
}
