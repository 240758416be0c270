// Pause, resume and stop for one session.

import { button, causeOf, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./messages.js";

/** @typedef {import("./types.js").Standing} Standing */

export class Controls {
  /** @type {Standing | undefined} */
  #standing;
  // One button for both, so that the focus stays on it.
  #toggle = button({}, () => this.#set(this.#standing === "running" ? "paused" : "running"));
  #stop = button({ class: "danger" }, () => this.#set("stopped"), icon("stop"), say("stop"));
  #change;

  element = element("div", { class: "controls", hidden: "" }, this.#toggle, this.#stop);
  /** Says what the standing means for the agent, or why a press failed. */
  note = element("p", { class: "standing-note", role: "status" });

  /** @param {(standing: Standing) => Promise<unknown>} change */
  constructor(change) {
    this.#change = change;
  }

  /** @param {Standing | undefined} standing */
  show(standing) {
    if (standing === this.#standing) return;
    this.#standing = standing;
    this.element.hidden = !standing;
    const action = standing === "running" ? "pause" : "resume";
    fill(this.#toggle, icon(action), say(action));
    this.#toggle.className = action === "resume" ? "primary" : "";
    if (standing === "stopped" && document.activeElement === this.#stop) this.#toggle.focus();
    this.#stop.disabled = standing === "stopped";
    this.note.dataset.state = standing;
    fill(this.note, standing && standing !== "running" && say(`meaning_${standing}`));
  }

  /** @param {Standing} standing */
  #set(standing) {
    this.#change(standing).catch((error) => {
      this.note.dataset.state = "failed";
      fill(this.note, say("notDone", causeOf(error)));
    });
  }
}
