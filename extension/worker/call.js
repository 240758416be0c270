// What a command's handler is given.

import { holdDebugger } from "./debugger.js";
import { takeDialogReports } from "./dialog-reports.js";
import { Failure } from "./errors.js";
import { Frame } from "./frames.js";
import { reloadIfDiscarded, takeNavigation } from "./loading.js";
import { PageInput } from "./page-input.js";
import { Params } from "./params.js";
import { noteUse } from "./popups.js";
import { watchRequests } from "./requests.js";
import { within } from "./time.js";
import { workspaceOf } from "./workspaces.js";

/**
 * @typedef {Record<string, (call: Call) => Promise<unknown>>} Commands
 * @typedef {{id: unknown, type: string, params?: unknown, session?: unknown, currentTab?: number}} WireCommand
 */

export const OK = { success: true };
const USUAL_PATIENCE = 5000;
/** A busy page, or one that shows a dialog which was not reported, does not acknowledge input. */
const TIME_TO_ACKNOWLEDGE = 3000;

export class Call {
  /** What the hub is told beside the data, for the words of its reply. */
  notes = /** @type {Record<string, unknown>} */ ({});
  input = new PageInput();
  /** @type {Frame | undefined} */
  #lastPage;
  /** @type {Promise<number> | undefined} */
  #tabId;
  #currentTab;
  /** Whether the tab has navigated since the command before this one began. */
  hadNavigated = false;

  /**
   * @param {WireCommand} command
   * @param {boolean} isPaired
   */
  constructor({ params, session, currentTab }, isPaired) {
    this.#currentTab = currentTab;
    this.params = new Params(params);
    this.isPaired = isPaired;
    /** Only the hub names sessions. */
    this.isFromHub = typeof session === "string";
    this.workspace = workspaceOf(typeof session === "string" ? session : "");
  }

  /** How long a target is waited for. */
  get patience() {
    return this.params.number("timeout", USUAL_PATIENCE);
  }

  /** The tab that was named, else our own. It is never the user's unless it was named. */
  tabId() {
    this.#tabId ??= this.#chooseTab();
    return this.#tabId;
  }

  /** Has input go to the tab of `debugger_attach`, unless one was named. */
  preferDebuggerTab() {
    const { debuggerTab } = this.workspace;
    if (debuggerTab && !this.params.has("tabId")) this.#tabId = this.#use(debuggerTab);
    return this;
  }

  async page() {
    this.#lastPage = await Frame.top(await this.tabId());
    return this.#lastPage;
  }

  /**
   * The page's answer to input. If none comes, the reply says so.
   * @template T
   * @param {Promise<T>} sent
   */
  async untilAcknowledged(sent) {
    const answer = await within(
      TIME_TO_ACKNOWLEDGE,
      sent.then((value) => ({ value })),
    );
    this.notes.blocked = !answer || this.input.isBlocked;
    return answer?.value;
  }

  /** How many frames were left out of the last look at the page. */
  get silentFrames() {
    return this.#lastPage?.silentFrames.size ?? 0;
  }

  /** The dialogs of the tab that was used, which no reply has told of. */
  async takeDialogs() {
    // A command whose tab could not be chosen is failing for that already.
    const tabId = await this.#tabId?.catch(() => undefined);
    return tabId === undefined ? [] : takeDialogReports(tabId);
  }

  /** Whether input in the tab is trusted. The debugger is attached if it is. */
  async hasDebugger() {
    const tabId = await this.tabId();
    if (this.workspace.debuggerTab !== tabId) return false;
    return holdDebugger(tabId, this.workspace).then(
      () => true,
      () => false,
    );
  }

  /** Where the tab that was used is now. */
  async address() {
    const tabId = await this.#tabId;
    return (
      tabId &&
      chrome.tabs.get(tabId).then(
        ({ url }) => url,
        () => undefined,
      )
    );
  }

  async #chooseTab() {
    const named = this.params.optionalNumber("tabId");
    return this.#use(named ?? this.#currentTab ?? (await this.workspace.currentTab()));
  }

  /** @param {number} tabId */
  async #use(tabId) {
    const { url, discarded, status } = await chrome.tabs.get(tabId);
    if (url?.startsWith(location.origin)) {
      throw new Failure("bad_url", "Using a page of the Pilotfish extension is not permitted");
    }
    if (discarded || status === "unloaded") await reloadIfDiscarded(tabId);
    noteUse(tabId, this.workspace);
    watchRequests(tabId);
    this.hadNavigated = takeNavigation(tabId);
    return tabId;
  }
}
