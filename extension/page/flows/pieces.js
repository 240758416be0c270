// A part of the page as whole texts, such as its cells. A flow knows a row by these, so they do not
// depend on ids, classes or wrappers.

/**
 * @typedef {object} TextPiece
 * @property {string} text
 * @property {Element} element the one that holds it
 * @property {boolean} [isValue] it is what a field holds
 */

const MOST_PIECES = 24;
const LONGEST_PIECE = 200;
const NO_PIECES_CSS = `button,select,textarea,svg,script,style,template,noscript,[role=button],
  [role=menu],[role=listbox],[role=tooltip],[role=alert],[contenteditable=true],${DIALOG_CSS}`;
const ONE_TEXT_CSS = `td,th,a,label,${HEADING_CSS}`;
const ACTION_WORDS = wordSet(`
  add archive cancel change copy delete details download edit more open remove select show view`);

/**
 * @param {Element} holder
 * @param {Element | null} target whose own text and label are left out, as are other rows
 * @returns {TextPiece[]}
 */
function textPiecesIn(holder, target) {
  const own = new Set(target && target !== holder ? [target, ...labelsOf(target)] : []);
  const leadsToTarget = new Set(lineageOf(target));
  const isLeftOut = (/** @type {Element} */ element) =>
    own.has(element) ||
    (!leadsToTarget.has(element) && element.matches(`${NO_PIECES_CSS},${ROW_CSS}`)) ||
    isActionLink(element) ||
    getComputedStyle(element).display === "none";
  /** @type {TextPiece[]} */
  const pieces = [];
  addPieces(holder, isLeftOut, pieces);
  return pieces.slice(0, MOST_PIECES);
}

/**
 * @param {Element} element
 * @param {(element: Element) => boolean} isLeftOut
 * @param {TextPiece[]} pieces
 */
function addPieces(element, isLeftOut, pieces) {
  if (element instanceof HTMLInputElement) {
    const isText = roleOf(element) === "textbox" && !isPassword(element) && hasWords(element.value);
    if (isText) pieces.push({ text: clip(element.value, LONGEST_PIECE), element, isValue: true });
    return;
  }
  const children = childrenOf(element);
  const isSentence = element.matches(ONE_TEXT_CSS) || children.some(continuesText);
  let run = "";
  const flush = () => {
    if (hasWords(run)) pieces.push({ text: clip(collapse(run), LONGEST_PIECE), element });
    run = "";
  };
  /** @param {Node[]} nodes */
  const add = (nodes) => {
    for (const node of nodes) {
      if (pieces.length >= MOST_PIECES) return;
      if (node instanceof Text) run += node.data;
      if (!(node instanceof Element) || isLeftOut(node)) continue;
      if (isSentence && flowsInText(node)) add(childrenOf(node));
      else {
        flush();
        addPieces(node, isLeftOut, pieces);
      }
    }
  };
  add(children);
  flush();
}

/**
 * Whether a node makes one text of its siblings. A search marks `Lamp` within `Lamp oil`.
 * @param {Node} node
 */
function continuesText(node) {
  if (node instanceof Text) return hasWords(node.data);
  if (!(node instanceof Element) || node.firstElementChild) return false;
  return node.localName === "mark" || /^ \S|\S $/.test(node.textContent ?? "");
}

/** @param {Element} element */
function flowsInText(element) {
  const { display } = getComputedStyle(element);
  const isText = display === "inline" || display === "contents";
  return isText && !element.matches("br,input") && !isBadge(element);
}

/** @param {Element} element */
function isActionLink(element) {
  return element.localName === "a" && ACTION_WORDS.has(comparable(element.textContent));
}

/**
 * A short label on a ground of its own, such as "Sale" or a count.
 * @param {Element} element
 */
function isBadge(element) {
  if (collapse(element.textContent).length > 20 || element.matches(`mark,td,th,${ROW_CSS}`))
    return false;
  if (/\b(badge|pill|counter|count)\b/.test(element.getAttribute("class") ?? "")) return true;
  const { backgroundColor, borderTopLeftRadius } = getComputedStyle(element);
  const hasGround = backgroundColor !== "rgba(0, 0, 0, 0)" && borderTopLeftRadius !== "0px";
  return hasGround && element.clientWidth < 150 && !element.querySelector(CONTROL_CSS);
}

/**
 * As in an avatar.
 * @param {TextPiece} piece
 */
function isInitials({ text, element }) {
  return /^\p{Lu}{1,2}$/u.test(text) && !element.closest("td,th");
}

/** @param {TextPiece} piece */
function hasLetters({ text }) {
  return /\p{L}/u.test(text);
}

/**
 * The piece that a row is known by: its heading, or else its first words.
 * @param {TextPiece[]} pieces
 * @param {Element} holder
 * @returns {TextPiece | undefined}
 */
function titleAmong(pieces, holder) {
  const texts = pieces.filter((piece) => !piece.isValue && !piece.text.endsWith(":"));
  const worded = texts.filter(hasLetters);
  const title =
    worded.find((piece) => headingAround(piece, holder)) ??
    worded.find(
      (piece) => piece.element === holder || !(isBadge(piece.element) || isInitials(piece)),
    );
  if (title || !holder.matches(ROW_CSS)) return title;
  return pieces.find((piece) => piece.isValue) ?? worded[0] ?? texts[0];
}

/**
 * @param {TextPiece} piece
 * @param {Element} holder
 */
function headingAround({ element }, holder) {
  const heading = element.closest(`${HEADING_CSS},th,[role=rowheader]`);
  return heading && holder.contains(heading) ? heading : null;
}

/**
 * The text that stands just before an element.
 * @param {Element} element
 * @returns {TextPiece | undefined}
 */
function pieceBefore(element) {
  for (const step of lineageOf(element).slice(0, 4)) {
    if (step.matches(`body,${ROW_CSS},${DIALOG_CSS}`)) return undefined;
    for (let node = step.previousSibling; node; node = node.previousSibling) {
      const parent = parentOf(node);
      if (node instanceof Text && parent && hasWords(node.data))
        return { text: clip(collapse(node.data), LONGEST_PIECE), element: parent };
      if (!(node instanceof Element) || !node.checkVisibility()) continue;
      // What stands before another control is that one's.
      if (node.matches("input,select,textarea,button")) return undefined;
      const pieces = node.matches(NO_PIECES_CSS) ? [] : textPiecesIn(node, null);
      if (pieces.length > 0) return pieces.length < MOST_PIECES ? pieces.at(-1) : undefined;
    }
  }
  return undefined;
}
