// Timeouts, intervals and animation frames.

/** Timers longer than this are not the action's immediate outcome. */
const LONGEST_TIMER = 1100;

/** `isLooping`: the page was asking for frames anyway when the action began, so none is counted. */
const askedFrames = { count: 0, lastAt: Number.NEGATIVE_INFINITY, isLooping: true };

/** @type {Map<unknown, Job>} */
const timerJobs = new Map();

/**
 * @param {Function} callback
 * @param {unknown} delay
 */
function describeTimer(callback, delay) {
  const wait = Number(delay) || 0;
  const source = native.apply(native.sourceOf, callback, []);
  return { wait, source, signature: `${wait} ${source.slice(0, 200)}` };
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
    this.mostSilentTicks = Math.floor(patience / Math.max(wait, 4));
    this.mostTicks = Math.floor(REPEAT_PATIENCE / Math.max(wait, 4));
  }

  /** Returns whether this tick was still waited for. */
  count() {
    const { job } = this;
    const isAwaited = actionJobs.has(job) && native.now() < job.until;
    const hasGoneSilent = ++this.#silentTicks >= this.mostSilentTicks;
    const hasRunOut = ++this.#ticks >= this.mostTicks;
    if (isAwaited && hasGoneSilent) job.isLively = false;
    if (hasGoneSilent || hasRunOut) job.until = 0;
    return isAwaited;
  }

  /** A tick that has an effect prolongs the wait. */
  noteEffect() {
    [this.#silentTicks, this.job.isLively] = [0, true];
    if (this.#ticks < this.mostTicks) this.job.until = this.latest;
  }
}

function hookTimers() {
  wrapMethod(window, "setTimeout", (call, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return call();
    const { wait, source, signature } = describeTimer(callback, delay);
    const renewsItself = callback.name !== "" && source.includes(`setTimeout(${callback.name},`);
    // Libraries use the shortest timers to yield, many times over.
    const runs = renewsItself ? 0 : wait < 10 ? 20 : 1;
    const patience = wait <= LONGEST_TIMER ? wait + REPEAT_PATIENCE : 0;
    const { job, finish } = startJob({ label: "timer", signature, patience, runs });
    job.dueAt = native.now() + wait;
    const run = (/** @type {unknown[]} */ ...args) => {
      timerJobs.delete(timer);
      finish();
      return native.apply(callback, window, args);
    };
    const timer = call([run, delay, ...rest]);
    if (actionJobs.has(job)) timerJobs.set(timer, job);
    return timer;
  });

  wrapMethod(window, "setInterval", (call, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return call();
    const { wait, signature } = describeTimer(callback, delay);
    // One that only watches, as a focus trap does, is given up on after a few silent ticks.
    const patience = wait > 500 ? 0 : Math.min(Math.max(5 * wait, 200), LONGEST_TIMER);
    const { owner, job } = startJob({
      label: "timer",
      signature,
      patience: patience && 2 * REPEAT_PATIENCE,
      runs: 0,
    });
    if (patience === 0) job.dueAt = native.now() + wait;
    const ticks = new IntervalTicks(job, wait, patience);
    const run = (/** @type {unknown[]} */ ...args) => {
      const isAwaited = ticks.count();
      enterCause(isAwaited ? owner : REPEATING_CAUSE);
      if (isAwaited) runningCode.onEffect = () => ticks.noteEffect();
      return native.apply(callback, window, args);
    };
    const timer = call([run, delay, ...rest]);
    if (actionJobs.has(job)) timerJobs.set(timer, job);
    return timer;
  });

  for (const name of ["clearTimeout", "clearInterval"]) {
    wrapMethod(window, name, (call, [timer]) => {
      const job = timerJobs.get(timer);
      if (job) actionJobs.delete(job);
      timerJobs.delete(timer);
      return call();
    });
  }

  wrapMethod(window, "requestAnimationFrame", (call) => {
    latestAction.hasAskedForFrame = true;
    askedFrames.lastAt = native.now();
    if (!askedFrames.isLooping) askedFrames.count++;
    return call();
  });
}
