// The transcript page's layout: the sessions beside the chosen one's feed and live view.

import { arrange, element, fill } from "../view/dom.js";
import { Footer } from "../view/footer.js";
import { say, sayWithCode } from "../view/messages.js";
import { Questions } from "../view/questions.js";
import { SessionList } from "../view/session-list.js";
import { overviewWithoutHub } from "../view/session-state.js";
import { SessionView } from "../view/session-view.js";
import { emptyState, notice, statusPill } from "../view/states.js";
import { SteadyScroller } from "../view/steady-scroller.js";
import { LiveView } from "./live-view.js";

/** @typedef {import("../view/types.js").Overview} Overview */

export class TranscriptPage {
  /** @type {Overview | undefined} */
  #told;
  #isFrozen = false;
  /** Whether the shown session's tab is the person's to work in. */
  #isPersons = false;
  /** @type {{view: SessionView, live: LiveView, columns: HTMLElement} | undefined} */
  #chosen;
  #ask;
  #questions;
  #footer;
  #list = new SessionList(goTo);
  #address = element("bdi", { class: "address", dir: "ltr" });
  #pill = element("span", { role: "status" }, statusPill("waiting", say("connecting")));
  #notices = element("div", { class: "notices", role: "alert" });
  #top = element("div", { class: "top" });
  #content = element("div");
  #scroller = element("div", { class: "scroller" }, this.#content);
  #steady = new SteadyScroller(this.#scroller, this.#content);

  /** @param {import("../view/types.js").Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    this.#questions = new Questions({
      ask,
      goTo,
      hasLiveView: true,
      takeFocus: () => this.#chosen?.view.focus(),
    });
    this.#footer = new Footer(ask, ([session]) => goTo(session));
    const masthead = element(
      "header",
      { class: "masthead" },
      element("img", { src: new URL("../icons/icon.svg", import.meta.url).href, alt: "" }),
      element("div", {}, element("h1", {}, say("name")), this.#address),
      this.#pill,
    );
    const title = element("h2", { class: "list-title" }, say("sessions"));
    const sessions = element("nav", { "aria-label": say("sessions") }, title, this.#list.element);
    fill(
      document.body,
      element("div", { class: "side" }, masthead, sessions),
      // What waits for an answer stays in sight, however far the feed is scrolled.
      element("main", {}, this.#top, this.#questions.element, this.#scroller),
      this.#footer.element,
    );
    addEventListener("hashchange", () => this.#draw());
  }

  /** @param {Overview | import("../view/types.js").ChangedEvents} news */
  take(news) {
    if (news.news === "events") return this.#chosen?.view.take(news);
    this.#told = news;
    this.#draw();
  }

  /** @param {string} version */
  showConnected(version) {
    fill(this.#address, `v${version} · :${location.port}`);
    this.#showLink(statusPill("connected", say("connected")));
    // Its feed has missed whatever happened meanwhile.
    this.#choose(undefined);
  }

  /** @param {boolean} isFrozen */
  showFrozen(isFrozen) {
    this.#isFrozen = isFrozen;
    if (isFrozen) {
      const pill = statusPill("broken", say("notAnswering"));
      this.#showLink(pill, notice("hubFrozen", "hubFrozenAdvice"));
    } else if (!this.#told?.isStale) {
      this.#showLink(statusPill("connected", say("connected")));
    }
    this.#draw();
  }

  showDisconnected() {
    this.#showDown("hubGone", "hubGoneAdvice");
  }

  showSignedOut() {
    if (this.#told) return this.#showDown("signedOut", "signedOutAdvice");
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
    this.#showLink(statusPill("broken", say("notConnected")), notice(title, advice));
    this.take(overviewWithoutHub(this.#told?.sessions ?? []));
  }

  /**
   * @param {HTMLElement} pill
   * @param {HTMLElement} [explanation]
   */
  #showLink(pill, explanation) {
    fill(this.#pill, pill);
    fill(this.#notices, explanation);
  }

  #draw() {
    if (!this.#told) return;
    const overview = this.#isFrozen ? overviewWithoutHub(this.#told.sessions) : this.#told;
    const { sessions, questions } = overview;
    const asked = new URLSearchParams(location.hash.slice(1)).get("session");
    const name = asked ?? this.#chosen?.view.name ?? sessions[0]?.name;
    // So that a reload does not open whichever is the latest by then.
    if (name && !asked) history.replaceState(null, "", `#session=${name}`);
    const session = sessions.find((each) => each.name === name);
    if (session?.name !== this.#chosen?.view.name) this.#choose(session?.name);
    const chosen = this.#chosen;
    chosen?.view.show(overview);
    chosen?.live.show(session, questions);
    this.#list.show(overview, name);
    // The list shows who is working.
    this.#footer.show(overview, []);
    const waiting = questions.length > 0 ? `(${questions.length}) ` : "";
    document.title = waiting + [session?.name, say("name")].filter(Boolean).join(" · ");

    arrange(this.#top, [chosen?.view.header, this.#notices]);
    arrange(this.#content, [chosen?.columns ?? this.#noSession(asked)]);
    this.#questions.show(overview, session?.name);
    const isHandedOver = questions.some(
      (each) => each.session === name && each.kind === "handover",
    );
    const isPersons = isHandedOver || Boolean(session?.controlled);
    // The live view is at the top then.
    if (isPersons && !this.#isPersons) this.#steady.reset();
    this.#isPersons = isPersons;
  }

  /** @param {string | undefined} session */
  #choose(session) {
    this.#chosen?.live.show(undefined, []);
    this.#chosen = undefined;
    this.#steady.reset();
    if (session === undefined) return;
    const view = new SessionView({ ask: this.#ask, session, isCompact: false }, () =>
      emptyState("fish", say("noEvents"), [say("noEventsReady")]),
    );
    const live = new LiveView(session);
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

/** @param {string} session */
function goTo(session) {
  location.hash = `session=${session}`;
}
