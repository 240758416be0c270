// Where a command stands. The hub says so, but for records that are older than its `state`.

import { readReply } from "./reply.js";

/**
 * @typedef {import("./types.js").AgentEvent} AgentEvent
 * @typedef {import("./types.js").UnderWay} UnderWay
 *
 * @typedef {object} Progress
 * @property {import("./types.js").EndState | "waiting" | "running"} [state] Wolffish's have none
 * @property {string} [meaning] the key of the words that go with it
 */

/** The errors by which the user, or a rule of theirs, stood in the way. Nothing went wrong. */
const REFUSALS = ["blocked", "denied", "unanswered", "paused", "stopped"];
/** A stopped session refuses a command within this time. One that took longer had begun. */
const TIME_TO_REFUSE = 100;

/**
 * @param {AgentEvent} event
 * @param {UnderWay | undefined} underWay
 * @param {boolean} isStale whether the hub is away
 * @returns {Progress}
 */
export function progressOf(event, underWay, isStale) {
  if (event.outcome === "running") {
    if (isStale) return { state: "unknown", meaning: "mayHaveHappened" };
    if (!underWay?.waitsFor) return { state: "running" };
    return { state: "waiting", meaning: `waitsFor_${underWay.waitsFor}` };
  }
  const state = event.state ?? olderState(event);
  // The person may be at work in the tab by now.
  if (event.command === "browser_ask_user" && event.error === "unanswered") return { state };
  if (state === "done") return { state, meaning: "done" };
  if (state === "refused") return { state, meaning: "nothingDone" };
  if (state === "unknown") return { state, meaning: "mayHaveHappened" };
  if (state !== "interrupted") return { state };
  return { state, meaning: event.acted || !event.state ? "partlyDone" : "nothingDone" };
}

/**
 * @param {AgentEvent} event
 * @returns {import("./types.js").EndState | undefined}
 */
function olderState({ outcome, error = "", duration = 0, reply = "" }) {
  if (outcome === undefined || outcome === "done") return outcome;
  if (outcome === "cancelled") return "interrupted";
  if (outcome !== "failed") return "unknown";
  // An error begins with how far the action got, such as "clicked, but not loaded".
  const [message = ""] = readReply(reply).errors;
  if (message.includes("may have happened")) return "unknown";
  if (!REFUSALS.includes(error)) return "failed";
  const hadBegun =
    /^[a-z]+ed\b/.test(message) || (error === "stopped" && duration > TIME_TO_REFUSE);
  return hadBegun ? "interrupted" : "refused";
}
