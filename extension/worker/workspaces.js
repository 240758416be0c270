// Each session's own tabs, in a titled group. A server that names no sessions has one workspace.

import { applyHostRules } from "./hosts.js";
import { send } from "./link.js";
import { poll, queue } from "./time.js";

const FORMAT_VERSION = 1;

/** @type {Map<string, Workspace>} */
const workspaces = new Map();

export class Workspace {
  /** @type {number[]} */
  tabs = [];
  /** @type {number | undefined} The default target. The hub keeps its own, and names it. */
  current;
  /** @type {number | undefined} */
  groupId;
  /** @type {number | undefined} The tab of `debugger_attach`. */
  debuggerTab;
  label = "";
  /** @type {chrome.declarativeNetRequest.Rule[]} The session's host rules. */
  hostRules = [];
  /** @type {number[]} The user's tabs that are under those rules while the session uses them. */
  borrowed = [];
  /** @type {number[]} Tabs that are under them because one of its pages opened them. */
  strays = [];
  /** Two tabs that are opened at once must share one group. */
  #inTurn = queue();

  /** @param {string} session */
  constructor(session) {
    this.session = session;
  }

  get title() {
    return this.label || this.#usualTitle;
  }

  get #usualTitle() {
    return this.session ? `Pilotfish: ${this.session}` : "Wolffish";
  }

  /** The current tab, opened if there is none. */
  currentTab() {
    return this.#inTurn(async () => this.current ?? this.#open("about:blank", !this.session));
  }

  /**
   * Opens a tab in the group, and makes it the current one.
   * @param {string} url
   * @param {boolean} active
   */
  open(url, active) {
    return this.#inTurn(() => this.#open(url, active));
  }

  /**
   * Takes in a tab that the browser has made for us.
   * @param {number} tabId
   */
  adopt(tabId) {
    this.own(tabId);
    return this.#inTurn(() => this.#group(tabId));
  }

  /** @param {number} tabId */
  own(tabId) {
    this.change({ tabs: [...new Set([...this.tabs, tabId])] });
  }

  /**
   * @param {string} label
   * @returns {Promise<boolean>} whether there is a group to show it
   */
  async relabel(label) {
    this.change({ label });
    const group = await this.#existingGroup();
    if (group) await chrome.tabGroups.update(group.id, { title: this.title });
    return group !== undefined;
  }

  /** Gives the tabs up to the user. */
  async dissolve() {
    const [first, ...rest] = this.tabs;
    workspaces.delete(this.session);
    await Promise.all([save(), applyHostRules()]);
    if (first !== undefined) await chrome.tabs.ungroup([first, ...rest]).catch(() => {});
  }

  /** @param {Partial<Workspace>} changes */
  change(changes) {
    Object.assign(this, changes);
    save();
  }

  /**
   * @param {string} url
   * @param {boolean} active
   */
  async #open(url, active) {
    const windowId = (await this.#existingGroup())?.windowId ?? (await windowForNewTab());
    const tabId = /** @type {number} */ ((await chrome.tabs.create({ url, active, windowId })).id);
    this.own(tabId);
    this.change({ current: tabId });
    await Promise.all([this.#group(tabId), applyHostRules()]);
    // The events of the blank page would be taken for those of the first navigation.
    const isLoaded = async () => (await chrome.tabs.get(tabId)).status === "complete";
    if (url === "about:blank") await poll(2000, isLoaded, 5);
    return tabId;
  }

  /** @param {number} tabId */
  async #group(tabId) {
    try {
      const group = await this.#existingGroup();
      if (!group) await dissolveRestoredGroups(this.#usualTitle);
      const { windowId } = await chrome.tabs.get(tabId);
      const place = group ? { groupId: group.id } : { createProperties: { windowId } };
      const groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
      this.change({ groupId });
      if (!group) await chrome.tabGroups.update(groupId, { title: this.title, color: "blue" });
    } catch {
      // Some browsers and windows have no groups. The tab is ours all the same.
    }
  }

  async #existingGroup() {
    if (this.groupId === undefined) return undefined;
    return chrome.tabGroups.get(this.groupId).catch(() => undefined);
  }
}

