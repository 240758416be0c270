// Waits for what an action started in this frame.

/** How long a page that has done nothing at all is given to start. */
const GRACE = 120;
/** Without the hook, the page counts as settled once it has been still for this long. */
const QUIET_WINDOW = 150;
/** How long mutations with no known cause, such as a scripted animation, are waited out. */
const LONGEST_CHURN = 600;
/** A popup is often placed, prepared and shown in one frame each, with nothing to see between. */
const MOST_CHAINED_FRAMES = 8;
const STARTING_POLL = 100;
const LONGEST_ANIMATION = 1100;
const REVEALING_PROPERTY =
  /opacity|visibility|display|height|width|transform|translate|scale|grid|^(top|left|right|bottom)$/i;

/**
 * @param {{limit: number, grace: boolean, drawn: boolean}} options `drawn`: wait for a frame too
 * @returns {Promise<string[]>} what is still pending at the limit
 */
async function settle({ limit, grace, drawn }) {
  if (!runsScripts()) return [];
  const startedAt = performance.now();
  let lastWorkAt = startedAt;
  let lastMutationAt = startedAt;
  let lastNotedAt = Number.NEGATIVE_INFINITY;
  let noted = 0;
  let didWork = false;
  let isStarting = false;
  let framesLeft = MOST_CHAINED_FRAMES;

  for (;;) {
    const seen = watch.mutations;
    const framesAsked = askHook("frames");
    let wasBusy = pendingWork().length > 0;
    // Frameworks render in a later task or frame, and run effects in one after that.
    if (drawn && !takeDrawing()) await (wasBusy ? nextFrameOrOutcome() : nextFrame());
    await nextTask();
    wasBusy ||= drawn && askHook("frames") !== framesAsked && framesLeft-- > 0;
    const now = performance.now();
    const pending = pendingWork();
    if (watch.mutations !== seen) lastMutationAt = now;
    if (wasBusy || pending.length > 0) [lastWorkAt, didWork] = [now, true];
    if (now - startedAt >= limit)
      return isStarting && pending.length === 0 ? [STILL_STARTING] : pending;

    const stillFor = askHook("pending") === undefined ? QUIET_WINDOW : 0;
    const churns = now - lastMutationAt <= stillFor && now - lastWorkAt < LONGEST_CHURN;
    const mayYetStart = grace && !didWork && watch.mutations === 0 && now - startedAt < GRACE;
    if (!wasBusy && pending.length === 0 && !churns && !(mayYetStart && !hasVisibleChange())) {
      isStarting = askForSemantics() || isStillStarting();
      if (!isStarting) return unawaitedWork();
      await pause(STARTING_POLL);
    }

    const isDue = isLookDue(now - lastMutationAt, now - Math.max(lastNotedAt, startedAt));
    if (watch.baseline && watch.mutations !== noted && now - lastNotedAt > 50 && isDue) {
      notePassingText();
      [noted, lastNotedAt] = [watch.mutations, performance.now()];
    }
    if (!drawn) await pause(10);
  }
}

/**
 * Work that ends by changing the page is followed by one quiet frame, as a click that does so is.
 * Work that ends unseen gets the rest of this frame too.
 */
async function nextFrameOrOutcome() {
  const frame = nextFrame();
  await Promise.race([frame, nextMutation().then(nextTask)]);
  if (pendingWork().length > 0) await frame;
}

/** A long timer is worth a mention when the page has nothing to show yet but that it is busy. */
function unawaitedWork() {
  const timers = watch.baseline ? textsIn(askHook("timers")).slice(0, 1) : [];
  const isOutcome = (/** @type {Line} */ line) => !IN_PROGRESS.test(line.name);
  const hasOutcome = () => hasVisibleChange() && compareWithBaseline().after.every(isOutcome);
  return [...textsIn(askHook("unfinished")), ...(timers.length > 0 && !hasOutcome() ? timers : [])];
}

/** A tick in a box or a hover menu changes the page without a mutation. */
function hasVisibleChange() {
  const { before, after } = compareWithBaseline();
  return before.length + after.length + watch.refusals.size > 0;
}

function pendingWork() {
  const pending = textsIn(askHook("pending"));
  if (watch.baseline && document.getAnimations().some(isWorthWaitingFor)) pending.push("animation");
  return pending;
}

/**
 * A short animation that may show or hide something. A button's own hover effect does not.
 * @param {Animation} animation
 */
function isWorthWaitingFor(animation) {
  // A list that is redrawn may start hundreds of these, and keyframes are slow to read.
  if (animation instanceof CSSTransition && !REVEALING_PROPERTY.test(animation.transitionProperty))
    return false;
  const effect = animation.effect;
  if (watch.earlierAnimations.has(animation) || !isFiniteAndRunning(animation)) return false;
  if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) return false;
  if (Number(effect.getComputedTiming().endTime) > LONGEST_ANIMATION) return false;
  if (lineageOf(effect.target).some((step) => watch.targets.has(step) && isControl(step)))
    return false;
  return effect
    .getKeyframes()
    .flatMap(Object.keys)
    .some((name) => REVEALING_PROPERTY.test(name));
}
