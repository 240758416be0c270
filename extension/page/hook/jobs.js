// Tells the work that an action started from the work that was going on anyway.

/** How long an action's repeating work (a poll, a progress bar) is waited for. */
const REPEAT_PATIENCE = 2000;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** The action's work that has not finished, as a linked list: a page may start thousands at once. */
const actionJobs = {
  /** @type {Job | undefined} */
  first: undefined,
  /** @type {Job | undefined} */
  last: undefined,
};

/** One piece of work: a timer, a request, or the wait for an answer. */
class Job {
  owner = UNKNOWN_CAUSE;
  /** It is not worth waiting for after this time. */
  until = 0;
  /** When a timer fires. */
  dueAt = 0;
  isLively = false;
  isListed = false;
  /** @type {Job | undefined} */
  previous;
  /** @type {Job | undefined} */
  next;

  /**
   * @param {string} label
   * @param {WorkKind} kind
   */
  constructor(label, kind) {
    this.label = label;
    this.kind = kind;
  }

  /**
   * A job that is started again stays the action's, whoever starts it.
   * @param {number} patience how long it is worth waiting for
   * @param {number} now
   */
  start(patience, now) {
    runningCode.ticks?.noteEffect();
    this.owner = ownerOfWork(this.kind, now);
    if (this.owner !== latestAction.number) return;
    this.until = now + patience;
    this.list();
  }

  finish(now = native.now()) {
    this.unlist();
    this.kind.noteFinish(now);
  }

  /** For work whose end the page's code follows in the same callback or its microtasks. */
  finishAndContinue() {
    this.finish();
    enterCause(this.owner);
  }

  list() {
    if (this.isListed) return;
    this.isListed = true;
    this.previous = actionJobs.last;
    if (actionJobs.last) actionJobs.last.next = this;
    else actionJobs.first = this;
    actionJobs.last = this;
  }

  unlist() {
    if (!this.isListed) return;
    this.isListed = false;
    if (this.previous) this.previous.next = this.next;
    else actionJobs.first = this.next;
    if (this.next) this.next.previous = this.previous;
    else actionJobs.last = this.previous;
    this.previous = undefined;
    this.next = undefined;
  }
}

/**
 * @param {WorkKind} kind
 * @param {number} now
 */
function ownerOfWork(kind, now) {
  const { number: action, isUnderWay, lastInputAt } = latestAction;
  const { cause } = runningCode;
  if (isHandlingInput()) {
    latestAction.lastInputAt = now;
    return action;
  }
  const repeats = kind.isRepeating(now);
  const isHabit = kind.isHabit(now);
  const isOurs = isUnderWay && (cause === action || (cause === UNKNOWN_CAUSE && !isHabit));
  if (isOurs && (!repeats || now < lastInputAt + REPEAT_PATIENCE)) return action;
  latestAction.hasOutlastedPatience ||= isOurs && cause === action && !isLoadAction();
  if (!repeats && !isHabit && cause !== REPEATING_CAUSE) return IDLE_CAUSE;
  kind.noteRepeat(now);
  return REPEATING_CAUSE;
}

/**
 * @param {string} label
 * @param {WorkKind} kind
 * @param {number} patience
 */
function startJob(label, kind, patience, now = native.now()) {
  const job = new Job(label, kind);
  job.start(patience, now);
  return job;
}

/**
 * A text for each of the action's jobs that has one, without repeats in a row.
 * @param {(job: Job) => string | false} textOf
 */
function describeJobs(textOf) {
  /** @type {string[]} */
  const texts = [];
  let last = "";
  for (let job = actionJobs.first; job; job = job.next) {
    const text = textOf(job);
    if (!text || text === last) continue;
    appendTo(texts, text);
    last = text;
  }
  return texts;
}
