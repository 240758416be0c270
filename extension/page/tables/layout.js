// What a table's rows and columns are, judged by where they lie.

/**
 * @param {Element} scope
 * @returns {ShadowRoot[]}
 */
function shadowRootsUnder(scope) {
  /** @type {(root: ParentNode) => ShadowRoot[]} */
  const under = (root) => shadowRootsIn(root).flatMap((inner) => [inner, ...under(inner)]);
  return under(scope);
}

/** @param {DrawnRow[]} rows */
function widthOfRows(rows) {
  return rows.reduce((most, row) => Math.max(most, row.cells.length), 0);
}

/** @param {DrawnRow} row */
function isLoadingRow({ element, cells }) {
  const isLoading = (/** @type {DrawnCell} */ { text }) =>
    /^(loading\b.{0,20}|…|\.\.\.)$/i.test(text);
  return (
    element.matches("[aria-busy=true]") ||
    cells.every((cell) => cell.text === "" || isLoading(cell))
  );
}

/**
 * Whether a row may be standing in for one that is on its way.
 * @param {DrawnRow} row
 */
function isPlaceholder(row) {
  const lacking = row.cells.filter(
    ({ text }) => text === "" || /^loading\b|^(…|\.\.\.)$/i.test(text),
  );
  return isLoadingRow(row) || lacking.length * 2 >= row.cells.length;
}

/**
 * Whether a row stays in view while the others scroll.
 * @param {DrawnRow} row
 * @param {Element | null} scroller
 */
function isPinnedRow({ element, box }, scroller) {
  if (!scroller || !box) return false;
  const sticks = (/** @type {Element | null} */ part) => {
    const style = part && getComputedStyle(part);
    return style?.position === "sticky" && (style.top !== "auto" || style.bottom !== "auto");
  };
  const { parentElement: group } = element;
  if ([element, element.firstElementChild].some(sticks)) return true;
  if (group && group.childElementCount < 4 && sticks(group)) return true;
  // It may also stand above or below the scroller, but a bar of its own holds no row at all.
  return !encloses(scroller, element) && deepTextLength(scroller) > 0;
}

/**
 * Where the cells start that read the same at the same place in each row, after scrolling across.
 * @param {DrawnRow[]} before
 * @param {DrawnRow[]} after
 */
function pinnedStarts(before, after) {
  const byStart = (/** @type {DrawnRow[]} */ rows) =>
    Map.groupBy(
      rows.flatMap((row) => row.cells),
      (cell) => Math.round(cell.start),
    );
  const [was, now] = [byStart(before), byStart(after)];
  const wording = (/** @type {DrawnCell[] | undefined} */ cells) =>
    cells?.map((cell) => cell.text).join("\n");
  return new Set(
    [...now.keys()].filter((start) => wording(was.get(start)) === wording(now.get(start))),
  );
}

/**
 * An item of a plain list has parts that only indent it or hold an icon.
 * @param {DrawnRow[]} rows
 */
function withoutEmptyColumns(rows) {
  const [first] = rows;
  const isPlain = (/** @type {DrawnRow} */ row) =>
    roleOf(row.element) !== "row" && row.cells.length === first.cells.length;
  if (!first || !rows.every(isPlain)) return rows;
  const isUsed = first.cells.map((_, at) => rows.some((row) => row.cells[at].text !== ""));
  return rows.map((row) => ({ ...row, cells: row.cells.filter((_, at) => isUsed[at]) }));
}

/**
 * Tells a cell's column: as the page states it, or by where it starts if rows lack cells.
 * `null` is for the next that is free.
 * @param {DrawnRow[]} rows
 * @param {boolean} wasSwept
 * @returns {(cell: DrawnCell) => number | null}
 */
function columnFinder(rows, wasSwept) {
  const cells = rows.flatMap((row) => row.cells);
  const counts = new Set(rows.map((row) => row.cells.length));
  const isMarked = rows.some(({ element }) => element.localName === "tr") && !wasSwept;
  if (
    isMarked ||
    counts.size === 1 ||
    cells.some((cell) => cell.column !== null || cell.rows + cell.columns > 2)
  )
    return (cell) => cell.column;
  const all = [...new Set(cells.map((cell) => Math.round(cell.start)))].sort((a, b) => a - b);
  const starts = all.filter((start, at) => at === 0 || start - all[at - 1] > 4);
  const columnOf = (/** @type {DrawnCell} */ cell) =>
    starts.findLastIndex((start) => start <= Math.round(cell.start));
  const keepsCells = rows.every(
    (row) => new Set(row.cells.map(columnOf)).size === row.cells.length,
  );
  return keepsCells && (wasSwept || starts.length <= Math.max(...counts)) ? columnOf : () => null;
}

/** @param {Element} scroller */
function viewOfScroller(scroller) {
  const y =
    scroller === pageScroller() ? 0 : scroller.getBoundingClientRect().top + scroller.clientTop;
  return { y, height: scroller.clientHeight };
}

/**
 * What moves the rows: an element around them, a bar beside them, or a layer over a canvas.
 * @param {Element} scope
 * @param {DrawnRow[]} rows
 * @param {"x" | "y"} axis
 */
function rowScrollerOf(scope, rows, axis) {
  const body = rows.filter((row) => !row.isHeader);
  const row = body[body.length >> 1]?.element ?? scope;
  const rangeOf = (/** @type {Element} */ each) => positionOf(each)[axis === "y" ? "maxY" : "maxX"];
  const scrolls = (/** @type {Element} */ each) => scrollsAlong(each, getComputedStyle(each), axis);
  // A list that draws its own scroll bar hides the browser's.
  const hidesBar = (/** @type {Element} */ each) =>
    getComputedStyle(each)[axis === "y" ? "overflowY" : "overflowX"] === "hidden" &&
    rangeOf(each) > 20;
  const widest = (/** @type {Element[]} */ all) => all.sort((a, b) => rangeOf(b) - rangeOf(a))[0];
  const around = lineageOf(row === scope ? row : parentOf(row)).filter(
    (step) => !step.matches("html"),
  );
  const inner = around.filter((step) => encloses(scope, step));

  const canvas = row.closest("canvas");
  const beside = () => {
    const holder = canvas ? (lineageOf(canvas).slice(0, 7).at(-1) ?? scope) : scope;
    const box = (canvas ?? scope).getBoundingClientRect();
    const isBar = (/** @type {Element} */ each) =>
      deepTextLength(each) === 0 &&
      (!canvas || isWithin(centreOfBox(each.getBoundingClientRect()), box));
    const isRow = new Set(rows.map(({ element }) => element));
    const parts = outermostIn(holder, (each) => isRow.has(each) || (scrolls(each) && isBar(each)));
    return parts.filter((each) => !isRow.has(each));
  };
  const own = widest(inner.filter(scrolls)) ?? widest(beside()) ?? widest(inner.filter(hidesBar));
  if (own) return own;
  const near = around.slice(0, inner.length + FARTHEST_TABLE_PART);
  if (axis === "x") return near.find(scrolls) ?? null;
  const outer = around.find(
    (step) => scrolls(step) || (near.includes(step) && step !== document.body && hidesBar(step)),
  );
  if (outer) return outer;
  const { top, bottom } = scope.getBoundingClientRect();
  const isAllInView = top >= 0 && bottom < innerHeight - 100;
  return canvas || isAllInView || rangeOf(pageScroller()) === 0 ? null : pageScroller();
}
