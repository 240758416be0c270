// Timeouts, intervals and animation frames.

/** Timers longer than this are not the action's immediate outcome. */
const LONGEST_TIMER = 1100;

/** `isLooping`: the page was asking for frames anyway when the action began, so none is counted. */
const askedFrames = { count: 0, lastAt: Number.NEGATIVE_INFINITY, isLooping: true };

/** @type {Record<number, Job | undefined>} The action's timers, by their ids. */
let timerJobs = newTable();

/** A loop sets the same timer many times over, and a signature is slow to look up. */
const lastTimer = { source: "", wait: -1, kind: new WorkKind(1) };

/**
 * @param {Function} callback
 * @param {number} wait
 */
function kindOfTimeout(callback, wait) {
  const source = native.sourceOf(callback);
  if (wait === lastTimer.wait && source === lastTimer.source) return lastTimer.kind;
  const signature = `${wait} ${native.slice(source, 0, 200)}`;
  lastTimer.source = source;
  lastTimer.wait = wait;
  // Libraries use the shortest timers to yield, many times over.
  lastTimer.kind =
    workKinds.bySignature[signature] ??
    kindOfWork(signature, renewsItself(callback, source) ? 0 : wait < 10 ? 20 : 1);
  return lastTimer.kind;
}

/**
 * @param {Function} callback
 * @param {string} source
 */
function renewsItself(callback, source) {
  const name = native.descriptorOf(callback, "name")?.value;
  return typeof name === "string" && name !== "" && hasPart(source, `setTimeout(${name},`);
}

/**
 * A timer's delay. An object is asked for its number only once, as it is by the browser.
 * @param {any[]} args
 */
function takeDelay(args) {
  if (args.length < 2) return 0;
  if (typeof args[1] === "object" && args[1] !== null) args[1] = +args[1];
  return typeof args[1] === "number" || typeof args[1] === "string" ? +args[1] || 0 : 0;
}

/**
 * Decides for how long an interval is waited for. It counts ticks, not time, of which a busy
 * machine loses much between two of them.
 */
class IntervalTicks {
  #ticks = 0;
  #silentTicks = 0;

  /**
   * @param {Job} job
   * @param {number} wait the time between two ticks
   * @param {number} patience for how long it may tick with no effect
   */
  constructor(job, wait, patience) {
    this.job = job;
    this.latest = job.until;
    this.mostSilentTicks = native.floor(patience / native.max(wait, 4));
    this.mostTicks = native.floor(REPEAT_PATIENCE / native.max(wait, 4));
  }

  /** Returns whether this tick was still waited for. */
  count() {
    const { job } = this;
    const isAwaited = job.isListed && native.now() < job.until;
    const hasGoneSilent = ++this.#silentTicks >= this.mostSilentTicks;
    const hasRunOut = ++this.#ticks >= this.mostTicks;
    if (isAwaited && hasGoneSilent) job.isLively = false;
    if (hasGoneSilent || hasRunOut) job.until = 0;
    return isAwaited;
  }

  /** A tick that has an effect prolongs the wait. */
  noteEffect() {
    this.#silentTicks = 0;
    this.job.isLively = true;
    if (this.#ticks < this.mostTicks) this.job.until = this.latest;
  }
}

/** @type {Around} */
function aroundSetTimeout(original, self, args) {
  const callback = args[0];
  if (typeof callback !== "function") return native.apply(original, self, args);
  const wait = takeDelay(args);
  const job = new Job("timer", kindOfTimeout(callback, wait));
  /** @this {unknown} @param {unknown[]} given */
  args[0] = function (...given) {
    if (job.isListed) forgetTimer(timer);
    job.finishAndContinue();
    return native.apply(callback, this, given);
  };
  const timer = native.apply(original, self, args);
  const now = native.now();
  job.start(wait <= LONGEST_TIMER ? wait + REPEAT_PATIENCE : 0, now);
  job.dueAt = now + wait;
  rememberTimer(timer, job);
  return timer;
}

/** @type {Around} */
function aroundSetInterval(original, self, args) {
  const callback = args[0];
  if (typeof callback !== "function") return native.apply(original, self, args);
  const wait = takeDelay(args);
  /** @this {unknown} @param {unknown[]} given */
  args[0] = function (...given) {
    const isAwaited = ticks.count();
    enterCause(isAwaited ? job.owner : REPEATING_CAUSE);
    if (isAwaited) runningCode.ticks = ticks;
    return native.apply(callback, this, given);
  };
  const timer = native.apply(original, self, args);
  // One that only watches, as a focus trap does, is given up on after a few silent ticks.
  const patience = wait > 500 ? 0 : native.min(native.max(5 * wait, 200), LONGEST_TIMER);
  const kind = kindOfWork(`every ${wait} ${native.slice(native.sourceOf(callback), 0, 200)}`, 0);
  const job = startJob("timer", kind, patience && 2 * REPEAT_PATIENCE);
  if (patience === 0) job.dueAt = native.now() + wait;
  const ticks = new IntervalTicks(job, wait, patience);
  rememberTimer(timer, job);
  return timer;
}

/**
 * @param {unknown} timer
 * @param {Job} job
 */
function rememberTimer(timer, job) {
  if (job.isListed && typeof timer === "number") timerJobs[timer] = job;
}

/** @param {unknown} timer */
function forgetTimer(timer) {
  const id = typeof timer === "string" ? +timer : timer;
  if (typeof id !== "number" || timerJobs[id] === undefined) return;
  timerJobs[id].unlist();
  delete timerJobs[id];
}

/** @type {Around} */
function aroundClearTimer(original, self, args) {
  if (actionJobs.first) forgetTimer(args[0]);
  return native.apply(original, self, args);
}

function hookTimers() {
  wrapMethod(window, "setTimeout", aroundSetTimeout);
  wrapMethod(window, "setInterval", aroundSetInterval);
  wrapMethod(window, "clearTimeout", aroundClearTimer);
  wrapMethod(window, "clearInterval", aroundClearTimer);
  wrapMethod(window, "requestAnimationFrame", (original, self, args) => {
    latestAction.hasAskedForFrame = true;
    askedFrames.lastAt = native.now();
    if (!askedFrames.isLooping) askedFrames.count++;
    return native.apply(original, self, args);
  });
}
