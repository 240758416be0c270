// One event as a card: what was done, where, how it stands, and what changed.

import { arrange, element, fill } from "./dom.js";
import { progressOf } from "./event-state.js";
import { duration, timeElement } from "./format.js";
import { headingOf } from "./heading.js";
import { icon } from "./icons.js";
import { inEnglish, say } from "./messages.js";
import { particularsOf } from "./particulars.js";
import { picture } from "./picture.js";
import { readReply, withoutAdvice, withoutRefs } from "./reply.js";

/**
 * @typedef {import("./types.js").AgentEvent} AgentEvent
 *
 * @typedef {object} Setting
 * @property {import("./types.js").Ask} ask
 * @property {string} session
 * @property {boolean} isCompact for the side panel
 */

/** @type {Record<string, string | undefined>} */
const CHANGE_KINDS = { "+": "added", "-": "removed", "~": "changed" };

/** What the reader can open or press outlasts a change of the event. */
export class Card {
  /** @type {import("./types.js").UnderWay | undefined} */
  #underWay;
  #drawn = "";
  /** @type {HTMLElement | undefined} */
  #picture;
  #heading = element("h3", { class: "title" });
  #text = element("div", { class: "text" });
  #results = element("div", { class: "results" });
  #summary = element("summary", {}, say("details"));
  #details = element("details", { class: "exchange" });
  #badge;
  #setting;

  /**
   * @param {AgentEvent} event
   * @param {Setting} setting
   */
  constructor(event, setting) {
    const type = inEnglish(`type_${event.type}`) ? event.type : "unknown";
    const title = say(`type_${type}`);
    this.event = event;
    this.element = element("li", { class: "card", "data-type": type });
    this.#badge = element("span", { class: "badge", role: "img", title }, icon(type));
    this.#setting = setting;
  }

  /**
   * @param {import("./types.js").UnderWay[]} underWay its session's
   * @param {boolean} isStale whether the hub is away
   */
  draw(underWay, isStale) {
    // The overview drops a command just before its end is told. It did not run meanwhile.
    this.#underWay = underWay.find(({ id }) => id === this.event.id) ?? this.#underWay;
    const event = { element: this.#underWay?.element, ...this.event };
    const progress = progressOf(event, this.#underWay, isStale);
    const drawn = JSON.stringify([event, progress]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    const { parts, subject } = headingOf(event, progress.state);
    const url = event.url !== subject && event.url;
    if (progress.state) this.element.dataset.state = progress.state;
    fill(this.#heading, ...parts);
    fill(
      this.#text,
      this.#heading,
      this.#facts(progress),
      url && element("p", { class: "url", title: url }, element("bdi", { dir: "ltr" }, url)),
    );
    this.#drawDetails();
    arrange(this.#results, [
      ...particularsOf(event, subject),
      ...resultsOf(event, this.#setting.isCompact ? 3 : 8),
      Boolean(event.command) && this.#details,
    ]);
    if (event.screenshot) this.#picture ??= picture(event.screenshot, this.#heading, this.#setting);
    arrange(this.element, [this.#badge, this.#text, this.#picture, this.#results]);
  }

  /** @param {import("./event-state.js").Progress} progress */
  #facts({ state, meaning }) {
    const { event } = this;
    return element(
      "p",
      { class: "facts" },
      meaning &&
        element("span", { class: "meaning" }, state === "done" && icon("check"), say(meaning)),
      this.element.dataset.type !== event.type && element("bdi", { class: "type" }, event.type),
      timeElement(event.timestamp, this.#setting.isCompact ? "event" : "clock"),
      event.duration !== undefined &&
        element("span", { class: "duration" }, duration(event.duration)),
    );
  }

  #drawDetails() {
    const { command, params = {}, reply } = this.event;
    arrange(this.#details, [
      this.#summary,
      element("h4", {}, say("agentSent")),
      block(`${command} ${JSON.stringify(params)}`),
      reply && element("h4", {}, say("agentGot")),
      reply && block(reply),
    ]);
  }
}

/**
 * @param {AgentEvent} event
 * @param {number} most how many lines of changes have room
 */
function resultsOf({ reply = "", cause, state, allowed = [] }, most) {
  const { errors, changes, notes, console } = readReply(reply);
  const error = withoutRefs(cause ?? withoutAdvice(errors.join("\n")));
  const isExplained = state === "refused" && allowed.some(({ answer }) => answer === "no");
  const lines = [...changes, ...notes.map(withoutAdvice)];
  return [
    error && !isExplained && element("p", { class: "error", dir: "ltr" }, error),
    lines.length > 0 && changeList(lines.slice(0, most)),
    lines.length > most && element("p", { class: "more" }, say("moreChanges", lines.length - most)),
    console.length > 0 && consoleOf(console),
  ];
}

/** @param {string[]} lines */
function changeList(lines) {
  const item = (/** @type {string} */ line) =>
    line === "nothing changed"
      ? element("li", { class: "unchanged", dir: "auto" }, say("nothingChanged"))
      : element("li", { class: CHANGE_KINDS[line[0]], dir: "ltr" }, withoutRefs(line));
  return element("ul", { class: "changes", "aria-label": say("whatChanged") }, ...lines.map(item));
}

/** @param {string[]} entries */
function consoleOf(entries) {
  const hasError = entries.some((entry) => /^\[(error|exception|assert)]/.test(entry));
  return element(
    "details",
    { class: hasError ? "console has-error" : "console" },
    element("summary", {}, say("console", entries.length)),
    block(entries.join("\n")),
  );
}

/** @param {string} text */
function block(text) {
  return element("pre", { dir: "ltr", tabindex: "0" }, text);
}
