// The rows and cells that a table, a grid or a list has drawn. `scrolling.js` scrolls for the rest.

/**
 * @typedef {object} DrawnCell
 * @property {string} text
 * @property {number | null} column as the page states it, from 0
 * @property {number} columns
 * @property {number} rows
 * @property {number} start where it starts across the viewport, in the direction of writing
 *
 * @typedef {object} DrawnRow
 * @property {Element} element
 * @property {DrawnCell[]} cells
 * @property {boolean} isHeader
 * @property {number | null} index as the page states it
 * @property {DOMRect | null} box a canvas's fallback content has none
 */

const TABLE_ROLES = wordSet("table grid treegrid");
/** How far around a table its other half is looked for. A fixed header is often a table of its own. */
const FARTHEST_TABLE_PART = 3;
/** An empty row that is taller only holds the place of rows that are not drawn. */
const TALLEST_EMPTY_ROW = 150;

const PAGER_CSS = "[class*=pagin i],[class*=paging i],[class*=pager i],[aria-label*=pagin i]";

/** What holds for one reading, which looks at the same cells many times. */
const tableScan = {
  mostRows: 0,
  /** @type {WeakMap<Element, {html: string, text: string}>} */
  texts: new WeakMap(),
};

/** @param {Element} element */
function isTableElement(element) {
  return TABLE_ROLES.has(roleOf(element));
}

/** @param {Element} element */
function isInCanvas(element) {
  return element.parentElement?.closest("canvas") != null;
}

/**
 * The visible descendants that pass a test, and none inside those.
 * @param {Element} root
 * @param {(element: Element) => boolean} test
 * @returns {Element[]}
 */
function outermostIn(root, test) {
  return shownChildrenOf(root).flatMap((child) =>
    test(child) ? [child] : outermostIn(child, test),
  );
}

/** @param {Element} element */
function shownChildrenOf(element) {
  const children = childElementsOf(element).filter(
    (child) => !UNRENDERED_TAGS.has(child.localName),
  );
  if (element.closest("canvas")) return children;
  return children.filter((child) => {
    const style = getComputedStyle(child);
    return style.visibility !== "collapse" && !isUnseen(child, style);
  });
}

/** @param {Element} scope */
function tablesIn(scope) {
  return isTableElement(scope) ? [scope] : outermostIn(scope, isTableElement);
}

/**
 * The element that holds all of the table which the agent means.
 * @param {Element} named
 */
function tableScopeOf(named) {
  if (!isShown(named.closest("canvas") ?? named))
    throw new Refusal("hidden", "the table is not visible. Open the tab or section that holds it.");
  const around = lineageOf(named).find(isTableElement);
  const isPart =
    named.matches("thead,tbody,tfoot,caption,tr,td,th,[role=rowgroup],[role=row]") ||
    CELL_ROLES.has(roleOf(named));
  const scope =
    around && (isPart || drawnRowsIn(named).length < 2) ? around : (listAround(named) ?? named);
  const rows = drawnRowsIn(scope);
  if (rows.length === 0 && !isTableElement(scope))
    throw new Refusal(
      "not_found",
      "the element holds no table, grid or list. browser_read_page reads any text.",
    );
  const isWhole = (/** @type {DrawnRow[]} */ all) =>
    all.some((row) => row.isHeader) && all.some((row) => !row.isHeader);
  if (isWhole(rows) || rows.length === 0) return scope;

  const wider = lineageOf(parentOf(scope)).slice(0, FARTHEST_TABLE_PART);
  const completes = (/** @type {Element} */ outer) => {
    const all =
      tablesIn(outer).length <= 2 && !around?.contains(outer) ? drawnRowsIn(outer, false) : [];
    const [header, first] = [all.findLast((row) => row.isHeader), all.find((row) => !row.isHeader)];
    const isKept = rows.every(({ element }) => all.some((row) => row.element === element));
    return (
      isKept &&
      header?.box &&
      first?.box &&
      linesUp(header, first) &&
      isNextTo(header.box, outer, first, scope)
    );
  };
  return wider.find(completes) ?? scope;
}

/**
 * The plain list of which an element is a row, or a part of one. Refs are mostly for those.
 * @param {Element} part
 */
