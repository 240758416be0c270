// Why the code that is running now runs. The cause is carried from input events through callbacks
// and `await` chains.

/** A cause lasts this many microtasks: enough for `await` chains, and never into another task. */
const MICROTASK_HOPS = 24;
const INPUT_EVENTS = `pointerover pointermove pointerdown pointerup mouseover mousemove mousedown \
mouseup click keydown keypress keyup beforeinput input change submit`.split(" ");

// A cause is an action's number, or one of these.
const UNKNOWN_CAUSE = 0;
const REPEATING_CAUSE = -1;
const IDLE_CAUSE = -2;

const latestAction = {
  /** Loading the page is action 1. */
  number: 1,
  isUnderWay: true,
  hasOutlastedPatience: false,
  hasAskedForFrame: false,
  lastInputAt: Number.NEGATIVE_INFINITY,
};

const runningCode = {
  cause: UNKNOWN_CAUSE,
  hopsLeft: 0,
  /** @type {IntervalTicks | undefined} Told when the running callback starts work or mutates. */
  ticks: undefined,
  /** @type {Event | undefined} */
  input: undefined,
};

/** @param {number} cause */
function enterCause(cause) {
  const isCounting = runningCode.hopsLeft > 0;
  runningCode.cause = cause;
  runningCode.ticks = undefined;
  runningCode.hopsLeft = MICROTASK_HOPS;
  if (!isCounting) leaveCauseAfterHops();
}

/** `await` is the cheapest way to queue a microtask, and the only one that no page can replace. */
async function leaveCauseAfterHops() {
  do await undefined;
  while (--runningCode.hopsLeft > 0);
  runningCode.cause = UNKNOWN_CAUSE;
  runningCode.ticks = undefined;
}

function isDispatchingInput() {
  if (runningCode.input?.eventPhase === 0) runningCode.input = undefined;
  return runningCode.input !== undefined;
}

/** @param {Event} event */
function noteInput(event) {
  if (!isDispatchingInput() && (event.isTrusted || runningCode.cause === UNKNOWN_CAUSE))
    runningCode.input = event;
}

function listenToInput() {
  forEachOf(INPUT_EVENTS, (type) => native.listen(window, type, noteInput, CAPTURING));
}

function isLoadAction() {
  return latestAction.number === 1;
}

function isHandlingInput() {
  return latestAction.isUnderWay && !isLoadAction() && isDispatchingInput();
}
