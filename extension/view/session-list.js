// The sessions, the latest first. While the list is shown, work alone moves no row.

import { arrange, button, element, fill } from "./dom.js";
import { actionCount, timeElement } from "./format.js";
import { say } from "./messages.js";
import { hasEnded, stateOf } from "./session-state.js";

/** @typedef {import("./types.js").Session} Session */

export class SessionList {
  element = element("ul", { class: "sessions" });
  /** @type {Map<string, {item: HTMLElement, button: HTMLElement, text?: string, hasEnded?: boolean}>} */
  #rows = new Map();
  #onChoice;

  /** @param {(name: string) => void} onChoice */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.element.addEventListener("keydown", (event) => this.#moveFocus(event));
    this.element.addEventListener("pointerleave", () => this.#arrange(false));
  }

  /**
   * @param {import("./types.js").Overview} overview
   * @param {string | undefined} current the one to highlight
   */
  show({ sessions, questions }, current) {
    const earlier = this.#rows;
    this.#rows = new Map();
    for (const session of this.element.isConnected ? inSteadyOrder(sessions, earlier) : sessions) {
      const row = earlier.get(session.name) ?? this.#newRow(session.name);
      const state = stateOf(session, questions);
      const text = JSON.stringify([session, state]);
      if (row.text !== text) fill(row.button, ...describe(session, state));
      row.button.ariaCurrent = session.name === current ? "true" : null;
      row.button.classList.toggle("ended", hasEnded(session));
      this.#rows.set(session.name, { ...row, text, hasEnded: hasEnded(session) });
    }
    this.#arrange(this.element.matches(":hover"));
  }

  /** @param {boolean} isUnderPointer then the rows stay, and new ones wait at the end */
  #arrange(isUnderPointer) {
    /** @type {Element[]} */
    const items = [...this.#rows.values()].map(({ item }) => item);
    const kept = isUnderPointer ? [...this.element.children] : [];
    arrange(this.element, [...new Set([...kept.filter((item) => items.includes(item)), ...items])]);
  }

  /** @param {string} name */
  focus(name) {
    this.#rows.get(name)?.button.focus();
  }

  /** @param {string} name */
  #newRow(name) {
    const choose = button({ class: "session" }, () => this.#onChoice(name));
    return { item: element("li", {}, choose), button: choose, text: undefined };
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const buttons = [...this.element.querySelectorAll("button")];
    const at = buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    buttons[to]?.focus();
  }
}

/**
 * Those that are new, or had ended and work again, come first. The others keep their order.
 * @param {Session[]} sessions
 * @param {Map<string, {hasEnded?: boolean}>} rows
 */
function inSteadyOrder(sessions, rows) {
  const places = new Map([...rows.keys()].map((name, place) => [name, place]));
  const placeOf = (/** @type {Session} */ session) =>
    rows.get(session.name)?.hasEnded && !hasEnded(session) ? -1 : (places.get(session.name) ?? -1);
  return sessions.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/**
 * @param {Session} session
 * @param {string | undefined} state
 */
function describe(session, state) {
  const host = URL.parse(session.lastUrl ?? "")?.host;
  return [
    element("bdi", { class: "name" }, titleOf(session)),
    stateChip(state),
    element(
      "span",
      { class: "facts" },
      element("span", {}, actionCount(session.eventCount)),
      timeElement(session.lastTimestamp, "session"),
      host && element("bdi", { class: "host" }, host),
    ),
  ];
}

/**
 * Wolffish titles its self-test with a message's key.
 * @param {Session} session
 */
export function titleOf({ name, title = name }) {
  if (title === "extensionTest") return say("extensionTest");
  return title === "Untitled" || !title ? say("untitled") : title;
}

/** @param {string | undefined} state */
export function stateChip(state) {
  return state && element("span", { class: "chip", "data-state": state }, say(`state_${state}`));
}
