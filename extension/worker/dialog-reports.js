// The dialogs that pages open in standalone mode, as their content scripts report them.

import { Failure } from "./errors.js";

/**
 * @typedef {object} DialogReport
 * @property {"alert" | "confirm" | "prompt"} kind
 * @property {string} message
 * @property {"open" | "accepted" | "dismissed" | "unseen"} state `unseen`: the browser dismissed it
 *
 * @typedef {{untold: DialogReport[], open?: {report: DialogReport, frameId?: number, at: number}}} TabDialogs
 */

const MOST_UNTOLD = 5;
/** A dialog that the browser dismisses by itself has closed again within this time. */
const TIME_TO_BE_DISMISSED = 1000;

const FATES = {
  open: "is open, and only the user can answer it",
  accepted: "was accepted by the user",
  dismissed: "was dismissed",
  unseen: "was dismissed by the browser, since the tab is in the background",
};

/** @type {Map<number, TabDialogs>} */
const dialogsByTab = new Map();

chrome.runtime.onMessage.addListener(({ dialog }, { tab, frameId }, respond) => {
  if (!dialog || tab?.id === undefined) return;
  respond();
  // A page can forge a report.
  const { kind, message, state } = dialog;
  if (!["alert", "confirm", "prompt"].includes(kind) || !Object.keys(FATES).includes(state)) return;
  const report = { kind, message: String(message), state };
  const earlier = dialogsByTab.get(tab.id);
  const untold = (earlier?.untold ?? []).filter((each) => each !== earlier?.open?.report);
  dialogsByTab.set(tab.id, {
    untold: [...untold, report].slice(-MOST_UNTOLD),
    open: state === "open" ? { report, frameId, at: Date.now() } : undefined,
  });
});

chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
  const dialogs = dialogsByTab.get(tabId);
  if (!dialogs?.open || ![0, dialogs.open.frameId].includes(frameId)) return;
  dialogs.open.report.state = "dismissed";
  dialogs.open = undefined;
});
chrome.tabs.onRemoved.addListener((tabId) => dialogsByTab.delete(tabId));

/**
 * What has opened or closed in a tab since the last call.
 * @param {number} tabId
 */
export function takeDialogReports(tabId) {
  return dialogsByTab.get(tabId)?.untold.splice(0) ?? [];
}

/** @param {DialogReport} report */
export function describeDialog({ kind, message, state }) {
  return `The page's ${kind} ${JSON.stringify(message)} ${FATES[state]}`;
}

/** The page does not answer until the user has answered its dialog. */
export class DialogOpen extends Failure {
  /** @param {DialogReport} report */
  constructor(report) {
    super("dialog_open", describeDialog(report));
  }
}

/**
 * The answer to a call into a page, or a failure as soon as a dialog is seen to hold it up.
 * @template T
 * @param {number} tabId
 * @param {Promise<T>} call
 * @returns {Promise<T>}
 */
export function unlessDialogWaits(tabId, call) {
  const calledAt = Date.now();
  return new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      const open = dialogsByTab.get(tabId)?.open;
      if (!open || Date.now() - Math.max(open.at, calledAt) < TIME_TO_BE_DISMISSED) return;
      clearInterval(timer);
      reject(new DialogOpen(open.report));
    }, TIME_TO_BE_DISMISSED / 4);
    call.then(resolve, reject).finally(() => clearInterval(timer));
  });
}
