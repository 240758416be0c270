// The state of the link in words: which part of it is broken, and what to do.

import { button, element } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { say, sayWithCode } from "../view/messages.js";
import { statusPill } from "../view/states.js";

/** @typedef {import("../worker/link.js").Status} Status */

/** The parts of the link, in the order in which they are made. */
const STEPS = ["extension", "port", "server"];

/** @type {Record<import("../worker/link.js").Fault, string>} */
const BROKEN_STEP = {
  damaged: "extension",
  silent: "port",
  stranger: "server",
  unproven: "server",
  refused: "server",
};

/** @param {Status} status */
export function connectionPill({ state, fault, isPaired }) {
  if (state === "connected") return statusPill("connected", say("connected"));
  if (state === "connecting") return statusPill("waiting", say("connecting"));
  if (fault !== "silent") return statusPill("broken", say("notConnected"));
  return statusPill("waiting", say(isPaired ? "waitingForHub" : "waitingForApp"));
}

/**
 * @param {Status} status
 * @param {() => void} openSettings
 */
export function connectionNotices(status, openSettings) {
  return [faultNotice(status, openSettings), !status.isPaired && unpairedNotice(status)];
}

/**
 * @param {Status} status
 * @param {() => void} openSettings
 */
function faultNotice({ fault, port, isPaired }, openSettings) {
  if (!fault) return undefined;
  const brokenAt = STEPS.indexOf(BROKEN_STEP[fault]);
  const steps = STEPS.map((step, at) => {
    const state = at < brokenAt ? "sound" : at === brokenAt ? "broken" : "untried";
    const name = say(step === "server" && !isPaired ? "step_app" : `step_${step}`, port);
    const mark = state !== "untried" && icon(state === "sound" ? "check" : "close");
    const attributes = { "data-state": state, "aria-label": `${name}: ${say(`step_${state}`)}` };
    return element("li", attributes, mark, name);
  });
  const advice = fault === "silent" && !isPaired ? "advice_silent_app" : `advice_${fault}`;
  return element(
    "section",
    { class: "notice", "data-fault": fault },
    element("h2", {}, say(`fault_${fault}`, port)),
    element("ol", { class: "steps" }, ...steps),
    element("p", {}, ...sayWithCode(advice, port)),
    fault !== "damaged" && button({ class: "link" }, openSettings, say("changePort")),
  );
}

/** @param {Status} status */
function unpairedNotice({ port }) {
  return element(
    "details",
    { class: "notice unpaired" },
    element(
      "summary",
      {},
      icon("warning"),
      element("span", {}, say("unpaired", port), " ", element("u", {}, say("howToPair"))),
    ),
    element("p", {}, ...sayWithCode("unpairedAdvice")),
  );
}