function listAround(part) {
  if (tablesIn(part).length > 0 || drawnRowsIn(part).length > 1) return undefined;
  const isItem = (/** @type {Element} */ step) => {
    const alike = childElementsOf(parentOf(step) ?? step).filter(
      (other) => kindOfItem(other) === kindOfItem(step),
    );
    return !step.matches("p") && linesOfItems(alike).length > (step.matches("li") ? 1 : 2);
  };
  const item = lineageOf(part)
    .slice(0, 4)
    .find((step) => step.parentElement !== document.body && isItem(step));
  return (item && parentOf(item)) ?? undefined;
}

/**
 * Whether a header stands right above a body, whose first drawn row may be scrolled out of it.
 * @param {DOMRect} header
 * @param {Element} outer
 * @param {DrawnRow} first
 * @param {Element} scope
 */
function isNextTo(header, outer, first, scope) {
  const holders = lineageOf(first.element).filter(
    (step) => step !== outer && encloses(outer, step),
  );
  return [scope, ...holders].some(
    (step) => Math.abs(step.getBoundingClientRect().top - header.bottom) < 20,
  );
}

/**
 * @param {DrawnRow} one
 * @param {DrawnRow} other
 */
function linesUp(one, other) {
  return (
    one.cells.length === other.cells.length &&
    one.cells.every((cell, at) => Math.abs(cell.start - other.cells[at].start) < 30)
  );
}

/**
 * Headers first, and the others from the top.
 * @param {Element} scope
 * @param {boolean} [mustBeOne] whether several tables are an error, or else give no rows
 * @returns {DrawnRow[]}
 */
function drawnRowsIn(scope, mustBeOne = true) {
  const tables = tablesIn(scope);
  const parts = (tables.length > 0 ? tables : [scope]).map((table) => ({
    table,
    rows: markedRowsOf(table),
  }));
  const isBody = (/** @type {DrawnRow} */ row) => !row.isHeader && !row.element.closest("tfoot");
  const sizeOf = (/** @type {{rows: DrawnRow[]}} */ { rows }) =>
    rows.filter(isBody).reduce((sum, row) => sum + row.cells.length, 0);
  const [main] = parts.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const hasHeader = main.rows.some((row) => row.isHeader);
  const mainBox = main.table.getBoundingClientRect();
  const kept = parts.filter((part) => {
    const box = part.table.getBoundingClientRect();
    const across = Math.min(box.right, mainBox.right) - Math.max(box.left, mainBox.left);
    const down = Math.min(box.bottom, mainBox.bottom) - Math.max(box.top, mainBox.top);
    // Pinned columns may be a table beside the main one, or a copy over it.
    if (part === main || (down > 2 && Math.abs(across) <= 2)) return true;
    if (sizeOf(part) === 0) return !hasHeader || part.rows.every((row) => !row.isHeader);
    if (down > 2 && across > 2) return false;
    if (mustBeOne) throw severalTables(tables);
    main.rows = [];
    return false;
  });
  const rows = kept.flatMap((part) => part.rows);
  if (rows.some(isBody)) return joinedRows(rows);
  // A header may be a real table over a body of plain elements.
  const [header, plain] = [rows.at(-1), plainRowsIn(scope, rows.length > 0 ? tables : [])];
  return joinedRows(header ? [...rows, ...plain.filter((row) => linesUp(row, header))] : plain);
}

/**
 * Whether a pager in or beside the table leads to another page.
 * @param {Element} scope
 */
function hasOtherPages(scope) {
  const holders = lineageOf(scope)
    .slice(0, 6)
    .filter(
      (step) =>
        !step.matches("html") &&
        tablesIn(step).every((table) => encloses(scope, table) || table === step),
    );
  const leadsOn = (/** @type {Element} */ part) =>
    /next|prev/i.test(
      ["aria-label", "title", "rel", "class"].map((name) => part.getAttribute(name)).join() +
        (part.firstElementChild ? "" : part.textContent),
    ) &&
    !part.closest(":disabled,[aria-disabled=true],[class*=disabled]") &&
    !part.querySelector(":disabled,[aria-disabled=true]") &&
    isShown(part);
  // The pager of another table, or of the whole page, is further off.
  const { top, bottom } = scope.getBoundingClientRect();
  const isNear = (/** @type {Element} */ pager) => {
    const box = pager.getBoundingClientRect();
    return box.top < bottom + 80 && box.bottom > top - 80;
  };
  const pagers = [...(holders.at(-1) ?? scope).querySelectorAll(PAGER_CSS)].filter(isNear);
  return pagers.some((pager) => [...pager.querySelectorAll("*")].some(leadsOn));
}

