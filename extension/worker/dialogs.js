// Only the attachment that saw a dialog open can answer it. One that is left behind would block
// its tab until the user came by, so in a session's own tab it is dismissed, and the session told.

import { cdp } from "./debugger.js";
import { within } from "./time.js";
import { ownerOf } from "./workspaces.js";

const TIME_TO_DISMISS = 1000;

/** @param {number} tabId */
export async function dismissDialog(tabId) {
  if (!ownerOf(tabId)?.session) return;
  try {
    const answer = cdp(tabId, "Page.handleJavaScriptDialog", { accept: false });
    await within(
      TIME_TO_DISMISS,
      answer.then(() => chrome.storage.session.set({ [keyOf(tabId)]: true })),
    );
  } catch {
    // There was none.
  }
}

/**
 * Whether one has been dismissed since the last call.
 * @param {number} tabId
 */
export async function takeDismissal(tabId) {
  const key = keyOf(tabId);
  const { [key]: wasDismissed } = await chrome.storage.session.get(key);
  if (wasDismissed) await chrome.storage.session.remove(key);
  return wasDismissed === true;
}

/** @param {number} tabId */
function keyOf(tabId) {
  return `dismissed-${tabId}`;
}
