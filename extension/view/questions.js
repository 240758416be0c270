// What waits for the user: approvals, and steps that the agent hands over.

import { arrange, button, causeOf, element, fill } from "./dom.js";
import { countdown } from "./format.js";
import { icon } from "./icons.js";
import { inEnglish, say } from "./messages.js";

/**
 * @typedef {import("./types.js").Question} Question
 * @typedef {import("./types.js").Ask} Ask
 */

/** A question may slide under a pointer that is about to press something else. */
const TIME_TO_NOTICE = 500;

export class Questions {
  element = element("section", {
    class: "questions",
    "aria-label": say("questions"),
    "aria-live": "polite",
  });
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  #ask;

  /** @param {Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    setInterval(() => this.#countDown(), 1000);
  }

  /** @param {Question[]} questions */
  show(questions) {
    const [earlier, places] = [this.#shown, [...this.#shown.keys()]];
    const cardOf = (/** @type {Question} */ each) =>
      earlier.get(each.id) ?? questionCard(each, this.#ask);
    this.#shown = new Map(questions.map((question) => [question.id, cardOf(question)]));
    arrange(this.element, [...this.#shown.values()]);
    [...this.#shown].forEach(([id, card], place) => {
      if (places[place] !== id) holdBack(card);
    });
    this.#countDown();
  }

  #countDown() {
    for (const timer of this.element.querySelectorAll("[data-ends]")) {
      const left = Number(timer.getAttribute("data-ends")) - Date.now();
      timer.textContent = say("timeLeft", countdown(left));
    }
  }
}

/** @param {HTMLElement} card */
function holdBack(card) {
  const answers = /** @type {HTMLFieldSetElement} */ (card.querySelector("fieldset"));
  answers.disabled = true;
  setTimeout(() => answers.removeAttribute("disabled"), TIME_TO_NOTICE);
}

/**
 * @param {Question} question
 * @param {Ask} ask
 */
function questionCard(question, ask) {
  const isApproval = question.kind === "approval";
  const failure = element("p", { class: "error", role: "alert" });
  /**
   * @param {string} answer
   * @param {string} label
   * @param {string} [style]
   */
  const choice = (answer, label, style) => {
    const send = () =>
      ask("answer", { question: question.id, answer }).catch((error) =>
        fill(failure, say("notDone", causeOf(error))),
      );
    return button({ class: style }, send, say(label));
  };
  const choices = isApproval
    ? [
        choice("once", "allowOnce", "primary"),
        choice("always", question.site ? "allowOnSite" : "allowAlways"),
        choice("no", "deny", "danger"),
      ]
    : [choice("done", "handBack", "primary"), choice("no", "decline")];

  return element(
    "article",
    { class: "question", "data-kind": question.kind },
    element(
      "header",
      {},
      icon(isApproval ? "shield" : "person"),
      element("h2", {}, say(isApproval ? "approvalTitle" : "handoverTitle")),
      element("span", { role: "timer", "aria-live": "off", "data-ends": `${question.expiresAt}` }),
    ),
    ...question.reasons.map(({ rule, text }) => {
      const reason = inEnglish(`rule_${rule}`) ? say(`rule_${rule}`) : text;
      return element("p", { class: "reason" }, element("bdi", {}, reason));
    }),
    question.message && element("blockquote", { dir: "auto" }, question.message),
    element(
      "dl",
      {},
      ...fact("site", question.site),
      ...fact("session", question.session),
      ...fact("command", isApproval ? question.command : null),
    ),
    isApproval && argumentsOf(question.arguments),
    failure,
    element("fieldset", { "aria-label": say("yourAnswer") }, ...choices),
  );
}

/**
 * @param {string} label
 * @param {string | null} value
 */
function fact(label, value) {
  if (!value) return [];
  const text = element("bdi", { dir: "ltr" }, visible(value));
  return [element("dt", {}, say(label)), element("dd", {}, text)];
}

/**
 * A script reads better with its own lines and quotes than as a JSON string.
 * @param {string} json
 */
function argumentsOf(json) {
  /** @type {[string, unknown][]} */
  let entries;
  try {
    entries = Object.entries(JSON.parse(json));
  } catch {
    entries = [["", json]];
  }
  const row = (/** @type {[string, unknown]} */ [name, value]) =>
    element(
      "div",
      {},
      name && element("b", {}, `${visible(name)}: `),
      visible(typeof value === "string" ? value : JSON.stringify(value)),
    );
  const attributes = { dir: "ltr", tabindex: "0", role: "group", "aria-label": say("arguments") };
  return entries.length > 0 && element("pre", attributes, ...entries.map(row));
}

/**
 * Spells out the characters that would hide or reorder part of what is being approved.
 * @param {string} text
 */
function visible(text) {
  const spelled = (/** @type {string} */ character) =>
    `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text.replace(/\n\s*\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spelled);
}
