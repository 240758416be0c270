// What tells an element from its like in a flow: its row or card, section, column and dialog. The
// same functions describe it when it is recorded, and test it when it is looked for.

/**
 * @typedef {object} Row
 * @property {Element} holder
 * @property {TextPiece} title
 * @property {TextPiece[]} pieces
 * @property {boolean} isCertain it is a row by its markup, or stands among others like it
 */

const SECTION_ROLES = wordSet("main navigation banner contentinfo complementary search");
const ROW_LIMIT_CSS = `body,main,[role=main],${DIALOG_CSS}`;

/**
 * How the lookalikes lie in the page: the ancestors of any, and those of several.
 * @param {Element[]} lookalikes
 */
function spreadOf(lookalikes) {
  /** @type {{ofAny: Set<Element>, ofSeveral: Set<Element>}} */
  const spread = { ofAny: new Set(), ofSeveral: new Set() };
  for (const lookalike of lookalikes) {
    /** @type {Element | null} */
    let step = lookalike;
    for (; step && !spread.ofAny.has(step); step = parentOf(step)) spread.ofAny.add(step);
    for (; step && !spread.ofSeveral.has(step); step = parentOf(step)) spread.ofSeveral.add(step);
  }
  return spread;
}

/** @typedef {ReturnType<typeof spreadOf>} Spread */

/**
 * The largest part of the page that holds this lookalike and no other.
 * @param {Element} element
 * @param {Spread} spread
 */
function ownPartOf(element, { ofSeveral }) {
  let part = element;
  for (let step = parentOf(part); step && !ofSeveral.has(step); step = parentOf(step)) part = step;
  return part;
}

/**
 * The element's row or card. It never reaches the list, whose first title is that of another row.
 * @param {Element} element
 * @param {Spread} spread
 * @param {boolean} mayBeItself
 * @returns {Row | undefined}
 */
function rowOf(element, spread, mayBeItself) {
  /** @type {Row | undefined} */
  let row;
  for (const holder of lineageOf(mayBeItself ? element : parentOf(element)).slice(0, 16)) {
    const isMarked = holder.matches(ROW_CSS);
    if (holder.matches(ROW_LIMIT_CSS)) break;
    if (spread.ofSeveral.has(holder) && !isMarked) {
      if (row?.isCertain || !holder.closest(ROW_CSS)) break;
      continue;
    }
    const pieces = textPiecesIn(holder, element);
    const title = titleAmong(pieces, holder);
    if (!title) continue;
    if (headingAround(title, holder)?.localName === "h1" && !isMarked) break;
    const isCertain = isMarked || standsAmongLike(holder, pieces, element, spread);
    const outer = { holder, title, pieces, isCertain };
    if (row && !widens(outer, row)) break;
    row = outer;
    if (isMarked) break;
  }
  return row;
}

/**
 * Whether the inner of two titled parts is only a part of the outer one, such as a card's footer.
 * @param {Row} outer
 * @param {Row} inner
 */
function widens(outer, inner) {
  if (outer.title.element === inner.title.element && outer.title.text === inner.title.text)
    return outer.isCertain || !(inner.isCertain || hasCardClass(inner));
  if (inner.isCertain || headingAround(inner.title, inner.holder)) return false;
  if (outer.isCertain) return true;
  const isTitle = inner.title.element.closest("a") || hasCardClass(inner);
  // Without markup, a title that stands out no more than the inner one may be the row before's.
  return !isTitle && weightOf(outer.title) > weightOf(inner.title);
}

/** @param {Row} row */
function hasCardClass({ holder }) {
  return /(^|[-_ ])(card|item|product|result)($| )/.test(holder.getAttribute("class") ?? "");
}

/** @param {TextPiece} piece */
function weightOf({ element }) {
  const { fontSize, fontWeight } = getComputedStyle(element);
  const emphasis = element.closest("a") ? 2 : Number(fontWeight) / 400;
  return Number.parseFloat(fontSize) * emphasis;
}

/**
 * Whether a part is one of several with a lookalike each, and about as many texts.
 * @param {Element} holder
 * @param {TextPiece[]} pieces
 * @param {Element} element
 * @param {Spread} spread
 */
