// Carries the DevTools protocol between the paired hub and a tab.
//
// Another extension's frame makes the browser detach us in the middle of a command. The relay
// then attaches again, repeats the hub's settings, and goes on. For the hub's sake a frame keeps
// one session id throughout: its target's id.

import { holdDebugger, releaseDebugger, untilBannerRests } from "./debugger.js";
import { dismissDialog } from "./dialogs.js";
import { expectDownload } from "./downloads.js";
import { messageOf } from "./errors.js";
import { guardClickIn, isActive, keepBehind, showIfMoved, showOnce } from "./focus.js";
import { freeBorrowedTabs } from "./hosts.js";
import { send } from "./link.js";
import { noteUse } from "./popups.js";
import { poll, within } from "./time.js";
import { ownerOf } from "./workspaces.js";

/** @typedef {{id?: number, method: string, params?: any, sessionId?: string}} Message */

const SETTINGS =
  /\.enable$|^Emulation\.set|^Network\.emulate|^Page\.(addScript|setLifecycle|setIntercept)|^Target\.setAutoAttach|^Input\.setIntercept/;
const UNDOES = new Map([
  ["Emulation.clearDeviceMetricsOverride", "Emulation.setDeviceMetricsOverride"],
  ["Fetch.disable", "Fetch.enable"],
]);
const UNHEARD =
  /^Network\.(dataReceived|webSocket|.*ExtraInfo|policy|resourceChanged)|^Page\.screencastVisibility/;
/** These may have taken effect when we are detached, and a second time would be one too many. */
const NOT_REPEATED =
  /^Input\.(dispatch|insert)|^Page\.(navigate|reload|crash|handleJavaScriptDialog)/;
const BLANK = "about:blank";
const TIME_TO_LEAVE = 10_000;
const MOST_RECOVERIES = 8;
const RECOVERY_WINDOW = 5000;

/** @type {Map<number, Relay>} */
const relays = new Map();

class Relay {
  /** @type {Map<string | undefined, Map<string, Message>>} The last of each setting, by session. */
  #settings = new Map();
  /** @type {Map<string, string>} The browser's present session id for each target. */
  #sessions = new Map();
  /** @type {Promise<void> | undefined} */
  #recovery;
  /** @type {number[]} */
  #recoveredAt = [];
  #attachments = 0;
  #wasActive = false;
  /** @type {number | undefined} A leave-page warning brings its tab to the front. */
  #raisedAt;

  /**
   * @param {number} tabId
   * @param {import("./workspaces.js").Workspace} workspace
   */
  constructor(tabId, workspace) {
    this.tabId = tabId;
    this.workspace = workspace;
  }

  /** @param {Message} message */
  async call(message) {
    const { id, method, params, sessionId } = message;
    this.#settings.get(sessionId)?.delete(UNDOES.get(method) ?? "");
    if (SETTINGS.test(method)) {
      this.#settings.set(
        sessionId,
        (this.#settings.get(sessionId) ?? new Map()).set(
          method + (params?.worldName ?? ""),
          message,
        ),
      );
    }
    if (/^Input\.(dispatch|insert)/.test(method) || params?.userGesture)
      noteUse(this.tabId, this.workspace);
    if (NOT_REPEATED.test(method) && !this.#raisedAt) this.#wasActive = isActive(this.tabId);
    if (params?.type === "mousePressed") guardClickIn(this.tabId);
    try {
      if (method === "Page.navigate" && params.url === BLANK) {
        await this.#goBlank();
        return this.#tell({ id, result: {} });
      }
      if (params?.captureBeyondViewport) await untilBannerRests(this.tabId);
      this.#tell({ id, result: (await this.#sendUntilAnswered(message)) ?? {} });
    } catch (error) {
      this.#tell({ id, error: { message: refusalIn(messageOf(error)) } });
    }
  }

