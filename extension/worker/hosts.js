// Keeps a session's tabs to its hosts, and leaves the user's alone.
//
// A rule names tabs by their ids, and a popup sends its first request before we learn its id. So a
// session's rules also hold for any tab that we do not know yet, if one of its sites asks.

import { Failure } from "./errors.js";
import { queue } from "./time.js";
import { allWorkspaces } from "./workspaces.js";

/**
 * @typedef {import("./workspaces.js").Workspace} Workspace
 * @typedef {chrome.declarativeNetRequest.Rule} Rule
 * @typedef {Partial<chrome.declarativeNetRequest.RuleCondition>} Scope
 */

/** The tab id of what a service worker or shared worker requests. */
const NO_TAB = -1;
/** A rule that names no types leaves out a tab's own document. */
const ALL_TYPES = Object.values(chrome.declarativeNetRequest.ResourceType);

/** @type {Set<number>} Tabs that have opened, and have not yet shown whose they are. */
const undecided = new Set();
/** @type {Set<number>} The user's tabs whose first load a session's rules may have met. */
const freed = new Set();
/** @type {WeakMap<Workspace, Set<string>>} The hosts that each session's tabs have been at. */
const visited = new WeakMap();
const inTurn = queue();
/** @type {string | undefined} */
let applied;

/** @param {Workspace} workspace */
function confinedTabs({ tabs, borrowed, strays }) {
  return [...new Set([...tabs, ...borrowed, ...strays])];
}

function confiners() {
  return allWorkspaces().filter(({ hostRules }) => hostRules.length > 0);
}

/** @param {number} tabId */
function confinerOf(tabId) {
  return confiners().find((workspace) => confinedTabs(workspace).includes(tabId));
}

/** @param {string | undefined} url */
function hostOf(url) {
  const address = URL.parse(url ?? "");
  return address?.protocol.startsWith("http") ? [address.hostname] : [];
}

/**
 * @param {Workspace} workspace
 * @param {string[]} hosts
 */
function noteVisits(workspace, hosts) {
  const all = new Set([...(visited.get(workspace) ?? []), ...hosts]);
  visited.set(workspace, all);
  return [...all].sort();
}

/**
 * @param {Workspace} workspace
 * @param {chrome.tabs.Tab[]} open
 * @returns {Promise<Scope[]>}
 */
async function scopesOf(workspace, open) {
  const tabIds = confinedTabs(workspace);
  if (tabIds.length === 0) return [];
  const frames = tabIds.map((tabId) => chrome.webNavigation.getAllFrames({ tabId }));
  const hosts = (await Promise.all(frames)).flat().flatMap((frame) => hostOf(frame?.url));
  const sites = noteVisits(workspace, hosts);
  const others = open.filter(({ id = NO_TAB }) => !tabIds.includes(id) && !undecided.has(id));
  const excludedTabIds = [NO_TAB, ...others.map(({ id = NO_TAB }) => id)];
  // A site's workers serve all its tabs, the user's too.
  const usersHosts = others.flatMap(({ url }) => hostOf(url));
  const unshared = sites.filter(
    (site) => !usersHosts.some((host) => `.${host}`.endsWith(`.${site}`)),
  );
  return [
    { tabIds },
    { initiatorDomains: sites, excludedTabIds },
    { initiatorDomains: unshared, tabIds: [NO_TAB] },
  ].filter(({ initiatorDomains }) => initiatorDomains?.length !== 0);
}

/** Brings the browser's rules up to date. */
export function applyHostRules() {
  return inTurn(async () => {
    const open = confiners().length > 0 ? await chrome.tabs.query({}) : [];
    /** @type {Rule[]} */
    const addRules = [];
    for (const workspace of confiners()) {
      for (const scope of await scopesOf(workspace, open)) {
        for (const rule of workspace.hostRules) {
          const condition = { ...rule.condition, ...scope, resourceTypes: ALL_TYPES };
          addRules.push({ ...rule, condition, id: addRules.length + 1 });
        }
      }
    }
    const wanted = JSON.stringify(addRules);
    if (wanted === applied) return;
    const earlier = await chrome.declarativeNetRequest.getSessionRules();
    const removeRuleIds = earlier.map(({ id }) => id);
    await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
    applied = wanted;
  });
}

/**
 * @param {Workspace} workspace
 * @param {Rule[]} hostRules
 * @param {number[]} borrowed
 */
export async function holdHosts(workspace, hostRules, borrowed) {
  // One rule that the browser refuses would keep every session's from being applied.
  for (const { condition } of hostRules) {
    const regex = condition.regexFilter ?? "";
    const check = chrome.declarativeNetRequest.isRegexSupported({ regex, isCaseSensitive: true });
    if (!(await check).isSupported) throw new Error("a host's name is too long; use *.host");
  }
  const earlier = workspace.hostRules;
  workspace.change({ hostRules, borrowed });
  await applyHostRules().catch((error) => {
    workspace.change({ hostRules: earlier });
    throw error;
  });
}

/** The user's tabs are theirs again when the hub has gone. */
export function freeBorrowedTabs() {
  for (const workspace of confiners()) workspace.change({ borrowed: [] });
  return applyHostRules();
}

/**
 * The worker's own requests belong to no tab, so the rules do not see where they are sent on to.
 * @param {Workspace} workspace
 * @param {string} url
 */
export async function refuseRedirect(workspace, url) {
  if (workspace.hostRules.length === 0 || !url.startsWith("http")) return;
  const { type, body } = await fetch(url, { redirect: "manual", credentials: "include" });
  await body?.cancel();
  if (type === "opaqueredirect") {
    throw new Failure(
      "blocked",
      `${url} redirects, which host rules allow only in a tab: navigate to it`,
    );
  }
}

chrome.tabs.onCreated.addListener(({ id = NO_TAB }) => {
  if (confiners().length > 0) undecided.add(id);
});

// A popup that is not the agent's own still comes from a page that must reach no other host.
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
  const workspace = confinerOf(sourceTabId);
  workspace?.change({ strays: [...workspace.strays, tabId] });
  if (workspace) applyHostRules();
});

chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, url }) => {
  const workspace = confinerOf(tabId);
  if (workspace) noteVisits(workspace, hostOf(url));
  if (undecided.delete(tabId) && !workspace) freed.add(tabId);
  if (confiners().length > 0) applyHostRules();
});

chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
  if (frameId === 0) freed.delete(tabId);
  if (confiners().length > 0) applyHostRules();
});

chrome.webNavigation.onErrorOccurred.addListener(async ({ tabId, frameId, url, error }) => {
  if (frameId !== 0 || !freed.delete(tabId) || error !== "net::ERR_BLOCKED_BY_CLIENT") return;
  await applyHostRules();
  if (!confinerOf(tabId)) await chrome.tabs.update(tabId, { url });
});

chrome.tabs.onRemoved.addListener((tabId) => {
  undecided.delete(tabId);
  freed.delete(tabId);
  for (const workspace of confiners()) {
    workspace.change({ strays: workspace.strays.filter((id) => id !== tabId) });
  }
  applyHostRules();
});
