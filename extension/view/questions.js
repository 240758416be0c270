// What waits for the user: approvals, and steps that the agent hands over.

import { arrange, element } from "./dom.js";
import { say } from "./messages.js";
import { QuestionCard } from "./question-card.js";

/**
 * @typedef {object} Surroundings
 * @property {import("./types.js").Ask} ask
 * @property {(session: string) => void} goTo
 * @property {() => void} takeFocus for when the last question goes, and had it
 * @property {boolean} [hasLiveView]
 */

export class Questions {
  element = element("section", {
    class: "questions",
    "aria-label": say("questions"),
    "aria-live": "polite",
  });
  /** @type {Map<string, QuestionCard>} */
  #shown = new Map();
  #surroundings;

  /** @param {Surroundings} surroundings */
  constructor(surroundings) {
    this.#surroundings = surroundings;
    setInterval(() => {
      for (const card of this.#shown.values()) card.countDown();
    }, 1000);
  }

  /**
   * Call it once what stands above is drawn, since it notices a question that has moved.
   * @param {import("./types.js").Overview} overview
   * @param {string | undefined} current the session that the screen shows
   */
  show({ questions, sessions }, current) {
    const [earlier, hadFocus] = [this.#shown, this.element.contains(document.activeElement)];
    this.#shown = new Map();
    for (const question of questions) {
      const card = earlier.get(question.id) ?? new QuestionCard(question, this.#surroundings);
      const session = sessions.find(({ name }) => name === question.session);
      card.show(question, session, current);
      this.#shown.set(question.id, card);
    }
    const cards = [...this.#shown.values()];
    arrange(
      this.element,
      cards.map((card) => card.element),
    );
    for (const card of cards) card.holdBackIfMoved();
    if (!hadFocus || this.element.contains(document.activeElement)) return;
    // Not the next one's button, which a second Enter would press unread.
    if (cards.length > 0) cards[0].element.focus();
    else this.#surroundings.takeFocus();
  }
}
