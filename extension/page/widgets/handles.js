// A slider's handles, and where its value can be read.

/** @typedef {{now: () => number, text: () => string, min: number, max: number}} Gauge */

/** @param {Element} element */
function isHandle(element) {
  return roleOf(element) === "slider";
}

/**
 * A native range that is hidden in a handle which the page draws.
 * @param {Element} element
 */
function isDrawnRange(element) {
  if (!element.matches("input[type=range]") || !element.checkVisibility()) return false;
  return lineageOf(element)
    .slice(0, 3)
    .some((step) => isClippedAway(step, getComputedStyle(step)));
}

/**
 * Handles with no role: small, focusable and without words, placed along a long track.
 * @param {Element} element
 */
function plainHandlesIn(element) {
  const inner = [...element.querySelectorAll("[style]")];
  const handles = [element, ...(inner.length < 40 ? inner : [])].filter((handle) => {
    const { width, height } = handle.getBoundingClientRect();
    const isSmall =
      Math.min(width, height) > 6 &&
      Math.max(width, height) < 60 &&
      !/\p{L}/u.test(handle.textContent ?? "");
    const isPlaced = /(left|bottom|top|right): *(calc\()?[\d.]+%|translate/.test(
      handle.getAttribute("style") ?? "",
    );
    return (
      isSmall && isPlaced && keyTargetOf(handle) !== undefined && trackOf(handle) !== undefined
    );
  });
  return handles.length <= 2 ? handles : [];
}

/**
 * What takes the keys that move a handle: itself, or its track.
 * @param {Element} handle
 */
function keyTargetOf(handle) {
  return lineageOf(handle)
    .slice(0, 3)
    .find((step) => step.matches("input,a[href],[tabindex],[contenteditable]"));
}

/** @param {Element} handle */
function trackOf(handle) {
  const size = drawnHandleOf(handle).getBoundingClientRect();
  const boxes = lineageOf(parentOf(handle))
    .slice(0, 6)
    .map((step) => step.getBoundingClientRect());
  return boxes.find(
    (box) =>
      Math.max(box.width, box.height) > 2.5 * Math.min(Math.max(size.width, size.height), 30),
  );
}

/** @param {Element} handle */
function drawnHandleOf(handle) {
  const isDrawn = (/** @type {Element} */ step) =>
    step.getBoundingClientRect().width > 2 && !isClippedAway(step, getComputedStyle(step));
  return lineageOf(handle).slice(0, 4).find(isDrawn) ?? handle;
}

/**
 * The two handles of a range, given one of them or their wrapper, or else the only one.
 * @param {Element} field
 * @param {boolean} wantsTwo
 */
function handlesOf(field, wantsTwo) {
  const within = (/** @type {Element} */ step) => {
    const declared = fieldsIn(step).filter(isHandle);
    return declared.length > 0 ? declared : plainHandlesIn(step);
  };
  const isOne = fieldKindOf(field) !== null || plainHandlesIn(field)[0] === field;
  if (isOne && !wantsTwo) return [field];
  const pairs = lineageOf(field).slice(0, 5).map(within);
  const pair = pairs.find((handles) => handles.length > 1) ?? [];
  const [one, other] = pair.map((handle) => trackOf(handle));
  const shareTrack = pair.length === 2 && one && other && liesWithin(one, other, 12);
  const areSiblings =
    pair.length === 2 &&
    lineageOf(pair[0])
      .slice(1, 3)
      .some((step) => step.contains(pair[1]) && step.clientHeight < 30);
  return shareTrack || areSiblings || !isOne ? pair : [field];
}

/** @param {string} text */
function numberIn(text) {
  const [, number] = /^\s*\p{Sc}?\s*([-−]?[\d,]*\.?\d+)\s*[\p{L}\p{Sc}%° ]*$/u.exec(text) ?? [];
  return Number(number?.replace("−", "-").replaceAll(",", "") ?? Number.NaN);
}

/**
 * Whether a slider's number is only an index into words or other numbers.
 * @param {Gauge} gauge
 */
function isWorded(gauge) {
  return !(Math.abs(numberIn(gauge.text()) - gauge.now()) < 0.51);
}

/**
 * @param {Element} handle
 * @returns {Gauge | undefined}
 */
function gaugeOf(handle) {
  const id = refIdOf(handle);
  const attribute = (/** @type {string} */ name) =>
    presentElementOf(id).getAttribute(`aria-value${name}`);
  if (handle instanceof HTMLInputElement) {
    // The range of one handle of two ends at the other, which may be about to move.
    const pair = handlesOf(handle, true)
      .filter((each) => each instanceof HTMLInputElement)
      .flatMap(limitsOf);
    const now = () => Number(textIn(presentElementOf(id)));
    return {
      now,
      text: () => attribute("text") ?? String(now()),
      min: Math.min(...pair),
      max: Math.max(...pair),
    };
  }
  if (attribute("now") === null && roleOf(handle) !== "spinbutton") return undefined;
  const limits = (/** @type {string} */ name, /** @type {number} */ usual) =>
    handlesOf(handle, true).map((each) => Number(each.getAttribute(`aria-value${name}`) ?? usual));
  const now = () => Number(attribute("now") ?? numberIn(contentOf(presentElementOf(id))));
  return {
    now,
    text: () => attribute("text") ?? String(now()),
    min: Math.min(...limits("min", Number.NEGATIVE_INFINITY)),
    max: Math.max(...limits("max", Number.POSITIVE_INFINITY)),
  };
}

/**
 * A slider with no role shows its value somewhere near: in the number that a key press changes.
 * @param {Element} handle
 * @returns {Steps<Gauge>}
 */
async function* findGauge(handle) {
  const scope =
    lineageOf(handle)
      .slice(0, 6)
      .findLast((step) => step.querySelectorAll("*").length < 2000) ?? handle;
  const numbers = () => {
    const inputs = [...scope.querySelectorAll("input")].filter((input) => !isPassword(input));
    const texts = [
      ...piecesIn(scope).map(({ text }) => text),
      ...inputs.map((input) => input.value),
    ];
    return texts
      .flatMap(
        (text) =>
          text.replace(/(?<=\d),(?=\d{3})/g, "").match(/(?<![\d ]\s?)-\d*\.?\d+|\d*\.?\d+/g) ?? [],
      )
      .map(Number);
  };
  for (const [key, back] of [
    ["ArrowRight", "ArrowLeft"],
    ["ArrowLeft", "ArrowRight"],
  ]) {
    if (!(yield* takeHold(handle))) break;
    const before = numbers();
    yield* pressKeyTimes(key);
    await awaitReaction();
    const at = numbers().findIndex((number, index) => number !== before[index]);
    if (at < 0) continue;
    yield* pressKeyTimes(back);
    await awaitReaction();
    const now = () => numbers()[at];
    return {
      now,
      text: () => String(now()),
      min: Number.NEGATIVE_INFINITY,
      max: Number.POSITIVE_INFINITY,
    };
  }
  throw new Setback(
    "not_a_field",
    words`shows no value that its keys change`,
    words`A drag moves it.`,
  );
}
