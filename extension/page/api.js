// What the hub may call. Arguments and results are JSON; elements travel as ref ids.

/** @param {number[]} owner the hub's numbers for this tab and document */
function startRuntime(owner) {
  refOwner = owner;
  observeRoot(document);
}

/** A navigation within the document has effects to wait for, as input has. */
function beginNavigation() {
  askHook("begin");
}

function pageTitle() {
  return document.title;
}

const pageApi = {
  adoptRoots,
  aimAt,
  aimThroughFrame,
  beginAction,
  beginNavigation,
  beginReading,
  boxThroughFrame,
  chooseOption,
  commitField,
  continueReading,
  endAction,
  expectPointer,
  fieldFor,
  findOption,
  findPopupOption,
  focusedLine,
  focusField,
  formNeededFor,
  lateChanges,
  linkFrame,
  matchRef,
  matchSelector,
  pageMeasures,
  pageTitle,
  pickValue,
  planToggle,
  pointerArrived,
  readBack,
  readPage,
  readToggle,
  readTyped,
  revealElement,
  scrollByOffset,
  searchPage,
  settle,
  shownFrames,
  startRuntime,
  submitButtonOf,
  takeDelivery,
  unlinkedFrames,
  wantsKeys,
};

/**
 * Answers as JSON text, which crosses the protocol faster than an object.
 * @param {keyof typeof pageApi | "possibleHosts"} method
 * @param {unknown[]} args
 */
async function callRuntime(method, ...args) {
  collectRevealed();
  // The hub needs these as nodes.
  if (method === "possibleHosts") return possibleHosts();
  return JSON.stringify((await Reflect.apply(pageApi[method], undefined, args)) ?? null);
}
