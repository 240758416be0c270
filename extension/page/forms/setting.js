// Setting a field is a generator of steps. It asks for real input, and judges what the page made of it.

/**
 * @typedef {object} SettingRequest
 * @property {"fill" | "select" | "type" | "secret"} way
 * @property {string} value
 * @property {boolean} [isWhole] whether an option must be named whole, as in a flow
 * @property {"label" | "value"} [first] what a word is taken for, where it could be either
 * @property {boolean} [replaces]
 * @property {boolean} [humanize] whether keys come at a person's pace
 *
 * @typedef {{do: "press", line: ReturnType<typeof publish>}
 *   | {do: "drag", line: ReturnType<typeof publish>, by: Point}
 *   | {do: "key", key: string, times: number}
 *   | {do: "insert" | "type", text: string, id: number}
 *   | {do: "pointAway" | "settle" | "go"}} Task
 *
 * @typedef {{own: string[], inserts: unknown[]}} Words our own, and the page's texts, which the hub quotes
 *
 * @typedef {object} Result
 * @property {Element} element the one that the reply names
 * @property {() => string} read what it holds, for seeing later that it still does
 * @property {boolean} [showsRead] whether the element's own line lacks that
 * @property {Words} [note]
 */

/**
 * Each task is answered with whether its input landed.
 * @template [T=void]
 * @typedef {AsyncGenerator<Task, T, boolean>} Steps
 */

/** For a part of a widget that is moving or being redrawn. */
const LONGEST_PRESSING = 1500;
/** Without the hook nothing tells of a debounced search, and a hidden tab's timers run once a second. */
const LONGEST_UNSEEN_WORK = 3000;
const LONGEST_REACTION = 5000;

const setting = {
  id: 0,
  /** @type {SettingRequest} */
  request: { way: "fill", value: "" },
  /** @type {Steps<Result> | null} */
  steps: null,
  /** Whether a page that leaves or opens a dialog from now on has had its value. */
  isGiven: false,
  endsAt: 0,
  patience: 0,
};

/** @type {Map<number, {result: Result, held: string}>} By the ref of each field that was set. */
const settledFields = new Map();

/** Why a field did not get its value. */
class Setback extends Error {
  /**
   * @param {string} code
   * @param {Words} words they follow the field's name, except for `value_differs`
   * @param {Words} nextStep
   */
  constructor(code, words, nextStep) {
    super(code);
    this.code = code;
    this.words = words;
    this.nextStep = nextStep;
  }
}

/** A press never landed. The hub knows what was in its way. */
class Stuck extends Error {}

/**
 * @param {TemplateStringsArray} own
 * @param {...unknown} inserts
 * @returns {Words}
 */
function words(own, ...inserts) {
  return { own: [...own], inserts };
}

/**
 * @param {number} id
 * @param {SettingRequest} request
 * @param {{left: number, patience: number}} times in milliseconds
 */
function beginSetting(id, request, { left, patience }) {
  const steps = stepsFor(elementOf(id), request);
  afterReading = null;
  Object.assign(setting, { id, request, steps, patience, isGiven: false });
  return continueSetting(true, left);
}

/**
 * @param {boolean} hasLanded
 * @param {number} timeLeft
 */
async function continueSetting(hasLanded, timeLeft) {
  const { id, steps } = setting;
  if (!steps) throw new Refusal("page_changed", "the page was replaced");
  setting.endsAt = performance.now() + timeLeft;
  try {
    const next = await steps.next(hasLanded);
    if (!next.done) return { ...next.value, isGiven: setting.isGiven };
    const result = next.value;
    settledFields.set(id, { result, held: result.read() });
    const line = lineOfResult(result);
    afterReading?.();
    return { do: /** @type {const} */ ("done"), line, note: result.note, isGiven: true };
  } catch (error) {
    if (error instanceof Stuck) return { do: /** @type {const} */ ("stuck"), isGiven: false };
    if (!(error instanceof Setback)) throw error;
    const { code, words: cause, nextStep } = error;
    const line = publishActedOn(presentField());
    return { do: /** @type {const} */ ("failed"), code, line, cause, nextStep, isGiven: false };
  }
}

