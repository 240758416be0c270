/**
 * A sample has those of these that its work has.
 * @typedef {Partial<Record<Measure, number>>} Sample
 * @typedef {"ms" | "characters" | "calls" | "megabytes"} Measure
 */

/** The samples of one piece of work. One failure spoils them all, so it cannot improve a median. */
export class Series {
  /** @type {Sample[]} */
  samples = [];
  hasFailed = false;

  /** NaN if there is no figure to trust. @param {Measure} measure */
  median(measure) {
    return this.quantile(measure, 0.5);
  }

  /** Interpolates between samples. @param {Measure} measure @param {number} fraction */
  quantile(measure, fraction) {
    const sorted = this.samples.flatMap((sample) => sample[measure] ?? []).sort((a, b) => a - b);
    if (this.hasFailed || sorted.length === 0) return Number.NaN;
    const place = (sorted.length - 1) * fraction;
    const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
    return below + (above - below) * (place % 1);
  }
}

/**
 * The order of one round: each item goes first in turn.
 * @template Item
 * @param {Item[]} items @param {number} round
 */
export function rotated(items, round) {
  const first = round % items.length;
  return [...items.slice(first), ...items.slice(0, first)];
}
