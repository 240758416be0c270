// A tab that a page opens for the agent joins the agent's group, and stays behind the user's.

import { noteIfDownload, openers } from "./downloads.js";
import { keepBehind, wasInFront } from "./focus.js";
import { send } from "./link.js";
import { ownerOf } from "./workspaces.js";

/** How long after input a new tab is taken to be its effect, where the user may click too and where not. */
const EFFECT_TIME = { inFront: 1000, behind: 8000 };

/** @type {Map<number, {workspace: import("./workspaces.js").Workspace, at: number}>} */
const lastUses = new Map();

/**
 * @param {number} tabId
 * @param {import("./workspaces.js").Workspace} workspace
 */
export function noteUse(tabId, workspace) {
  lastUses.set(tabId, { workspace, at: Date.now() });
}

/** @type {Map<number, {url: string, session: string}>} Popups that have no page yet. */
const blankPopups = new Map();

export function followPopups() {
  chrome.webNavigation.onCommitted.addListener(({ tabId }) => blankPopups.delete(tabId));
  chrome.tabs.onRemoved.addListener((tabId) => {
    const popup = blankPopups.get(tabId);
    if (popup?.session)
      noteIfDownload(popup.url, { session: popup.session, tabId, opener: openers.get(tabId) });
    openers.delete(tabId);
    blankPopups.delete(tabId);
    lastUses.delete(tabId);
  });
  // A tab's `openerTabId` is whichever tab was active, not the one whose page opened it.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(
    async ({ tabId, sourceTabId, url }) => {
      const use = lastUses.get(sourceTabId);
      const showing = { causedAt: use?.at };
      const isInFront = wasInFront(sourceTabId, tabId, showing);
      const isEffect = use && Date.now() - use.at < EFFECT_TIME[isInFront ? "inFront" : "behind"];
      const owner = ownerOf(sourceTabId);
      // Under the Wolffish app the agent's tab is in front as a rule.
      const workspace = isEffect ? use.workspace : isInFront && owner?.session ? undefined : owner;
      if (!workspace) return;
      workspace.own(tabId);
      openers.set(tabId, sourceTabId);
      blankPopups.set(tabId, { url, session: workspace.session });
      const adopt = () => workspace.adopt(tabId);
      await (isInFront && !workspace.session ? adopt() : keepBehind(tabId, showing, adopt));
      if (workspace.session)
        send({ type: "tab_opened", tabId, opener: sourceTabId, session: workspace.session });
    },
  );
}
