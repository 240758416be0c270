// One question: whose it is, how long it stays, and the buttons that answer it.

import { button, causeOf, element, fill } from "./dom.js";
import { countdown } from "./format.js";
import { icon } from "./icons.js";
import { say, sayWithCode } from "./messages.js";
import { holdBack } from "./pointer.js";
import { answerLabels, questionText } from "./question-text.js";

/** @typedef {import("./types.js").Question} Question */

export class QuestionCard {
  #expiresAt = 0;
  #drawn = { question: "", owner: "" };
  #place = "";
  #timer = element("span", { role: "timer", "aria-live": "off" });
  #owner = element("p", { class: "owner" });
  #asked = element("div", { class: "asked" });
  #failure = element("p", { class: "error", role: "alert" });
  #showTab;
  #answers;
  #surroundings;

  /**
   * @param {Question} question
   * @param {import("./questions.js").Surroundings} surroundings
   */
  constructor(question, surroundings) {
    const { ask } = surroundings;
    const { id, session, kind } = question;
    const isApproval = kind === "approval";
    const report = (/** @type {unknown} */ error) =>
      fill(this.#failure, say("notDone", causeOf(error)));
    const choice = (/** @type {string} */ answer, /** @type {string} */ label, style = "") =>
      button({ class: style }, () => ask("answer", { question: id, answer }).catch(report), label);
    const { once, always } = answerLabels(question);
    const choices = isApproval
      ? [
          choice("once", once, "primary"),
          choice("always", always),
          choice("no", say("deny"), "danger"),
        ]
      : [choice("done", say("handBack"), "primary"), choice("no", say("decline"))];
    const title = say(isApproval ? "approvalTitle" : "handoverTitle");

    this.#surroundings = surroundings;
    this.#answers = element("fieldset", { "aria-label": say("yourAnswer") }, ...choices);
    this.#showTab = button(
      { class: "link show-tab" },
      () => ask("showTab", { session }).catch(report),
      say("showTab"),
    );
    this.element = element(
      "article",
      { class: "question", "data-kind": kind, tabindex: "-1", "aria-label": title },
      element(
        "header",
        {},
        icon(isApproval ? "shield" : "person"),
        element("h2", {}, title),
        this.#timer,
      ),
      this.#owner,
      this.#asked,
      this.#answers,
      this.#failure,
    );
  }

  /**
   * @param {Question} question
   * @param {import("./types.js").Session | undefined} session its own, if this screen has it
   * @param {string | undefined} current the session that the screen shows
   */
  show(question, session, current) {
    // A hand-over that the agent takes up again gets more time, and may get other words.
    const { expiresAt, ...asked } = question;
    const drawn = { question: JSON.stringify(asked), owner: JSON.stringify([!session, current]) };
    this.#expiresAt = expiresAt;
    this.countDown();
    const hasTab = question.kind === "handover" && !question.needsLiveView;
    this.#showTab.hidden = !hasTab || !session?.canShowTab;
    if (drawn.owner !== this.#drawn.owner) this.#drawOwner(question.session, !!session, current);
    if (drawn.question !== this.#drawn.question) {
      const needsPage = question.needsLiveView && !this.#surroundings.hasLiveView;
      const hint = needsPage && element("p", {}, ...sayWithCode("takeOverElsewhere"));
      fill(this.#asked, ...questionText(question), hint);
    }
    this.#drawn = drawn;
  }

  /**
   * @param {string} name
   * @param {boolean} isListed whether this screen can show that session
   * @param {string | undefined} current
   */
  #drawOwner(name, isListed, current) {
    const isOthers = current !== undefined && current !== name;
    const named = element("bdi", { class: "name" }, name);
    const goThere = () => this.#surroundings.goTo(name);
    this.element.toggleAttribute("data-others", isOthers);
    fill(
      this.#owner,
      element("span", { class: "label" }, say(isOthers ? "otherSession" : "session")),
      isListed && current !== name ? button({ class: "link" }, goThere, named) : named,
      this.#showTab,
    );
  }

  countDown() {
    // A hand-over outstays its time while a person has control.
    const left = this.#expiresAt - Date.now();
    fill(this.#timer, left > 0 && say("timeLeft", countdown(left)));
  }

  /** A question may slide under a pointer that is about to press something else. */
  holdBackIfMoved() {
    const place = `${this.#answers.offsetLeft} ${this.#answers.offsetTop}`;
    if (place !== this.#place) holdBack(this.#answers.children);
    this.#place = place;
  }
}
