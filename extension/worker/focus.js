// Gives the user back the tab and the window that a page, or a click of ours, took from them.

/** A change of focus this soon after we start to guard is ours. A later one is the user's. */
const GUARD_TIME = 1500;
/** The system may tell of a window's focus this long before the browser tells of its new tab. */
const EVENT_SKEW = 250;

/**
 * @typedef {object} Showing
 * @property {number} [causedAt] when we did what brought a tab to the front
 * @property {number} [shownAt] when it came there, if not just now
 */

/** @type {Map<number, number[]>} The last tabs that were active in each window, the newest first. */
const activeTabs = new Map();
/** @type {{windowId: number, at: number}[]} The last windows that the user focused, the newest first. */
let focusedWindows = [];
/** @type {Map<number, {until: number, usersWindow: number}>} Windows that must not take the focus. */
const guarded = new Map();

/** @param {{tabId: number, windowId: number}} activation */
function onActivated({ tabId, windowId }) {
  const earlier = (activeTabs.get(windowId) ?? []).filter((id) => id !== tabId);
  activeTabs.set(windowId, [tabId, ...earlier.slice(0, 3)]);
}

/** @param {number} windowId */
function onFocused(windowId) {
  const guard = guarded.get(windowId);
  if (guard && guard.until > Date.now()) {
    chrome.windows.update(guard.usersWindow, { focused: true }).catch(() => {});
  } else if (
    windowId !== chrome.windows.WINDOW_ID_NONE &&
    windowId !== focusedWindows[0]?.windowId
  ) {
    focusedWindows = [{ windowId, at: Date.now() }, ...focusedWindows.slice(0, 3)];
  }
}

/** @param {number} removed */
function onWindowRemoved(removed) {
  activeTabs.delete(removed);
  focusedWindows = focusedWindows.filter(({ windowId }) => windowId !== removed);
  for (const [windowId, guard] of guarded) {
    if (windowId === removed || guard.usersWindow === removed) guarded.delete(windowId);
  }
}

export async function followView() {
  chrome.tabs.onActivated.addListener(onActivated);
  chrome.windows.onFocusChanged.addListener(onFocused);
  chrome.windows.onRemoved.addListener(onWindowRemoved);
  for (const { id = -1, windowId } of await chrome.tabs.query({ active: true }))
    onActivated({ tabId: id, windowId });
  const windowId = (await chrome.windows.getLastFocused().catch(() => undefined))?.id;
  if (windowId) focusedWindows.push({ windowId, at: 0 });
}

/** @param {number} [when] */
function usersWindow(when = Date.now()) {
  return focusedWindows.find(({ at }) => at <= when)?.windowId;
}

/**
 * The window that the user had before a tab came to the front.
 * @param {Showing} showing
 */
function windowBefore({ causedAt = 0, shownAt = Date.now() }) {
  return usersWindow(Math.max(shownAt - EVENT_SKEW, causedAt));
}

/**
 * Whether the user was looking at a tab just before another opened.
 * @param {number} tabId
 * @param {number} opened
 * @param {Showing} showing
 */
export function wasInFront(tabId, opened, showing) {
  return activeTabs.get(windowBefore(showing) ?? -1)?.find((id) => id !== opened) === tabId;
}

/**
 * Puts back what a tab has covered, while `arrange` gives it its place.
 * @param {number} tabId
 * @param {Showing} showing
 * @param {() => Promise<unknown>} [arrange]
 */
export async function keepBehind(tabId, showing, arrange) {
  const wanted = windowBefore(showing);
  const putBack = async () => {
    const { active, windowId } = await chrome.tabs.get(tabId);
    const earlier = activeTabs.get(windowId)?.find((id) => id !== tabId);
    if (active && earlier) await chrome.tabs.update(earlier, { active: true });
    guardWindow(windowId, wanted);
  };
  // One of the tabs may have closed.
  await putBack().catch(() => {});
  await arrange?.();
  await putBack().catch(() => {});
}

/**
 * The system focuses a window a moment after it was asked to.
 * @param {number} windowId
 */
export function guardWindow(windowId, wanted = usersWindow()) {
  if (wanted === undefined || windowId === wanted) return;
  guarded.set(windowId, { until: Date.now() + GUARD_TIME, usersWindow: wanted });
  guarded.delete(wanted);
  if (focusedWindows[0]?.windowId !== windowId) return;
  focusedWindows.shift();
  onFocused(windowId);
}

/**
 * A click in the active tab of a window focuses that window.
 * @param {number} tabId
 */
export function guardClickIn(tabId) {
  for (const [windowId, [active]] of activeTabs) if (active === tabId) guardWindow(windowId);
}

/** @param {number} tabId */
export function isActive(tabId) {
  return [...activeTabs.values()].some(([active]) => active === tabId);
}

/**
 * A tab that has moved to another window draws nothing, and may take no input, until it has been
 * shown there once. No setting of the debugger helps.
 * @type {Map<number, Promise<void> | undefined>}
 */
const unshown = new Map();

chrome.tabs.onAttached.addListener((tabId) => unshown.set(tabId, undefined));
chrome.tabs.onActivated.addListener(({ tabId }) => unshown.get(tabId) ?? unshown.delete(tabId));
chrome.tabs.onRemoved.addListener((tabId) => unshown.delete(tabId));

/**
 * Shows such a tab for an instant. Returns nothing for any other.
 * @param {number} tabId
 */
export function showIfMoved(tabId) {
  const show = async () => {
    try {
      const { windowId } = await chrome.tabs.get(tabId);
      const [earlier] = await chrome.tabs.query({ windowId, active: true });
      for (const id of [tabId, earlier.id]) await chrome.tabs.update(id, { active: true });
    } catch {
      // It has closed, or is being dragged.
    } finally {
      unshown.delete(tabId);
    }
  };
  if (unshown.has(tabId) && !unshown.get(tabId)) unshown.set(tabId, show());
  return unshown.get(tabId);
}

/** @param {number} tabId */
export function showOnce(tabId) {
  unshown.set(tabId, unshown.get(tabId));
  return showIfMoved(tabId);
}
