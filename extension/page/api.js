// What the hub and the extension's worker may call. Arguments and results are JSON; elements
// travel as ref ids.

/** A call that cannot be carried out, for a reason that its caller passes on. */
class Refusal extends Error {
  /**
   * @param {string} code one of those in docs/commands.md
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {number[]} owner the hub's numbers for this tab and document */
function startRuntime(owner) {
  refOwner = owner;
  observeRoot(document);
  watchFocus(document);
  if (runsScripts()) navigation.addEventListener("navigate", onNavigate);
}

/** A navigation within the document has effects to wait for, as input has. */
function beginNavigation() {
  askHook("begin");
}

function pageTitle() {
  return document.title;
}

const pageApi = {
  ...formsApi,
  adoptRoots,
  aimAndPrepare,
  aimAt,
  aimThroughFrame,
  announceFrame,
  holdsFrames,
  attributesOf,
  beginAction,
  beginNavigation,
  beginReading,
  boxesThroughFrame,
  confirmSelection,
  continueReading,
  describeTarget,
  dragEnding,
  dragProgress,
  dropLanding,
  elementsAtPoint,
  endActionWithPrompts,
  endSoloAction,
  enterAsContentScript,
  fetchPdf,
  focusedFrameId,
  focusedLine,
  focusElement,
  focusLeft,
  frameIdOf,
  frameNames,
  framesNamed,
  goThroughHistory,
  interactiveElements,
  lateChanges,
  linkFrame,
  listenForFrames,
  matchAndDescribe,
  matchRef,
  matchSelector,
  matchTarget,
  overflowingElements,
  pageGist,
  pageInfo,
  pageMeasures,
  pageTitle,
  pdfAddress,
  pdfPart,
  peekDelivery,
  planAndAim,
  planDrop,
  pointInFrame,
  queryElements,
  readPage,
  readStorage,
  readTable,
  relayDialogs,
  revealElement,
  scrollByOffset,
  searchPage,
  selectText,
  settle,
  shownControls,
  shownFrames,
  showsText,
  startRuntime,
  stopReadingTable,
  synthesizeKeys,
  synthesizeMouse,
  synthesizeText,
  takeDelivery,
  unlinkedFrames,
  untilDialogsRelayed,
  untilDrawn,
  untilHeld,
  untilPainted,
  untilStill,
  valueOfField,
  watchInput,
  writeStorage,
};

// Where the runtime is declared before the page's scripts run, none of them can keep input from it.
listenForInput();

const MOST_REMEMBERED_CALLS = 8;
const TOO_DEEP =
  "the page is nested over 1,000 elements deep. browser_snapshot and its refs work at any depth.";

/** @type {Map<number, Promise<string>>} */
const recentCalls = new Map();

/**
 * Answers `{value}` or `{refusal}` as JSON text, which crosses the protocol faster than an object.
 * @param {number | null} callId a call whose answer was lost comes again, and must not act twice
 * @param {keyof typeof pageApi | "possibleHosts"} method
 * @param {unknown[]} args
 */
function callRuntime(callId, method, ...args) {
  endBurst();
  collectRevealed();
  // The hub needs these as nodes.
  if (method === "possibleHosts") return possibleHosts();
  if (callId === null) return answerTo(method, args);
  if (!recentCalls.has(callId)) recentCalls.set(callId, answerTo(method, args));
  if (recentCalls.size > MOST_REMEMBERED_CALLS) recentCalls.delete([...recentCalls.keys()][0]);
  return recentCalls.get(callId);
}

/**
 * @param {keyof typeof pageApi} method
 * @param {unknown[]} args
 */
async function answerTo(method, args) {
  try {
    return JSON.stringify({
      value: (await Reflect.apply(pageApi[method], undefined, args)) ?? null,
    });
  } catch (error) {
    const isTooDeep = error instanceof RangeError && error.message.includes("call stack");
    const refusal = isTooDeep ? new Refusal("over_limit", TOO_DEEP) : error;
    if (!(refusal instanceof Refusal)) throw error;
    return JSON.stringify({ refusal: { code: refusal.code, message: refusal.message } });
  }
}
