// The panel's frame, and which of its three screens it shows: sessions, one session, or settings.

import { arrange, button, element, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { say, sayWithCode } from "../view/messages.js";
import { Questions } from "../view/questions.js";
import { SessionList } from "../view/session-list.js";
import { SessionView } from "../view/session-view.js";
import { emptyState } from "../view/states.js";
import { connectionNotices, connectionPill } from "./connection.js";
import { settings } from "./settings.js";

/**
 * @typedef {import("../worker/link.js").Status} Status
 * @typedef {import("../view/types.js").Overview} Overview
 * @typedef {Overview | import("../view/types.js").ChangedEvents | ({news: "link"} & Status)} News
 */

export class Panel {
  /** @type {Status | undefined} */
  #status;
  /** @type {Overview | undefined} */
  #overview;
  /** @type {SessionView | undefined} */
  #session;
  /** @type {HTMLElement | undefined} */
  #settings;
  /** @type {string | undefined} The session of the last live event. */
  #active;
  /** Until the user has gone anywhere, a live event opens its session. */
  #follows = true;
  #ask;
  #questions;
  #list = new SessionList((name) => this.#goTo(name));
  #listTitle = element("h2", { class: "list-title" }, say("sessions"));
  #address = element("bdi", { class: "address", dir: "ltr" });
  #pill = element("span", { role: "status" });
  #notices = element("div", { class: "notices" });
  #bar = element("div", { class: "bar" });
  #main = element("main");
  #gear = button(
    { class: "plain", "aria-label": say("settings"), title: say("settings") },
    () => (this.#settings ? this.#goBack() : this.#openSettings()),
    icon("settings"),
  );

  /** @param {import("../view/types.js").Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    this.#questions = new Questions(ask);
    const header = element(
      "header",
      { class: "masthead" },
      element("img", { src: "../icons/icon.svg", alt: "" }),
      element("div", {}, element("h1", {}, say("name")), this.#address),
      this.#pill,
      this.#gear,
    );
    // The bar is above the questions, so that Stop never moves.
    fill(document.body, header, this.#bar, this.#questions.element, this.#main);
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !document.querySelector("dialog")) this.#goBack();
    });
  }

  /** @param {News} news */
  take(news) {
    if (news.news === "link") {
      this.#showStatus(news);
    } else if (news.news === "overview") {
      this.#overview = news;
      this.#questions.show(news.questions);
      if (!news.sessions.some(({ name }) => name === this.#session?.name)) {
        this.#session = undefined;
      }
    } else {
      this.#active = news.session;
      if (this.#follows && !this.#session) this.#open(news.session);
      this.#session?.take(news);
    }
    this.#draw();
  }

  /** @param {Status} status */
  #showStatus(status) {
    this.#status = status;
    fill(this.#address, `v${chrome.runtime.getManifest().version} · :${status.port}`);
    fill(this.#pill, connectionPill(status));
    fill(this.#notices, ...connectionNotices(status, () => this.#openSettings()));
  }

  #draw() {
    if (!this.#overview) return;
    this.#gear.ariaPressed = String(Boolean(this.#settings));
    this.#session?.show(this.#overview);
    this.#list.show(this.#overview, this.#active);
    if (this.#settings) {
      arrange(this.#bar, []);
      arrange(this.#main, [this.#settings, this.#notices]);
    } else if (this.#session) {
      arrange(this.#bar, [this.#session.header]);
      arrange(this.#main, [this.#notices, this.#session.body]);
    } else {
      const hasSessions = this.#overview.sessions.length > 0;
      const content = hasSessions ? [this.#listTitle, this.#list.element] : [this.#noSessions()];
      arrange(this.#bar, []);
      arrange(this.#main, [this.#notices, ...content]);
    }
  }

  #noSessions() {
    const hint = this.#status?.isPaired ? "noSessionsPaired" : "noSessionsUnpaired";
    return emptyState("fish", say("noSessions"), sayWithCode(hint));
  }

  #noEvents() {
    const hint = this.#status?.state === "connected" ? "noEventsReady" : "noEventsOffline";
    return emptyState("fish", say("noEvents"), [say(hint)]);
  }

  #backButton() {
    const attributes = { class: "plain back", "aria-label": say("back"), title: say("back") };
    return button(attributes, () => this.#goBack(), icon("back"));
  }

  /** @param {string} session */
  #open(session) {
    const setting = { ask: this.#ask, session, isCompact: true };
    this.#session = new SessionView(setting, () => this.#noEvents());
    this.#session.header.prepend(this.#backButton());
    this.#main.scrollTop = 0;
  }

  /** @param {string} session */
  #goTo(session) {
    this.#follows = false;
    this.#open(session);
    this.#draw();
    this.#session?.focus();
  }

  #openSettings() {
    if (!this.#status) return;
    this.#settings = settings(this.#ask, this.#status, this.#backButton());
    this.#draw();
    const field = this.#settings.querySelector("input");
    field?.focus();
    field?.select();
  }

  #goBack() {
    const left = this.#session?.name;
    if (this.#settings) {
      this.#settings = undefined;
      this.#draw();
      this.#gear.focus();
    } else if (left !== undefined) {
      this.#follows = false;
      this.#session = undefined;
      this.#draw();
      this.#list.focus(left);
    }
  }
}
