// Show tab, pause, resume and stop for one session.

import { button, causeOf, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./messages.js";
import { holdBack } from "./pointer.js";
import { hasEnded } from "./session-state.js";

/** @typedef {import("./types.js").Standing} Standing */

export class Controls {
  /** @type {Standing | undefined} */
  #standing;
  #showTab = button(
    { class: "show-tab" },
    () => this.#report(this.#ask("showTab", { session: this.#session })),
    icon("tab"),
    say("showTab"),
  );
  // One button for both, so that the focus stays on it. A double click must not undo itself.
  #toggle = button({}, ({ detail: clicks }) => {
    if (clicks < 2) this.#set(this.#standing === "running" ? "paused" : "running");
  });
  #stop = button({ class: "danger" }, () => this.#set("stopped"), icon("stop"), say("stop"));
  #ask;
  #session;

  element = element("div", { class: "controls" }, this.#showTab, this.#toggle, this.#stop);
  /** Says what the standing means for the agent, or why a press failed. */
  note = element("p", { class: "standing-note", role: "status" });

  /** @param {import("./card.js").Setting} setting */
  constructor({ ask, session }) {
    this.#ask = ask;
    this.#session = session;
  }

  /**
   * @param {import("./types.js").Session} session
   * @param {boolean} isStale whether the hub is away
   */
  show(session, isStale) {
    const { standing, canShowTab } = session;
    const hadStopFocus = document.activeElement === this.#stop;
    // An ended session has nothing to stop, but its pause or stop would still hold the next command.
    this.element.hidden = !standing || isStale || (hasEnded(session) && standing === "running");
    this.#showTab.hidden = !canShowTab;
    this.#stop.disabled = standing === "stopped" || hasEnded(session);
    if (hadStopFocus && this.#stop.disabled) this.#toggle.focus();
    if (standing !== this.#standing) this.#showStanding(standing);
  }

  /** @param {Standing | undefined} standing */
  #showStanding(standing) {
    if (this.#standing) holdBack([this.#toggle]);
    this.#standing = standing;
    const action = standing === "running" ? "pause" : "resume";
    fill(this.#toggle, icon(action), say(action));
    this.#toggle.className = action === "resume" ? "toggle primary" : "toggle";
    this.#explain();
  }

  #explain() {
    const standing = this.#standing;
    this.note.dataset.state = standing;
    fill(this.note, standing && standing !== "running" && say(`meaning_${standing}`));
  }

  /** @param {Standing} standing */
  #set(standing) {
    this.#report(this.#ask("standing", { session: this.#session, standing }));
  }

  /** @param {Promise<unknown>} request */
  async #report(request) {
    try {
      await request;
      this.#explain();
    } catch (error) {
      this.note.dataset.state = "failed";
      fill(this.note, say("notDone", causeOf(error)));
    }
  }
}
