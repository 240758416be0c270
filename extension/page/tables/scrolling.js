// Reads all of a table, of which the page may draw only what is scrolled into view.

/** @typedef {DrawnRow & {place: number, height: number, wording: string, level: number | null, isCollapsed: boolean}} SeenRow */

/** Attributes by which lists number their rows. Only the first is sure to follow their order. */
const ROW_NUMBERS = ["aria-rowindex", "data-index", "data-row-index", "data-rowindex"];
const LONGEST_ROW_REQUEST = 10_000;
const LONGEST_ROW_TIMER = 1500;
/** How long rows that should be there are waited for, with no sign that they are on their way. */
const LONGEST_BLANK = 2000;
/** A table that takes longer to show a scroll is one that draws late. */
const LONGEST_PROMPT_DRAWING = 150;
/** A text that differs counts as much as a row that is this many rows from its place. */
const MISMATCH_COST = 10;

/** @type {{reading: TableReading, done: Promise<unknown>} | null} */
let tableBeingRead = null;

/**
 * @param {number | null} id
 * @param {{rows: number, time: number}} limits
 */
async function readTable(id, limits) {
  await stopReadingTable();
  // With room for its headers, and to see that there are more.
  Object.assign(tableScan, { mostRows: limits.rows + 100, texts: new WeakMap() });
  const reading = new TableReading(tableScopeOf(id === null ? pageRoot() : elementOf(id)), limits);
  const done = reading.read();
  tableBeingRead = { reading, done };
  return done.finally(() => {
    tableBeingRead = null;
  });
}

/** Returns once the scroll position is back. The reading's own caller gets its outcome. */
async function stopReadingTable() {
  if (!tableBeingRead) return;
  tableBeingRead.reading.giveUpAt = 0;
  await Promise.allSettled([tableBeingRead.done]);
}

