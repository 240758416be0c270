// What a card says of an action besides its heading: the values, the script, and who allowed it.

import { element } from "./dom.js";
import { visible } from "./format.js";
import { inEnglish, say } from "./messages.js";

/** @typedef {import("./types.js").AgentEvent} AgentEvent */

/** As many for any length. */
const DOTS = "••••••••";

/**
 * @param {AgentEvent} event
 * @param {string} subject what its heading names already
 */
export function particularsOf(event, subject) {
  const { command, params = {}, values = [], submitted, script, allowed = [] } = event;
  const isNamed = event.element === subject || values.some(({ field }) => field === event.element);
  const rows = [
    event.element && !isNamed && row(say("element"), event.element),
    ...values.map(({ field, value }) =>
      row(field === subject ? say("value") : field, value === null ? DOTS : value || say("empty")),
    ),
    ...allowed.map(({ by, answer = "given", rules }) => {
      const who = inEnglish(`by_${by}`) ? say(`by_${by}`) : by;
      const what = rules.length > 0 ? ` (${rules.map(ruleName).join(", ")})` : "";
      return row(say(`answer_${answer}`), who + what);
    }),
  ];
  const message = command === "browser_ask_user" && params.message;
  return [
    typeof message === "string" && element("blockquote", { dir: "auto" }, message),
    submitted !== undefined &&
      element(
        "p",
        { class: "submitted" },
        say("submitted"),
        submitted && " ",
        submitted && element("bdi", { class: "subject" }, submitted),
      ),
    script && element("pre", { class: "script", dir: "ltr", tabindex: "0" }, visible(script)),
    rows.some(Boolean) && element("dl", { class: "particulars" }, ...rows),
  ];
}

/** @param {string} rule one of ours, or a pattern of the user's */
export function ruleName(rule) {
  return inEnglish(`ruleName_${rule}`) ? say(`ruleName_${rule}`) : rule;
}

/**
 * @param {string} label
 * @param {string} value
 */
function row(label, value) {
  const [term, text] = [label, value].map((each) => element("bdi", {}, each));
  return element("div", {}, element("dt", {}, term), element("dd", {}, text));
}
