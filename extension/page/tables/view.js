// What a table draws at present: scrolling it, waiting for it, and the rows that it then shows.

/** @typedef {DrawnRow & {place: number, height: number, wording: string, level: number | null, isCollapsed: boolean}} SeenRow */

/** Attributes by which lists number their rows. Only the first is sure to follow their order. */
const ROW_NUMBERS = ["aria-rowindex", "data-index", "data-row-index", "data-rowindex"];
const LONGEST_ROW_REQUEST = 10_000;
const LONGEST_ROW_TIMER = 1500;

class TableView {
  /** Counts the changes in the table. */
  changes = 0;
  #hasPageChanged = false;
  #observer = new MutationObserver((records) => {
    const holder = parentOf(this.scope) ?? this.scope;
    const isElsewhere = (/** @type {MutationRecord} */ { target }) =>
      target.getRootNode() === document && !holder.contains(target);
    this.#hasPageChanged ||= records.some(isElsewhere);
    if (!records.every(isElsewhere)) this.changes++;
  });
  /** How far the wheel has been turned, for a list that has no scroller. */
  turned = 0;
  /** @type {{changes: number, rows: DrawnRow[], top: number} | null} */
  drawn = null;
  /** Whether scrolling across draws other columns. */
  drawsColumnsInTurn = false;
  beganAt = 0;
  /** @type {number | null} For a table that is drawn late: the longest that it has taken. */
  lag = null;

  /**
   * @param {Element} scope
   * @param {number} time in milliseconds
   */
  constructor(scope, time) {
    this.lineage = lineageOf(scope);
    this.giveUpAt = performance.now() + time;
    const rows = drawnRowsIn(scope);
    this.down = rowScrollerOf(scope, rows, "y");
    this.across = rowScrollerOf(scope, rows, "x");
    this.drawn = { changes: 0, rows, top: this.down?.scrollTop ?? 0 };
    if (rows.some((row) => !row.box) && runsScripts()) this.lag = 0;
  }

  /** A page may build the table anew each time that it scrolls. */
  get scope() {
    return this.lineage.find((step) => step.isConnected) ?? pageRoot();
  }

  get isLate() {
    return performance.now() > this.giveUpAt;
  }

  /**
   * Follows the table's changes while a job scrolls it, and then scrolls it back.
   * @template T
   * @param {() => Promise<T>} job
   */
  async whileScrolled(job) {
    const scrollers = [this.down, this.across].filter((scroller) => scroller !== null);
    const places = scrollers.map((scroller) => ({
      scroller,
      left: scroller.scrollLeft,
      top: scroller.scrollTop,
    }));
    const options = { subtree: true, childList: true, characterData: true, attributes: true };
    for (const root of [document, rootOf(this.scope), ...shadowRootsUnder(this.scope)])
      this.#observer.observe(root, options);
    try {
      return await job();
    } finally {
      // Rows that are measured anew may push the first attempt off.
      for (let attempt = 0; attempt < (this.changes > 0 ? 2 : 1); attempt++) {
        for (const { scroller, left, top } of places) await this.scroll(scroller, { left, top });
        if (this.changes > 0) await this.untilIdle();
      }
      this.#observer.disconnect();
      // Rows that were only drawn anew are no news for the next reply.
      if (this.changes > 0 && !this.#hasPageChanged) endAction(false);
      else askHook("end");
    }
  }

  /**
   * @param {Element} scroller
   * @param {ScrollToOptions} place
   */
  async scroll(scroller, place) {
    // The hook then counts what the scrolling starts as work to wait for, but not for long.
    if (this.pending().length === 0 || performance.now() > this.beganAt + LONGEST_ROW_TIMER) {
      askHook("begin");
      this.beganAt = performance.now();
    }
    const [from, began] = [positionOf(scroller), performance.now()];
    const before = this.lag === null ? "" : this.drawing();
    scroller.scrollTo({ ...place, behavior: "instant" });
    await this.untilQuiet();
    const { x, y } = positionOf(scroller);
    if (this.lag === null || (x === from.x && y === from.y)) return;
    // The hook loses sight of a timer that the page starts again and again.
    const giveUpAt = began + (this.lag === 0 ? LONGEST_ROW_TIMER : this.lag * 2 + 100);
    while (this.drawing() === before && !this.isLate && performance.now() < giveUpAt)
      await pause(15);
    if (this.drawing() === before) return;
    this.lag = Math.max(this.lag, performance.now() - began);
    await this.untilQuiet();
  }

  /** Equal as long as the same rows and columns are drawn, wherever they are scrolled to. */
  drawing() {
    const rows = this.seen(this.rows()).filter((row) => !row.isHeader && !Number.isNaN(row.place));
    const placeOf = (/** @type {SeenRow} */ row) => row.index ?? (row.box && Math.round(row.place));
    return rows
      .map((row) => `${placeOf(row)} ${row.cells.at(-1)?.column} ${row.wording}`)
      .join("\n");
  }

  pending() {
    return textsIn(askHook("pending"));
  }

  /** A grid draws its rows over several frames. One whose cells tick is never quiet. */
  async untilQuiet() {
    for (let frames = 0, seen = -1; frames < 8 && seen !== this.changes; frames++) {
      seen = this.changes;
      await nextFrame();
      await nextTask();
    }
  }

  /** Waits for the requests and timers that the scrolling started. */
  async untilIdle() {
    const began = performance.now();
    const isAwaited = (/** @type {string} */ work) =>
      performance.now() < began + (work === "timer" ? LONGEST_ROW_TIMER : LONGEST_ROW_REQUEST);
    do {
      while (!this.isLate && this.pending().some(isAwaited)) await pause(15);
      await this.untilQuiet();
    } while (!this.isLate && this.pending().some(isAwaited));
  }

  /** The rows that are drawn. A large table that stays as it is, is read once. */
  rows() {
    const top = this.down?.scrollTop ?? 0;
    if (this.drawn?.changes !== this.changes || this.drawsColumnsInTurn)
      this.drawn = { changes: this.changes, rows: drawnRowsIn(this.scope), top };
    if (this.drawn.top !== top) {
      const boxOf = (/** @type {DrawnRow} */ row) =>
        row.box && (boxesOf(row.element)[0] ?? row.box);
      this.drawn = {
        ...this.drawn,
        top,
        rows: this.drawn.rows.map((row) => ({ ...row, box: boxOf(row) })),
      };
    }
    return this.drawn.rows;
  }

  flowingRows() {
    const rows = this.drawn?.rows ?? [];
    // The last few are enough to find one that moves.
    const pinned = new Set(rows.slice(-20).filter((row) => isPinnedRow(row, this.down)));
    return rows.filter((row) => !row.isHeader && !pinned.has(row));
  }

  /**
   * @param {DrawnRow[]} rows
   * @returns {SeenRow[]}
   */
  seen(rows) {
    const origin = this.down ? viewOfScroller(this.down).y - this.down.scrollTop : 0;
    const body = rows.filter((row) => !row.isHeader);
    const isRising = (/** @type {string} */ name) =>
      body.every(
        (row, at) =>
          (wholeNumberIn(row.element, name) ?? -1) >
          (at > 0 ? (wholeNumberIn(body[at - 1].element, name) ?? 0) : -1),
      );
    const numbering = ROW_NUMBERS.slice(1).find(isRising);
    const numbers = body.map((row) => row.index);
    const isNumbered = !numbers.includes(null) && new Set(numbers).size === numbers.length;
    // Rows without boxes are taken to fill the view.
    const share = (this.down?.clientHeight ?? 0) / Math.max(body.length, 1);
    return rows.map((row, at) => {
      const top = row.box ? row.box.top - origin : (this.down?.scrollTop ?? 0) + at * share;
      const isPinned = !isNumbered && this.changes > 0 && isPinnedRow(row, this.down);
      return {
        ...row,
        index: isNumbered ? row.index : numbering ? wholeNumberIn(row.element, numbering) : null,
        place: isPinned ? Number.NaN : top + this.turned,
        height: row.box?.height ?? share,
        wording: row.cells.map((cell) => cell.text).join("\t"),
        level: wholeNumberIn(row.element, "aria-level"),
        isCollapsed: row.element.getAttribute("aria-expanded") === "false",
      };
    });
  }
}
