// The rows that were seen while a table was scrolled, each once.

/** A text that differs counts as much as a row that is this many rows from its place. */
const MISMATCH_COST = 10;

/** The rows that have been seen, each once. */
class RowLog {
  /** @type {SeenRow[]} */
  headers = [];
  /** @type {Map<number, SeenRow>} */
  #numbered = new Map();
  /** @type {SeenRow[]} Those without numbers, from the top. */
  #placed = [];
  /** @type {Map<string, {row: SeenRow, before: number}>} Those that stay in view, by their text. */
  #pinned = new Map();
  /** @type {boolean | undefined} */
  #hasNumbers;

  /** @param {boolean} trustsNumbers */
  constructor(trustsNumbers) {
    this.trustsNumbers = trustsNumbers;
  }

  get size() {
    return this.#numbered.size + this.#placed.length + this.#pinned.size;
  }

  /** @param {SeenRow} row */
  isBehind(row) {
    if (this.#hasNumbers) return this.#numbered.has(row.index ?? -1);
    return !(row.place > (this.#placed.at(-1)?.place ?? Number.NEGATIVE_INFINITY) + 1);
  }

  /**
   * @param {SeenRow[]} seen
   * @returns {"added" | "gap" | "misnumbered"} with a gap before them, nothing is added
   */
  add(seen) {
    if (this.size === 0) this.headers = seen.filter((row) => row.isHeader);
    const rows = seen.filter((row) => !row.isHeader);
    if (rows.length === 0) return "added";
    const hasNumbers = rows.every((row) => row.index !== null);
    this.#hasNumbers ??= this.trustsNumbers && hasNumbers;
    if (!this.#hasNumbers) return this.#addByPlace(rows);
    return hasNumbers ? this.#addByNumber(rows) : "misnumbered";
  }

  /** @param {SeenRow[]} rows */
  #addByNumber(rows) {
    const known = (/** @type {number | null} */ index) => this.#numbered.get(index ?? -1);
    // A page may number the rows that it draws, and not those that it has.
    const isOther = (/** @type {SeenRow} */ row) => {
      const old = known(row.index);
      return old && old.wording !== row.wording && Math.abs(old.place - row.place) > row.height * 2;
    };
    if (rows.filter(isOther).length > rows.length / 2) return "misnumbered";
    // A pinned row is always known, so it is the first new one that must follow on.
    const fresh = rows
      .filter((row) => !known(row.index))
      .sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
    const [next] = fresh;
    const isAfterKnown = (/** @type {SeenRow} */ row) =>
      row.box &&
      next.box &&
      known(row.index) &&
      Math.abs(next.box.top - row.box.bottom) < next.box.height &&
      Math.abs((known(row.index)?.place ?? 0) - row.place) < 2;
    if (next && this.size > 0 && !known((next.index ?? 0) - 1) && !rows.some(isAfterKnown))
      return "gap";
    for (const row of rows)
      if (!known(row.index) || !isPlaceholder(row)) this.#numbered.set(row.index ?? 0, row);
    return "added";
  }

  /**
   * Rows that read alike are told apart by their places. Places shift where a list measures its
   * rows as they come, and then the texts tell.
   * @param {SeenRow[]} all
   */
  #addByPlace(all) {
    const [known, rows] = [this.#placed, all.filter((row) => !Number.isNaN(row.place))];
    const [first, last] = [rows[0], known.at(-1)];
    let start = known.length;
    if (first && last) {
      const height = Math.max(last.height, 8);
      const beyond = (first.place - last.place - height) / height;
      let least = MISMATCH_COST + Math.abs(beyond);
      for (let at = known.length - 1; at >= 0; at--) {
        const distance = Math.abs(known[at].place - first.place) / height;
        if (known[at].place < first.place && distance > least) break;
        if (distance >= least) continue;
        const shared = rows.slice(0, Math.min(known.length - at, 50));
        const differing = shared.filter((row, nth) => row.wording !== known[at + nth].wording);
        const cost = distance + (MISMATCH_COST * differing.length) / shared.length;
        if (cost < least) [start, least] = [at, cost];
      }
      if (start === known.length && beyond > 0.9) return "gap";
    }
    if (first) this.#placed = known.slice(0, start).concat(rows);
    let before = start;
    for (const row of all) {
      if (!Number.isNaN(row.place)) before++;
      else if (!this.#pinned.has(row.wording)) {
        const isLast = before === start + rows.length;
        this.#pinned.set(row.wording, { row, before: isLast ? Number.POSITIVE_INFINITY : before });
      }
    }
    return "added";
  }

  rows() {
    const numbered = [...this.#numbered].map(([before, row]) => ({ row, before }));
    const placed = this.#placed.map((row, at) => ({ row, before: at + 0.5 }));
    const all = [...numbered, ...placed, ...this.#pinned.values()];
    return all.sort((a, b) => a.before - b.before || 0).map(({ row }) => row);
  }
}
