// Long texts. The browser inserts a text line by line, and lays the field out again after each, so
// the time grows with the square of the lines.

/** Up to so many lines, the browser's own way is quick enough. */
const MOST_LINES_ONE_BY_ONE = 20;
/** Each key has the whole field laid out too. Past this, `type` enters the middle at once. */
const LONGEST_WHOLLY_TYPED = 2000;
const KEYS_AT_EACH_END = 100;
const LONGEST_WAIT_FOR_INPUT = 30_000;

/** @param {string} text */
function hasManyLines(text) {
  return text.split("\n", MOST_LINES_ONE_BY_ONE + 1).length > MOST_LINES_ONE_BY_ONE;
}

/**
 * Replaces the selection by real input. The page gets `beforeinput` and `textInput` with the whole
 * text, and may take either over. If it does not, many lines go in at once.
 * @param {number} id
 * @param {string} text
 * @returns {Steps}
 */
async function* insertByInput(id, text) {
  const listening = new AbortController();
  // The command may be cancelled before its input comes, and the user's own typing must not meet these.
  const signal = AbortSignal.any([listening.signal, AbortSignal.timeout(LONGEST_WAIT_FOR_INPUT)]);
  /** @type {Element | null} */
  let emptied = null;
  const insertInEmptied = () => {
    if (emptied && emptied === focusedElement()) insertInFocused(text);
    emptied = null;
  };
  const takeOver = (/** @type {Event} */ event) => {
    const field = focusedElement();
    if (!event.isTrusted || event.defaultPrevented || !takesLines(field)) return;
    event.preventDefault();
    if (!(field instanceof HTMLTextAreaElement)) return insertInFocused(text);
    // After this event the browser counts its way to the text's end, which is slow once it is there.
    field.setRangeText("");
    emptied = field;
  };
  if (hasManyLines(text)) {
    addEventListener("textInput", takeOver, { once: true, signal });
    addEventListener("keyup", insertInEmptied, { capture: true, signal });
  }
  const prepare = (/** @type {Event} */ event) => event.defaultPrevented || thinOutSelected();
  addEventListener("beforeinput", prepare, { once: true, signal });
  yield { do: "insert", text, id };
  listening.abort();
  insertInEmptied();
}

/** The browser deletes line by line too. Of an editor that is about to be emptied, this leaves it one. */
function thinOutSelected() {
  const field = focusedElement();
  if (!field || !isEditor(field) || field.childElementCount <= MOST_LINES_ONE_BY_ONE) return;
  const { selection, isAll } = selectionIn(field);
  if (!isAll) return;
  field.replaceChildren(/** @type {Node} */ (field.firstChild));
  selection?.selectAllChildren(field);
}

/** @param {Element} editor */
function selectionIn(editor) {
  // In Chromium a shadow root has this method too, and only its own shows what is selected in it.
  const selection = /** @type {Document} */ (rootOf(editor)).getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  // A selection may have all the text, and leave out a picture at either end.
  const isAll =
    collapse(range?.toString()) === collapse(editor.textContent) &&
    endsOf(editor).every((end) => range?.intersectsNode(end));
  return { selection, range, isAll };
}

/**
 * Its first and its last innermost element. A line break belongs to the element that holds it.
 * @param {Element} editor
 */
function endsOf(editor) {
  return /** @type {const} */ (["firstElementChild", "lastElementChild"]).map((side) => {
    let end = editor;
    for (let next = end[side]; next && next.localName !== "br"; next = next[side]) end = next;
    return end;
  });
}

/** @param {Element | null} field */
function takesLines(field) {
  if (field instanceof HTMLTextAreaElement) return true;
  return field instanceof HTMLElement && field.isContentEditable;
}

/**
 * Replaces the selection in the focused field. Of many lines, all but the last are put there
 * directly. The browser inserts the last, and so tells the page with `input` events of its own.
 * @param {string} text
 */
function insertInFocused(text) {
  const field = focusedElement();
  if (!field || !takesLines(field) || !hasManyLines(text)) {
    thinOutSelected();
    document.execCommand("insertText", false, text);
    return;
  }
  const whole = text.replace(/\r\n?/g, "\n");
  const fitting = whole.slice(0, safeCut(whole, Math.min(whole.length, roomIn(field))));
  const cut = fitting.lastIndexOf("\n");
  if (cut > 0) putLines(field, fitting.slice(0, cut));
  document.execCommand("insertText", false, fitting.slice(Math.max(cut, 0)));
}

