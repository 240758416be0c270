// Tells the work that an action started from the work that was going on anyway.

/** How long an action's repeating work (a poll, a progress bar) is waited for. */
const REPEAT_PATIENCE = 2000;

/**
 * @typedef {object} Work
 * @property {string} label
 * @property {string} signature the same each time that the page does the same thing
 * @property {number} patience how long it is worth waiting for
 * @property {number} [runs] how often it may finish before it counts as repeating
 *
 * @typedef {{label: string, until: number, isLively?: boolean, dueAt?: number}} Job
 */

/** @type {Set<Job>} The action's work that has not finished. */
const actionJobs = new Set();
/** @type {Tally} Work that has finished since the action began or ended. */
const finishedWork = new Map();
/** @type {Tally} Work that the page repeats by itself. */
const habitualWork = new Map();

/** @param {Work} work */
function ownerOfWork({ signature, runs = 1 }) {
  const { number: action, isUnderWay, lastInputAt } = latestAction;
  const { cause } = runningCode;
  if (isHandlingInput()) {
    latestAction.lastInputAt = native.now();
    return action;
  }
  const repeats = countInTally(finishedWork, signature) >= runs;
  const isHabit = countInTally(habitualWork, signature) >= 2;
  const isOurs = isUnderWay && (cause === action || (cause === UNKNOWN_CAUSE && !isHabit));
  if (isOurs && (!repeats || native.now() < lastInputAt + REPEAT_PATIENCE)) return action;
  latestAction.hasOutlastedPatience ||= isOurs && cause === action && !isLoadAction();
  if (!repeats && !isHabit && cause !== REPEATING_CAUSE) return IDLE_CAUSE;
  addToTally(habitualWork, signature);
  return REPEATING_CAUSE;
}

/** @param {Work} work */
function startJob(work) {
  runningCode.onEffect?.();
  const owner = ownerOfWork(work);
  /** @type {Job} */
  const job = { label: work.label, until: native.now() + work.patience };
  if (owner === latestAction.number) actionJobs.add(job);
  const finish = () => {
    actionJobs.delete(job);
    addToTally(finishedWork, work.signature);
    enterCause(owner);
  };
  return { owner, job, finish };
}
