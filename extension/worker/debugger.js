// `chrome.debugger`. It stays attached to a tab, and its banner up, only while something holds it.

import { Failure, messageOf } from "./errors.js";
import { showIfMoved } from "./focus.js";
import { queue, sleep, within } from "./time.js";

/** @type {Map<number, Set<object>>} */
const holders = new Map();
const inTurn = queue();

/** The banner slides in for about this long, and resizes the active tab all the while. */
const BANNER_TIME = 700;
let bannerAt = 0;

chrome.debugger.onDetach.addListener(({ tabId }) => holders.delete(tabId ?? -1));

/**
 * @param {number} tabId
 * @param {object} holder
 */
export function holdDebugger(tabId, holder) {
  return inTurn(async () => {
    if (!holders.has(tabId)) {
      await attach(tabId);
      if (holders.size === 0) bannerAt = Date.now();
      holders.set(tabId, new Set());
      // A hung page answers neither, and must still be attached to. Input asks again, and waits.
      emulateFocus(tabId).catch(() => {});
      // Without this, a tab in the background draws once a second as soon as its picture changes.
      const tiny = { format: "jpeg", quality: 1, maxWidth: 16, maxHeight: 16 };
      cdp(tabId, "Page.startScreencast", tiny).catch(() => {});
    }
    holders.get(tabId)?.add(holder);
    await showIfMoved(tabId);
  });
}

/**
 * Without this, a tab in the background drops input and draws no frames.
 * @param {number} tabId
 */
export function emulateFocus(tabId) {
  return cdp(tabId, "Emulation.setFocusEmulationEnabled", { enabled: true });
}

/**
 * @param {number} tabId
 * @param {object} holder
 */
export function releaseDebugger(tabId, holder) {
  return inTurn(async () => {
    const held = holders.get(tabId);
    if (!held?.delete(holder) || held.size > 0) return;
    holders.delete(tabId);
    await chrome.debugger.detach({ tabId }).catch(() => {});
  });
}

/**
 * A capture beyond the viewport comes out blank there if the tab is resized meanwhile.
 * @param {number} tabId
 */
export async function untilBannerRests(tabId) {
  const left = bannerAt + BANNER_TIME - Date.now();
  if (left > 0 && (await chrome.tabs.get(tabId)).active) await sleep(left);
}

/**
 * Lets go of what an earlier run of the worker left attached.
 * @param {(tabId: number) => Promise<void>} lastWords
 */
export async function releaseAll(lastWords) {
  const attached = (await chrome.debugger.getTargets()).flatMap((target) =>
    target.attached && target.tabId ? target.tabId : [],
  );
  // This fails for a tab that DevTools or another extension has.
  await Promise.allSettled(
    attached.map((tabId) => lastWords(tabId).then(() => chrome.debugger.detach({ tabId }))),
  );
}

/**
 * Attaches for one job.
 * @template T
 * @param {number} tabId
 * @param {() => Promise<T>} job
 */
export async function withDebugger(tabId, job) {
  await holdDebugger(tabId, job);
  try {
    return await job();
  } finally {
    await releaseDebugger(tabId, job);
  }
}

/**
 * @param {number} tabId
 * @param {string} method
 * @param {Record<string, unknown>} [params]
 * @returns {Promise<any>}
 */
export function cdp(tabId, method, params) {
  return chrome.debugger.sendCommand({ tabId }, method, params);
}

/** @param {number} tabId */
async function attach(tabId) {
  const { url, pendingUrl } = await chrome.tabs.get(tabId);
  // The browser would let us into our own pages, where the pairing secret can be read.
  const address = url || pendingUrl || "about:blank";
  if (!/^(https?|file|blob|data):|^about:blank/.test(address)) {
    throw new Failure(
      "debugger_refused",
      `Cannot attach debugger to restricted page ${address.split("/", 3).join("/")}`,
    );
  }
  try {
    await chrome.debugger.attach({ tabId }, "1.3").catch(async (error) => {
      if (!/different extension|already attached/.test(messageOf(error))) throw error;
      await attachPastForeignFrames(tabId);
    });
  } catch (error) {
    throw new Failure("debugger_refused", `Failed to attach debugger: ${messageOf(error)}`);
  }
}

/**
 * The browser keeps the debugger from a tab that holds another extension's frame, as password
 * managers put beside login fields. Emptying the frame takes effect a moment later.
 * @param {number} tabId
 */
async function attachPastForeignFrames(tabId) {
  const giveUpAt = Date.now() + 1000;
  for (;;) {
    const target = { tabId, allFrames: true };
    await within(
      1000,
      chrome.scripting.executeScript({ target, injectImmediately: true, func: emptyForeignFrames }),
    );
    // While the frame was there, the browser refused even to detach.
    await chrome.debugger.detach({ tabId }).catch(() => {});
    try {
      return await chrome.debugger.attach({ tabId }, "1.3");
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
    }
  }
}

/** Runs in the page. The elements stay, since their owner would put a removed one back. */
function emptyForeignFrames() {
  /** @type {ParentNode[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) roots.push(shadow);
      if (!(element instanceof HTMLIFrameElement) || element.hasAttribute("srcdoc")) continue;
      const wasSentAway =
        !element.src &&
        !element.name &&
        !element.contentDocument &&
        !element.hasAttribute("sandbox");
      if (element.src.startsWith("chrome-extension:") || wasSentAway) {
        element.srcdoc = "";
        element.style.setProperty("display", "none", "important");
      }
    }
  }
}
