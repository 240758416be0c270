// Calls into the page runtime (../page/), which each frame gets as a content script on first use.

import { unlessDialogWaits } from "./dialog-reports.js";
import { codeOf, Failure, messageOf } from "./errors.js";
import { poll, within } from "./time.js";

/** @typedef {typeof pageApi} PageApi */

const FILES = fetch("/page/files.json").then(async (list) =>
  /** @type {string[]} */ (await list.json()).map((name) => `/page/${name}`),
);
/** A hung advertisement must not hold up the page around it. */
const FRAME_PATIENCE = 2000;
const PAGE_PATIENCE = 25_000;
const MOST_FRAMES = 50;

/** @type {Map<string, Promise<unknown>>} */
const installing = new Map();

export class Frame {
  /** @type {Set<string>} The frames of the whole tab that were left out, since they do not answer. */
  silentFrames = new Set();

  /**
   * @param {number} tabId
   * @param {number} frameId
   * @param {Frame} [parent]
   */
  constructor(tabId, frameId, parent) {
    this.tabId = tabId;
    this.frameId = frameId;
    this.parent = parent;
    /** The browser's id and our number for the document. Set by `#enter`. */
    this.documentId = "";
    this.document = 0;
    if (parent) this.silentFrames = parent.silentFrames;
  }

  /** @param {number} tabId */
  static top(tabId) {
    return new Frame(tabId, 0).#enter();
  }

  /** @param {string} frameId */
  child(frameId) {
    return new Frame(this.tabId, Number(frameId), this).#enter();
  }

  /**
   * @template {keyof PageApi} Name
   * @param {Name} name
   * @param {Parameters<PageApi[Name]>} args
   * @returns {Promise<Awaited<ReturnType<PageApi[Name]>>>}
   */
  async call(name, ...args) {
    // As JSON text, since the browser would drop each `null` from an object. It also gives the
    // same empty result for a script that threw as for a page that left.
    const inPage = async (/** @type {string} */ call) => {
      const callRuntime = Reflect.get(globalThis, "callRuntime");
      // The next document can get a call that the browser sent to the last.
      if (typeof callRuntime !== "function") return false;
      try {
        return await Reflect.apply(callRuntime, null, JSON.parse(call));
      } catch (error) {
        const message = `The script that works the page failed: ${error}`;
        return JSON.stringify({ refusal: { code: "browser_error", message } });
      }
    };
    const { result } = await this.#run(inPage, JSON.stringify([null, name, ...args]));
    if (result === false) throw new PageGone();
    if (typeof result !== "string") throw pageChanged();
    const { value, refusal } = JSON.parse(result);
    if (refusal) throw new Failure(refusal.code, refusal.message);
    return value;
  }

  /** Has the dialogs that this frame opens in the next few seconds reported. */
  async reportDialogs() {
    if (await this.call("relayDialogs"))
      await this.#execute({ files: ["/page/standalone/dialog-hook.js"], world: "MAIN" });
  }

  /**
   * The result of work in one of many frames, or `undefined` if that frame has left, takes no
   * scripts or does not answer.
   * @template T
   * @param {string | number} frameId
   * @param {Promise<T>} work
   */
  ifAvailable(frameId, work) {
    return work.catch((error) => {
      if (codeOf(error) === "timeout") this.silentFrames.add(String(frameId));
      else if (codeOf(error) !== "page_changed" && !(error instanceof Unscriptable)) throw error;
      return undefined;
    });
  }

  /** The visible frames in this one. The runtime is told which element holds which. */
  async children() {
    const all = (await chrome.webNavigation.getAllFrames({ tabId: this.tabId })) ?? [];
    const listed = all.filter((frame) => frame.parentFrameId === this.frameId);
    const found = listed.length > 0 ? listed : await this.#unlistedFrames(all);
    const ids = found.map((frame) => String(frame.frameId));
    if (ids.length === 0) return [];
    const unlinked = await this.call("unlinkedFrames", ids.slice(0, MOST_FRAMES));
    if (unlinked.length > 0) await this.#link(unlinked);
    const entered = (await this.call("shownFrames")).map((id) =>
      this.ifAvailable(id, this.child(id)),
    );
    return (await Promise.all(entered)).filter((frame) => frame !== undefined);
  }