class TableReading {
  /** Counts the changes in the table. */
  #changes = 0;
  #hasPageChanged = false;
  #observer = new MutationObserver((records) => {
    const holder = parentOf(this.scope) ?? this.scope;
    const isElsewhere = (/** @type {MutationRecord} */ { target }) =>
      target.getRootNode() === document && !holder.contains(target);
    this.#hasPageChanged ||= records.some(isElsewhere);
    if (!records.every(isElsewhere)) this.#changes++;
  });
  /** How far the wheel has been turned, for a list that has no scroller. */
  #turned = 0;
  /** @type {{changes: number, rows: DrawnRow[], top: number} | null} */
  #drawn = null;
  /** @type {number[]} The scroll positions that show all columns, if no one does. */
  #columnStops = [];
  #beganAt = 0;
  #waitsForBlanks = true;
  /** @type {number | null} For a table that is drawn late: the longest that it has taken. */
  #lag = null;
  /** How many columns a sweep across has found. */
  #width = 0;

  /**
   * @param {Element} scope
   * @param {{rows: number, time: number}} limits
   */
  constructor(scope, limits) {
    this.lineage = lineageOf(scope);
    this.mostRows = limits.rows;
    this.giveUpAt = performance.now() + limits.time;
    const rows = drawnRowsIn(scope);
    this.down = rowScrollerOf(scope, rows, "y");
    this.across = rowScrollerOf(scope, rows, "x");
    this.#drawn = { changes: 0, rows, top: this.down?.scrollTop ?? 0 };
    this.log = new RowLog(true);
    if (rows.some((row) => !row.box) && runsScripts()) this.#lag = 0;
  }

  /** A page may build the table anew each time that it scrolls. */
  get scope() {
    return this.lineage.find((step) => step.isConnected) ?? pageRoot();
  }

  get isLate() {
    return performance.now() > this.giveUpAt;
  }

  async read() {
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
      let stop = await this.#scrollThrough();
      if (stop === "misnumbered") {
        this.log = new RowLog(false);
        stop = await this.#scrollThrough();
      }
      if (!stop && this.#changes === 0) stop = await this.#wheelThrough();
      return this.#publish(stop);
    } finally {
      // Rows that are measured anew may push the first attempt off.
      for (let attempt = 0; attempt < (this.#changes > 0 ? 2 : 1); attempt++) {
        for (const { scroller, left, top } of places) await this.#scroll(scroller, { left, top });
        if (this.#changes > 0) await this.#untilIdle();
      }
      this.#observer.disconnect();
      // Rows that were only drawn anew are no news for the next reply.
      if (this.#changes > 0 && !this.#hasPageChanged) endAction(false);
      else askHook("end");
    }
  }

  /** @returns {Promise<"rows" | "time" | "stalled" | "misnumbered" | null>} why it stopped early */
  async #scrollThrough() {
    const { down, log } = this;
    // A list that grows upwards has its start above 0.
    if (
      down &&
      (down.scrollTop !== 0 || getComputedStyle(down).flexDirection === "column-reverse")
    ) {
      await this.#scroll(down, { top: -down.scrollHeight });
      await this.#untilIdle();
    }
    await this.#findColumnStops();
    log.add(await this.#look());
    let [stride, fruitless] = [1, 0];
    while (down && log.size <= this.mostRows) {
      if (this.isLate) return "time";
      const [from, known] = [down.scrollTop, log.size];
      await this.#scroll(down, { top: from + this.#nextStep(down, fruitless) * stride });
      const rows = await this.#look();
      if (rows.length > 0 && widthOfRows(rows) < this.#width)
        return this.isLate ? "time" : "stalled";
      const outcome = log.add(rows);
      if (outcome === "misnumbered") return outcome;
      if (outcome === "gap") {
        stride /= 2;
        if (stride < 1 / 64) return "stalled";
        await this.#scroll(down, { top: from });
        continue;
      }
      fruitless = log.size > known ? 0 : fruitless + 1;
      const isAtEnd =
        down.scrollTop + down.clientHeight >= down.scrollHeight - 1 || down.scrollTop === from;
      if (fruitless === 0 || (!isAtEnd && this.#hasRowsAhead(down))) continue;
      if (this.isLate) return "time";
      if (this.#showsBlank(down)) return "stalled";
      if (isAtEnd || fruitless > 1 || this.#hasPassedTable(down)) break;
    }
    return log.size > this.mostRows ? "rows" : null;
  }

  /** Some lists clip their rows, and move them by the wheel alone. */
  async #wheelThrough() {
    const [first] = this.#flowingRows();
    const around = lineageOf(first?.element ?? null)
      .slice(1)
      .filter((step) => encloses(this.scope, step));
    const port = around.find((step) => /hidden|clip/.test(getComputedStyle(step).overflowY));
    if (!port || !first?.box) return null;
    // The last turn is cut short by the end, and must not be too far off for its rows to be known.
    const step = Math.min(first.box.height * 4, port.clientHeight / 2);
    const [home] = this.#seen([first]);
    let turns = 0;
    while (!this.isLate && (await this.#turnWheel(port, -step))) turns++;
    this.#turned = 0;
    const log = new RowLog(true);
    log.add(await this.#look());
    if (!(await this.#turnWheel(port, step)) && turns === 0) return null;
    this.log = log;
    /** @type {"rows" | "time" | "stalled" | null} */
    let stop = null;
    do {
      if (log.add(await this.#look()) !== "added") stop = "stalled";
      else if (this.isLate) stop = "time";
      else if (log.size > this.mostRows) stop = "rows";
    } while (!stop && (await this.#turnWheel(port, step)));
    // The first turn up may have been cut short too, so the row that was on top tells the way back.
    const offsets = log
      .rows()
      .filter((row) => row.wording === home.wording)
      .map((row) => row.place - home.place);
    const back = offsets.find((offset) => offset > (turns - 1) * step) ?? turns * step;
    for (const turn of [-this.#turned - step, turns > 0 ? back : 0])
      await this.#turnWheel(port, turn);
    return stop;
  }

  /**
   * Returns whether the rows moved.
   * @param {Element} port
   * @param {number} deltaY
   */
  async #turnWheel(port, deltaY) {
    const [before, { scope }] = [this.#drawing(), this];
    // The page around it may have a use of its own for the wheel.
    const keepIn = (/** @type {Event} */ event) => event.stopPropagation();
    scope.addEventListener("wheel", keepIn);
    const wheel = new WheelEvent("wheel", {
      deltaY,
      bubbles: true,
      cancelable: true,
      composed: true,
    });
    (this.#flowingRows()[0]?.element ?? port).dispatchEvent(wheel);
    scope.removeEventListener("wheel", keepIn);
    await this.#untilQuiet();
    const hasMoved = this.#changes > 0 && this.#drawing() !== before;
    if (hasMoved) this.#turned += deltaY;
    return hasMoved;
  }

  /**
   * As far as leaves the last drawn row in view, below any header that sticks.
   * @param {Element} scroller
   * @param {number} fruitless how many steps in a row have shown nothing new
   */
  #nextStep(scroller, fruitless) {
    const view = viewOfScroller(scroller);
    const last = this.#flowingRows().at(-1)?.box;
    if (!last) return view.height * 0.8;
    // What loads more may stand some way below the last row.
    const end =
      fruitless > 0 ? this.scope.getBoundingClientRect().bottom - view.y - view.height : 0;
    return Math.max(last.top - view.y - view.height * 0.15, view.height * 0.5, end);
  }

  /** @param {Element} scroller */
  #hasRowsAhead(scroller) {
    const view = viewOfScroller(scroller);
    return (this.#flowingRows().at(-1)?.box?.bottom ?? 0) > view.y + view.height;
  }

  /** @param {Element} scroller */
  #hasPassedTable(scroller) {
    const view = viewOfScroller(scroller);
    return (
      !encloses(this.scope, scroller) &&
      this.scope.getBoundingClientRect().bottom < view.y + view.height
    );
  }

  /**
   * Whether the table keeps room below its last drawn row, with nothing in it.
   * @param {Element} scroller
   */
  #showsBlank(scroller) {
    const [view, rows] = [viewOfScroller(scroller), this.#flowingRows()];
    const last = rows.at(-1);
    const left = scroller.scrollHeight - scroller.scrollTop - view.height;
    if (last && !last.box) return left > view.height && (this.#statedRows() ?? 0) > this.log.size;
    const isOwn = encloses(this.scope, scroller);
    const end = isOwn ? view.y + view.height + left : this.scope.getBoundingClientRect().bottom;
    const worded = rows.reduce((sum, { element }) => sum + deepTextLength(element), 0);
    const holdsOnlyRows = deepTextLength(isOwn ? scroller : this.scope) < worded * 1.2 + 200;
    // A scroller that has drawn rows anew keeps no room but for rows, and a little padding.
    const mostRoom = isOwn && this.#changes > 0 ? TALLEST_EMPTY_ROW : view.height * 1.5;
    const room = end - (last?.box?.bottom ?? view.y);
    return this.scope !== pageRoot() && holdsOnlyRows && room > mostRoom;
  }

  /**
   * @param {Element} scroller
   * @param {ScrollToOptions} place
   */
  async #scroll(scroller, place) {
    // The hook then counts what the scrolling starts as work to wait for, but not for long.
    if (this.#pending().length === 0 || performance.now() > this.#beganAt + LONGEST_ROW_TIMER) {
      askHook("begin");
      this.#beganAt = performance.now();
    }
    const [from, began] = [positionOf(scroller), performance.now()];
    const before = this.#lag === null ? "" : this.#drawing();
    scroller.scrollTo({ ...place, behavior: "instant" });
    await this.#untilQuiet();
    const { x, y } = positionOf(scroller);
    if (this.#lag === null || (x === from.x && y === from.y)) return;
    // The hook loses sight of a timer that the page starts again and again.
    const giveUpAt = began + (this.#lag === 0 ? LONGEST_ROW_TIMER : this.#lag * 2 + 100);
    while (this.#drawing() === before && !this.isLate && performance.now() < giveUpAt)
      await pause(15);
    if (this.#drawing() === before) return;
    this.#lag = Math.max(this.#lag, performance.now() - began);
    await this.#untilQuiet();
  }

  /** Equal as long as the same rows and columns are drawn, wherever they are scrolled to. */
  #drawing() {
    const rows = this.#seen(this.#rows()).filter(
      (row) => !row.isHeader && !Number.isNaN(row.place),
    );
    const placeOf = (/** @type {SeenRow} */ row) => row.index ?? (row.box && Math.round(row.place));
    return rows
      .map((row) => `${placeOf(row)} ${row.cells.at(-1)?.column} ${row.wording}`)
      .join("\n");
  }

  #pending() {
    return textsIn(askHook("pending"));
  }

  /** A grid draws its rows over several frames. One whose cells tick is never quiet. */
  async #untilQuiet() {
    for (let frames = 0, seen = -1; frames < 8 && seen !== this.#changes; frames++) {
      seen = this.#changes;
      await nextFrame();
      await nextTask();
    }
  }

  /** Waits for the requests and timers that the scrolling started. */
  async #untilIdle() {
    const began = performance.now();
    const isAwaited = (/** @type {string} */ work) =>
      performance.now() < began + (work === "timer" ? LONGEST_ROW_TIMER : LONGEST_ROW_REQUEST);
    do {
      while (!this.isLate && this.#pending().some(isAwaited)) await pause(15);
      await this.#untilQuiet();
    } while (!this.isLate && this.#pending().some(isAwaited));
  }

  /** The rows that are drawn. A large table that stays as it is, is read once. */
  #rows() {
    const top = this.down?.scrollTop ?? 0;
    if (this.#drawn?.changes !== this.#changes || this.#columnStops.length > 0)
      this.#drawn = { changes: this.#changes, rows: drawnRowsIn(this.scope), top };
    if (this.#drawn.top !== top) {
      const boxOf = (/** @type {DrawnRow} */ row) =>
        row.box && (boxesOf(row.element)[0] ?? row.box);
      this.#drawn = {
        ...this.#drawn,
        top,
        rows: this.#drawn.rows.map((row) => ({ ...row, box: boxOf(row) })),
      };
    }
    return this.#drawn.rows;
  }

  #flowingRows() {
    const rows = this.#drawn?.rows ?? [];
    // The last few are enough to find one that moves.
    const pinned = new Set(rows.slice(-20).filter((row) => isPinnedRow(row, this.down)));
    return rows.filter((row) => !row.isHeader && !pinned.has(row));
  }

  /** The rows at this scroll position, once the page has drawn them, with all of their columns. */
  async #look() {
    const isReady = () => {
      const rows = this.#seen(this.#rows()).filter((row) => !row.isHeader);
      const fresh = rows.filter((row) => !this.log.isBehind(row));
      const isAlike = (/** @type {SeenRow} */ row, /** @type {number} */ at) =>
        row.wording === fresh[at - 1]?.wording;
      return fresh.length > 0 && !rows.some(isPlaceholder) && !fresh.some(isAlike);
    };
    if (this.#beganAt > 0 && (this.#pending().some((work) => work !== "timer") || !isReady())) {
      await this.#untilIdle();
      await this.#untilFilled();
    }
    if (this.#columnStops.length === 0) return this.#seen(this.#rows());
    const rows = await this.#sweep(this.#columnStops);
    if (widthOfRows(rows) >= this.#width) return this.#seen(rows);
    // Some columns were not drawn in time.
    this.#lag = LONGEST_ROW_TIMER;
    return this.#seen(await this.#sweep(this.#columnStops));
  }

  /** Rows may come by a way that the hook does not follow. After one wait in vain there is no other. */
  async #untilFilled() {
    const isLacking = () => {
      const rows = this.#seen(this.#rows()).filter((row) => !row.isHeader);
      const hasNew = rows.some((row) => !this.log.isBehind(row));
      return (
        (this.#changes > 0 && rows.some(isLoadingRow)) ||
        (!hasNew && this.down !== null && this.#showsBlank(this.down))
      );
    };
    const giveUpAt = performance.now() + LONGEST_BLANK;
    while (this.#waitsForBlanks && !this.isLate && runsScripts() && isLacking()) {
      this.#waitsForBlanks = performance.now() < giveUpAt;
      const changes = this.#changes;
      await pause(30);
      await this.#untilQuiet();
      if (this.#changes > changes) this.#lag ??= 0;
    }
  }

  /**
   * @param {DrawnRow[]} rows
   * @returns {SeenRow[]}
   */
  #seen(rows) {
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
      const isPinned = !isNumbered && this.#changes > 0 && isPinnedRow(row, this.down);
      return {
        ...row,
        index: isNumbered ? row.index : numbering ? wholeNumberIn(row.element, numbering) : null,
        place: isPinned ? Number.NaN : top + this.#turned,
        height: row.box?.height ?? share,
        wording: row.cells.map((cell) => cell.text).join("\t"),
        level: wholeNumberIn(row.element, "aria-level"),
        isCollapsed: row.element.getAttribute("aria-expanded") === "false",
      };
    });
  }

  /** Finds out whether scrolling across draws other columns, and by what steps none is skipped. */
  async #findColumnStops() {
    const { across } = this;
    if (!across || this.#columnStops.length > 0) return;
    const sign = getComputedStyle(across).direction === "rtl" ? -1 : 1;
    const end = across.scrollWidth - across.clientWidth;
    const stated = wholeNumberIn(tablesIn(this.scope)[0] ?? this.scope, "aria-colcount") ?? 0;
    const lag = this.#lag;
    // Columns that are said to be there are waited for, however late they are drawn.
    if (stated > widthOfRows(this.#rows())) this.#lag ??= 0;
    /** @type {string[]} */
    const wordings = [];
    for (const left of [end * sign, 0]) {
      await this.#scroll(across, { left });
      await this.#untilIdle();
      const cells = this.#rows()
        .slice(0, 3)
        .flatMap((row) => row.cells);
      wordings.push(cells.map((cell) => `${cell.column} ${cell.text}`).join());
    }
    this.#drawn = null;
    if (lag === null && (this.#lag ?? 0) < LONGEST_PROMPT_DRAWING) this.#lag = null;
    if (wordings[0] === wordings[1]) return;
    // Pinned columns leave only a part of the width to the others.
    for (const share of [0.85, 0.45, 0.2]) {
      const steps = Math.ceil(end / (across.clientWidth * share));
      const stops = Array.from({ length: steps + 1 }, (_, at) =>
        Math.round((sign * end * at) / steps),
      );
      const earlier = this.#columnStops;
      this.#columnStops = stops;
      const width = widthOfRows(await this.#sweep(stops));
      const isNoWider = width <= this.#width;
      if (isNoWider) this.#columnStops = earlier;
      else this.#width = width;
      if (isNoWider || width === stated) break;
    }
  }

  /**
   * Scrolls across and back, and gathers each row's cells.
   * @param {number[]} stops
   */
  async #sweep(stops) {
    const across = /** @type {Element} */ (this.across);
    /** @type {Map<string, DrawnRow>} */
    const rows = new Map();
    /** @type {DrawnRow[]} */
    let first = [];
    const keyOf = (/** @type {DrawnRow} */ row) =>
      `${row.isHeader} ${row.index ?? Math.round(row.box?.top ?? 0)}`;
    const scrollAcross = async (/** @type {number} */ left) => {
      const changes = this.#changes;
      if (Math.round(across.scrollLeft) === left) return;
      await this.#scroll(across, { left });
      if (this.#changes === changes || this.#rows().some(isPlaceholder)) await this.#untilIdle();
    };
    // Cells that state their column can be gathered from either end.
    const isStated = this.#rows().every((row) => row.cells.every((cell) => cell.column !== null));
    for (const left of isStated && across.scrollLeft !== 0 ? stops.toReversed() : stops) {
      await scrollAcross(left);
      const drawn = this.#rows();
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

  /** How many rows the page says that the table has, its headers aside. */
  #statedRows() {
    const { scope } = this;
    const counted = [scope, ...scope.querySelectorAll("[aria-rowcount]")].map((each) =>
      wholeNumberIn(each, "aria-rowcount"),
    );
    const all = counted.find((count) => count !== null);
    const row = this.#drawn?.rows.at(-1)?.element;
    if (all !== undefined) return Math.max(all - this.log.headers.length, 0);
    return row && !row.hasAttribute("aria-level") ? wholeNumberIn(row, "aria-setsize") : null;
  }

  /** @param {string | null} stop */
  #publish(stop) {
    const [table = this.scope] = tablesIn(this.scope).filter(
      (each) => !isInCanvas(each) || each.hasAttribute("role"),
    );
    const body = this.log.rows().slice(0, this.mostRows);
    const rows = withoutEmptyColumns([...this.log.headers, ...body]);
    const columnOf = columnFinder(rows, this.#columnStops.length > 0);
    const levels = body.map((row) => row.level ?? 1);
    const line = lineOf(table, roleOf(table) || "group");
    return {
      node: publish({ ...line, hint: line.name ? undefined : hintOf(table) }),
      rows: rows.map(({ cells }) =>
        cells.map((cell) => [cell.text.toWellFormed(), columnOf(cell), cell.columns, cell.rows]),
      ),
      headerRows: this.log.headers.length,
      levels: new Set(levels).size > 1 ? levels : null,
      statedRows: this.#statedRows(),
      statedColumns: wholeNumberIn(table, "aria-colcount"),
      isPaged: hasOtherPages(this.scope),
      collapsed: body.filter((row) => row.isCollapsed).length,
      stop,
    };
  }
}
