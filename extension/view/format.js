// Times, durations and counts in the page's language, and text that must hide nothing.

import { element } from "./dom.js";
import { say } from "./messages.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** @type {Map<string, any>} */
const formatters = new Map();

/**
 * Making a formatter takes far longer than using one.
 * @template Options, Formatter
 * @param {new (language: string, options: Options) => Formatter} Kind
 * @param {Options} options
 * @returns {Formatter}
 */
function formatter(Kind, options) {
  const key = Kind.name + JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Kind(document.documentElement.lang, options));
  return formatters.get(key);
}

/**
 * @param {number} value
 * @param {string} unit
 */
function amount(value, unit) {
  const digits = { maximumFractionDigits: value < 10 ? 1 : 0 };
  return formatter(Intl.NumberFormat, { style: "unit", unit, ...digits }).format(value);
}

/** @param {number} time */
export function duration(time) {
  if (time < SECOND) return amount(time, "millisecond");
  return time < 2 * MINUTE ? amount(time / SECOND, "second") : amount(time / MINUTE, "minute");
}

/**
 * `1:05`
 * @param {number} time
 */
export function countdown(time) {
  const seconds = Math.max(Math.ceil(time / SECOND), 0);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} count */
export function actionCount(count) {
  return say(count === 1 ? "oneAction" : "actions", formatter(Intl.NumberFormat, {}).format(count));
}

/**
 * @param {Date} date
 * @param {Intl.DateTimeFormatOptions} options
 */
function written(date, options) {
  return formatter(Intl.DateTimeFormat, options).format(date);
}

/** @param {number} age */
function ago(age) {
  if (age < 10 * SECOND) return say("justNow");
  /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
  const units = [
    ["day", DAY],
    ["hour", HOUR],
    ["minute", MINUTE],
  ];
  const [unit, length] = units.find(([, length]) => age >= length) ?? ["second", SECOND];
  const style = /** @type {const} */ ("short");
  return formatter(Intl.RelativeTimeFormat, { style }).format(-Math.floor(age / length), unit);
}

/** @type {Record<string, (date: Date, age: number) => string>} */
const TIME_STYLES = {
  session: (date, age) => (age < 30 * DAY ? ago(age) : written(date, { dateStyle: "medium" })),
  event: (date, age) =>
    age < DAY ? ago(age) : written(date, { dateStyle: "medium", timeStyle: "short" }),
  clock: (date) => {
    const isToday = date.toDateString() === new Date().toDateString();
    return written(date, { dateStyle: isToday ? undefined : "medium", timeStyle: "medium" });
  },
};

/**
 * @param {number | undefined} timestamp
 * @param {"session" | "event" | "clock"} style
 */
export function timeElement(timestamp, style) {
  const date = new Date(timestamp || Number.NaN);
  if (Number.isNaN(date.getTime())) return undefined;
  const title = written(date, { dateStyle: "full", timeStyle: "medium" });
  const time = element("time", { datetime: date.toISOString(), title, "data-style": style });
  refresh(time);
  return time;
}

/** @param {HTMLTimeElement} time */
function refresh(time) {
  const date = new Date(time.dateTime);
  const text = TIME_STYLES[time.dataset.style ?? "clock"](date, Date.now() - date.getTime());
  if (time.textContent !== text) time.textContent = text;
}

export function keepTimesFresh() {
  setInterval(() => document.querySelectorAll("time").forEach(refresh), 10 * SECOND);
}

/**
 * Spells out the characters that would hide or reorder part of what is being approved.
 * @param {string} text
 */
export function visible(text) {
  const spelled = (/** @type {string} */ character) =>
    `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text.replace(/\n\s*\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spelled);
}
