// Sliders. Their step is what one key press moves.

/** Past this many key presses, a drag does most of the way. */
const MOST_KEY_STEPS = 40;
const MOST_MOVES = 12;
const MOST_NAMED_STOPS = 500;

/**
 * Where two handles share the focus, the keys move the one that was pressed last.
 * @param {Element} handle
 * @returns {Steps<boolean>} whether keys now go to it
 */
async function* takeHold(handle) {
  const target = keyTargetOf(handle);
  if (target !== handle && heldHandle !== handle) yield* press(() => handle);
  heldHandle = handle;
  if (target && focusedElement() !== target) await focusAndYield(target);
  return focusedElement() === target;
}

/** @type {Element | null} */
let heldHandle = null;

/**
 * @param {Element} field
 * @param {string} value a number, two of them, or a value as the slider words it
 * @returns {Steps<Result>}
 */
async function* setRange(field, value) {
  const ends =
    listIn(value) ??
    /^(.+?)(?:,\s|\s*(?:–|\.\.)\s*|\s(?:to|-)\s|(?<=\d)[-,](?=\d))(.+)$/.exec(value)?.slice(1);
  const isPair = ends?.length === 2 && !parseDate(value);
  const handles = handlesOf(field, isPair);
  const targets = handles.length === 2 || listIn(value) ? (ends ?? [value]) : [value];
  if (targets.length !== handles.length) {
    throw badValue(
      handles.length === 2 ? words`two values, such as [20, 80]` : words`one value`,
      value,
    );
  }
  if (handles.some(isDisabled))
    throw new Setback("disabled", words`is disabled`, words`Look for what the page wants first.`);
  /** @type {Gauge[]} */
  const gauges = [];
  for (const [at, handle] of handles.entries()) {
    const gauge = gaugeOf(handle) ?? (yield* findGauge(handle));
    const number = numberIn(targets[at]);
    const isOutside = number < gauge.min || number > gauge.max;
    if (
      (isOutside && !isWorded(gauge)) ||
      (Number.isNaN(number) && gauge.text() === String(gauge.now()))
    )
      throw badValue(
        Number.isFinite(gauge.max)
          ? words`a number from ${gauge.min} to ${gauge.max}`
          : words`a number`,
        targets[at],
      );
    gauges.push(gauge);
  }
  // A handle cannot pass the other.
  const order =
    handles.length === 2 && numberIn(targets[0]) >= gauges[1].now() ? [1, 0] : [...handles.keys()];
  let isExact = true;
  for (const at of order) {
    setting.isGiven = at === order.at(-1);
    isExact = (yield* moveHandle(handles[at], gauges[at], targets[at])) && isExact;
  }
  const read = () => gauges.map((gauge) => gauge.text()).join(" to ");
  const held = read();
  const focused = focusedElement();
  heldHandle = null;
  if (focused && handles.map(keyTargetOf).includes(focused)) takeFocusFrom(focused);
  await awaitReaction();
  const result = { element: presentField(), read, showsRead: true };
  if (read() !== held) throw valueDiffers(result);
  return isExact ? result : { ...result, note: words`the nearest that it takes` };
}

/**
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {string} wanted
 * @returns {Steps<boolean>} whether it is there exactly, and not only as near as it goes
 */
async function* moveHandle(handle, gauge, wanted) {
  if (comparable(gauge.text()) === comparable(wanted)) return true;
  const target = numberIn(wanted);
  const refused = () =>
    valueDiffers({ element: handle, read: gauge.text, showsRead: true }, words`it was moved`);
  if (Number.isNaN(target) || isWorded(gauge)) {
    if (yield* stepToWords(handle, gauge, wanted)) return true;
    if (!(target >= gauge.min && target <= gauge.max))
      throw unknownOption(
        namedStops.map((label) => plainOption(handle, label)),
        wanted,
      );
  }
  if (handle instanceof HTMLInputElement) {
    yield* give();
    const step = Number(handle.step) || (handle.step === "any" ? 0 : 1);
    if (isDrawnRange(handle) && step > 0) yield* stepOnto(handle, gauge, target, step);
    else await pickValue(handle, String(target));
    if (!(Math.abs(gauge.now() - target) <= step / 2 + 1e-9)) throw refused();
    return gauge.now() === target;
  }
  const step = yield* stepToNumber(handle, gauge, target);
  const miss = Math.abs(gauge.now() - target);
  if (!(miss <= step / 2 + 1e-9)) throw refused();
  return miss < 1e-9;
}

/**
 * A drawn slider may pass its value on only when a key or the pointer lets go, so the last step is
 * a real one.
 * @param {HTMLInputElement} handle
 * @param {Gauge} gauge
 * @param {number} target
 * @param {number} step
 * @returns {Steps}
 */