/** @param {Element[]} tables */
function severalTables(tables) {
  const names = tables.slice(0, 4).map((table) => JSON.stringify(clip(summaryOf(table).name, 30)));
  const cause = `the element holds ${tables.length} tables: ${names.join(", ")}`;
  return new Refusal("ambiguous", `${cause}. Name one, by CSS or by a ref or text in it.`);
}

/**
 * The rows that HTML or ARIA call so.
 * @param {Element} table
 * @returns {DrawnRow[]}
 */
function markedRowsOf(table) {
  const isRow = (/** @type {Element} */ element) => roleOf(element) === "row";
  const elements = outermostIn(table, (each) => isRow(each) || isTableElement(each)).filter(isRow);
  const groupEnds = new Map(elements.map((row, at) => [row.parentElement, at]));
  let [isInHead, spannedUntil, isOneColumn] = [true, 0, false];
  return elements.slice(0, tableScan.mostRows).flatMap((element, at) => {
    const marked = outermostIn(element, (each) => CELL_ROLES.has(roleOf(each)));
    const cells = marked.length > 0 ? marked : plainCellsOf(element);
    const rowsLeft =
      element.localName === "tr" ? (groupEnds.get(element.parentElement) ?? at) - at + 1 : 1e6;
    const row = drawnRow(element, cells, rowsLeft);
    const isBlankValue = isOneColumn && cells.length === 1 && !element.outerHTML.includes("height");
    if (at >= spannedUntil && isFiller(row) && !isBlankValue) return [];
    spannedUntil = Math.max(spannedUntil, ...row.cells.map((cell) => at + cell.rows));
    isOneColumn = cells.length === 1 && row.cells[0].columns === 1;
    const names = cells.map(
      (cell) => roleOf(cell) === "columnheader" && !cell.matches("[scope^=row]"),
    );
    const isNamed =
      names.includes(true) && names.every((is, nth) => is || (nth === 0 && !row.cells[0].text));
    // A row of filters stands in the header's own group.
    const isFilters =
      at > 0 &&
      isInHead &&
      element.parentElement === elements[0].parentElement &&
      element.parentElement !== elements.at(-1)?.parentElement &&
      element.localName !== "tr";
    isInHead &&= isNamed || isFilters || element.parentElement?.localName === "thead";
    // The header of pinned columns may come after other rows.
    row.isHeader = isInHead || (isNamed && element.localName !== "tr");
    if (row.isHeader && !isNamed && element.querySelector("input,select"))
      for (const cell of row.cells) cell.text = "";
    return [row];
  });
}

/**
 * @param {Element} element
 * @param {Element[]} cells
 * @param {number} [rowsLeft] a span ends with its group of rows
 * @returns {DrawnRow}
 */
