// One event as a card: what was done, where, how it ended, and what changed.

import { element } from "./dom.js";
import { duration, timeElement } from "./format.js";
import { icon } from "./icons.js";
import { inEnglish, say } from "./messages.js";
import { picture } from "./picture.js";
import { meaningOf, readReply, withoutRefs } from "./reply.js";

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
/** The errors by which the user, or a rule of theirs, stood in the way. Nothing went wrong. */
const REFUSALS = ["blocked", "denied", "unanswered", "paused", "stopped"];

/**
 * @param {AgentEvent} event
 * @param {Setting} setting
 */
export function card(event, setting) {
  const isKnown = inEnglish(`type_${event.type}`) !== undefined;
  const type = isKnown ? event.type : "unknown";
  const { errors, changes, notes, console } = readReply(event.reply ?? "");
  const [action, subject] = titleOf(event);
  const url = event.url !== subject && event.url;
  const outcome = REFUSALS.includes(event.error ?? "") ? "refused" : event.outcome;
  const lines = [...changes, ...notes];
  const shown = lines.slice(0, setting.isCompact ? 3 : 8);

  const heading = element(
    "h3",
    { class: "title" },
    element("bdi", { class: "action" }, action),
    subject && " ",
    subject && element("bdi", { class: "subject" }, subject),
  );
  const facts = element(
    "p",
    { class: "facts" },
    outcome && outcomeLabel(outcome, event.error),
    !isKnown && element("bdi", { class: "type" }, event.type),
    timeElement(event.timestamp, setting.isCompact ? "event" : "clock"),
    event.duration !== undefined &&
      element("span", { class: "duration" }, duration(event.duration)),
  );
  const text = element(
    "div",
    { class: "text" },
    heading,
    facts,
    url && element("p", { class: "url", title: url }, element("bdi", { dir: "ltr" }, url)),
  );
  const results = element(
    "div",
    { class: "results" },
    errors.length > 0 &&
      element("p", { class: "error", dir: "ltr" }, withoutRefs(errors.join("\n"))),
    shown.length > 0 && changeList(shown),
    lines.length > shown.length &&
      element("p", { class: "more" }, say("moreChanges", lines.length - shown.length)),
    console.length > 0 && consoleOf(console),
    detailsOf(event),
  );
  return element(
    "li",
    { class: "card", "data-type": type, "data-outcome": outcome },
    element("span", { class: "badge", role: "img", title: say(`type_${type}`) }, icon(type)),
    text,
    event.screenshot && picture(event.screenshot, heading, setting),
    results,
  );
}

/**
 * The journal's titles are English. One that we know is split into a translated action and the rest.
 * @param {AgentEvent} event
 */
function titleOf({ command = "", title, reply = "" }) {
  const key = command.replace(/^browser_/, "command_");
  const english = key.startsWith("command_") ? inEnglish(key) : undefined;
  if (!english || !title.startsWith(english)) return [title || say("untitled"), ""];
  const subject = title.slice(english.length).trim();
  return [say(key), meaningOf(subject, reply) || subject];
}

/**
 * @param {string} outcome
 * @param {string | undefined} error
 */
function outcomeLabel(outcome, error) {
  const word = inEnglish(`outcome_${outcome}`) ? say(`outcome_${outcome}`) : outcome;
  return element(
    "span",
    { class: "outcome", title: error },
    outcome === "done" && icon("check"),
    word,
  );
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
    element("pre", { dir: "ltr", tabindex: "0" }, entries.join("\n")),
  );
}

/** @param {AgentEvent} event */
function detailsOf({ command, params = {}, reply }) {
  if (!command) return undefined;
  const block = (/** @type {string} */ text) => element("pre", { dir: "ltr", tabindex: "0" }, text);
  return element(
    "details",
    { class: "exchange" },
    element("summary", {}, say("details")),
    element("h4", {}, say("agentSent")),
    block(`${command} ${JSON.stringify(params)}`),
    reply && element("h4", {}, say("agentGot")),
    reply && block(reply),
  );
}
