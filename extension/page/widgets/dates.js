// Dates as people and pages write them, and fields that have a part for each number.

/** @typedef {{year: number, month: number, day: number}} Day its month counts from 1 */

/** @type {Map<string, number> | undefined} */
let monthsByName;

/** In English, and in the languages of the page and the browser. */
function monthNames() {
  if (monthsByName) return monthsByName;
  monthsByName = new Map([["sept", 9]]);
  const languages = ["en", navigator.language, document.documentElement.lang];
  const isTag = (/** @type {string} */ tag) => /^[a-z]{2,3}(-[a-z]{2}|-[a-z]{4})?$/i.test(tag);
  for (const language of languages.filter(isTag)) {
    for (const form of /** @type {const} */ (["long", "short"])) {
      for (const day of /** @type {const} */ ([undefined, "numeric"])) {
        const format = new Intl.DateTimeFormat(language, { month: form, day });
        for (let month = 1; month <= 12; month++) {
          const parts = format.formatToParts(new Date(2000, month - 1));
          const name = parts.find(({ type }) => type === "month")?.value.replace(".", "") ?? "";
          if (/^\p{L}+$/u.test(name)) monthsByName.set(name.toLowerCase(), month);
        }
      }
    }
  }
  return monthsByName;
}

/**
 * The months that a text names, in its order.
 * @param {string} text
 */
function monthsIn(text) {
  const named = (text.toLowerCase().match(/\p{L}+/gu) ?? []).flatMap(
    (word) => monthNames().get(word) ?? [],
  );
  const numbered = [...text.matchAll(/(\d{1,2})\s*[月월]|\d{4}[-./](\d{1,2})\b/g)].map(
    ([, one, other]) => Number(one ?? other),
  );
  return named.length > 0 ? named : numbered;
}

/**
 * A day that is written so that it can mean only one: `2030-01-31`, `31 January 2030`.
 * @param {string} text
 * @returns {Day | undefined}
 */
function parseDate(text) {
  const numbers = text.length < 50 ? (text.match(/\d+/g) ?? []) : [];
  const isYearFirst = /^\s*\d{4}\s*[-./年년]\s*\d{1,2}\s*[-./月월]\s*\d{1,2}\s*[日일.]?\s*$/.test(
    text,
  );
  const hasName = numbers.length === 2 && (text.match(/\p{L}{3,}/gu) ?? []).length <= 2;
  if (!isYearFirst && !hasName) return undefined;
  const [year, day] = isYearFirst
    ? [numbers[0], numbers[2]]
    : numbers.toSorted((a, b) => b.length - a.length);
  if (year?.length !== 4) return undefined;
  const month = isYearFirst ? Number(numbers[1]) : monthsIn(text)[0];
  const isReal = new Date(Number(year), month - 1, Number(day)).getMonth() === month - 1;
  return isReal ? { year: Number(year), month, day: Number(day) } : undefined;
}

/** @param {Day} day */
function isoOf(day) {
  return writeDate(day, "YYYY-MM-DD");
}

/**
 * @param {Day} date
 * @param {string} pattern such as `dd.mm.yyyy`
 */
function writeDate({ year, month, day }, pattern) {
  return pattern.replace(/y+|j{4}|a{4}|m+|d+|t{2}|j{2}/gi, (letters) => {
    if (/^(y|j{4}|a)/i.test(letters)) return String(year).slice(letters.length === 2 ? 2 : 0);
    return String(/^m/i.test(letters) ? month : day).padStart(letters.length, "0");
  });
}

/**
 * The pattern that a field's placeholder or label gives for a date.
 * @param {Element} field
 */
function datePatternOf(field) {
  const hints = `${field.getAttribute("placeholder")} ${nameOf(field, "textbox")}`;
  return /\b(?:(?:yyyy|yy|jjjj|aaaa|mm?|dd?|tt|jj)[-./ ]){2}(?:yyyy|yy|jjjj|aaaa|mm?|dd?)\b/i.exec(
    hints,
  )?.[0];
}

/**
 * Whether a text has the day's numbers, in any order.
 * @param {string} text
 * @param {Day} date
 */
function showsDate(text, { year, month, day }) {
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  const take = (/** @type {number} */ number) =>
    numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1).length > 0;
  const hasMonthName = /\p{L}{3}/u.test(text) && monthsIn(text).includes(month);
  const hasYear = () => take(year) || take(year % 100) || (hasMonthName && numbers.length === 0);
  return take(day) && (hasMonthName || take(month)) && hasYear();
}

