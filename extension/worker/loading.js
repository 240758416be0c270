// Waits for a tab to arrive at a page.

import { Failure } from "./errors.js";
import { showOnce } from "./focus.js";
import { poll } from "./time.js";

export const LOAD_TIMEOUT = 30_000;
/** A page whose `load` never comes is in use all the same. */
const LONGEST_AFTER_PARSING = 5000;

/**
 * @typedef {object} Progress
 * @property {boolean} [hasBegun]
 * @property {boolean} [hasCommitted]
 * @property {number} [parsedAt]
 * @property {boolean} [isOver]
 * @property {string} [failure]
 */

/** @type {Map<number, boolean>} For each tab in use: whether it has navigated since it was asked. */
const hasMoved = new Map();

for (const event of [
  chrome.webNavigation.onCommitted,
  chrome.webNavigation.onHistoryStateUpdated,
  chrome.webNavigation.onReferenceFragmentUpdated,
]) {
  event.addListener((/** @type {{tabId: number, frameId: number}} */ { tabId, frameId }) => {
    if (frameId === 0 && hasMoved.has(tabId)) hasMoved.set(tabId, true);
  });
}
chrome.tabs.onRemoved.addListener((tabId) => hasMoved.delete(tabId));

/**
 * Whether the tab has navigated since the last call.
 * @param {number} tabId
 */
export function takeNavigation(tabId) {
  const moved = hasMoved.get(tabId) ?? false;
  hasMoved.set(tabId, false);
  return moved;
}

/**
 * Runs `job` with a record of the navigation in the tab's top frame, kept up to date.
 * @template T
 * @param {number} tabId
 * @param {(progress: Progress) => Promise<T>} job
 */
export async function watchingNavigation(tabId, job) {
  /** @type {Progress} */
  const progress = {};
  const moved = () => ({ hasBegun: true, isOver: progress.isOver || !progress.hasBegun });
  const events = chrome.webNavigation;
  /** @type {[any, (details: {url: string, error: string}) => Progress][]} */
  const changes = [
    [events.onBeforeNavigate, () => ({ hasBegun: true, isOver: false })],
    [events.onCommitted, () => ({ hasBegun: true, hasCommitted: true, parsedAt: undefined })],
    [events.onDOMContentLoaded, () => (progress.hasCommitted ? { parsedAt: Date.now() } : {})],
    [events.onCompleted, () => ({ isOver: progress.hasCommitted })],
    [events.onReferenceFragmentUpdated, moved],
    [events.onHistoryStateUpdated, moved],
    [
      events.onErrorOccurred,
      ({ url, error }) => {
        // A load is also aborted by the next one, as when a script redirects.
        const isReplaced =
          error === "net::ERR_ABORTED" && (progress.hasCommitted || !progress.hasBegun);
        return isReplaced
          ? {}
          : { hasBegun: true, isOver: true, failure: `${url} did not load: ${error}` };
      },
    ],
  ];
  const stops = changes.map(([event, change]) => {
    const listener = (/** @type {any} */ details) => {
      if (details.tabId === tabId && details.frameId === 0)
        Object.assign(progress, change(details));
    };
    event.addListener(listener);
    return () => event.removeListener(listener);
  });
  try {
    return await job(progress);
  } finally {
    for (const stop of stops) stop();
    takeNavigation(tabId);
  }
}

/**
 * @param {Progress} progress
 * @param {number} limit
 */
export function untilLoaded(progress, limit, afterParsing = LONGEST_AFTER_PARSING) {
  const hasWaited = () =>
    progress.parsedAt !== undefined && Date.now() - progress.parsedAt >= afterParsing;
  return poll(limit, () => progress.isOver || hasWaited(), 10);
}

/**
 * Starts a navigation and waits for its page.
 * @param {number} tabId
 * @param {() => Promise<unknown>} start
 * @param {{timeToBegin?: number, untilParsed?: boolean}} [options]
 * @returns {Promise<boolean>} whether the tab went anywhere
 */
export function load(tabId, start, { timeToBegin = LOAD_TIMEOUT, untilParsed = false } = {}) {
  return watchingNavigation(tabId, async (progress) => {
    await start();
    if (!(await poll(timeToBegin, () => progress.hasBegun, 10))) return false;
    const hasLoaded = await untilLoaded(progress, LOAD_TIMEOUT, untilParsed ? 0 : undefined);
    if (progress.failure) throw new Failure("navigation_failed", progress.failure);
    if (!hasLoaded && !progress.hasCommitted) {
      throw new Failure(
        "timeout",
        `Navigation timed out waiting for '${untilParsed ? "domcontentloaded" : "load"}'`,
      );
    }
    return true;
  });
}

/** @param {number} tabId */
export async function placeOf(tabId) {
  const { url, pendingUrl, title = "" } = await chrome.tabs.get(tabId);
  return { url: url || pendingUrl || "about:blank", title };
}

/**
 * A tab that the browser has discarded, or that crashed out of sight, has no page to answer.
 * Returns whether it had none.
 * @param {number} tabId
 */
export async function reloadIfDiscarded(tabId) {
  const { discarded, status, url } = await chrome.tabs.get(tabId);
  if (!discarded && status !== "unloaded") return false;
  // Reloading a crashed answer to a form would wait for a person to say whether to send it again.
  const loadAgain = () =>
    discarded ? chrome.tabs.reload(tabId) : chrome.tabs.update(tabId, { url });
  // A load that fails leaves an error page, of which the next use of the tab tells.
  await load(tabId, loadAgain, { untilParsed: true }).catch(() => {});
  // What takes a discarded page's place has no size until it has been shown.
  if (!(await chrome.tabs.get(tabId)).width) await showOnce(tabId);
  return true;
}