function drawnRow(element, cells, rowsLeft = 1) {
  const isDrawn = !isInCanvas(element);
  const isRtl = getComputedStyle(element).direction === "rtl";
  const boxes = cells.map((cell) => cell.getBoundingClientRect());
  const drawn = cells.map((cell, at) => {
    const native = cell instanceof HTMLTableCellElement ? cell : null;
    const column = wholeNumberIn(cell, "aria-colindex");
    const rows = native?.hasAttribute("rowspan")
      ? native.rowSpan || rowsLeft
      : wholeNumberIn(cell, "aria-rowspan");
    return {
      text: isDrawn ? knownTextOf(cell) : (cell.textContent ?? "").trim(),
      column: column ? column - 1 : null,
      columns: wholeNumberIn(cell, "aria-colspan") || native?.colSpan || 1,
      rows: Math.min(rows || 1, rowsLeft),
      start: isRtl ? -boxes[at].right : boxes[at].left,
    };
  });
  const isOneLine = boxes.every((box) => box.top < boxes[0].bottom && box.bottom > boxes[0].top);
  if (isOneLine) drawn.sort((a, b) => a.start - b.start);
  const own = element.getBoundingClientRect();
  const box = own.height > 0 || boxes.length === 0 ? own : boxes[0];
  return {
    element,
    cells: drawn,
    isHeader: false,
    index: wholeNumberIn(element, "aria-rowindex"),
    box: isDrawn ? box : null,
  };
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function wholeNumberIn(element, attribute) {
  const text = element.getAttribute(attribute)?.trim() ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : null;
}

/** @param {DrawnRow} row */
function isFiller({ element, cells, box, index }) {
  if (index !== null || cells.some((cell) => cell.text !== "")) return false;
  const isOdd = box !== null && (box.height < 1 || box.height > TALLEST_EMPTY_ROW);
  return isOdd || cells.length < 2 || element.matches("[aria-hidden=true]");
}

/** @param {Element} cell */
function knownTextOf(cell) {
  const [html, known] = [cell.innerHTML, tableScan.texts.get(cell)];
  if (known?.html === html) return known.text;
  const text = cellTextOf(cell);
  // What a field or a component shows is not in its markup.
  const isPlain =
    text !== "" && !shadowOf(cell) && !/<(input|select|textarea|slot|\w+-)/.test(html);
  if (isPlain) tableScan.texts.set(cell, { html, text });
  return text;
}

/**
 * What a person sees in a cell. A box or a picture stands for a word where there is none.
 * @param {Element} cell
 */
function cellTextOf(cell) {
  const tree = renderedTree(cell, [], true);
  // As a cell it would start with the tab that parts it from the one before.
  const text = tree
    ? plainTextOf({ ...tree, display: "block" })
        .trim()
        .replace(/\s*\n\s*/g, "\n")
    : "";
  if (text || !tree) return text;
  const toggle = cell.querySelector("[type=checkbox],[type=radio],[role=checkbox],[role=switch]");
  if (toggle) return roleOf(cell) === "columnheader" ? "" : String(isChecked(toggle));
  const picture = [...cell.querySelectorAll("img,svg,[role=img],[aria-label],[title]")].find(
    isShown,
  );
  return picture ? nameOf(picture, "img") : "";
}

/**
 * Makes one row of the parts that pinned columns cut it into.
 * @param {DrawnRow[]} parts
 */
function joinedRows(parts) {
  /** @type {Map<string, DrawnRow>} */
  const byPlace = new Map();
  /** @type {DrawnRow[]} */
  const rows = [];
  for (const part of parts) {
    const place =
      part.index === null ? `at ${Math.round(part.box?.top ?? rows.length)}` : `${part.index}`;
    const row = byPlace.get(place);
    const isBeside =
      row &&
      row.element.parentElement !== part.element.parentElement &&
      Math.abs((row.box?.top ?? 0) - (part.box?.top ?? 0)) < 3 &&
      (part.index !== null || row.cells[0]?.start !== part.cells[0]?.start);
    if (row && isBeside) {
      if (part.cells.length > row.cells.length) row.element = part.element;
      row.cells = [...row.cells, ...part.cells].sort((a, b) => a.start - b.start);
    } else {
      byPlace.set(place, part);
      rows.push(part);
    }
  }
  // Rows that are used again are moved by their styles, and stay where they are in the document.
  const isPlaced = (/** @type {DrawnRow} */ { element }) => {
    const { position, transform, order } = getComputedStyle(element);
    return position === "absolute" || transform !== "none" || order !== "0";
  };
  const [headers, others] = [true, false].map((kind) =>
    rows.filter((row) => row.isHeader === kind),
  );
  const isWrapped = new Set(others.map((row) => row.element.parentElement)).size === others.length;
  const isReversed = others.length > 1 && (others[0].box?.top ?? 0) > (others[1].box?.top ?? 0) + 1;
  if (isWrapped || isReversed || others.some(isPlaced))
    others.sort((a, b) => Math.round((a.box?.top ?? 0) - (b.box?.top ?? 0)));
  return [...headers, ...others];
}
