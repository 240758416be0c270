// Tabs and windows.

import { OK } from "../call.js";
import { Failure } from "../errors.js";
import { guardWindow, keepBehind } from "../focus.js";
import { applyHostRules } from "../hosts.js";
import { breakRelay } from "../relay.js";
import { within } from "../time.js";
import { ownerOf } from "../workspaces.js";
import { addressIn } from "./navigation.js";

const TIME_TO_CLOSE = 4000;

/** Runs in the page. Only `document.open()` removes the listeners of another world. */
function dropLeaveWarning() {
  if (!navigator.userActivation.hasBeenActive) return;
  const trial = document.createEvent("BeforeUnloadEvent");
  trial.initEvent("beforeunload", false, true);
  if (!dispatchEvent(trial) || trial.returnValue) document.open();
}

/**
 * Our own tab closes without its leave-page warning. In one of the user's, it is theirs to answer.
 * @param {number} tabId
 * @param {import("../workspaces.js").Workspace} workspace
 */
async function closeTab(tabId, workspace) {
  const hushed = chrome.scripting.executeScript({
    target: { tabId, allFrames: true },
    func: workspace.tabs.includes(tabId) ? dropLeaveWarning : () => {},
    injectImmediately: true,
  });
  // A page that cannot be scripted gives no warning. For that of a hung page the browser waits
  // for ever, but only while a debugger is attached.
  const hasAnswered = await within(500, hushed).catch(() => true);
  if (!hasAnswered) await breakRelay(tabId, "the tab is being closed");
  if (
    !(await within(
      TIME_TO_CLOSE,
      chrome.tabs.remove(tabId).then(() => true),
    ))
  ) {
    throw new Failure(
      "dialog_open",
      `Tab ${tabId} is still open: its page asks the user whether to leave`,
    );
  }
}

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_tabs_list({ params, workspace, isFromHub }) {
    const windowId = params.optionalNumber("windowId");
    if (windowId !== undefined) await chrome.windows.get(windowId);
    const tabs = (await chrome.tabs.query({ windowId })).map((tab) => ({
      id: tab.id,
      url: tab.url || tab.pendingUrl || "",
      title: tab.title ?? "",
      active: tab.active,
      pinned: tab.pinned,
      windowId: tab.windowId,
      groupId: tab.groupId ?? -1,
      wolffish: workspace.tabs.includes(tab.id ?? -1),
      session: (isFromHub && ownerOf(tab.id)?.session) || undefined,
    }));
    return { tabs };
  },

  async browser_tab_open({ params, workspace }) {
    const url = addressIn(params.optionalWord("url") ?? "about:blank");
    return { tabId: await workspace.open(url, params.flag("active", true)), url };
  },

  async browser_tab_close({ params, workspace }) {
    await closeTab(params.number("tabId"), workspace);
    return OK;
  },

  async browser_tab_switch({ params, workspace }) {
    const tabId = params.number("tabId");
    await chrome.tabs.update(tabId, { active: true });
    if (workspace.tabs.includes(tabId)) workspace.change({ current: tabId });
    return OK;
  },

  async browser_tab_duplicate({ params, workspace }) {
    const causedAt = Date.now();
    const tabId = (await chrome.tabs.duplicate(params.number("tabId")))?.id;
    if (tabId === undefined) throw new Error(`Failed to duplicate tab ${params.number("tabId")}`);
    await keepBehind(tabId, { causedAt }, () => workspace.adopt(tabId));
    workspace.change({ current: tabId });
    await applyHostRules();
    return { tabId };
  },

  async browser_tab_move({ params }) {
    const place = { index: params.number("index"), windowId: params.optionalNumber("windowId") };
    await chrome.tabs.move(params.number("tabId"), place);
    return OK;
  },

  async browser_set_activity({ params, workspace }) {
    const label = ["emoji", "text"].flatMap((name) => params.optionalWord(name) ?? []).join(" ");
    const applied = await workspace.relabel(label);
    return { title: workspace.title, applied };
  },

  async browser_windows_list() {
    const windows = (await chrome.windows.getAll({ populate: true })).map(
      ({ id, focused, tabs = [], type = "normal", state = "normal" }) => ({
        id,
        focused,
        tabs: tabs.length,
        type,
        state,
      }),
    );
    return { windows };
  },

  async browser_window_open({ params, workspace, isFromHub }) {
    const [width, height] = ["width", "height"].map((name) => params.optionalNumber(name));
    const window = await chrome.windows.create({
      url: addressIn(params.optionalWord("url") ?? "about:blank"),
      incognito: params.flag("incognito"),
      width,
      height,
      focused: false,
    });
    if (!window)
      throw new Error("The window opened, but the extension is not allowed in incognito windows");
    // A browser that was started with --window-size gives every new window that size.
    if (window.id && (width || height)) await chrome.windows.update(window.id, { width, height });
    const tabId = window.tabs?.[0]?.id;
    if (isFromHub && tabId) workspace.own(tabId);
    await applyHostRules();
    return { windowId: window.id, tabId };
  },

  async browser_window_close({ params, workspace }) {
    const { tabs = [] } = await chrome.windows.get(params.number("windowId"), { populate: true });
    await Promise.all(tabs.map(({ id = -1 }) => closeTab(id, workspace)));
    return OK;
  },

  async browser_window_resize({ params }) {
    const windowId = params.number("windowId");
    const state = params.choice(
      "state",
      ["normal", "minimized", "maximized", "fullscreen"],
      "normal",
    );
    const [width, height, left, top] = ["width", "height", "left", "top"].map((name) =>
      params.optionalNumber(name),
    );
    guardWindow(windowId);
    const isNormal = (await chrome.windows.get(windowId)).state === "normal";
    // The browser takes a size only for a window in its normal state.
    if ((width ?? height ?? left ?? top) !== undefined) {
      await chrome.windows.update(windowId, {
        width,
        height,
        left,
        top,
        state: isNormal ? undefined : "normal",
      });
    }
    if (params.has("state")) await chrome.windows.update(windowId, { state });
    return OK;
  },
};