  /**
   * The browser's list lacks the frames of a page that came back from its back/forward cache.
   * @param {{frameId: number}[]} listed
   */
  async #unlistedFrames(listed) {
    if (!(await this.call("holdsFrames"))) return [];
    const target = { tabId: this.tabId, allFrames: true };
    const asked = chrome.scripting.executeScript({
      target,
      func: () => {},
      injectImmediately: true,
    });
    const known = new Set([this, ...listed].map(({ frameId }) => frameId));
    return ((await within(FRAME_PATIENCE, asked)) ?? []).filter(
      ({ frameId }) => !known.has(frameId),
    );
  }

  /** This frame and every visible one in it, outer ones first. */
  async withDescendants() {
    /** @type {Frame[]} */
    const frames = [this];
    for (const frame of frames) {
      if (frames.length >= MOST_FRAMES) break;
      const children = frame.children();
      frames.push(
        ...((await (frame === this ? children : this.ifAvailable(frame.frameId, children))) ?? []),
      );
    }
    return frames;
  }

  /**
   * The browser does not say which element holds a frame, so each frame tells its parent.
   * @param {string[]} ids
   */
  async #link(ids) {
    const token = crypto.randomUUID();
    await this.call("listenForFrames", token);
    const announce = async (/** @type {string} */ id) => {
      await (await this.child(id)).call("announceFrame", token, id);
      return id;
    };
    const answers = await Promise.all(ids.map((id) => this.ifAvailable(id, announce(id))));
    const announced = answers.filter((id) => id !== undefined);
    await poll(200, async () => (await this.call("unlinkedFrames", announced)).length === 0, 5);
  }

  async #enter() {
    // An element's id can take over any global name that no script has declared.
    const isInstalled = () => typeof Reflect.get(globalThis, "callRuntime") === "function";
    const { result, documentId } = await this.#run(isInstalled);
    this.documentId = documentId;
    if (!result || installing.has(documentId)) await this.#install();
    const number = Math.floor(Math.random() * 2 ** 48);
    this.document = await this.call("enterAsContentScript", [this.tabId, number]);
    return this;
  }

  /** The files declare constants, and so cannot run twice. */
  #install() {
    const { documentId } = this;
    const inject = async () => this.#execute({ files: await FILES }, PAGE_PATIENCE);
    const job =
      installing.get(documentId) ??
      inject().finally(() => setTimeout(() => installing.delete(documentId), 1000));
    installing.set(documentId, job);
    return job;
  }

  /**
   * @param {(...args: string[]) => unknown} func
   * @param {string[]} args
   */
  #run(func, ...args) {
    return this.#execute({ func, args });
  }

  /** @param {{files: string[], world?: "MAIN"} | {func: (...args: string[]) => unknown, args: string[]}} script */
  async #execute(script, patience = this.parent ? FRAME_PATIENCE : PAGE_PATIENCE) {
    const { tabId, frameId, documentId } = this;
    const target = documentId
      ? { tabId, documentIds: [documentId] }
      : { tabId, frameIds: [frameId] };
    const ran = chrome.scripting.executeScript({ ...script, target, injectImmediately: true });
    const results = await unlessDialogWaits(tabId, within(patience, ran)).catch((error) => {
      throw scriptingFailure(error);
    });
    if (!results)
      throw new Failure("timeout", "The page does not answer; a dialog may be open in it");
    if (!results[0]) throw pageChanged();
    return results[0];
  }
}

/** The page had left before a call could begin in it. */
export class PageGone extends Failure {
  constructor() {
    super("page_changed", "The page was replaced during the command");
  }
}

export class Unscriptable extends Failure {
  constructor() {
    super(
      "browser_error",
      "Scripts are not permitted in this tab, which is blank or shows a page of the browser's own. Navigate first.",
    );
  }
}

/**
 * The browser's own errors have nothing but their words.
 * @param {unknown} error
 */
function scriptingFailure(error) {
  if (error instanceof Failure) return error;
  const words = messageOf(error);
  if (/^Cannot access|cannot be scripted|showing error page/.test(words)) return new Unscriptable();
  if (/^(No (document|frame) with id|Frame with ID \d+ is not ready)/.test(words))
    return new PageGone();
  return /^(Frame with ID \d+|Tab containing frame with ID \d+) was removed/.test(words)
    ? pageChanged()
    : error;
}

function pageChanged() {
  return new Failure("page_changed", "The page was replaced during the command");
}

/** @param {unknown} error */
export function hasLeft(error) {
  return /^(page_changed|unknown_tab)$/.test(codeOf(error));
}
