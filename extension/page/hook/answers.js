// What the runtime may ask the hook (see ../dom/hook-client.js).

/** @param {boolean} isUnderWay */
function resetJobs(isUnderWay) {
  latestAction.isUnderWay = isUnderWay;
  latestAction.hasOutlastedPatience = false;
  latestAction.hasAskedForFrame = false;
  while (actionJobs.first) actionJobs.first.unlist();
  timerJobs = newTable();
  eventStreams.length = 0;
  workKinds.period++;
}

/** @type {Record<string, () => string[] | string | number | boolean | void>} */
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
    return native.keys(polledUrls.table);
  },
  pending() {
    const now = native.now();
    return describeJobs((job) => job.until > now && job.label);
  },
  /** Repeating work of the action that was still having effects when patience ran out. */
  unfinished: () =>
    latestAction.hasOutlastedPatience
      ? ["repeating work"]
      : describeJobs((job) => job.isLively && "repeating work"),
  /** The action's timers that were too long to wait for, and are not mere time limits. */
  timers() {
    const now = native.now();
    return describeJobs((job) => {
      const left = (job.dueAt - now) / 1000;
      return left > 0 && left < 10 && `timer in ${native.ceil(left)} s`;
    });
  },
  prompts() {
    const asked = native.keys(prompts.asked);
    prompts.asked = newTable();
    return asked;
  },
  expectFiles() {
    prompts.expectsFiles = true;
    prompts.giveFiles = undefined;
  },
  waitsForFiles: () => prompts.giveFiles !== undefined,
  frames: () => askedFrames.count,
  askedForFrame: () => latestAction.hasAskedForFrame,
  listensOnlyForKeys,
  /** The runtime asks this when the DOM has changed. */
  cause() {
    runningCode.ticks?.noteEffect();
    const { cause } = runningCode;
    const { number: action, isUnderWay } = latestAction;
    if (cause === UNKNOWN_CAUSE) prolongEventStreams();
    if (isHandlingInput() || (isUnderWay && cause === action)) return "action";
    if (cause === REPEATING_CAUSE) return "repeating";
    // A framework renders in a task of its own, so during an action this may be its doing.
    return isUnderWay && !isLoadAction() && cause === UNKNOWN_CAUSE ? "maybe action" : "idle";
  },
};

/**
 * A list is joined by hand, since some libraries give arrays a `toJSON`.
 * @param {ReturnType<(typeof hookAnswers)[string]>} answer
 */
function jsonOf(answer) {
  if (typeof answer !== "object") return native.stringify(answer ?? null);
  let items = "";
  forEachOf(answer, (text) => {
    items += `${items && ","}${native.stringify(text)}`;
  });
  return `[${items}]`;
}

function answerRuntime() {
  // Every world shares `performance`, and `document.open()` leaves its listeners alone.
  native.listen(native.performance, "pilotfish:ask", (/** @type {FocusEvent} */ event) => {
    const text = native.relatedTargetOf(event);
    native.setData(text, jsonOf(hookAnswers[native.dataOf(text)]?.()));
  });
}
