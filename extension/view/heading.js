// A card's heading. Only what is done is told in the past tense.

import { element } from "./dom.js";
import { inEnglish, say } from "./messages.js";
import { meaningOf } from "./reply.js";

/** @typedef {import("./types.js").AgentEvent} AgentEvent */

/**
 * The journal's titles are English. One that we know is split into a translated action and the rest.
 * @param {AgentEvent} event
 * @param {import("./event-state.js").Progress["state"]} state
 */
export function headingOf(event, state) {
  const { command = "", title } = event;
  const isPast = state === undefined || state === "done";
  const name = event.tabsOnly ? "close_tabs" : command.replace(/^browser_/, "");
  const english = inEnglish(command.replace(/^browser_/, "command_"));
  const isKnown = command.startsWith("browser_") && english && title.startsWith(english);
  const subject = isKnown ? subjectOf(event, title.slice(english.length).trim()) : "";
  const known = () => say(isPast ? `command_${name}` : `attempt_${name}`);
  const action = isKnown ? known() : (isPast ? title : command || title) || say("untitled");
  const prefix = prefixOf(event, state);
  const parts = [
    !isPast && element("span", { class: "outcome" }, say(`heading_${prefix}`)),
    !isPast && " ",
    element("bdi", { class: "action" }, action),
    subject && " ",
    subject && element("bdi", { class: "subject" }, subject),
  ];
  return { parts, subject };
}

/**
 * Nobody refused what nobody answered, and a hand-over's question outlives its command.
 * @param {AgentEvent} event
 * @param {string | undefined} state
 */
function prefixOf({ command, error }, state) {
  if (error !== "unanswered") return state;
  if (command === "browser_ask_user") return "stillAsked";
  return state === "refused" ? "unanswered" : state;
}

/**
 * @param {AgentEvent} event
 * @param {string} given the rest of its title
 */
function subjectOf({ command, params = {}, element, reply = "" }, given) {
  if (command === "browser_keypress" && typeof params.key === "string") return params.key;
  const isSelector = given === params.selector || given === params.sourceSelector;
  if (element && isSelector) return element;
  return /^@?e\d+$/.test(given) ? meaningOf(given, reply) || say("anElement") : given;
}
