// One session: its heading and controls, and its feed.

import { Controls } from "./controls.js";
import { element, fill } from "./dom.js";
import { Feed } from "./feed.js";
import { actionCount } from "./format.js";
import { stateChip, titleOf } from "./session-list.js";

export class SessionView {
  #title = element("h2", { tabindex: "-1" });
  #facts = element("p", { class: "facts" });
  #controls = new Controls((standing) =>
    this.#setting.ask("standing", { session: this.name, standing }),
  );
  /** @type {{feed: Feed, key: string} | undefined} */
  #shown;
  #setting;
  #whenEmpty;

  header = element(
    "header",
    { class: "session-header" },
    element("div", { class: "heading" }, this.#title, this.#facts),
    this.#controls.element,
    this.#controls.note,
  );
  body = element("div", { class: "session-body" });

  /**
   * @param {import("./card.js").Setting} setting
   * @param {() => HTMLElement} whenEmpty
   */
  constructor(setting, whenEmpty) {
    this.name = setting.session;
    this.#setting = setting;
    this.#whenEmpty = whenEmpty;
  }

  /** @param {import("./types.js").Overview} overview */
  show({ sessions, questions, isStale }) {
    const session = sessions.find(({ name }) => name === this.name);
    if (!session) return;
    const isAsking = questions.some((question) => question.session === this.name);
    fill(this.#title, element("bdi", {}, titleOf(session)));
    fill(this.#facts, stateChip(session, isAsking), actionCount(session.eventCount));
    this.#controls.show(session.standing);
    // Events are missed while the server is away, and renumbered when old ones are removed.
    const key = `${session.edition} ${Boolean(isStale)}`;
    if (this.#shown?.key === key) return;
    this.#shown = { key, feed: new Feed(this.#setting, this.#whenEmpty) };
    fill(this.body, this.#shown.feed.element);
  }

  /** @param {import("./types.js").ChangedEvents} news */
  take({ session, events }) {
    if (session === this.name) this.#shown?.feed.take(events);
  }

  focus() {
    this.#title.focus();
  }
}
