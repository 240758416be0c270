// The bar for all sessions: who else is working, the standing approvals, and Stop all.

import { showApprovals } from "./approvals.js";
import { button, causeOf, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./messages.js";
import { aimedAt, whenAimChanges } from "./pointer.js";
import { isAlive } from "./session-state.js";

export class Footer {
  /** @type {string[]} */
  #working = [];
  /** @type {string[]} Those that the link names. */
  #named = [];
  #others = button({ class: "link others", hidden: "" }, () => this.#goTo(this.#named));
  #stopAll = button({ class: "danger" }, () => this.#stop(), icon("stop"), say("stopAll"));
  #failure = element("p", { class: "error", role: "alert" });
  #ask;
  #goTo;

  /**
   * @param {import("./types.js").Ask} ask
   * @param {(sessions: string[]) => void} goTo
   */
  constructor(ask, goTo) {
    this.#ask = ask;
    this.#goTo = goTo;
    const approvals = button(
      { class: "approvals-button" },
      () => showApprovals(ask),
      icon("shield"),
      say("approvals"),
    );
    const parts = [this.#failure, this.#others, approvals, this.#stopAll];
    this.element = element("footer", { class: "footer", hidden: "" }, ...parts);
    whenAimChanges(() => this.#nameOthers());
  }

  /**
   * @param {import("./types.js").Overview | undefined} overview none where nothing can be controlled
   * @param {string[]} working the sessions at work, other than the one that is shown
   */
  show(overview, working) {
    this.element.hidden = !overview || Boolean(overview.isStale);
    const canStop = overview?.sessions.some((each) => isAlive(each) && each.standing !== "stopped");
    this.#stopAll.ariaDisabled = canStop ? null : "true";
    this.#working = working.toSorted();
    this.#nameOthers();
  }

  #nameOthers() {
    if (String(this.#named) === String(this.#working) || aimedAt() === this.#others) return;
    this.#named = this.#working;
    const [{ length }, [name]] = [this.#named, this.#named];
    const text = length > 1 ? say("othersWorking", length) : say("otherWorking", name);
    this.#others.hidden = length === 0;
    fill(this.#others, element("span", {}, text));
  }

  #stop() {
    fill(this.#failure);
    this.#ask("stopAll", {}).catch((error) => fill(this.#failure, say("notDone", causeOf(error))));
  }
}
