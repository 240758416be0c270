// Ways to wait: for a task, a frame, the first paint, or the end of an animation.

/** @type {MediaQueryList | undefined} */
let lacksScripting;

/**
 * In a sandbox without scripts the runtime answers calls, but no callback of its own runs:
 * no listener, timer or observer. Nor is there anything to wait for.
 */
function runsScripts() {
  lacksScripting ??= matchMedia("(scripting: none)");
  return !lacksScripting.matches;
}

/** @param {(resolve: (value?: unknown) => void) => void} schedule */
async function waitFor(schedule) {
  if (runsScripts()) await new Promise(schedule);
}

/** @param {number} delay */
function pause(delay) {
  return waitFor((resolve) => setTimeout(resolve, delay));
}

function nextTask() {
  return waitFor((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/** A frame that is off the screen draws nothing, so this also ends by the clock. */
function nextFrame() {
  // A hidden tab draws nothing either, and its clock may tick once a minute.
  if (document.hidden) return nextTask();
  return Promise.race([waitFor((resolve) => requestAnimationFrame(resolve)), pause(60)]);
}

async function untilDrawn() {
  await nextFrame();
  await nextFrame();
}

/** A browser drops input until a new page has painted content, or has had this long to do so. */
const LONGEST_PAINT_HOLD = 700;
/** It takes input from the frame after that paint, which by this time has long been drawn. */
const PAINT_LAG = 200;

let takesInput = false;

async function untilPainted() {
  const [loading] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // A page that loaded out of sight starts to paint when it is first seen.
  const shownAt = performance.getEntriesByType("visibility-state").at(-1)?.startTime ?? 0;
  const giveUpAt =
    Math.max(loading?.domInteractive || performance.now(), shownAt) + LONGEST_PAINT_HOLD;
  while (!takesInput && runsScripts() && !document.hidden) {
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    const isLongPast = paint && performance.now() > Math.max(paint.startTime, shownAt) + PAINT_LAG;
    if (!isLongPast) await nextFrame();
    takesInput = paint !== undefined || performance.now() > giveUpAt;
  }
}

/** @param {Animation} animation */
function isFiniteAndRunning(animation) {
  const endTime = Number(animation.effect?.getComputedTiming().endTime);
  return animation.playState === "running" && Number.isFinite(endTime);
}

const LONGEST_SHUFFLE = 600;
/** Some lists look at the pointer on a timer. Timers run in order, however busy the machine is. */
const POINTER_POLL = 60;

/** Waits for what is sliding into place. Returns whether anything was. */
async function untilStill() {
  const isMoving = () => document.getAnimations().some(isFiniteAndRunning);
  await nextFrame();
  let wasMoving = isMoving();
  if (runsScripts()) await pause(POINTER_POLL);
  wasMoving ||= isMoving();
  const giveUpAt = performance.now() + LONGEST_SHUFFLE;
  while (runsScripts() && isMoving() && performance.now() < giveUpAt) await pause(15);
  // Libraries end an animation by a timer of their own.
  if (wasMoving) await untilDrawn();
  return wasMoving;
}
