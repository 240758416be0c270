// A notification for each question that waits, since the panel may be closed or out of sight.

/** @typedef {import("../../view/types.js").Question} Question */

/** An agent's own notifications get ids from the browser. */
const PREFIX = "question:";

/** @type {Map<string, Question>} By their notifications' ids. */
let waiting = new Map();
/** @type {number | undefined} The panel opens only during a click, with no time to look this up. */
let windowId;

/** @param {(session: string) => Promise<unknown>} showTab */
export async function serveNotifications(showTab) {
  chrome.notifications.onClicked.addListener((id) => {
    const question = waiting.get(id);
    if (!question) return;
    openPanel();
    // The panel says what to do if the tab is in no window.
    if (question.kind === "handover") showTab(question.session).catch(() => {});
  });
  chrome.windows.onFocusChanged.addListener(() => windowId !== undefined && noteWindow());
  // A worker that was stopped has left its own.
  for (const id of Object.keys(await chrome.notifications.getAll())) {
    if (id.startsWith(PREFIX) && !waiting.has(id)) chrome.notifications.clear(id);
  }
}

/** @param {Question[]} questions all that wait */
export function notifyOf(questions) {
  const earlier = waiting;
  waiting = new Map(questions.map((question) => [PREFIX + question.id, question]));
  for (const id of earlier.keys()) if (!waiting.has(id)) chrome.notifications.clear(id);
  for (const [id, question] of waiting) if (!earlier.has(id)) notify(id, question);
}

/**
 * @param {string} id
 * @param {Question} question
 */
async function notify(id, { kind, session, reasons, message, element, site, tabs = [] }) {
  const { getMessage } = chrome.i18n;
  // The browser throws on a key with other characters, and a user's pattern may have any.
  const reasonOf = (/** @type {Question["reasons"][0]} */ { rule, text }) =>
    (/^\w+$/.test(rule) && getMessage(`rule_${rule}`)) || text;
  const lines = [message, ...reasons.map(reasonOf), element, ...tabs.map(({ title }) => title)];
  await noteWindow();
  await chrome.notifications.create(id, {
    type: "basic",
    iconUrl: "/icons/128.png",
    title: `${getMessage(kind === "approval" ? "approvalTitle" : "handoverTitle")} (${session})`,
    message: [...lines, site].filter(Boolean).join("\n"),
    requireInteraction: true,
  });
  // It may have been answered while the picture loaded.
  if (!waiting.has(id)) chrome.notifications.clear(id);
}

async function noteWindow() {
  const window = await chrome.windows.getLastFocused({ windowTypes: ["normal"] }).catch(() => {});
  windowId = window?.id ?? chrome.windows.WINDOW_ID_NONE;
}

async function openPanel() {
  const target = windowId ?? chrome.windows.WINDOW_ID_NONE;
  try {
    await chrome.sidePanel.open({ windowId: target });
    await chrome.windows.update(target, { focused: true });
  } catch {
    // Some browsers have no side panel, and any may be running without a window.
    await chrome.windows.create({
      url: "/panel/panel.html",
      type: "popup",
      width: 400,
      height: 720,
    });
  }
}