/**
 * The parts of a date or time that each take their own number, by what they stand for.
 * @param {Element} element
 * @returns {Map<string, Element> | undefined}
 */
function datePartsIn(element) {
  const parts = [...queryDeep("[role=spinbutton]", element)].slice(0, 9).filter(isShown);
  /** @type {[string, RegExp, string][]} */
  const units = [
    ["year", /year|^y+$/i, "9999"],
    ["month", /month|^m+$/i, ""],
    ["day", /^day$|^day\b|^d+$/i, "28 29 30 31"],
    ["hour", /hour/i, "23"],
    ["minute", /minute/i, ""],
    ["half", /period|meridiem|am.pm/i, ""],
    ["second", /second/i, ""],
  ];
  const unitOf = (/** @type {Element} */ part) => {
    const names = [part.getAttribute("data-type"), part.getAttribute("aria-label")].map(
      (name) => name ?? "",
    );
    const most = part.getAttribute("aria-valuemax") ?? "none";
    const named = units.find(([, name]) => names.some((each) => name.test(each)));
    return (
      (named ?? units.find(([, , limits]) => limits.split(" ").includes(most)))?.[0] ??
      (most === "12" ? "month" : "")
    );
  };
  const byUnit = new Map(parts.map((part) => [unitOf(part), part]));
  return parts.length > 1 && byUnit.size === parts.length && !byUnit.has("") ? byUnit : undefined;
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* setDateParts(field, value) {
  const present = followerOf(field);
  const parts = () => datePartsIn(present()) ?? new Map();
  const [time = "", hours, minutes, seconds = "0", half] =
    /[T\s]*(\d{1,2}):(\d\d)(?::(\d\d))?\s*(?:([ap])m)?$/i.exec(value) ?? [];
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const written = value.slice(0, value.length - time.length);
  const [, year, month] = /^(\d{4})-(\d\d)$/.exec(written) ?? [];
  /** @type {Record<string, number | undefined>} */
  const numbers = {
    ...(parseDate(written) ?? { year: Number(year), month: Number(month) }),
    hour: parts().has("half") ? ((hour + 11) % 12) + 1 : hour,
    minute: Number(minutes),
    second: Number(seconds),
    half: time ? Number(hour >= 12) : undefined,
  };
  // The year and the month decide which days there are.
  const units = ["year", "month", "day", "hour", "minute", "second", "half"].filter((unit) =>
    parts().has(unit),
  );
  if (units.some((unit) => Number.isNaN(numbers[unit] ?? Number.NaN))) {
    const form = !parts().has("hour")
      ? words`YYYY-MM-DD`
      : parts().has("day")
        ? words`YYYY-MM-DDTHH:MM`
        : words`HH:MM`;
    throw badValue(form, value);
  }
  const holds = (/** @type {string} */ unit) => {
    const text = collapse(parts().get(unit)?.textContent);
    if (unit === "half") return /^\W*p/i.test(text) === (numbers.half === 1);
    return (
      (unit === "month" && monthsIn(text)[0] === numbers.month) ||
      Number(text.replace(/\D/g, "") || Number.NaN) === numbers[unit]
    );
  };
  for (const unit of units) {
    const part = parts().get(unit);
    if (isDisabled(part) || isReadOnly(part))
      throw new Setback("disabled", words`is disabled`, words`Look for what the page wants first.`);
    setting.isGiven = unit === units.at(-1);
    if (holds(unit) && unit !== "half") continue;
    yield* press(() => parts().get(unit), setting.patience);
    await awaitReaction();
    if (!encloses(present(), focusedElement())) break;
    const digits = String(numbers[unit]).padStart(unit === "year" ? 4 : 2, "0");
    yield {
      do: "type",
      text: unit === "half" ? "ap"[numbers.half ?? 0] : digits,
      id: refIdOf(part),
    };
    await nextTask();
  }
  const focused = focusedElement();
  if (focused && encloses(present(), focused)) takeFocusFrom(focused);
  await awaitReaction();
  const read = () => {
    const [first, ...rest] = parts().values();
    const holder = lineageOf(first ?? null).find((step) =>
      rest.every((part) => step.contains(part)),
    );
    return collapse(holder?.textContent?.replace(/\p{Cf}/gu, ""));
  };
  const result = { element: present(), read, showsRead: true };
  if (!units.every(holds)) throw valueDiffers(result);
  return result;
}
