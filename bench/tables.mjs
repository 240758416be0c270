// Figures as Markdown.

/**
 * @typedef {import("./statistics.mjs").Measure} Measure
 * @typedef {import("./statistics.mjs").Series} Series
 */

export const NO_FIGURE = "–";

/** @type {Record<Measure, string>} */
const UNITS = { ms: "ms", characters: "characters", calls: "calls", megabytes: "MB" };

/** @param {string[]} head @param {string[][]} rows */
export function table(head, rows) {
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 20 ? 1 : 0 });
}

/** @param {number} value @param {Measure} measure */
export function amount(value, measure) {
  if (Number.isNaN(value)) return NO_FIGURE;
  return value === 1 && measure === "calls" ? "1 call" : `${number(value)} ${UNITS[measure]}`;
}

/** @param {number} value */
export const ratio = (value) => (Number.isNaN(value) ? NO_FIGURE : value.toFixed(2));

/** @param {number} value @param {number} most */
export function verdict(value, most) {
  if (Number.isNaN(value)) return NO_FIGURE;
  return value <= most ? "yes" : "**no**";
}

/**
 * The median of each measure, with the quartiles of those that vary.
 * @param {Series} series @param {Measure[]} measures
 */
export function summary(series, measures) {
  if (series.hasFailed) return "**failed**";
  if (series.samples.length === 0) return NO_FIGURE;
  const figures = measures.map((measure) => {
    const median = amount(series.median(measure), measure);
    if (measure === "characters" || measure === "calls") return median;
    const [low, high] = [0.25, 0.75].map((fraction) => number(series.quantile(measure, fraction)));
    return low === high ? median : `${median} (${low}–${high})`;
  });
  return figures.join(", ");
}