function standsAmongLike(holder, pieces, element, spread) {
  if (spread.ofSeveral.size === 0 || pieces.length >= MOST_PIECES) return false;
  const part = ownPartOf(holder, spread);
  if (part !== holder && textPiecesIn(part, element).length !== pieces.length) return false;
  const holdsLookalike = (/** @type {"nextElementSibling" | "previousElementSibling"} */ way) => {
    let sibling = part[way];
    for (let left = 8; sibling && left > 0; left--, sibling = sibling[way]) {
      if (spread.ofAny.has(sibling)) return [sibling];
    }
    return [];
  };
  const count = textPiecesIn(part, null).length;
  return [
    ...holdsLookalike("previousElementSibling"),
    ...holdsLookalike("nextElementSibling"),
  ].some(
    (other) =>
      spread.ofSeveral.has(other) || Math.abs(textPiecesIn(other, null).length - count) <= 1,
  );
}

/**
 * The titles that a row answers to. A badge may stand before its own.
 * @param {Row | undefined} row
 */
function titlesOf(row) {
  if (!row) return [];
  const { title, pieces } = row;
  const before = pieces.slice(0, pieces.indexOf(title));
  return [title, ...before.filter(({ element }) => isBadge(element))].map(({ text }) => text);
}

/**
 * The names of the parts of the page that an element is in, innermost first.
 * @param {Element} element
 */
function sectionsAround(element) {
  const names = [];
  for (const step of lineageOf(element)) {
    const role = roleOf(step);
    if (step.matches(`body,${DIALOG_CSS}`)) break;
    if (step !== element) {
      // The name of a page's main part is its title, which changes with what it shows.
      if (role === "main") names.push(role);
      if (LANDMARK_ROLES.has(role) || GROUP_ROLES.has(role)) names.push(givenNameOf(step));
      if (step.matches(ROW_CSS)) names.push(titleAmong(textPiecesIn(step, element), step)?.text);
      if (step.localName === "details") names.push(step.querySelector("summary")?.textContent);
      if (SECTION_ROLES.has(role)) names.push(role);
    }
    names.push(headingBefore(step));
  }
  return [...new Set(names.map((name) => clip(collapse(name), LONGEST_PIECE)).filter(Boolean))];
}

/**
 * A heading among the earlier siblings, which may be in wrappers of its own.
 * @param {Element} element
 */
function headingBefore(element) {
  let sibling = element.matches(ROW_CSS) ? null : element.previousElementSibling;
  for (let left = 30; sibling && left > 0; left--, sibling = sibling.previousElementSibling) {
    const heading = sibling.matches(HEADING_CSS) ? sibling : sibling.querySelector(HEADING_CSS);
    if (!heading?.checkVisibility()) continue;
    const isAlone = collapse(heading.textContent) === collapse(sibling.textContent);
    if (isAlone || sibling.localName === "header") return textPiecesIn(heading, null)[0]?.text;
  }
  return undefined;
}

/**
 * The header over an element's cell.
 * @param {Element} element
 */
function columnOf(element) {
  const cell = element.closest("td,th");
  const header = cell?.closest("table")?.rows[0];
  if (!(cell instanceof HTMLTableCellElement) || !header?.querySelector("th")) return "";
  const isRegular = header.cells.length === cell.parentElement?.childElementCount;
  return isRegular ? contentOf(header.cells[cell.cellIndex]) : "";
}

/**
 * What the dialog around an element is called. There are no names outside one, and "" for one
 * without any text.
 * @param {Element} element
 */
function dialogNamesOf(element) {
  const dialog = lineageOf(parentOf(element)).find((step) => step.matches(DIALOG_CSS));
  if (!dialog) return [];
  const title = titleAmong(textPiecesIn(dialog, null), dialog)?.text;
  const names = [givenNameOf(dialog), title ?? ""].filter(Boolean);
  return names.length > 0 ? names : [""];
}

/**
 * What a frame of this page is called.
 * @param {string} frameId
 */
function frameNames(frameId) {
  const frame = frameElements.get(frameId);
  if (!frame) return [];
  const source = URL.parse(frame.getAttribute("src") ?? "", document.baseURI);
  const path = frame.hasAttribute("src") && source?.protocol.startsWith("http") && source.pathname;
  const names = [nameOf(frame, "iframe"), collapse(frame.getAttribute("name")), path || ""];
  return [...names.filter(Boolean), ""];
}
