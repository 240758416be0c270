// The settings screen: the port that the extension dials, and the pairing of a copy from a store.

import { button, causeOf, element, fill } from "../view/dom.js";
import { say, sayWithCode } from "../view/messages.js";
import { IS_FROM_STORE } from "../worker/edition.js";

/**
 * @param {import("../view/types.js").Ask} ask
 * @param {import("../worker/link.js").Status} status
 * @param {HTMLElement} backButton
 */
export function settings(ask, { port, usualPort, isPaired }, backButton) {
  const field = element("input", {
    id: "port",
    value: String(port),
    inputmode: "numeric",
    autocomplete: "off",
    dir: "ltr",
    "aria-describedby": "port-result port-help",
  });
  const result = element("p", { id: "port-result", role: "status" });

  /**
   * @param {string} text
   * @param {boolean} isError
   */
  function report(text, isError) {
    field.ariaInvalid = String(isError);
    result.className = isError ? "error" : "saved";
    fill(result, text);
  }

  /** @param {number | null} chosen null for the usual one */
  async function save(chosen) {
    try {
      await ask("port", { port: chosen });
      field.value = String(chosen ?? usualPort);
      report(say("portSaved", field.value), false);
    } catch (error) {
      report(say("notDone", causeOf(error)), true);
    }
  }

  function unpair() {
    ask("unpair", {}).catch((error) => report(say("notDone", causeOf(error)), true));
  }

  const form = element(
    "form",
    { class: "settings" },
    element("header", {}, backButton, element("h2", {}, say("settings"))),
    element("label", { for: "port" }, say("port")),
    element("div", {}, field, element("button", { class: "primary" }, say("save"))),
    result,
    element("p", { id: "port-help" }, ...sayWithCode(isPaired ? "portHelp" : "portHelpApp")),
    button({ class: "link" }, () => save(null), say("usualPort", usualPort)),
    IS_FROM_STORE && element("p", { id: "unpair-help" }, say("unpairHelp")),
    IS_FROM_STORE && button({ "aria-describedby": "unpair-help" }, unpair, say("unpair")),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const chosen = portIn(field.value);
    if (chosen) save(chosen);
    else report(say("badPort"), true);
  });
  return form;
}

/** @param {string} typed an Arabic keyboard may give its own digits */
function portIn(typed) {
  const digits = typed.trim().replace(/[٠-٩]/g, (digit) => String("٠١٢٣٤٥٦٧٨٩".indexOf(digit)));
  return /^\d+$/.test(digits) && Number(digits) <= 65535 ? Number(digits) : undefined;
}