/** @param {Result} result */
function lineOfResult({ element, read, showsRead }) {
  const line = publishActedOn(element);
  const held = showsRead ? read() : "";
  if (!showsRead || (held && line.value === undefined && line.name === held)) return line;
  return { ...line, value: clip(held, LONGEST_VALUE) || undefined };
}

/**
 * Whether a field holds what it did when it was set. One that has gone cannot be asked.
 * @param {number} id
 */
function confirmSetting(id) {
  const { result, held = "" } = settledFields.get(id) ?? {};
  if (!result?.element.isConnected) return null;
  const now = result.read();
  // With the focus back, a field may show its text bare.
  const holds = now === held || isReformatted(now, held) || isReformatted(held, now);
  return { holds, line: lineOfResult(result) };
}

/** The field that is being set, or the copy with which the page has replaced it. */
function presentField() {
  return presentElementOf(setting.id);
}

/**
 * Gives an element, or the copy with which the page has replaced it by then.
 * @param {Element} element
 */
function followerOf(element) {
  const id = refIds.get(element) ?? refIdOf(element);
  return () => (element.isConnected ? element : presentElementOf(id));
}

/**
 * @param {Result} result
 * @param {Words} [done] what was done to the field
 */
function valueDiffers(result, done = words`the value was entered`) {
  const line = lineOfResult(result);
  const isEmpty = line.value === undefined && result.read() === "" && !line.isPassword;
  const emptiness = isEmpty ? words` (no text shown)` : words``;
  return new Setback(
    "value_differs",
    words`${done}, but the field is now ${line}${emptiness}`,
    words`The page limits what it takes.`,
  );
}

function isOutOfTime() {
  return performance.now() >= setting.endsAt - 500;
}

/**
 * Presses what `find` gives, which is asked again if the page redraws it.
 * @param {() => Element | undefined} find
 * @param {number} patience
 * @returns {Steps}
 */
async function* press(find, patience = LONGEST_PRESSING) {
  const giveUpAt = performance.now() + patience;
  for (let element = find(); ; element = find() ?? element) {
    if (element && (yield { do: "press", line: publishSummary(element) })) return;
    if (performance.now() >= giveUpAt || isOutOfTime() || !runsScripts()) throw new Stuck();
    await pause(20);
  }
}

/**
 * @param {string} key
 * @returns {Steps}
 */
async function* pressKeyTimes(key, times = 1) {
  yield { do: "key", key, times };
}

/**
 * Call it before the runtime itself gives the value.
 * @returns {Steps}
 */
async function* give() {
  setting.isGiven = true;
  yield { do: "go" };
}

/** Whether timers or requests that the action started are still running. */
function isPageAtWork() {
  return textsIn(askHook("pending")).length > 0;
}

/** The same, or whether it has asked for a frame, in which a library opens a popup or drops a text. */
function isReactionDue() {
  return isPageAtWork() || askHook("askedForFrame") === true;
}

/**
 * Waits until the page has reacted to the last input, or until `isEnough`.
 * @param {() => unknown} [isEnough]
 */
async function awaitReaction(isEnough) {
  const startedAt = performance.now();
  const isUnseen = askHook("pending") === undefined;
  const least = !isEnough ? 0 : isUnseen ? LONGEST_UNSEEN_WORK : GRACE;
  let [lastWorkAt, framesLeft] = [startedAt, MOST_CHAINED_FRAMES];
  while (runsScripts()) {
    const [seen, framesAsked] = [watch.mutations, askHook("frames")];
    await nextFrame();
    await nextTask();
    if (isEnough?.()) return;
    const now = performance.now();
    const asksForFrames = askHook("frames") !== framesAsked && framesLeft-- > 0;
    if (asksForFrames || pendingWork().length > 0) lastWorkAt = now;
    const churns = watch.mutations !== seen && now - lastWorkAt < LONGEST_CHURN;
    const isOver = lastWorkAt < now && !churns && now - startedAt >= least;
    if (isOver || now - startedAt > LONGEST_REACTION || isOutOfTime()) return;
    if (document.hidden) await pause(10);
  }
}
