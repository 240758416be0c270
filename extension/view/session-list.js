// The sessions, the latest first.

import { arrange, button, element, fill } from "./dom.js";
import { actionCount, timeElement } from "./format.js";
import { say } from "./messages.js";

/** @typedef {import("./types.js").Session} Session */

export class SessionList {
  element = element("ul", { class: "sessions" });
  /** @type {Map<string, {item: HTMLElement, button: HTMLElement, text?: string}>} */
  #rows = new Map();
  #onChoice;

  /** @param {(name: string) => void} onChoice */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.element.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /**
   * @param {import("./types.js").Overview} overview
   * @param {string | undefined} current the one to highlight
   */
  show({ sessions, questions }, current) {
    const earlier = this.#rows;
    this.#rows = new Map();
    for (const session of sessions) {
      const row = earlier.get(session.name) ?? this.#newRow(session.name);
      const isAsking = questions.some((question) => question.session === session.name);
      const text = JSON.stringify([session, isAsking]);
      if (row.text !== text) fill(row.button, ...describe(session, isAsking));
      row.button.ariaCurrent = session.name === current ? "true" : null;
      this.#rows.set(session.name, { ...row, text });
    }
    arrange(
      this.element,
      [...this.#rows.values()].map(({ item }) => item),
    );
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
 * @param {Session} session
 * @param {boolean} isAsking
 */
function describe(session, isAsking) {
  const host = URL.parse(session.lastUrl ?? "")?.host;
  return [
    element("bdi", { class: "name" }, titleOf(session)),
    stateChip(session, isAsking),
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

/**
 * @param {Session} session
 * @param {boolean} isAsking
 */
export function stateChip({ standing = "running", busy, running }, isAsking) {
  const activity = isAsking ? "asking" : busy ? "working" : running ? "open" : undefined;
  const state = standing === "running" ? activity : standing;
  return state && element("span", { class: "chip", "data-state": state }, say(`state_${state}`));
}
