// Which option a name means.

/**
 * @typedef {object} Option
 * @property {Element} element
 * @property {string} label
 * @property {string[]} parts its title, its description and so on, where it has several
 * @property {string} group
 * @property {string | null} value
 * @property {boolean} isDisabled
 */

/** From the best fit to the worst. Only the first `EXACT_FITS` need no look at other options. */
const EXACT_FITS = 4;

/**
 * The form in which names are compared loosely: without accents, marks or symbols.
 * @param {string} text
 */
function bareName(text) {
  const letters = text.normalize("NFKD").replace(/(?<=[a-z])\p{M}+/giu, "");
  return comparable(letters.replace(/[^\p{L}\p{M}\p{N}+#.%-]+/gu, " "));
}

/**
 * The pieces of a label that can stand for it: `Paris` and `France` of `Paris, France`.
 * @param {string} label
 */
function segmentsOf(label) {
  return label
    .split(/,\s|[()[\]|·•]|\s[-–—/]\s|:\s/)
    .map(bareName)
    .filter(Boolean);
}

/**
 * The options that fit a name best. A part of a word or of a phrase is no fit: `Lamp` is not `Lamp oil`.
 * @param {Option[]} options
 * @param {string} name
 * @returns {{fitting: Option[], isExact: boolean}}
 */
function optionsNamed(options, name, first = setting.request.first) {
  const [loose, bare] = [comparable(name), bareName(name)];
  /** @type {((option: Option) => boolean)[]} */
  const tests = [
    ({ label }) => label === collapse(name),
    ({ label }) => comparable(label) === loose,
    ({ value }) => value === name,
    (option) => qualifiedNamesOf(option).includes(loose),
    ({ label }) => bare !== "" && bareName(label) === bare,
    ({ label, parts }) => [bareName(parts[0] ?? ""), segmentsOf(label)[0]].includes(bare || "\0"),
    ({ label, parts }) => [...parts.map(bareName), ...segmentsOf(label)].includes(bare || "\0"),
  ];
  if (setting.request.isWhole) {
    const isTitle = (/** @type {Option} */ { parts }) => comparable(parts[0]) === (loose || "\0");
    tests.splice(EXACT_FITS, tests.length, isTitle);
  }
  if (first === "value") tests.unshift(...tests.splice(2, 1));
  const rank = tests.findIndex((fits) => options.some(fits));
  const fitting = rank < 0 ? [] : options.filter(tests[rank]);
  const usable = fitting.filter((option) => !option.isDisabled);
  const best = usable.length > 0 ? usable : fitting;
  // A list may repeat its most used options at the top.
  const isOneChoice = best[0]?.value && best.every(({ value }) => value === best[0].value);
  return { fitting: isOneChoice ? [best[0]] : best, isExact: rank >= 0 && rank < EXACT_FITS };
}

/** @param {Option} option */
function qualifiedNamesOf({ group, label }) {
  const forms = [
    `${group} > ${label}`,
    `${group}: ${label}`,
    `${group} / ${label}`,
    `${label} (${group})`,
  ];
  return group ? forms.map(comparable) : [];
}

/**
 * The one option that a name means.
 * @param {Option[]} options
 * @param {string} name
 * @param {Words} [caveat] for when not all options were seen
 */
function optionNamed(options, name, caveat) {
  const { fitting } = optionsNamed(options, name);
  if (fitting.length === 0) throw unknownOption(options, name, caveat);
  if (fitting.length > 1) throw ambiguousOption(fitting, name);
  if (fitting[0].isDisabled) {
    throw new Setback("disabled", words`has option ${name} disabled`, words`Choose another.`);
  }
  return fitting[0];
}

/**
 * @param {Option[]} options
 * @param {string} name
 */
function unknownOption(options, name, caveat = words``) {
  const start = comparable(name).slice(0, 3);
  const isNear = (/** @type {string} */ label) => Number(comparable(label).includes(start));
  const labels = [...new Set(options.map(({ label }) => label))].sort(
    (a, b) => isNear(b) - isNear(a),
  );
  const more = labels.length - MOST_OPTIONS;
  const rest = more > 0 ? words`, and ${more} more` : words``;
  const known = words`It has: ${labels.slice(0, MOST_OPTIONS)}${rest}${caveat}.`;
  return new Setback(
    "unknown_option",
    words`has no option ${name}`,
    labels.length > 0 ? known : words`It showed none.`,
  );
}

/**
 * @param {Option[]} fitting
 * @param {string} name
 */
function ambiguousOption(fitting, name) {
  /** @type {((option: Option) => string)[]} */
  const ways = [
    ({ label }) => label,
    ({ label, group }) => (group ? `${group} > ${label}` : label),
    ({ label, value }) => value ?? label,
  ];
  const names = ways.map((way) => fitting.map(way)).find((all) => new Set(all).size === all.length);
  return new Setback(
    "ambiguous",
    words`has ${fitting.length} options that fit ${name}`,
    names
      ? words`Name one of: ${names.slice(0, MOST_OPTIONS)}.`
      : words`They read alike: click the field, and then the one that you mean.`,
  );
}

/**
 * The items of a JSON array, if the text is one.
 * @param {string} text
 * @returns {string[] | undefined}
 */
function listIn(text) {
  try {
    const list = JSON.parse(text);
    const isFlat = Array.isArray(list) && list.every((item) => typeof item !== "object");
    return isFlat ? list.map(String) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} text */
function commaListIn(text) {
  return text.split(",").map(collapse).filter(Boolean);
}

/**
 * The names in a value for a field that takes several: an array, one name, or names with commas.
 * @param {Option[]} options
 * @param {string} value
 */
function namesAmong(options, value) {
  if (optionsNamed(options, value).fitting.length > 0) return [value];
  return listIn(value) ?? commaListIn(value);
}

/**
 * @param {Element} element
 * @param {string} label
 * @returns {Option}
 */
function plainOption(element, label) {
  return { element, label, parts: [], group: "", value: null, isDisabled: false };
}
