// Selecting text, in prose, a field or an editor.

/** Of a long selection the hub needs only the start, with enough after it to know a secret. */
const SELECTION_SAMPLE = 1000;

/** @type {{holder: Element, wanted: string, read: () => string} | null} */
let lastSelection = null;

/**
 * @param {number | null} id
 * @param {string | null} words `null` for all of it
 */
async function selectText(id, words) {
  const element = textHolderIn(id === null ? pageRoot() : elementOf(id), words);
  const editor = codeEditorFor(element);
  const keepsOwnSelection =
    editor && (words === null || !codeInputOf(editor)?.hasAttribute("contenteditable"));
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isPassword(element) && words !== null)
    throw new Refusal("bad_argument", "a password is selected only as a whole, so give no text");

  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { text, matches, read } = await (keepsOwnSelection
    ? selectInCodeEditor(editor, words)
    : isField
      ? selectInField(element, words)
      : selectInContent(element, words));
  lastSelection = { holder: element, wanted: text, read };
  const isSecret = isPassword(element);
  return {
    node: publishSummary(keepsOwnSelection ? editor : element),
    text: isSecret ? null : clip(text, SELECTION_SAMPLE),
    length: isSecret ? 0 : text.length,
    matches,
  };
}

/**
 * A label or a wrapper stands for its one field or editor, unless the text is its own.
 * @param {Element} named
 * @param {string | null} words
 */
function textHolderIn(named, words) {
  if (codeEditorFor(named) || isEditor(named)) return named;
  const isField = (/** @type {Element} */ each) =>
    isCodeEditor(each) || isEditor(each) || (each.matches("input,textarea") && !isToggle(each));
  const control = named instanceof HTMLLabelElement ? named.control : null;
  const [field, ...others] = control ? [control] : outermostIn(named, isField);
  if (!field || others.length > 0) return named;
  const has = (/** @type {string} */ text) => comparable(text).includes(comparable(words));
  if (words !== null) {
    const isInField = !isPassword(field) && has(textIn(field));
    return isInField || (isCodeEditor(field) && !has(runsOfText(named).text)) ? field : named;
  }
  const isMost = field.clientHeight * 2 >= named.clientHeight;
  return control || isMost || !hasWords(named.textContent ?? "") ? field : named;
}

/** Fails unless the last selection has outlasted the page's reaction to it. */
function confirmSelection() {
  if (!lastSelection) return;
  const { holder, wanted, read } = lastSelection;
  lastSelection = null;
  const letters = (/** @type {string} */ text) =>
    text.replace(/[\s\u200b\ufeff]/g, "").toLowerCase();
  const now = read();
  if (letters(now) === letters(wanted)) return;
  const state =
    letters(now) === "" || isPassword(holder)
      ? "nothing is"
      : `${JSON.stringify(clip(now, 80))} is`;
  throw new Refusal("value_differs", `the page did not keep the selection: ${state} selected`);
}

/**
 * Where the words are in a text: whole words in the same case first. Spacing does not count.
 * @param {string} text
 * @param {string | null} words
 */
function spanOfWords(text, words) {
  if (words === null) {
    if (text.trim() === "") throw new Refusal("not_found", "the element has no text");
    return { start: 0, end: text.length, matches: 1 };
  }
  const escaped = words
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const part = escaped.join("\\s+");
  const whole = `(?<![\\p{L}\\p{N}])${part}(?![\\p{L}\\p{N}])`;
  for (const [source, flags] of [
    [whole, "gu"],
    [whole, "giu"],
    [part, "gu"],
    [part, "giu"],
  ]) {
    const found = [...text.matchAll(new RegExp(source, flags))];
    const [first] = found;
    if (first)
      return { start: first.index, end: first.index + first[0].length, matches: found.length };
  }
  throw new Refusal(
    "not_found",
    `the element's text does not have ${JSON.stringify(clip(words, 80))}`,
  );
}

/** @param {Element} element */
async function focusForSelection(element) {
  if (isDisabled(element)) throw new Refusal("disabled", "the field is disabled");
  await focusAndYield(element);
  if (!encloses(element, focusedElement()))
    throw new Refusal("not_delivered", "the field does not keep the focus");
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string | null} words
 */