async function* stepOnto(handle, gauge, target, step) {
  const [min, max] = limitsOf(handle);
  const beside = target + step * Math.sign(gauge.now() - target);
  if (Math.abs(gauge.now() - target) > step)
    await pickValue(handle, String(Math.min(Math.max(beside, min), max)));
  const [up, down] = ["ArrowUp", "ArrowDown"];
  for (let tries = 0; tries < 3 && Math.abs(gauge.now() - target) > step / 2; tries++)
    yield* nudge(handle, gauge, gauge.now() < target ? up : down);
}

/**
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {string} key
 * @returns {Steps<number>} how far it moved
 */
async function* nudge(handle, gauge, key, times = 1) {
  const before = gauge.now();
  if (!(yield* takeHold(handle))) return 0;
  yield* pressKeyTimes(key, times);
  await nextTask();
  if (gauge.now() === before) await awaitReaction();
  return gauge.now() - before;
}

/**
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {number} target
 * @returns {Steps<number>} the size of its last step
 */
async function* stepToNumber(handle, gauge, target) {
  const gap = () => target - gauge.now();
  const isUpright =
    roleOf(handle) === "spinbutton" || handle.getAttribute("aria-orientation") === "vertical";
  const keys = isUpright ? ["ArrowUp", "ArrowDown"] : ["ArrowRight", "ArrowLeft"];
  let [step, hasDragged] = [0, false];
  for (
    let move = 0;
    move < MOST_MOVES && Math.abs(gap()) > step / 2 + 1e-9 && !isOutOfTime();
    move++
  ) {
    const [before, count] = [gap(), step ? Math.max(Math.round(Math.abs(gap()) / step), 1) : 1];
    if (count > MOST_KEY_STEPS && !hasDragged && (yield* dragHandle(handle, gauge, target))) {
      hasDragged = true;
      continue;
    }
    const times = Math.min(count, 10 * MOST_KEY_STEPS);
    let moved = yield* nudge(handle, gauge, keys[before > 0 ? 0 : 1], times);
    // It may run from right to left, and be at its end.
    if (moved === 0 && step === 0) moved = yield* nudge(handle, gauge, keys[before > 0 ? 1 : 0]);
    else if (Math.sign(moved) === Math.sign(before) || moved === 0) {
      if (moved === 0) break;
      // One that stopped at its end has made fewer steps.
      if (times === 1 || Math.abs(gap()) >= step) step = Math.abs(moved) / times;
      continue;
    } else keys.reverse();
    if (moved === 0) return yield* dragToNumber(handle, gauge, target);
    if (Math.sign(moved) === Math.sign(before)) keys.reverse();
    step = Math.abs(moved) / times;
  }
  return step;
}

/**
 * For a slider that has no keys.
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {number} target
 * @returns {Steps<number>} what two pixels are worth
 */
async function* dragToNumber(handle, gauge, target) {
  for (let tries = 0; tries < 3 && gauge.now() !== target; tries++)
    yield* dragHandle(handle, gauge, target);
  const track = trackOf(handle);
  const worth = track ? (2 * (gauge.max - gauge.min)) / Math.max(track.width, track.height) : 0;
  return Number.isFinite(worth) ? worth : 0;
}

/**
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {number} target
 * @returns {Steps<boolean>} whether it could
 */
async function* dragHandle(handle, gauge, target) {
  const track = roleOf(handle) === "spinbutton" ? undefined : trackOf(handle);
  const share = (target - gauge.now()) / (gauge.max - gauge.min);
  if (!track || !share) return false;
  const sign = getComputedStyle(handle).direction === "rtl" ? -1 : 1;
  const by =
    track.width >= track.height
      ? { x: sign * share * track.width, y: 0 }
      : { x: 0, y: -share * track.height };
  await untilStill();
  const hasLanded = yield { do: "drag", line: publishSummary(drawnHandleOf(handle)), by };
  await awaitReaction();
  return hasLanded;
}

/** @type {string[]} What the last slider that was stepped through called its stops. */
let namedStops = [];

/**
 * Steps through a slider's stops, one way and then the other. It goes back if none has those words.
 * @param {Element} handle
 * @param {Gauge} gauge
 * @param {string} wanted
 * @returns {Steps<boolean>}
 */
async function* stepToWords(handle, gauge, wanted) {
  const start = gauge.now();
  const fits = () =>
    bareName(gauge.text()) === bareName(wanted) || numberIn(gauge.text()) === numberIn(wanted);
  namedStops = [gauge.text()];
  const keys =
    numberIn(wanted) < numberIn(gauge.text())
      ? ["ArrowLeft", "ArrowRight"]
      : ["ArrowRight", "ArrowLeft"];
  for (const key of keys) {
    while (
      !fits() &&
      namedStops.length < MOST_NAMED_STOPS &&
      !isOutOfTime() &&
      (yield* nudge(handle, gauge, key)) !== 0
    )
      namedStops.push(gauge.text());
  }
  if (!fits()) yield* stepToNumber(handle, gauge, start);
  return fits();
}