/**
 * The browser restores a session's group with its tabs, which are the user's from then on.
 * @param {string} title
 */
async function dissolveRestoredGroups(title) {
  for (const group of await chrome.tabGroups.query({})) {
    if (group.title !== title || allWorkspaces().some(({ groupId }) => groupId === group.id))
      continue;
    const [first, ...rest] = (await chrome.tabs.query({ groupId: group.id })).flatMap(
      ({ id }) => id ?? [],
    );
    await chrome.tabs.ungroup([first, ...rest]).catch(() => {});
  }
}

/** A browser can run without a window, and an agent's own window would take the focus on a click. */
async function windowForNewTab() {
  const windows = await chrome.windows.getAll({ windowTypes: ["normal"], populate: true });
  const showsUsersTab = (/** @type {chrome.windows.Window} */ window) =>
    !window.incognito && window.tabs?.some((tab) => !ownerOf(tab.id));
  const last = await chrome.windows
    .getLastFocused({ windowTypes: ["normal"] })
    .catch(() => undefined);
  const fit = windows.filter(showsUsersTab);
  const window = fit.find(({ id }) => id === last?.id) ?? fit[0] ?? last;
  return (window ?? (await chrome.windows.create({ focused: false })))?.id;
}

/** @param {string} session */
export function workspaceOf(session) {
  const workspace = workspaces.get(session) ?? new Workspace(session);
  workspaces.set(session, workspace);
  return workspace;
}

/** @param {number | undefined} tabId */
export function ownerOf(tabId) {
  return [...workspaces.values()].find(({ tabs }) => tabs.some((id) => id === tabId));
}

export function allWorkspaces() {
  return [...workspaces.values()];
}

/** Local storage outlives a reload of the extension, which session storage does not. */
function save() {
  const all = allWorkspaces().filter(
    ({ tabs, label, debuggerTab, hostRules }) =>
      tabs.length > 0 || label || debuggerTab || hostRules.length > 0,
  );
  return chrome.storage.local.set({ workspaces: { version: FORMAT_VERSION, all } });
}

export async function loadWorkspaces() {
  chrome.tabs.onRemoved.addListener(forgetTab);
  // A tab that was discarded to save memory may come back under another id.
  chrome.tabs.onReplaced.addListener((tabId, earlier) => {
    const workspace = ownerOf(earlier);
    workspace?.own(tabId);
    if (workspace?.session)
      send({ type: "tab_replaced", tabId, earlier, session: workspace.session });
    forgetTab(earlier);
  });

  /** @type {{workspaces?: {version: number, all: Workspace[]}}} */
  const { workspaces: stored } = await chrome.storage.local.get("workspaces");
  const { hasRun } = await chrome.storage.session.get("hasRun");
  await chrome.storage.session.set({ hasRun: true });
  // The browser does not give a tab id out again, so after a restart none of these is open.
  /** @type {Set<number | undefined>} */
  const open = new Set((await chrome.tabs.query({})).map((tab) => tab.id));
  const ifOpen = (/** @type {number | undefined} */ tabId) => (open.has(tabId) ? tabId : undefined);
  for (const saved of stored?.version === FORMAT_VERSION ? stored.all : []) {
    const tabs = saved.tabs.filter(ifOpen);
    if (tabs.length === 0 && !hasRun) continue;
    const [current, debuggerTab] = [saved.current, saved.debuggerTab].map(ifOpen);
    workspaceOf(saved.session).change({ ...saved, tabs, current, debuggerTab, borrowed: [] });
  }
  // A reload of the extension clears the browser's rules.
  await applyHostRules();
}

/** @param {number} tabId */
function forgetTab(tabId) {
  for (const workspace of workspaces.values()) {
    if (workspace.debuggerTab === tabId) workspace.change({ debuggerTab: undefined });
    if (!workspace.tabs.includes(tabId)) continue;
    const tabs = workspace.tabs.filter((id) => id !== tabId);
    workspace.change({
      tabs,
      current: workspace.current === tabId ? tabs.at(-1) : workspace.current,
    });
  }
  if (allWorkspaces().some(({ session }) => session)) send({ type: "tab_closed", tabId });
}