  /** @param {Message} message */
  async #sendUntilAnswered(message) {
    for (;;) {
      await showIfMoved(this.tabId);
      while (this.#recovery) await this.#recovery;
      const attachment = this.#attachments;
      try {
        return await this.#send(message);
      } catch (error) {
        const wasCutOff = /^Detached while/.test(messageOf(error));
        const wasNotSent = /^Debugger is not attached|different extension/.test(messageOf(error));
        if (!(wasCutOff || wasNotSent) || relays.get(this.tabId) !== this) throw error;
        if (attachment === this.#attachments) this.recover();
        await this.#recovery;
        // The page runtime answers a repeated call from memory. An agent's script would run twice.
        if (wasCutOff && message.params?.replMode) throw error;
        if (wasCutOff && NOT_REPEATED.test(message.method)) return {};
      }
    }
  }

  /** @param {Message} message */
  #send({ method, params, sessionId }) {
    const actual = (/** @type {string | undefined} */ id) => id && (this.#sessions.get(id) ?? id);
    const given = params?.sessionId ? { ...params, sessionId: actual(params.sessionId) } : params;
    return chrome.debugger.sendCommand(
      { tabId: this.tabId, sessionId: actual(sessionId) },
      method,
      given,
    );
  }

  /**
   * @param {string | undefined} source
   * @param {string} method
   * @param {any} params
   */
  onEvent(source, method, params) {
    if (UNHEARD.test(method)) return;
    const stable = (/** @type {string | undefined} */ actual) =>
      [...this.#sessions].find(([, id]) => id === actual)?.[0] ?? actual;
    if (method === "Target.attachedToTarget" && params.targetInfo.type === "iframe") {
      const { targetId } = params.targetInfo;
      const isKnown = this.#sessions.has(targetId);
      this.#sessions.set(targetId, params.sessionId);
      if (isKnown) return void this.#repeatSettings(targetId);
    }
    if (method.startsWith("Target.")) params.sessionId = stable(params.sessionId);
    if (method === "Target.detachedFromTarget") {
      this.#sessions.delete(params.sessionId);
      this.#settings.delete(params.sessionId);
    }
    if (params?.type === "beforeunload" && !this.#wasActive) this.#raisedAt = Date.now();
    if (method === "Page.javascriptDialogClosed" && this.#raisedAt) {
      keepBehind(this.tabId, { shownAt: this.#raisedAt });
      this.#raisedAt = undefined;
    }
    if (method === "Page.downloadWillBegin")
      expectDownload(params.url, { session: this.workspace.session, tabId: this.tabId });
    this.#tell({ method, params, sessionId: stable(source) });
  }

  /**
   * The hub's way out of a page that hangs. While a debugger is attached, the browser would wait
   * for ever for that page's leave warning.
   */
  async #goBlank() {
    while (this.#recovery) await this.#recovery;
    const leave = () => chrome.tabs.update(this.tabId, { url: BLANK });
    const isThere = async () => {
      const { url, status } = await chrome.tabs.get(this.tabId);
      return url === BLANK && status === "complete";
    };
    this.recover(async () => {
      await leave();
      if ((await poll(TIME_TO_LEAVE, isThere, 10)) || !ownerOf(this.tabId)?.session) return;
      // A page that hung while the next was arriving blocks every navigation. Only discarding its
      // tab ends it, and that gives the tab a new id.
      const successor = await chrome.tabs.discard(this.tabId);
      if (!successor?.id) return;
      await chrome.tabs.update(successor.id, { url: BLANK });
      // It has no size until it has been shown.
      await showOnce(successor.id);
    });
    await this.#recovery;
  }

  /** @param {() => Promise<unknown>} [whileDetached] */
  recover(whileDetached) {
    if (this.#recovery) return;
    this.#attachments++;
    this.#recovery = this.#attachAgain(whileDetached).finally(() => {
      this.#recovery = undefined;
    });
  }

  /** @param {() => Promise<unknown>} [whileDetached] */
  async #attachAgain(whileDetached) {
    const now = Date.now();
    this.#recoveredAt = [...this.#recoveredAt.filter((at) => now - at < RECOVERY_WINDOW), now];
    try {
      if (this.#recoveredAt.length > MOST_RECOVERIES) {
        throw new Error("another extension keeps putting a frame of its own into the page");
      }
      await releaseDebugger(this.tabId, this);
      await whileDetached?.();
      await holdDebugger(this.tabId, this);
      if (relays.get(this.tabId) !== this) return await releaseDebugger(this.tabId, this);
      this.#tell({ method: "Pilotfish.reattached", params: {} });
      await this.#repeatSettings(undefined);
    } catch (error) {
      // A tab that is closing can still be found for a moment.
      const isOpen = () =>
        chrome.tabs.get(this.tabId).then(
          () => true,
          () => false,
        );
      const hasClosed = await poll(300, async () => !(await isOpen()), 10);
      this.end(hasClosed ? "closed" : "lost", messageOf(error));
    }
  }

  /** @param {string | undefined} sessionId */
  #repeatSettings(sessionId) {
    const resume = { method: "Runtime.runIfWaitingForDebugger", sessionId };
    const settings = [...(this.#settings.get(sessionId)?.values() ?? []), resume];
    return within(1000, Promise.allSettled(settings.map((setting) => this.#send(setting))));
  }

  /**
   * @param {"closed" | "cancelled" | "lost" | "released"} reason
   * @param {string} [cause]
   */
  end(reason, cause) {
    if (relays.get(this.tabId) !== this) return;
    relays.delete(this.tabId);
    if (reason !== "released") send({ type: "cdp_ended", tabId: this.tabId, reason, cause });
    return releaseDebugger(this.tabId, this);
  }

  /** @param {object} message */
  #tell(message) {
    if (relays.get(this.tabId) === this) send({ type: "cdp", tabId: this.tabId, message });
  }
}

/**
 * The browser gives a refusal of the protocol as JSON in an error's message.
 * @param {string} message
 */
function refusalIn(message) {
  return message.startsWith('{"code"') ? JSON.parse(message).message : message;
}

/**
 * @param {number} tabId
 * @param {import("./workspaces.js").Workspace} workspace
 */
export async function startRelay(tabId, workspace) {
  await endRelay(tabId);
  const relay = new Relay(tabId, workspace);
  await holdDebugger(tabId, relay);
  relays.set(tabId, relay);
}

/**
 * @param {number} tabId
 * @param {boolean} [dismissesDialog] for a session that will come back to the tab
 */
export async function endRelay(tabId, dismissesDialog) {
  const relay = relays.get(tabId);
  if (relay && dismissesDialog) await dismissDialog(tabId);
  await relay?.end("released");
}

/**
 * Lets go of a tab that the hub still takes to be attached.
 * @param {number} tabId
 * @param {string} cause
 */
export async function breakRelay(tabId, cause) {
  await relays.get(tabId)?.end("lost", cause);
}

/** For when the link has closed. */
export function endRelays() {
  freeBorrowedTabs();
  for (const tabId of relays.keys()) endRelay(tabId, true);
}

/**
 * @param {number} tabId
 * @param {Message} message
 */
export function relay(tabId, message) {
  relays.get(tabId)?.call(message);
}

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  relays.get(tabId ?? -1)?.onEvent(sessionId, method, params);
});

chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  const relay = relays.get(tabId ?? -1);
  if (reason === "canceled_by_user") relay?.end("cancelled");
  else relay?.recover();
});

chrome.tabs.onRemoved.addListener((tabId) => relays.get(tabId)?.end("closed"));
