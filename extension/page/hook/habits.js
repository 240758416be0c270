// Counts how often the page has lately done the same thing.

/** Work that has not come again for this long is no longer a habit. */
const LONGEST_PERIOD = 15_000;
const MOST_KINDS = 1000;

const workKinds = {
  /** @type {Record<string, WorkKind | undefined>} */
  bySignature: newTable(),
  count: 0,
  /** Rises when an action begins or ends. */
  period: 0,
};

/** Work that is the same each time: one callback with one delay, or one request. */
class WorkKind {
  #finishes = 0;
  #finishedAt = 0;
  #finishedInPeriod = 0;
  #repeats = 0;
  #repeatedAt = 0;

  /** @param {number} runs how often it may finish before it counts as repeating */
  constructor(runs) {
    this.runs = runs;
  }

  /**
   * How often it has finished since an action began or ended.
   * @param {number} now
   */
  #finishesAt(now) {
    const isRecent = now - this.#finishedAt < LONGEST_PERIOD;
    return isRecent && this.#finishedInPeriod === workKinds.period ? this.#finishes : 0;
  }

  /** @param {number} now */
  noteFinish(now) {
    this.#finishes = this.#finishesAt(now) + 1;
    this.#finishedAt = now;
    this.#finishedInPeriod = workKinds.period;
  }

  /** @param {number} now */
  isRepeating(now) {
    return this.#finishesAt(now) >= this.runs;
  }

  /**
   * The page has started it again by itself.
   * @param {number} now
   */
  noteRepeat(now) {
    this.#repeats = now - this.#repeatedAt < LONGEST_PERIOD ? this.#repeats + 1 : 1;
    this.#repeatedAt = now;
  }

  /** @param {number} now */
  isHabit(now) {
    return this.#repeats >= 2 && now - this.#repeatedAt < LONGEST_PERIOD;
  }
}

/**
 * @param {string} signature
 * @param {number} runs see `WorkKind`
 */
function kindOfWork(signature, runs) {
  const known = workKinds.bySignature[signature];
  if (known) return known;
  if (workKinds.count >= MOST_KINDS) keepOnlyHabits();
  const kind = new WorkKind(runs);
  workKinds.bySignature[signature] = kind;
  workKinds.count++;
  return kind;
}

function keepOnlyHabits() {
  const all = workKinds.bySignature;
  const now = native.now();
  workKinds.bySignature = newTable();
  workKinds.count = 0;
  for (const signature in all) {
    if (!all[signature]?.isHabit(now) || workKinds.count >= MOST_KINDS / 2) continue;
    workKinds.bySignature[signature] = all[signature];
    workKinds.count++;
  }
}
