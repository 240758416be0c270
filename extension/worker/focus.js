// Gives the user back the tab and the window that a page, or a click of ours, took from them.

import { poll } from "./time.js";

/** A change this soon after we start to guard is ours. A later one is the user's. */
const GUARD_TIME = 1500;

/** @type {{windowId: number | undefined, tabs: chrome.tabs.Tab[]} | undefined} */
let view;
let viewedAt = 0;

/** Notes where the user is. Call it before anything that may open or click a tab. */
export async function noteView() {
  // Within a run of input, what is in front may already be our doing.
  if (Date.now() - viewedAt < 100 || restoring > 0) return;
  viewedAt = Date.now();
  const [tabs, window] = await Promise.all([
    chrome.tabs.query({ active: true }),
    chrome.windows.getLastFocused().catch(() => undefined),
  ]);
  if (restoring === 0) view = { tabs, windowId: window?.id };
}

/** @param {number} tabId */
export function wasInFront(tabId) {
  return view?.tabs.some((tab) => tab.id === tabId && tab.windowId === view?.windowId) ?? false;
}

let restoring = 0;

/**
 * Puts back what a tab has covered, while `arrange` gives it its place.
 * @param {number} tabId
 * @param {() => Promise<unknown>} [arrange]
 */
export async function keepBehind(tabId, arrange) {
  const before = view;
  const putBack = async () => {
    const { active, windowId } = await chrome.tabs.get(tabId);
    const earlier = before?.tabs.find((tab) => tab.windowId === windowId);
    if (active && earlier?.id && earlier.id !== tabId)
      await chrome.tabs.update(earlier.id, { active: true });
    return windowId;
  };
  restoring++;
  try {
    const windowId = await putBack();
    guardWindow(windowId);
    await arrange?.();
    await putBack();
  } catch {
    // One of the tabs has closed.
  } finally {
    restoring--;
  }
}

/** @type {Map<number, number>} Windows that must not take the focus, and until when. */
const guarded = new Map();

/**
 * The system focuses a window a moment after it was asked to.
 * @param {number} windowId
 */
export async function guardWindow(windowId) {
  if (windowId === view?.windowId) return;
  guarded.set(windowId, Date.now() + GUARD_TIME);
  const window = await chrome.windows.get(windowId).catch(() => undefined);
  if (window?.focused) onFocus(windowId);
}

/** @param {number} windowId */
async function onFocus(windowId) {
  for (const [id, until] of guarded) if (until < Date.now()) guarded.delete(id);
  if (!guarded.has(windowId) || view?.windowId === undefined) return;
  const usersWindow = view.windowId;
  const hasFocus = async () => (await chrome.windows.get(usersWindow)).focused;
  restoring++;
  try {
    await chrome.windows.update(usersWindow, { focused: true });
    await poll(500, hasFocus, 10);
  } catch {
    // Their window has closed.
  } finally {
    restoring--;
  }
}

/**
 * A click in the active tab of a window focuses that window.
 * @param {number} tabId
 */
export async function guardClickIn(tabId) {
  await noteView();
  const tab = view?.tabs.find(({ id }) => id === tabId);
  if (tab) guardWindow(tab.windowId);
}

chrome.windows.onFocusChanged.addListener(onFocus);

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
    restoring++;
    try {
      const { windowId } = await chrome.tabs.get(tabId);
      const [earlier] = await chrome.tabs.query({ windowId, active: true });
      for (const id of [tabId, earlier.id]) await chrome.tabs.update(id, { active: true });
    } catch {
      // It has closed, or is being dragged.
    } finally {
      restoring--;
      unshown.delete(tabId);
    }
  };
  if (unshown.has(tabId) && !unshown.get(tabId)) unshown.set(tabId, show());
  return unshown.get(tabId);
}
