// Which session the panel should show: the one at work, unless the person has chosen another.

import { hasEnded } from "../view/session-state.js";

/** @typedef {import("../view/types.js").Session} Session */

/** An agent thinks between its commands. For this long after one, it still counts as working. */
const TIME_TO_THINK = 4000;

export class Following {
  /** @type {Map<string, number>} When each session last did something, by this clock. */
  #activeAt = new Map();
  /** @type {string[] | undefined} After a choice, those that were at work and not chosen. */
  #passedOver;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #onLull;

  /** @param {() => void} onLull told when a session may have stopped working */
  constructor(onLull) {
    this.#onLull = onLull;
  }

  get isChosen() {
    return this.#passedOver !== undefined;
  }

  /** @param {string} name */
  noteActivity(name) {
    this.#activeAt.set(name, performance.now());
  }

  /** @param {Session[]} sessions */
  noteChoice(sessions) {
    this.#passedOver = this.working(sessions);
  }

  noteFollowed() {
    this.#passedOver = undefined;
  }

  /**
   * The names of those at work, the latest first.
   * @param {Session[]} sessions
   */
  working(sessions) {
    const timeLeft = (/** @type {Session} */ { name }) =>
      (this.#activeAt.get(name) ?? -Infinity) + TIME_TO_THINK - performance.now();
    const thinking = sessions.filter((session) => timeLeft(session) > 0);
    clearTimeout(this.#timer);
    if (thinking.length > 0) {
      this.#timer = setTimeout(this.#onLull, Math.min(...thinking.map(timeLeft)));
    }
    return sessions
      .filter((session) => mayWork(session) && (session.busy || thinking.includes(session)))
      .map(({ name }) => name);
  }

  /**
   * The session to turn to, if any.
   * @param {Session[]} sessions the latest first
   * @param {string | undefined} current none on the list of sessions
   */
  next(sessions, current) {
    const shown = sessions.find(({ name }) => name === current);
    const working = this.working(sessions);
    if (this.#passedOver) {
      // Whoever opened an ended session while another worked wants to read it.
      const isOver = shown && hasEnded(shown);
      return isOver ? working.find((name) => !this.#passedOver?.includes(name)) : undefined;
    }
    if (shown && working.includes(shown.name)) return undefined;
    // One may have done all its work while the shown one still counted as working.
    const since = this.#activeAt.get(current ?? "") ?? -Infinity;
    const later = sessions.find(
      (session) => mayWork(session) && (this.#activeAt.get(session.name) ?? -Infinity) > since,
    );
    return working[0] ?? later?.name;
  }
}

/** @param {Session} session */
function mayWork(session) {
  return (session.standing ?? "running") === "running" && !hasEnded(session);
}
