// What the runtime does for itself as a content script, where no debugger helps it.

/**
 * Call it before each command.
 * @param {number[]} owner the tab's id, and a number for this document if it has none yet
 * @returns {number} the document's number
 */
function enterAsContentScript(owner) {
  if (refOwner[0] === 0) startRuntime(owner);
  const closedRootOf = (/** @type {Element} */ host) =>
    (host instanceof HTMLElement && !shadowOf(host) && chrome.dom.openOrClosedShadowRoot(host)) ||
    [];
  for (;;) {
    const roots = (isLargePage() ? possibleHosts() : [...queryDeep("*")]).flatMap(closedRootOf);
    if (roots.length === 0) return refOwner[1];
    adoptRoots(...roots);
  }
}

function holdsFrames() {
  return window.length > 0 || frameElements.size > 0;
}

/**
 * Links each child frame that announces itself to its element.
 * @param {string} token
 */
function listenForFrames(token) {
  const onMessage = (/** @type {MessageEvent} */ event) => {
    if (event.data?.token !== token) return;
    event.stopImmediatePropagation();
    const frame = [...queryDeep("iframe,frame")].find(
      (each) => Reflect.get(each, "contentWindow") === event.source,
    );
    if (frame) linkFrame(event.data.frameId, frame);
  };
  addEventListener("message", onMessage, { capture: true, signal: AbortSignal.timeout(3000) });
}

/**
 * @param {string} token
 * @param {string} frameId
 */
function announceFrame(token, frameId) {
  parent.postMessage({ token, frameId }, "*");
}

/** @param {number} step */
function goThroughHistory(step) {
  history.go(step);
}

async function endSoloAction() {
  await nextTask();
  renewTargets();
  watch.changed.clear();
}
