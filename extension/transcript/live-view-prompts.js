// What the browser draws outside the page, and so in no picture: a dialog, and a select's list.

import { button, element } from "../view/dom.js";
import { say } from "../view/messages.js";

/**
 * @typedef {import("./live-view-link.js").LiveState} LiveState
 * @typedef {import("./live-view-link.js").SendInput} SendInput
 */

/**
 * @param {NonNullable<LiveState["dialog"]>} dialog
 * @param {SendInput | undefined} send nothing without control
 */
export function dialogPrompt({ kind, message, text }, send) {
  const label = say("live_dialog");
  const field = kind === "prompt" && element("input", { "aria-label": label, dir: "auto" });
  if (field) field.value = text ?? "";
  const cancel = () => send?.({ type: "dialog", accept: false });
  const prompt = element(
    "form",
    { class: "live-prompt", role: "alertdialog", "aria-label": label },
    element("h3", {}, label),
    element("p", { dir: "auto" }, kind === "beforeunload" ? say("live_leave") : message),
    send && field,
    send &&
      element(
        "div",
        {},
        element("button", { class: "primary" }, say("live_ok")),
        kind !== "alert" && button({}, cancel, say("live_cancel")),
      ),
  );
  prompt.addEventListener("submit", (event) => {
    event.preventDefault();
    send?.({ type: "dialog", accept: true, text: field ? field.value : null });
  });
  prompt.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  return prompt;
}

/**
 * @param {NonNullable<LiveState["select"]>} select
 * @param {SendInput} send
 */
export function selectPrompt({ options }, send) {
  const choose = (/** @type {number | null} */ index) => send({ type: "choose", index });
  const choices = options.map(({ label, disabled, selected }, index) =>
    button(
      { disabled: disabled ? "" : undefined, "aria-current": selected ? "true" : undefined },
      () => choose(index),
      element("bdi", {}, label),
    ),
  );
  const prompt = element(
    "div",
    { class: "live-prompt", role: "dialog", "aria-label": say("live_choose") },
    element("h3", {}, say("live_choose")),
    element("div", { class: "options" }, ...choices),
    element(
      "div",
      {},
      button({}, () => choose(null), say("live_cancel")),
    ),
  );
  prompt.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
  return prompt;
}
