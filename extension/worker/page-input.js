// Gives a page its input. A page that leaves or opens a dialog on getting it has had it; any other
// error is the command's.

import { DialogOpen, unlessDialogWaits } from "./dialog-reports.js";
import { hasLeft, PageGone } from "./frames.js";

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {import("./frames.js").PageApi} PageApi
 */

/** One command's input. */
export class PageInput {
  /** @type {Map<string, Frame>} By document: the frames whose dialogs are reported. */
  #watched = new Map();
  /** @type {DialogOpen | undefined} What is sent to a page now would run after the user's answer. */
  #openDialog;

  get isBlocked() {
    return this.#openDialog !== undefined;
  }

  /**
   * Call `prepare` first.
   * @template T
   * @param {number} tabId
   * @param {() => Promise<T>} input
   * @returns {Promise<T | undefined>} `undefined` if the page left or opened a dialog
   */
  send(tabId, input) {
    return unlessDialogWaits(tabId, input()).catch((error) => {
      if (error instanceof PageGone) throw error;
      return this.#absorb(error);
    });
  }

  /**
   * Gives input by a call into the runtime.
   * @template {keyof PageApi} Name
   * @param {Frame} frame
   * @param {Name} name
   * @param {Parameters<PageApi[Name]>} args
   */
  async call(frame, name, ...args) {
    await this.prepare(frame);
    return this.send(frame.tabId, () => frame.call(name, ...args));
  }

  /**
   * Reads what the input did.
   * @template T
   * @param {() => Promise<T>} read
   * @returns {Promise<T | undefined>} `undefined` if the page has left or shows a dialog
   */
  async confirm(read) {
    return this.#openDialog ? undefined : read().catch((error) => this.#absorb(error));
  }

  /**
   * Has dialogs reported from now on. A frame may open its parent's.
   * @param {Frame} [innermost]
   */
  async prepare(innermost) {
    if (this.#openDialog) throw this.#openDialog;
    for (let frame = innermost; frame; frame = frame.parent) {
      if (this.#watched.has(frame.documentId)) continue;
      await frame.reportDialogs();
      this.#watched.set(frame.documentId, frame);
    }
  }

  /** Waits for the reports of the dialogs that the input opened. */
  async finish() {
    for (const frame of this.#watched.values())
      await this.confirm(() => frame.call("untilDialogsRelayed"));
  }

  /** @param {unknown} error */
  #absorb(error) {
    if (error instanceof DialogOpen) this.#openDialog = error;
    else if (!hasLeft(error)) throw error;
    return undefined;
  }
}
