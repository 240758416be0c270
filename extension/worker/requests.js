// The requests in flight in the tabs that commands use. Other tabs are not listened to.

/** @typedef {{inFlight: Set<string>, lastChangeAt: number, stop: () => void}} Traffic */

/** @type {Map<number, Traffic>} */
const watched = new Map();

/** @param {number} tabId */
export function watchRequests(tabId) {
  const known = watched.get(tabId);
  if (known) return known;
  const { onBeforeRequest, onCompleted, onErrorOccurred } = chrome.webRequest;
  /** @returns {undefined} */
  const onStart = (/** @type {{requestId: string}} */ { requestId }) => {
    traffic.inFlight.add(requestId);
    traffic.lastChangeAt = Date.now();
  };
  const onEnd = (/** @type {{requestId: string}} */ { requestId }) => {
    traffic.inFlight.delete(requestId);
    traffic.lastChangeAt = Date.now();
  };
  /** @type {Traffic} */
  const traffic = {
    inFlight: new Set(),
    lastChangeAt: Date.now(),
    stop() {
      onBeforeRequest.removeListener(onStart);
      for (const event of [onCompleted, onErrorOccurred]) event.removeListener(onEnd);
    },
  };
  const filter = { tabId, urls: ["http://*/*", "https://*/*"] };
  onBeforeRequest.addListener(onStart, filter);
  onCompleted.addListener(onEnd, filter);
  onErrorOccurred.addListener(onEnd, filter);
  watched.set(tabId, traffic);
  return traffic;
}

chrome.tabs.onRemoved.addListener((tabId) => {
  watched.get(tabId)?.stop();
  watched.delete(tabId);
});