async function selectInField(field, words) {
  spanOfWords(field.value, words);
  await focusForSelection(field);
  // A field may show its value in another form once it has the focus.
  const { start, end, matches } = spanOfWords(field.value, words);
  const hasRange = field.selectionStart !== null;
  field.select();
  if (hasRange) field.setSelectionRange(start, end);
  else if (words !== null) {
    // Email and number fields have no `setSelectionRange`.
    const selection = getSelection();
    selection?.modify("move", "backward", "documentboundary");
    for (let at = 0; at < end; at++)
      selection?.modify(at < start ? "move" : "extend", "forward", "character");
  }
  const read = () => {
    if (focusedElement() !== field) return "";
    return hasRange
      ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
      : String(getSelection());
  };
  return { text: field.value.slice(start, end), matches, read };
}

/**
 * A code editor keeps a selection of its own, which only its keys move.
 * @param {Element} editor
 * @param {string | null} words
 */
async function selectInCodeEditor(editor, words) {
  const read = () => {
    const [copied, input] = [fireClipboard("copy"), focusedElement()];
    const held =
      input instanceof HTMLTextAreaElement
        ? input.value.slice(input.selectionStart, input.selectionEnd)
        : "";
    return (copied || held).replace(/\r\n?/g, "\n");
  };
  await focusForSelection(editor);
  selectInCode(true);
  const code = read();
  /** @type {ReturnType<typeof spanOfWords>} */
  let span;
  try {
    span = spanOfWords(code, words);
  } catch (error) {
    // Left selected, all of it would be lost to the next key.
    selectInCode(false);
    throw error;
  }
  const text = code.slice(span.start, span.end);
  if (words !== null) {
    const right = { key: "ArrowRight", code: "ArrowRight", keyCode: 39, text: "" };
    const letters = (/** @type {string} */ part) => new Intl.Segmenter().segment(part);
    synthesizeKey({ key: "ArrowLeft", code: "ArrowLeft", keyCode: 37, text: "", modifiers: [] });
    for (const _ of letters(code.slice(0, span.start))) synthesizeKey({ ...right, modifiers: [] });
    for (const _ of letters(text)) synthesizeKey({ ...right, modifiers: ["shift"] });
  }
  return { text, matches: span.matches, read };
}

/**
 * @param {Element} element
 * @param {string | null} words
 */
async function selectInContent(element, words) {
  spanOfWords(runsOfText(element).text, words);
  const editor = lineageOf(element).find(isEditor);
  const focused = focusedElement();
  if (editor) await focusForSelection(editor);
  // The next key would go to the field that has the focus.
  else if (focused instanceof HTMLElement && focused.matches("input,textarea,:read-write"))
    focused.blur();
  if (!editor && window !== top) focus();

  // An editor may draw its content anew when it gets the focus.
  const { text, runs } = runsOfText(element);
  const { start, end, matches } = spanOfWords(text, words);
  const first = runs.find((run) => run.start + run.node.length > start) ?? runs[0];
  const last = runs.findLast((run) => run.start < end) ?? first;
  const selection = getSelection();
  if (words === null && element === editor) selection?.selectAllChildren(element);
  else {
    const [from, to] = [
      Math.max(start - first.start, 0),
      Math.min(end - last.start, last.node.length),
    ];
    selection?.setBaseAndExtent(first.node, from, last.node, to);
    first.node.parentElement?.scrollIntoView({ block: "nearest", behavior: "instant" });
  }
  const read = () => String(getSelection());
  if (read().trim() === "")
    throw new Refusal("not_delivered", "the page does not let that text be selected");
  // What the browser leaves out of a selection, such as a button's label, is not missed later.
  const wanted = read();
  const shown = collapse(text.slice(start, end));
  return {
    text: words === null && comparable(wanted) !== comparable(shown) ? wanted.trim() : shown,
    matches,
    read,
  };
}

/**
 * An element's visible text, with a line break between blocks, and where each text node starts in it.
 * @param {Element} root
 */
function runsOfText(root) {
  /** @type {{node: Text, start: number}[]} */
  const runs = [];
  let text = "";
  const visit = (/** @type {Element} */ element) => {
    const style = getComputedStyle(element);
    if (element.matches("br")) text += "\n";
    if (element.matches("br,textarea,select") || UNRENDERED_TAGS.has(element.localName)) return;
    if (isUnseen(element, style)) return;
    const gap = isInline(style) ? "" : "\n";
    text += gap;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child);
      else if (
        child instanceof Text &&
        style.visibility === "visible" &&
        !foldsContent(element, style)
      ) {
        runs.push({ node: child, start: text.length });
        text += child.data;
      }
    }
    text += gap;
  };
  visit(root);
  return { text, runs };
}
