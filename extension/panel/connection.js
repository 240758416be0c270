// The state of the link in words: which part of it is broken, and what to do.

import { button, element } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { say, sayWithCode } from "../view/messages.js";
import { notice, statusPill } from "../view/states.js";
import { IS_FROM_STORE } from "../worker/edition.js";

/**
 * @typedef {import("../worker/link.js").Status} Status
 * @typedef {{openSettings: () => void, useUsualPort: () => void}} Remedies
 */

/** The parts of the link, in the order in which they are made. */
const STEPS = ["extension", "port", "server"];

/** @type {Record<import("../worker/link.js").Fault, string>} */
const BROKEN_STEP = {
  damaged: "extension",
  needsCode: "extension",
  silent: "port",
  stranger: "server",
  unproven: "server",
  refused: "server",
};

/**
 * @param {Status} status
 * @param {boolean} isFrozen
 */
export function connectionPill({ state, fault, isPaired }, isFrozen) {
  if (isFrozen) return statusPill("broken", say("notAnswering"));
  if (state === "connected") return statusPill("connected", say("connected"));
  if (state === "connecting") return statusPill("waiting", say("connecting"));
  if (fault === "needsCode") return statusPill("waiting", say("notPaired"));
  if (fault !== "silent") return statusPill("broken", say("notConnected"));
  return statusPill("waiting", say(isPaired ? "waitingForHub" : "waitingForApp"));
}

/**
 * @param {Status} status
 * @param {boolean} isFrozen
 * @param {Remedies} remedies
 */
export function connectionNotices(status, isFrozen, remedies) {
  if (isFrozen) return [notice("hubFrozen", "hubFrozenAdvice")];
  return [faultNotice(status, remedies), !status.isPaired && unpairedNotice(status)];
}

/**
 * @param {Status} status
 * @param {Remedies} remedies
 */
function faultNotice({ fault, port, usualPort, isPaired }, { openSettings, useUsualPort }) {
  // The pairing form says all that there is to say.
  if (!fault || fault === "needsCode") return undefined;
  const brokenAt = STEPS.indexOf(BROKEN_STEP[fault]);
  const steps = STEPS.map((step, at) => {
    const state = at < brokenAt ? "sound" : at === brokenAt ? "broken" : "untried";
    const name = say(step === "server" && !isPaired ? "step_app" : `step_${step}`, port);
    const mark = state !== "untried" && icon(state === "sound" ? "check" : "close");
    const attributes = { "data-state": state, "aria-label": `${name}: ${say(`step_${state}`)}` };
    return element("li", attributes, mark, name);
  });
  // The hub keeps its own port in the pairing file, so starting it or pairing again would not help.
  const advice = isPaired && port !== usualPort ? "advice_otherPort" : adviceFor(fault, isPaired);
  return element(
    "section",
    { class: "notice", "data-fault": fault },
    element("h2", {}, say(`fault_${fault}`, port)),
    element("ol", { class: "steps" }, ...steps),
    element("p", {}, ...sayWithCode(advice, port, usualPort)),
    port !== usualPort && button({ class: "link" }, useUsualPort, say("usualPort", usualPort)),
    fault !== "damaged" && button({ class: "link" }, openSettings, say("changePort")),
  );
}

/**
 * @param {import("../worker/link.js").Fault} fault
 * @param {boolean} isPaired
 */
function adviceFor(fault, isPaired) {
  if (fault === "silent" && !isPaired) return "advice_silent_app";
  return fault === "unproven" && IS_FROM_STORE ? "advice_unproven_store" : `advice_${fault}`;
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
