// Gathers whole rows from a table that draws only the columns in view.

/** A table that takes longer to show a scroll is one that draws late. */
const LONGEST_PROMPT_DRAWING = 150;

class ColumnSweep {
  /** @type {number[]} The scroll positions that show all columns, if no one does. */
  #stops = [];
  /** How many columns a sweep across has found. */
  width = 0;

  /** @param {TableView} view */
  constructor(view) {
    this.view = view;
  }

  /** The rows at this height, with all of their columns. */
  async wholeRows() {
    if (this.#stops.length === 0) return this.view.rows();
    const rows = await this.#sweep(this.#stops);
    if (widthOfRows(rows) >= this.width) return rows;
    // Some columns were not drawn in time.
    this.view.lag = LONGEST_ROW_TIMER;
    return this.#sweep(this.#stops);
  }

  /** @param {number[]} stops */
  #useStops(stops) {
    this.#stops = stops;
    this.view.drawsColumnsInTurn = stops.length > 0;
  }

  /** Finds out whether scrolling across draws other columns, and by what steps none is skipped. */
  async findStops() {
    const { across } = this.view;
    if (!across || this.#stops.length > 0) return;
    const sign = getComputedStyle(across).direction === "rtl" ? -1 : 1;
    const end = across.scrollWidth - across.clientWidth;
    const stated =
      wholeNumberIn(tablesIn(this.view.scope)[0] ?? this.view.scope, "aria-colcount") ?? 0;
    const lag = this.view.lag;
    // Columns that are said to be there are waited for, however late they are drawn.
    if (stated > widthOfRows(this.view.rows())) this.view.lag ??= 0;
    /** @type {string[]} */
    const wordings = [];
    for (const left of [end * sign, 0]) {
      await this.view.scroll(across, { left });
      await this.view.untilIdle();
      const cells = this.view
        .rows()
        .slice(0, 3)
        .flatMap((row) => row.cells);
      wordings.push(cells.map((cell) => `${cell.column} ${cell.text}`).join());
    }
    this.view.drawn = null;
    if (lag === null && (this.view.lag ?? 0) < LONGEST_PROMPT_DRAWING) this.view.lag = null;
    if (wordings[0] === wordings[1]) return;
    // Pinned columns leave only a part of the width to the others.
    for (const share of [0.85, 0.45, 0.2]) {
      const steps = Math.ceil(end / (across.clientWidth * share));
      const stops = Array.from({ length: steps + 1 }, (_, at) =>
        Math.round((sign * end * at) / steps),
      );
      const earlier = this.#stops;
      this.#useStops(stops);
      const width = widthOfRows(await this.#sweep(stops));
      const isNoWider = width <= this.width;
      if (isNoWider) this.#useStops(earlier);
      else this.width = width;
      if (isNoWider || width === stated) break;
    }
  }

  /**
   * Scrolls across and back, and gathers each row's cells.
   * @param {number[]} stops
   */
  async #sweep(stops) {
    const across = /** @type {Element} */ (this.view.across);
    /** @type {Map<string, DrawnRow>} */
    const rows = new Map();
    /** @type {DrawnRow[]} */
    let first = [];
    const keyOf = (/** @type {DrawnRow} */ row) =>
      `${row.isHeader} ${row.index ?? Math.round(row.box?.top ?? 0)}`;
    const scrollAcross = async (/** @type {number} */ left) => {
      const changes = this.view.changes;
      if (Math.round(across.scrollLeft) === left) return;
      await this.view.scroll(across, { left });
      if (this.view.changes === changes || this.view.rows().some(isPlaceholder))
        await this.view.untilIdle();
    };
    // Cells that state their column can be gathered from either end.
    const isStated = this.view
      .rows()
      .every((row) => row.cells.every((cell) => cell.column !== null));
    for (const left of isStated && across.scrollLeft !== 0 ? stops.toReversed() : stops) {
      await scrollAcross(left);
      const drawn = this.view.rows();
      const pinned = isStated || left === 0 ? new Set() : pinnedStarts(first, drawn);
      if (left === 0) first = drawn;
      for (const row of drawn) {
        const whole = rows.get(keyOf(row)) ?? { ...row, cells: [] };
        rows.set(keyOf(row), whole);
        for (const cell of row.cells) {
          const isPinned = pinned.has(Math.round(cell.start));
          const start = cell.start + (isPinned ? 0 : Math.abs(across.scrollLeft));
          const known = whole.cells.find((other) =>
            isStated ? other.column === cell.column : Math.abs(other.start - start) < 3,
          );
          if (known) known.text = cell.text || known.text;
          else whole.cells.push({ ...cell, start });
        }
      }
    }
    const orderOf = (/** @type {DrawnCell} */ cell) => (isStated ? (cell.column ?? 0) : cell.start);
    for (const { cells } of rows.values()) cells.sort((a, b) => orderOf(a) - orderOf(b));
    return [...rows.values()];
  }
}
