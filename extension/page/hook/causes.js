// Why the code that is running now runs. The cause is carried from input events through callbacks
// and `await` chains.

/** A cause lasts this many microtasks: enough for `await` chains, and never into another task. */
const MICROTASK_HOPS = 24;
const INPUT_EVENTS = `pointerover pointermove pointerdown pointerup mouseover mousemove mousedown
  mouseup click keydown keypress keyup beforeinput input change submit`.split(/\s+/);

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
  turn: 0,
  /** @type {(() => void) | undefined} Called when the running callback starts work or mutates. */
  onEffect: undefined,
  /** @type {Event | undefined} */
  input: undefined,
};

/** @param {number} cause */
function enterCause(cause) {
  [runningCode.cause, runningCode.onEffect] = [cause, undefined];
  const turn = ++runningCode.turn;
  let hops = MICROTASK_HOPS;
  const hop = () => {
    if (turn !== runningCode.turn) return;
    if (hops-- > 0) native.queueMicrotask(hop);
    else [runningCode.cause, runningCode.onEffect] = [UNKNOWN_CAUSE, undefined];
  };
  native.queueMicrotask(hop);
}

function isDispatchingInput() {
  const { input } = runningCode;
  return input !== undefined && input.eventPhase !== input.NONE;
}

/** @param {Event} event */
function noteInput(event) {
  if (!isDispatchingInput() && (event.isTrusted || runningCode.cause === UNKNOWN_CAUSE))
    runningCode.input = event;
}

function listenToInput() {
  for (const type of INPUT_EVENTS) {
    listenNatively(window, type, noteInput, { capture: true, passive: true });
  }
}

function isLoadAction() {
  return latestAction.number === 1;
}

function isHandlingInput() {
  return latestAction.isUnderWay && !isLoadAction() && isDispatchingInput();
}
