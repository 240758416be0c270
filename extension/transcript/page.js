// The transcript page's layout: the sessions beside the chosen one's feed and live view.

import { arrange, element, fill } from "../view/dom.js";
import { say, sayWithCode } from "../view/messages.js";
import { Questions } from "../view/questions.js";
import { SessionList } from "../view/session-list.js";
import { SessionView } from "../view/session-view.js";
import { emptyState, statusPill } from "../view/states.js";
import { LiveView } from "./live-view.js";

/** @typedef {import("../view/types.js").Overview} Overview */

export class TranscriptPage {
  /** @type {Overview | undefined} */
  #overview;
  /** @type {{view: SessionView, live: LiveView, columns: HTMLElement} | undefined} */
  #chosen;
  #ask;
  #questions;
  #list = new SessionList((name) => {
    location.hash = `session=${name}`;
  });
  #address = element("bdi", { class: "address", dir: "ltr" });
  #pill = element("span", { role: "status" }, statusPill("waiting", say("connecting")));
  #notices = element("div", { class: "notices", role: "alert" });
  #top = element("div", { class: "top" });
  #main = element("main");

  /** @param {import("../view/types.js").Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    this.#questions = new Questions(ask);
    const masthead = element(
      "header",
      { class: "masthead" },
      element("img", { src: new URL("../icons/icon.svg", import.meta.url).href, alt: "" }),
      element("div", {}, element("h1", {}, say("name")), this.#address),
      this.#pill,
    );
    const title = element("h2", { class: "list-title" }, say("sessions"));
    const sessions = element("nav", { "aria-label": say("sessions") }, title, this.#list.element);
    fill(document.body, element("div", { class: "side" }, masthead, sessions), this.#main);
    addEventListener("hashchange", () => this.#draw());
  }

  /** @param {Overview | import("../view/types.js").ChangedEvents} news */
  take(news) {
    if (news.news === "events") return this.#chosen?.view.take(news);
    this.#overview = news;
    this.#draw();
  }

  /** @param {string} version */
  showConnected(version) {
    fill(this.#address, `v${version} · :${location.port}`);
    fill(this.#pill, statusPill("connected", say("connected")));
    fill(this.#notices);
    // Its feed has missed whatever happened meanwhile.
    this.#choose(undefined);
  }

  showDisconnected() {
    this.#showDown("hubGone", "hubGoneAdvice");
  }

  showSignedOut() {
    if (this.#overview) return this.#showDown("signedOut", "signedOutAdvice");
    document.body.className = "signed-out";
    fill(document.body, emptyState("shield", say("signedOut"), sayWithCode("signedOutAdvice")));
  }

  /**
   * What is on the page stays to be read, without its controls.
   * @param {string} title
   * @param {string} advice
   */
  #showDown(title, advice) {
    if (this.#notices.firstElementChild?.id === title) return;
    fill(this.#pill, statusPill("broken", say("notConnected")));
    const text = [element("h2", {}, say(title)), element("p", {}, ...sayWithCode(advice))];
    fill(this.#notices, element("section", { class: "notice", id: title }, ...text));
    const gone = { standing: undefined, running: false, busy: false };
    const sessions = this.#overview?.sessions.map((session) => ({ ...session, ...gone })) ?? [];
    this.take({ news: "overview", sessions, questions: [] });
  }

  #draw() {
    if (!this.#overview) return;
    const { sessions, questions } = this.#overview;
    const asked = new URLSearchParams(location.hash.slice(1)).get("session");
    const name = asked ?? this.#chosen?.view.name ?? sessions[0]?.name;
    const session = sessions.find((each) => each.name === name);
    if (session?.name !== this.#chosen?.view.name) this.#choose(session?.name);
    const chosen = this.#chosen;
    chosen?.view.show(this.#overview);
    chosen?.live.show(session, questions);
    this.#list.show(this.#overview, name);
    this.#questions.show(questions);
    const waiting = questions.length > 0 ? `(${questions.length}) ` : "";
    document.title = waiting + [session?.name, say("name")].filter(Boolean).join(" · ");

    // What waits for an answer stays in sight, however far the feed is scrolled.
    arrange(this.#top, [...(chosen ? [chosen.view.header] : []), this.#questions.element]);
    arrange(this.#main, [this.#top, this.#notices, chosen?.columns ?? this.#noSession(asked)]);
  }

  /** @param {string | undefined} session */
  #choose(session) {
    this.#chosen?.live.show(undefined, []);
    this.#chosen = undefined;
    if (session === undefined) return;
    const view = new SessionView({ ask: this.#ask, session, isCompact: false }, () =>
      emptyState("fish", say("noEvents"), [say("noEventsReady")]),
    );
    const live = new LiveView(this.#ask, session);
    const columns = element("div", { class: "columns" }, live.element, view.body);
    this.#chosen = { view, live, columns };
  }

  /** @param {string | null} asked */
  #noSession(asked) {
    return asked
      ? emptyState("fish", say("noSuchSession", asked), [say("noSuchSessionAdvice")])
      : emptyState("fish", say("noSessions"), sayWithCode("noSessionsTranscript"));
  }
}