/**
 * How many characters may take the selection's place.
 * @param {Element} field
 */
function roomIn(field) {
  if (!(field instanceof HTMLTextAreaElement) || field.maxLength < 0)
    return Number.POSITIVE_INFINITY;
  const kept = field.value.length - (field.selectionEnd - field.selectionStart);
  return Math.max(field.maxLength - kept, 0);
}

/**
 * Puts a text in place of the selection, with the caret after it.
 * @param {Element} field
 * @param {string} text
 */
function putLines(field, text) {
  if (field instanceof HTMLTextAreaElement) {
    field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
    // For a page that follows a field by the data of its events.
    const init = { bubbles: true, composed: true, inputType: "insertText", data: text };
    field.dispatchEvent(new InputEvent("input", init));
    return;
  }
  // Where less than all is selected, the lines stay within the paragraph that they are put in.
  const { selection, range, isAll } = selectionIn(field);
  if (!selection || !range) return;
  const keepsSpaces = /^(preserve|break-spaces)$/.test(getComputedStyle(field).whiteSpaceCollapse);
  const tag = field.querySelector(":scope > p") ? "p" : "div";
  const lines = new DocumentFragment();
  for (const [at, line] of text.split("\n").entries()) {
    const place = isAll ? lines.appendChild(document.createElement(tag)) : lines;
    if (isAll ? line === "" : at > 0) place.append(document.createElement("br"));
    if (line) place.append(...(keepsSpaces ? [line] : withSpacesKept(line)));
  }
  if (isAll) range.selectNodeContents(field);
  range.deleteContents();
  range.insertNode(lines);
  // The break that held an empty paragraph open would now read as a line of its own.
  const next = range.endContainer.childNodes[range.endOffset];
  if (next instanceof HTMLBRElement && !next.nextSibling && !text.endsWith("\n")) next.remove();
  if (isAll) range.selectNodeContents(field.lastChild ?? field);
  selection.collapse(range.endContainer, range.endOffset);
}

/**
 * A line with its spaces and tabs as the browser writes them when they are typed.
 * @param {string} line
 */
function withSpacesKept(line) {
  const parts = line.replace(/^ | $| (?= )/g, "\u00a0").split(/(\t+)/);
  return parts.filter(Boolean).map((part) => {
    if (part[0] !== "\t") return part;
    const tabs = Object.assign(document.createElement("span"), { textContent: part });
    tabs.style.whiteSpace = "pre";
    return tabs;
  });
}

/**
 * Types a text. Of a long one, the start, the first line break and the end are typed, and the rest
 * is inserted, provided that the page has let those first keys write what they stand for.
 * @param {Element} field
 * @param {string} text
 * @returns {Steps<boolean>} whether a part was inserted
 */
async function* typeOrInsert(field, text) {
  const { id, request } = setting;
  const mayInsert = !request.humanize && !text.includes("\t") && !isCodeEditor(field);
  if (text.length <= LONGEST_WHOLLY_TYPED || !mayInsert) {
    yield { do: "type", text, id };
    return false;
  }
  const whole = text.replaceAll("\r\n", "\n");
  const start = safeCut(whole, KEYS_AT_EACH_END);
  const end = safeCut(whole, whole.length - KEYS_AT_EACH_END);
  const lineEnd = whole.indexOf("\n", start);
  const cuts = lineEnd < 0 || lineEnd >= end ? [start, end] : [start, lineEnd, lineEnd + 1, end];
  const bare = (/** @type {string} */ each) => each.replace(/\s+/g, "");
  let [done, hasInserted] = [0, false];
  for (const [at, cut] of cuts.entries()) {
    const [part, isTyped] = [whole.slice(done, cut), at % 2 === 0];
    if (part === "") continue;
    if (isTyped) yield { do: "type", text: part, id };
    else if (isEditor(field) && fireClipboard("paste", part) !== undefined) await nextFrame();
    else yield* insertByInput(id, part);
    [done, hasInserted] = [cut, hasInserted || !isTyped];
    await nextTask();
    const isHeld = bare(textIn(field)).endsWith(bare(whole.slice(0, done)));
    if (!isHeld && !isTyped) throw valueDiffers(textResult("different"));
    if (!isHeld || !encloses(field, focusedElement())) break;
  }
  yield { do: "type", text: whole.slice(done), id };
  return hasInserted;
}
