// The form that pairs a copy from a store, by the code that `pilotfish extension pair` prints.

import { causeOf, element, fill } from "../view/dom.js";
import { say, sayWithCode } from "../view/messages.js";

/** @param {import("../view/types.js").Ask} ask */
export function pairingForm(ask) {
  const field = element("input", {
    id: "pairing-code",
    autocomplete: "off",
    spellcheck: "false",
    dir: "ltr",
    "aria-describedby": "pairing-result",
  });
  const result = element("p", { id: "pairing-result", class: "error", role: "alert" });
  const submit = element("button", { class: "primary" }, say("pair"));
  const form = element(
    "form",
    { class: "notice pairing" },
    element("h2", {}, say("pairTitle")),
    element("p", {}, ...sayWithCode("pairHelp")),
    element("label", { for: "pairing-code" }, say("pairCode")),
    field,
    result,
    element("p", {}, say("pairWarning")),
    submit,
  );

  /** @param {import("../view/dom.js").Child[]} fault */
  function report(...fault) {
    field.ariaInvalid = String(fault.length > 0);
    fill(result, ...fault);
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // A code works once, so a second press would be told that it has been used.
    if (submit.ariaDisabled === "true") return;
    submit.ariaDisabled = "true";
    report();
    try {
      const outcome = await ask("pair", { code: field.value });
      if (outcome === "paired") form.reset();
      else report(...sayWithCode(`code_${outcome}`));
    } catch (error) {
      report(say("notDone", causeOf(error)));
    }
    submit.ariaDisabled = null;
  });
  return form;
}
