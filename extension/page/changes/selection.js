// The selected text and its format.

const MOST_SELECTED_RUNS = 40;

/** @type {[string, (holder: Element, style: CSSStyleDeclaration) => unknown][]} */
const TEXT_FORMATS = [
  ["heading", (holder) => holder.closest(HEADING_CSS)],
  ["bold", (holder, style) => Number(style.fontWeight) >= 600 && !holder.closest(HEADING_CSS)],
  ["italic", (_, style) => style.fontStyle !== "normal"],
  ["underlined", (holder) => isDecorated(holder, "underline") && !holder.closest("a[href]")],
  ["struck out", (holder) => isDecorated(holder, "line-through")],
  ["code", (holder) => holder.closest("code,pre")],
  ["link", (holder) => holder.closest("a[href]")],
  ["raised", (holder) => holder.closest("sup")],
  ["lowered", (holder) => holder.closest("sub")],
  ["quote", (holder) => isEditable(holder.closest("blockquote") ?? pageRoot())],
  ["list item", (holder) => isEditable(holder.closest("li") ?? pageRoot())],
];

/**
 * A line is drawn through all that is inside, though it is not inherited.
 * @param {Element} holder
 * @param {string} line
 */
function isDecorated(holder, line) {
  const nearest = lineageOf(holder).slice(0, 5);
  return nearest.some((step) => getComputedStyle(step).textDecorationLine.includes(line));
}

/**
 * @returns {Line | undefined} nothing where there is only a caret
 */
function selectionLine() {
  const focused = focusedElement();
  /** @type {Line} */
  const line = {
    element: document.documentElement,
    depth: 0,
    role: "selection",
    name: "",
    part: -1,
  };
  if (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement) {
    const { selectionStart: start, selectionEnd: end, value } = focused;
    // An email or number field does not tell where its selection is.
    const text = start === null ? String(getSelection()) : value.slice(start, end ?? start);
    if (!text) return undefined;
    return isPassword(focused) ? { ...line, states: ["(in a password)"] } : withText(line, text);
  }
  const selection = getSelection();
  const text = selection?.type === "Range" ? String(selection) : "";
  if (!selection || !text.trim()) return undefined;
  const holders = holdersIn(selection.getRangeAt(0));
  const states = TEXT_FORMATS.flatMap(([name, test]) => {
    const count = holders.filter((holder) => test(holder, getComputedStyle(holder))).length;
    if (count === 0 || !holders.some(isEditable)) return [];
    return count === holders.length ? [name] : [`partly ${name}`];
  });
  return withText({ ...line, states }, text);
}

/**
 * @param {Line} line
 * @param {string} text
 * @returns {Line}
 */
function withText(line, text) {
  const count = text.length > 80 ? [`(${text.length} characters)`] : [];
  const name = clip(text.slice(0, 400).replace(/\s+/g, " "), 80);
  return { ...line, name, states: [...(line.states ?? []), ...count] };
}

/**
 * The elements that hold the first runs of a range's text.
 * @param {Range} range
 */
function holdersIn(range) {
  const texts = document.createTreeWalker(range.commonAncestorContainer, NodeFilter.SHOW_TEXT);
  const { startContainer: start, startOffset, endContainer: end, endOffset } = range;
  texts.currentNode = start.childNodes[startOffset] ?? start;
  /** @type {Element[]} */
  const holders = [];
  /** @type {Node | null} */
  let node = texts.currentNode;
  for (let left = MOST_SELECTED_RUNS; node && left > 0; left--, node = texts.nextNode()) {
    if (!(node instanceof Text) || !node.parentElement || !range.intersectsNode(node)) continue;
    const part = node.data.slice(
      node === start ? startOffset : 0,
      node === end ? endOffset : undefined,
    );
    if (part.trim()) holders.push(node.parentElement);
  }
  return holders;
}

/** Where an editor's caret is, and the format that the next letters would get. */
function caretNow() {
  const selection = getSelection();
  const focused = focusedElement();
  if (selection?.type !== "Caret" || !focused || !isEditable(focused)) return undefined;
  const formats = ["bold", "italic", "underline"].filter((name) =>
    document.queryCommandState(name),
  );
  return { node: selection.anchorNode, offset: selection.anchorOffset, format: formats.join(", ") };
}
