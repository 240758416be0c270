// Calls into the page runtime (../page/), which each frame gets as a content script on first use.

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
    // As JSON text, since the browser would drop each `null` from an object.
    const called = this.#run(
      (/** @type {string} */ call) =>
        Reflect.apply(Reflect.get(globalThis, "callRuntime"), null, JSON.parse(call)),
      JSON.stringify([null, name, ...args]),
    );
    const { result } = await called;
    if (typeof result !== "string") throw pageChanged();
    const { value, refusal } = JSON.parse(result);
    if (refusal) throw new Failure(refusal.code, refusal.message);
    return value;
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
    const entered = (await this.call("shownFrames")).map((id) => this.child(id).catch(() => []));
    return (await Promise.all(entered)).flat();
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
      if (frames.length < MOST_FRAMES) frames.push(...(await frame.children().catch(() => [])));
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
    const announced = (await Promise.all(ids.map((id) => announce(id).catch(() => [])))).flat();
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
    const { tabId, documentId } = this;
    const inject = async () => {
      const target = { tabId, documentIds: [documentId] };
      await chrome.scripting.executeScript({ target, files: await FILES, injectImmediately: true });
    };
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
  async #run(func, ...args) {
    const { tabId, frameId, documentId } = this;
    const target = documentId
      ? { tabId, documentIds: [documentId] }
      : { tabId, frameIds: [frameId] };
    const ran = chrome.scripting.executeScript({ target, func, args, injectImmediately: true });
    const results = await within(this.parent ? FRAME_PATIENCE : PAGE_PATIENCE, ran).catch(
      (error) => {
        const hasGone =
          /^(No (document|frame) with id|Frame with ID \d+ (was removed|is not ready))/;
        if (/^Cannot access|showing error page/.test(messageOf(error))) {
          throw new Failure(
            "browser_error",
            "Scripts are not permitted in this tab, which is blank or shows a page of the browser's own. Navigate first.",
          );
        }
        throw hasGone.test(messageOf(error)) ? pageChanged() : error;
      },
    );
    if (!results)
      throw new Failure("timeout", "The page does not answer; a dialog may be open in it");
    if (!results[0]) throw pageChanged();
    return results[0];
  }
}

function pageChanged() {
  return new Failure("page_changed", "The page was replaced during the command");
}

/**
 * For a call that gives the page input: a page that leaves has had it.
 * @template T
 * @param {Promise<T>} call
 */
export function unlessLeft(call) {
  return call.catch((error) => {
    if (!/^(page_changed|unknown_tab)$/.test(codeOf(error))) throw error;
    return undefined;
  });
}
