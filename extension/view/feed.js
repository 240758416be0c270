// A session's events, the newest first. Only the latest are drawn until the reader scrolls on.

import { Card } from "./card.js";
import { arrange, button, element, fill, whenNear } from "./dom.js";
import { say } from "./messages.js";
import { errorState } from "./states.js";

/** @typedef {import("./types.js").AgentEvent} AgentEvent */

const PAGE_SIZE = 40;
/** A feed that is left open for days drops the cards past these. */
const MOST_CARDS = 400;

export class Feed {
  /** @type {Map<number, Card>} */
  #shown = new Map();
  #list = element("ol", { class: "cards", reversed: "" });
  #end = element("div", { class: "feed-end" });
  /** The position from which all events are shown, once a page has come. */
  #start = Number.POSITIVE_INFINITY;
  /** @type {AgentEvent[] | undefined} What came live before the first page. */
  #early = [];
  #isLoading = false;
  /** @type {import("./types.js").UnderWay[]} */
  #underWay = [];
  #isStale = false;
  #setting;
  #whenEmpty;

  element = element(
    "section",
    { class: "feed", "aria-label": say("feed") },
    element("p", { class: "newer" }, element("span", {}, say("newerAbove"))),
    this.#list,
    this.#end,
  );

  /**
   * @param {import("./card.js").Setting} setting
   * @param {() => HTMLElement} whenEmpty
   */
  constructor(setting, whenEmpty) {
    this.#setting = setting;
    this.#whenEmpty = whenEmpty;
    this.#loadEarlier();
  }

  /**
   * Takes in events that are new, or have ended.
   * @param {AgentEvent[]} events
   */
  take(events) {
    if (this.#early) return void this.#early.push(...events);
    const wasEmpty = this.#shown.size === 0;
    this.#draw(events.filter(({ position }) => position >= this.#start));
    if (this.#dropOldest() || wasEmpty) this.#drawEnd();
  }

  /**
   * @param {import("./types.js").UnderWay[]} underWay
   * @param {boolean} isStale whether the hub is away
   */
  showProgress(underWay, isStale) {
    this.#underWay = underWay;
    this.#isStale = isStale;
    for (const card of this.#shown.values()) {
      if (card.event.outcome === "running") card.draw(underWay, isStale);
    }
  }

  async #loadEarlier() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    const { ask, session } = this.#setting;
    const before = this.#early ? undefined : this.#start;
    const page = await ask("events", { session, before, limit: PAGE_SIZE }).catch((error) => {
      fill(
        this.#end,
        errorState(say("feedFailed"), error, () => this.#loadEarlier()),
      );
    });
    this.#isLoading = false;
    if (!page) return;
    this.#start = (page.hasEarlier && page.events[0]?.position) || 0;
    const early = this.#early?.filter(({ position }) => position >= this.#start) ?? [];
    this.#early = undefined;
    this.#draw([...page.events, ...early]);
    this.#drawEnd();
  }

  /** @param {AgentEvent[]} events */
  #draw(events) {
    for (const event of events) {
      const card = this.#shown.get(event.position) ?? new Card(event, this.#setting);
      // A page and the live news may cross, and an event that has ended never runs again.
      if (event.outcome === "running" && card.event.outcome !== "running") continue;
      card.event = event;
      card.draw(this.#underWay, this.#isStale);
      this.#shown.set(event.position, card);
    }
    arrange(
      this.#list,
      this.#newestFirst().map(([, card]) => card.element),
    );
  }

  #newestFirst() {
    return [...this.#shown].sort(([a], [b]) => b - a);
  }

  /** Says whether it dropped any. It keeps those that the reader has scrolled to. */
  #dropOldest() {
    if (this.#shown.size <= MOST_CARDS || this.#isLoading) return false;
    const [[lastKept, card], ...dropped] = this.#newestFirst().slice(MOST_CARDS - 1);
    if (card.element.getBoundingClientRect().top < 2 * innerHeight) return false;
    for (const [position] of dropped) this.#shown.delete(position);
    this.#start = lastKept;
    this.#draw([]);
    return true;
  }

  #drawEnd() {
    if (this.#start === 0) return fill(this.#end, this.#shown.size === 0 && this.#whenEmpty());
    const more = button({}, () => this.#loadEarlier(), say("showEarlier"));
    whenNear(more, () => this.#loadEarlier());
    fill(this.#end, more);
  }
}
