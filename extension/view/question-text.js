// What a question says: why it is asked, what would be done, and how far each answer reaches.

import { element } from "./dom.js";
import { visible } from "./format.js";
import { inEnglish, say } from "./messages.js";

/** @typedef {import("./types.js").Question} Question */

/** @param {Question} question */
export function answerLabels({ once = "command", site }) {
  return { once: say(`allow_${once}`), always: say(site ? "allowOnSite" : "allowAlways") };
}

/** @param {Question} question */
export function questionText(question) {
  const { kind, reasons, because, message, site, tabs = [] } = question;
  const isApproval = kind === "approval";
  const reasonOf = (/** @type {Question["reasons"][0]} */ { rule, text }) =>
    element("bdi", {}, inEnglish(`rule_${rule}`) ? say(`rule_${rule}`) : text);
  return [
    ...reasons.map((reason) => element("p", { class: "reason" }, reasonOf(reason))),
    because && element("p", { class: "because" }, say(`because_${because}`)),
    message && element("blockquote", { dir: "auto" }, message),
    element(
      "dl",
      {},
      ...(isApproval ? fact(say("action"), ...actionOf(question)) : []),
      ...tabs.flatMap(({ title, url }) =>
        fact(
          say("tab"),
          title && element("bdi", { class: "tab-title" }, visible(title)),
          address(url),
        ),
      ),
      // A tab's address says the site too, unless the command would take the tab elsewhere.
      ...(site && !tabs.some(({ url }) => URL.parse(url)?.origin === site)
        ? fact(say("site"), address(site))
        : []),
    ),
    isApproval && argumentsOf(question),
    isApproval && reachOf(question),
  ];
}

/**
 * @param {string} label
 * @param {import("./dom.js").Child[]} value
 */
function fact(label, ...value) {
  return [element("dt", {}, label), element("dd", {}, ...value)];
}

/** @param {string} url */
function address(url) {
  return element("bdi", { class: "address", dir: "ltr", title: url }, visible(url));
}

/** @param {Question} question */
function actionOf({ command, element: target }) {
  const key = `attempt_${command.replace(/^browser_/, "")}`;
  return [
    element("bdi", {}, inEnglish(key) ? say(key) : visible(command)),
    target && " ",
    target && element("bdi", { class: "element" }, visible(target)),
  ];
}

/**
 * A script reads better with its own lines and quotes than as a JSON string.
 * @param {Question} question
 */
function argumentsOf({ arguments: json, element: target, tabs = [] }) {
  /** @type {[string, unknown][]} */
  let entries;
  try {
    entries = Object.entries(JSON.parse(json));
  } catch {
    entries = [["", json]];
  }
  const named = [...(target ? ["selector", "sourceSelector"] : []), tabs.length > 0 && "tabId"];
  const rows = entries
    .filter(([name]) => !named.includes(name))
    .map(([name, value]) =>
      element(
        "div",
        {},
        name && element("b", {}, `${visible(name)}: `),
        visible(typeof value === "string" ? value : JSON.stringify(value)),
      ),
    );
  const attributes = { dir: "ltr", tabindex: "0", role: "group", "aria-label": say("arguments") };
  return rows.length > 0 && element("pre", attributes, ...rows);
}

/** @param {Question} question */
function reachOf(question) {
  const { once: reach = "command", site } = question;
  const { once, always } = answerLabels(question);
  const line = (/** @type {string} */ label, /** @type {string} */ reach) =>
    element("li", {}, element("b", {}, `${label}: `), reach);
  return element(
    "ul",
    { class: "reach" },
    line(once, say(`reach_${reach}`)),
    line(always, say(site ? "reach_site" : "reach_noSite")),
  );
}
