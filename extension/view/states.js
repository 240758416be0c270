// What stands in place of content: nothing yet, something wrong, or a page that broke.

import { button, causeOf, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { say, sayWithCode } from "./messages.js";

/**
 * @param {string} picture an icon's name
 * @param {string} title
 * @param {import("./dom.js").Child[]} explanation
 * @param {HTMLElement} [action]
 */
export function emptyState(picture, title, explanation, action) {
  return element(
    "div",
    { class: "empty" },
    icon(picture),
    element("h2", {}, title),
    element("p", {}, ...explanation),
    action,
  );
}

/**
 * @param {string} title
 * @param {unknown} error
 * @param {() => void} retry
 */
export function errorState(title, error, retry) {
  const cause = element("bdi", {}, causeOf(error));
  const state = emptyState("warning", title, [cause], button({}, retry, say("retry")));
  state.setAttribute("role", "alert");
  return state;
}

/**
 * @param {"connected" | "waiting" | "broken"} state
 * @param {string} label
 */
export function statusPill(state, label) {
  return element("span", { class: "status", "data-state": state }, label);
}

/**
 * @param {string} title a message's key, as is the advice
 * @param {string} advice
 */
export function notice(title, advice) {
  const text = [element("h2", {}, say(title)), element("p", {}, ...sayWithCode(advice))];
  return element("section", { class: "notice", id: title }, ...text);
}

/** Has an error that nothing caught replace the page, which might else show a stale picture. */
export function showCrashes() {
  const show = (/** @type {unknown} */ error) => {
    document.body.className = "crashed";
    fill(
      document.body,
      errorState(say("crashed"), error, () => location.reload()),
    );
  };
  addEventListener("error", (event) => {
    // The browser reports a size that an observer changed as an error, and handles it next frame.
    if (!event.message.startsWith("ResizeObserver loop")) show(event.error ?? event.message);
  });
  addEventListener("unhandledrejection", (event) => show(event.reason));
}
