// The live view's own socket, so that pictures and input never wait behind the page's other news.

import { storedKey } from "./key.js";

/**
 * @typedef {{x: number, y: number}} Point in the page's own pixels
 *
 * @typedef {object} LiveState
 * @property {"state"} news
 * @property {"shown" | "closed" | "resting" | "blocked" | "loading"} state
 * @property {number | null} tab
 * @property {string} url
 * @property {boolean} isPopup
 * @property {"agents" | "waiting" | "yours" | "others" | "unavailable"} control
 * @property {{kind: string, message: string, text: string | null} | null} dialog
 * @property {{options: {label: string, disabled: boolean, selected: boolean}[]} | null} select
 * @property {boolean} asksForFile
 *
 * @typedef {{news: "frame", tab: number, image: string, width: number, height: number}} Frame
 * @typedef {LiveState | Frame | {news: "fault", cause: string} | {news: "welcome" | "lost"}} LiveNews
 * @typedef {(input: {type: string} & Record<string, unknown>) => void} SendInput
 */

const REDIAL_PAUSE = 1000;

export class LiveLink {
  /** @type {WebSocket | undefined} */
  #socket;
  #isWanted = true;
  #session;
  #take;

  /**
   * @param {string} session
   * @param {(news: LiveNews) => void} take
   */
  constructor(session, take) {
    this.#session = session;
    this.#take = take;
    this.#dial();
  }

  /** @param {{do: string} & Record<string, unknown>} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** The hub then gives control back to the agent. */
  close() {
    this.#isWanted = false;
    this.#socket?.close();
  }

  #dial() {
    if (!this.#isWanted) return;
    const socket = new WebSocket(`ws://${location.host}/transcript/live`);
    this.#socket = socket;
    socket.addEventListener("open", () =>
      socket.send(JSON.stringify({ key: storedKey(), session: this.#session })),
    );
    socket.addEventListener(
      "message",
      ({ data }) => this.#isWanted && this.#take(JSON.parse(data)),
    );
    // A page that is kept for the Back button would hold on to its socket, and so to control.
    const hangUp = () => socket.close();
    addEventListener("pagehide", hangUp);
    socket.addEventListener("close", () => {
      removeEventListener("pagehide", hangUp);
      if (this.#isWanted) this.#take({ news: "lost" });
      setTimeout(() => this.#dial(), REDIAL_PAUSE);
    });
  }
}
