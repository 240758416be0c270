// What the runtime may ask the hook (see ../dom/hook-client.js).

/** @param {boolean} isUnderWay */
function resetJobs(isUnderWay) {
  latestAction.isUnderWay = isUnderWay;
  latestAction.hasOutlastedPatience = false;
  latestAction.hasAskedForFrame = false;
  actionJobs.clear();
  timerJobs.clear();
  eventStreams.clear();
  finishedWork.clear();
}

/** @type {Record<string, () => unknown>} */
const hookAnswers = {
  begin() {
    // Each time, since `document.open()` drops a window's listeners.
    listenToInput();
    resetJobs(true);
    latestAction.number++;
    prompts.refusedUntil = native.now() + LONGEST_ACTION;
    askedFrames.isLooping = native.now() - askedFrames.lastAt < 40;
    latestAction.lastInputAt = native.now();
  },
  end() {
    resetJobs(false);
    prompts.refusedUntil = native.now() + TIME_OF_REFUSING;
    prompts.expectsFiles = false;
    return [...polledUrls.keys()];
  },
  pending: () => [...actionJobs].filter((job) => job.until > native.now()).map((job) => job.label),
  /** Repeating work of the action that was still having effects when patience ran out. */
  unfinished: () =>
    latestAction.hasOutlastedPatience || [...actionJobs].some((job) => job.isLively)
      ? ["repeating work"]
      : [],
  /** The action's timers that were too long to wait for, and are not mere time limits. */
  timers() {
    const seconds = [...actionJobs].map((job) => ((job.dueAt ?? 0) - native.now()) / 1000);
    return seconds
      .filter((left) => left > 0 && left < 10)
      .map((left) => `timer in ${Math.ceil(left)} s`);
  },
  prompts() {
    const asked = [...prompts.asked];
    prompts.asked.clear();
    return asked;
  },
  expectFiles() {
    [prompts.expectsFiles, prompts.giveFiles] = [true, undefined];
  },
  waitsForFiles: () => prompts.giveFiles !== undefined,
  frames: () => askedFrames.count,
  askedForFrame: () => latestAction.hasAskedForFrame,
  listensOnlyForKeys,
  /** The runtime asks this when the DOM has changed. */
  cause() {
    runningCode.onEffect?.();
    const { cause } = runningCode;
    const { number: action, isUnderWay } = latestAction;
    if (cause === UNKNOWN_CAUSE) prolongEventStreams();
    if (isHandlingInput() || (isUnderWay && cause === action)) return "action";
    if (cause === REPEATING_CAUSE) return "repeating";
    // A framework renders in a task of its own, so during an action this may be its doing.
    return isUnderWay && !isLoadAction() && cause === UNKNOWN_CAUSE ? "maybe action" : "idle";
  },
};

function answerRuntime() {
  const { apply, CustomEvent, dispatch, performance, stringify } = native;
  // Every world shares `performance`, and `document.open()` leaves its listeners alone.
  listenNatively(performance, "pilotfish:ask", (/** @type {CustomEvent<string>} */ event) => {
    const detail = stringify(hookAnswers[event.detail]?.() ?? null);
    apply(dispatch, performance, [new CustomEvent("pilotfish:answer", { detail })]);
  });
}
