// Counts how often the page has lately done the same thing.

/** Work that has not come again for this long is no longer a habit. */
const LONGEST_PERIOD = 15_000;
const MOST_TALLIED = 500;

/** @typedef {Map<string, {count: number, at: number}>} Tally */

/**
 * @param {Tally} tally
 * @param {string} item
 */
function countInTally(tally, item) {
  const entry = tally.get(item);
  return entry && native.now() - entry.at < LONGEST_PERIOD ? entry.count : 0;
}

/**
 * @param {Tally} tally
 * @param {string} item
 */
function addToTally(tally, item) {
  if (tally.size >= MOST_TALLIED) tally.clear();
  tally.set(item, { count: countInTally(tally, item) + 1, at: native.now() });
}
