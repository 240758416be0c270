// One session: its heading and controls, and its feed.

import { Controls } from "./controls.js";
import { element, fill } from "./dom.js";
import { Feed } from "./feed.js";
import { actionCount } from "./format.js";
import { stateChip, titleOf } from "./session-list.js";
import { stateOf } from "./session-state.js";

export class SessionView {
  #title = element("h2", { tabindex: "-1" });
  #facts = element("p", { class: "facts" });
  /** @type {{feed: Feed, edition?: string, isStale: boolean} | undefined} */
  #shown;
  #controls;
  #setting;
  #whenEmpty;

  body = element("div", { class: "session-body" });

  /**
   * @param {import("./card.js").Setting} setting
   * @param {() => HTMLElement} whenEmpty
   */
  constructor(setting, whenEmpty) {
    this.name = setting.session;
    this.#setting = setting;
    this.#whenEmpty = whenEmpty;
    this.#controls = new Controls(setting);
    this.header = element(
      "header",
      { class: "session-header" },
      element("div", { class: "heading" }, this.#title, this.#facts),
      this.#controls.element,
      this.#controls.note,
    );
  }

  /** @param {import("./types.js").Overview} overview */
  show({ sessions, questions, isStale = false }) {
    const session = sessions.find(({ name }) => name === this.name);
    if (!session) return;
    const { edition, eventCount, underWay = [] } = session;
    const hadFocus = this.#controls.element.contains(document.activeElement);
    fill(this.#title, element("bdi", {}, titleOf(session)));
    fill(this.#facts, stateChip(stateOf(session, questions)), actionCount(eventCount));
    this.#controls.show(session, isStale);
    if (hadFocus && !document.activeElement?.checkVisibility()) this.focus();

    // Events are missed while the server is away, and renumbered when old ones are removed.
    const earlier = this.#shown;
    const isWhole = earlier && earlier.edition === edition && (isStale || !earlier.isStale);
    const feed = isWhole ? earlier.feed : new Feed(this.#setting, this.#whenEmpty);
    if (!isWhole) fill(this.body, feed.element);
    this.#shown = { feed, edition, isStale };
    feed.showProgress(underWay, isStale);
  }

  /** @param {import("./types.js").ChangedEvents} news */
  take({ session, events }) {
    if (session === this.name) this.#shown?.feed.take(events);
  }

  focus() {
    this.#title.focus();
  }
}
