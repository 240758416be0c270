// Reads all of a table, of which the page may draw only what is scrolled into view.

/** How long rows that should be there are waited for, with no sign that they are on their way. */
const LONGEST_BLANK = 2000;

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
  tableBeingRead.reading.view.giveUpAt = 0;
  await Promise.allSettled([tableBeingRead.done]);
}

class TableReading {
  #waitsForBlanks = true;
  #columns;

  /**
   * @param {Element} scope
   * @param {{rows: number, time: number}} limits
   */
  constructor(scope, limits) {
    this.view = new TableView(scope, limits.time);
    this.#columns = new ColumnSweep(this.view);
    this.mostRows = limits.rows;
    this.log = new RowLog(true);
  }

  read() {
    return this.view.whileScrolled(async () => {
      let stop = await this.#scrollThrough();
      if (stop === "misnumbered") {
        this.log = new RowLog(false);
        stop = await this.#scrollThrough();
      }
      if (!stop && this.view.changes === 0) stop = await this.#wheelThrough();
      return publishTable(this, stop);
    });
  }

  /** @returns {Promise<"rows" | "time" | "stalled" | "misnumbered" | null>} why it stopped early */
  async #scrollThrough() {
    const [{ down }, { log }] = [this.view, this];
    // A list that grows upwards has its start above 0.
    if (
      down &&
      (down.scrollTop !== 0 || getComputedStyle(down).flexDirection === "column-reverse")
    ) {
      await this.view.scroll(down, { top: -down.scrollHeight });
      await this.view.untilIdle();
    }
    await this.#columns.findStops();
    log.add(await this.#look());
    let [stride, fruitless] = [1, 0];
    while (down && log.size <= this.mostRows) {
      if (this.view.isLate) return "time";
      const [from, known] = [down.scrollTop, log.size];
      await this.view.scroll(down, { top: from + this.#nextStep(down, fruitless) * stride });
      const rows = await this.#look();
      if (rows.length > 0 && widthOfRows(rows) < this.#columns.width)
        return this.view.isLate ? "time" : "stalled";
      const outcome = log.add(rows);
      if (outcome === "misnumbered") return outcome;
      if (outcome === "gap") {
        stride /= 2;
        if (stride < 1 / 64) return "stalled";
        await this.view.scroll(down, { top: from });
        continue;
      }
      fruitless = log.size > known ? 0 : fruitless + 1;
      const isAtEnd =
        down.scrollTop + down.clientHeight >= down.scrollHeight - 1 || down.scrollTop === from;
      if (fruitless === 0 || (!isAtEnd && this.#hasRowsAhead(down))) continue;
      if (this.view.isLate) return "time";
      if (this.#showsBlank(down)) return "stalled";
      if (isAtEnd || fruitless > 1 || this.#hasPassedTable(down)) break;
    }
    return log.size > this.mostRows ? "rows" : null;
  }

  /** Some lists clip their rows, and move them by the wheel alone. */
  async #wheelThrough() {
    const [first] = this.view.flowingRows();
    const around = lineageOf(first?.element ?? null)
      .slice(1)
      .filter((step) => encloses(this.view.scope, step));
    const port = around.find((step) => /hidden|clip/.test(getComputedStyle(step).overflowY));
    if (!port || !first?.box) return null;
    // The last turn is cut short by the end, and must not be too far off for its rows to be known.
    const step = Math.min(first.box.height * 4, port.clientHeight / 2);
    const [home] = this.view.seen([first]);
    let turns = 0;
    while (!this.view.isLate && (await this.#turnWheel(port, -step))) turns++;
    this.view.turned = 0;
    const log = new RowLog(true);
    log.add(await this.#look());
    if (!(await this.#turnWheel(port, step)) && turns === 0) return null;
    this.log = log;
    /** @type {"rows" | "time" | "stalled" | null} */
    let stop = null;
    do {
      if (log.add(await this.#look()) !== "added") stop = "stalled";
      else if (this.view.isLate) stop = "time";
      else if (log.size > this.mostRows) stop = "rows";
    } while (!stop && (await this.#turnWheel(port, step)));
    // The first turn up may have been cut short too, so the row that was on top tells the way back.
    const offsets = log
      .rows()
      .filter((row) => row.wording === home.wording)
      .map((row) => row.place - home.place);
    const back = offsets.find((offset) => offset > (turns - 1) * step) ?? turns * step;
    for (const turn of [-this.view.turned - step, turns > 0 ? back : 0])
      await this.#turnWheel(port, turn);
    return stop;
  }

  /**
   * Returns whether the rows moved.
   * @param {Element} port
   * @param {number} deltaY
   */
  async #turnWheel(port, deltaY) {
    const [before, { scope }] = [this.view.drawing(), this.view];
    // The page around it may have a use of its own for the wheel.
    const keepIn = (/** @type {Event} */ event) => event.stopPropagation();
    scope.addEventListener("wheel", keepIn);
    const wheel = new WheelEvent("wheel", {
      deltaY,
      bubbles: true,
      cancelable: true,
      composed: true,
    });
    (this.view.flowingRows()[0]?.element ?? port).dispatchEvent(wheel);
    scope.removeEventListener("wheel", keepIn);
    await this.view.untilQuiet();
    const hasMoved = this.view.changes > 0 && this.view.drawing() !== before;
    if (hasMoved) this.view.turned += deltaY;
    return hasMoved;
  }

  /**
   * As far as leaves the last drawn row in view, below any header that sticks.
   * @param {Element} scroller
   * @param {number} fruitless how many steps in a row have shown nothing new
   */
  #nextStep(scroller, fruitless) {
    const view = viewOfScroller(scroller);
    const last = this.view.flowingRows().at(-1)?.box;
    if (!last) return view.height * 0.8;
    // What loads more may stand some way below the last row.
    const end =
      fruitless > 0 ? this.view.scope.getBoundingClientRect().bottom - view.y - view.height : 0;
    return Math.max(last.top - view.y - view.height * 0.15, view.height * 0.5, end);
  }

  /** @param {Element} scroller */
  #hasRowsAhead(scroller) {
    const view = viewOfScroller(scroller);
    return (this.view.flowingRows().at(-1)?.box?.bottom ?? 0) > view.y + view.height;
  }

  /** @param {Element} scroller */
  #hasPassedTable(scroller) {
    const view = viewOfScroller(scroller);
    return (
      !encloses(this.view.scope, scroller) &&
      this.view.scope.getBoundingClientRect().bottom < view.y + view.height
    );
  }

  /**
   * Whether the table keeps room below its last drawn row, with nothing in it.
   * @param {Element} scroller
   */
  #showsBlank(scroller) {
    const [view, rows] = [viewOfScroller(scroller), this.view.flowingRows()];
    const last = rows.at(-1);
    const left = scroller.scrollHeight - scroller.scrollTop - view.height;
    if (last && !last.box)
      return left > view.height && (statedRowsOf(this.view, this.log) ?? 0) > this.log.size;
    const isOwn = encloses(this.view.scope, scroller);
    const end = isOwn
      ? view.y + view.height + left
      : this.view.scope.getBoundingClientRect().bottom;
    const worded = rows.reduce((sum, { element }) => sum + deepTextLength(element), 0);
    const holdsOnlyRows = deepTextLength(isOwn ? scroller : this.view.scope) < worded * 1.2 + 200;
    // A scroller that has drawn rows anew keeps no room but for rows, and a little padding.
    const mostRoom = isOwn && this.view.changes > 0 ? TALLEST_EMPTY_ROW : view.height * 1.5;
    const room = end - (last?.box?.bottom ?? view.y);
    return this.view.scope !== pageRoot() && holdsOnlyRows && room > mostRoom;
  }

  /** The rows at this scroll position, once the page has drawn them, with all of their columns. */
  async #look() {
    const isReady = () => {
      const rows = this.view.seen(this.view.rows()).filter((row) => !row.isHeader);
      const fresh = rows.filter((row) => !this.log.isBehind(row));
      const isAlike = (/** @type {SeenRow} */ row, /** @type {number} */ at) =>
        row.wording === fresh[at - 1]?.wording;
      return fresh.length > 0 && !rows.some(isPlaceholder) && !fresh.some(isAlike);
    };
    if (
      this.view.beganAt > 0 &&
      (this.view.pending().some((work) => work !== "timer") || !isReady())
    ) {
      await this.view.untilIdle();
      await this.#untilFilled();
    }
    return this.view.seen(await this.#columns.wholeRows());
  }

  /** Rows may come by a way that the hook does not follow. After one wait in vain there is no other. */
  async #untilFilled() {
    const isLacking = () => {
      const rows = this.view.seen(this.view.rows()).filter((row) => !row.isHeader);
      const hasNew = rows.some((row) => !this.log.isBehind(row));
      return (
        (this.view.changes > 0 && rows.some(isLoadingRow)) ||
        (!hasNew && this.view.down !== null && this.#showsBlank(this.view.down))
      );
    };
    const giveUpAt = performance.now() + LONGEST_BLANK;
    while (this.#waitsForBlanks && !this.view.isLate && runsScripts() && isLacking()) {
      this.#waitsForBlanks = performance.now() < giveUpAt;
      const changes = this.view.changes;
      await pause(30);
      await this.view.untilQuiet();
      if (this.view.changes > changes) this.view.lag ??= 0;
    }
  }
}
