// What the user has allowed always, in a dialog where each can be revoked.

import { button, causeOf, element, fill } from "./dom.js";
import { visible } from "./format.js";
import { icon } from "./icons.js";
import { inEnglish, say } from "./messages.js";
import { ruleName } from "./particulars.js";

/** @typedef {import("./types.js").Ask} Ask */

/** @param {Ask} ask */
export async function showApprovals(ask) {
  const list = element("ul");
  const failure = element("p", { class: "error", role: "alert" });
  const report = (/** @type {unknown} */ error) => fill(failure, say("notDone", causeOf(error)));
  const attributes = { class: "plain", "aria-label": say("close") };
  const close = button(attributes, () => dialog.close(), icon("close"));
  const dialog = element(
    "dialog",
    { class: "approvals", "aria-label": say("approvalsTitle") },
    element("header", {}, element("h2", {}, say("approvalsTitle")), close),
    element("p", {}, say("approvalsHelp")),
    list,
    failure,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  try {
    const rows = (await ask("approvals", {})).map((approval) => row(approval, ask, report));
    fill(list, ...rows, rows.length === 0 && element("li", { class: "none" }, say("noApprovals")));
  } catch (error) {
    report(error);
  }
}

/**
 * One that is revoked keeps its row, so that the next does not slide under the pointer.
 * @param {import("./types.js").Approval} approval
 * @param {Ask} ask
 * @param {(error: unknown) => void} report
 */
function row({ site, rule, text }, ask, report) {
  const markRevoked = () => {
    item.className = "revoked";
    revoke.ariaDisabled = "true";
    fill(revoke, say("revoked"));
  };
  const send = () => ask("revoke", { site, rule }).then(markRevoked, report);
  const revoke = button({ class: "danger" }, send, say("revoke"));
  const item = element(
    "li",
    {},
    element("bdi", { class: "site" }, site ? visible(site) : say("noSite")),
    element("bdi", { class: "rule" }, inEnglish(`ruleName_${rule}`) ? ruleName(rule) : text),
    revoke,
  );
  return item;
}
