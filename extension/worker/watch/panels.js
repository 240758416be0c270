// Serves the open side panels from the link, or from the cache when there is none.

import { overviewWithoutHub } from "../../view/session-state.js";
import { IS_FROM_STORE } from "../edition.js";
import { messageOf } from "../errors.js";
import { changePort, usePairing } from "../link.js";
import { pairByCode } from "../pairing-code.js";
import { AppSource } from "./app-source.js";
import { cachedEvents, cachedSessions, cachedThumbnail } from "./cache.js";
import { HubSource } from "./hub-source.js";
import { notifyOf, serveNotifications } from "./notifications.js";

/**
 * @typedef {import("../../view/types.js").Overview} Overview
 * @typedef {Overview | import("../../view/types.js").ChangedEvents} News
 * @typedef {(news: News) => void} Tell
 *
 * @typedef {object} Source
 * @property {(message: any) => void} take a message from the server
 * @property {(request: any) => Promise<unknown>} answer a request from a panel
 * @property {() => void} [refresh]
 * @property {() => Promise<void>} end resolves when the cache has all that it knew
 */

/** @type {Set<chrome.runtime.Port>} */
const panels = new Set();
/** @type {Source | undefined} */
let source;
/** @type {Overview | undefined} The last from the source. */
let overview;
/** @type {object | undefined} */
let status;

export function servePanels() {
  // Opera and others have no side panel, and the rest of the extension works without it.
  chrome.sidePanel?.setPanelBehavior({ openPanelOnActionClick: true });
  chrome.action.setBadgeBackgroundColor({ color: "#b45309" });
  chrome.action.setBadgeTextColor({ color: "#ffffff" });
  showBadge(0);
  serveNotifications((session) => answer({ ask: "showTab", session }));
  chrome.runtime.onConnect.addListener((port) => {
    // A content script can connect too, and it lives in a page's process.
    const { origin, url } = port.sender ?? {};
    const isPanel = origin === location.origin && url?.startsWith(chrome.runtime.getURL("panel/"));
    if (isPanel) admit(port);
    else port.disconnect();
  });
}

/** @param {import("../link.js").Status} now */
export function showStatus(now) {
  const news = { news: "link", ...now };
  if (JSON.stringify(news) === JSON.stringify(status)) return;
  status = news;
  broadcast(news);
}

/** @param {import("../link.js").Link} link */
export function watch(link) {
  source = link.isPaired ? new HubSource(link, tell) : new AppSource(link, tell);
}

/** @param {unknown} message */
export function takeMessage(message) {
  source?.take(message);
}

export async function stopWatching() {
  const [wasLive, saved] = [overview !== undefined, source?.end()];
  [source, overview] = [undefined, undefined];
  showBadge(0);
  notifyOf([]);
  await saved;
  if (wasLive) tellFromCache(panels);
}

/** @type {Tell} */
function tell(news) {
  if (news.news === "overview") {
    if (news.questions.length !== overview?.questions.length) showBadge(news.questions.length);
    notifyOf(news.questions);
    overview = news;
  }
  broadcast(news);
}

/** @param {object} news */
function broadcast(news, to = panels) {
  for (const panel of to) if (panels.has(panel)) panel.postMessage(news);
}

/** @param {Set<chrome.runtime.Port>} to */
async function tellFromCache(to) {
  const sessions = await cachedSessions().catch(() => []);
  if (!overview) broadcast(overviewWithoutHub(sessions), to);
}

/**
 * It also shows beside an open panel, which may be in a window that is out of sight.
 * @param {number} waiting
 */
function showBadge(waiting) {
  chrome.action.setBadgeText({ text: waiting ? String(waiting) : "" });
  chrome.action.setTitle({ title: chrome.i18n.getMessage(waiting ? "badgeWaiting" : "name") });
}

/** @param {chrome.runtime.Port} panel */
function admit(panel) {
  const only = new Set([panel]);
  panels.add(panel);
  panel.onDisconnect.addListener(() => panels.delete(panel));
  panel.onMessage.addListener(async (request) => {
    const result = await answer(request).then(
      (data) => ({ data }),
      (error) => ({ error: messageOf(error) }),
    );
    broadcast({ id: request.id, ...result }, only);
  });
  if (status) broadcast(status, only);
  if (overview) broadcast(overview, only);
  else tellFromCache(only);
  source?.refresh?.();
}

/** @param {any} request */
async function answer(request) {
  if (request.ask === "port") return changePort(request.port);
  if (request.ask === "pair" && IS_FROM_STORE) return pairByCode(request.code);
  if (request.ask === "unpair" && IS_FROM_STORE) return usePairing(undefined);
  if (source && overview) return source.answer(request);
  if (request.ask === "events") return cachedEvents(request);
  if (request.ask === "picture") return cachedThumbnail(request);
  throw new Error("the hub is not connected");
}
