// The panel's frame, and which of its three screens it shows: sessions, one session, or settings.

import { arrange, button, element, fill } from "../view/dom.js";
import { Footer } from "../view/footer.js";
import { icon } from "../view/icons.js";
import { say, sayWithCode } from "../view/messages.js";
import { aimedAt, holdBack, whenAimChanges } from "../view/pointer.js";
import { Questions } from "../view/questions.js";
import { SessionList } from "../view/session-list.js";
import { overviewWithoutHub } from "../view/session-state.js";
import { SessionView } from "../view/session-view.js";
import { emptyState } from "../view/states.js";
import { SteadyScroller } from "../view/steady-scroller.js";
import { IS_FROM_STORE } from "../worker/edition.js";
import { connectionNotices, connectionPill } from "./connection.js";
import { Following } from "./following.js";
import { pairingForm } from "./pairing-form.js";
import { settings } from "./settings.js";

/**
 * @typedef {import("../worker/link.js").Status} Status
 * @typedef {import("../view/types.js").Overview} Overview
 * @typedef {Overview | import("../view/types.js").ChangedEvents | ({news: "link"} & Status)} News
 */

/** A hand that is on its way to Stop takes this long to notice that it is another session's now. */
const TIME_TO_NOTICE_TURN = 1000;

export class Panel {
  /** @type {Status | undefined} */
  #status;
  /** @type {Overview | undefined} */
  #told;
  #isFrozen = false;
  /** @type {SessionView | undefined} */
  #session;
  /** @type {HTMLElement | undefined} */
  #settings;
  /** @type {{session?: string, isChosen?: boolean} | null} What it showed before a reload. */
  #earlier = history.state;
  #ask;
  #questions;
  #footer;
  #pairingForm;
  #following = new Following(() => this.#draw());
  #list = new SessionList((name) => this.#goTo(name));
  #listTitle = element("h2", { class: "list-title", tabindex: "-1" }, say("sessions"));
  #address = element("bdi", { class: "address", dir: "ltr" });
  #pill = element("span", { role: "status" });
  #notices = element("div", { class: "notices" });
  #bar = element("div", { class: "bar" });
  #main = element("main");
  #scroller = element("div", { class: "scroller" }, this.#main);
  #steady = new SteadyScroller(this.#scroller, this.#main);
  #gear = button(
    { class: "plain", "aria-label": say("settings"), title: say("settings") },
    () => (this.#settings ? this.#goBack() : this.#openSettings()),
    icon("settings"),
  );

  /** @param {import("../view/types.js").Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    this.#pairingForm = pairingForm(ask);
    this.#questions = new Questions({
      ask,
      goTo: (session) => this.#goTo(session),
      takeFocus: () => this.#takeFocus(),
    });
    this.#footer = new Footer(ask, (names) => this.#goTo(names.length > 1 ? undefined : names[0]));
    const header = element(
      "header",
      { class: "masthead" },
      element("img", { src: "../icons/icon.svg", alt: "" }),
      element("div", {}, element("h1", {}, say("name")), this.#address),
      this.#pill,
      this.#gear,
    );
    // The bar is above the questions, so that Stop never moves.
    const parts = [this.#bar, this.#questions.element, this.#scroller, this.#footer.element];
    fill(document.body, header, ...parts);
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !document.querySelector("dialog")) this.#goBack();
    });
    // Whoever pauses or stops a session wants to see what comes of it.
    this.#bar.addEventListener("click", ({ target }) => {
      const pressed = ".controls button:not([aria-disabled])";
      if (target instanceof Element && target.closest(pressed)) this.#noteChoice();
    });
    whenAimChanges(() => this.#sessionToFollow() && this.#draw());
  }

  /** @param {News} news */
  take(news) {
    if (news.news === "link") {
      if (news.fault === "needsCode") this.#settings = undefined;
      this.#status = news;
      this.#showStatus();
    } else if (news.news === "overview") {
      this.#takeOverview(news);
    } else {
      this.#following.noteActivity(news.session);
      this.#session?.take(news);
    }
    this.#draw();
  }

  /** @param {boolean} isFrozen */
  showFrozen(isFrozen) {
    this.#isFrozen = isFrozen;
    this.#showStatus();
    this.#draw();
  }

  get #overview() {
    return this.#told && this.#isFrozen ? overviewWithoutHub(this.#told.sessions) : this.#told;
  }

  /** @param {Overview} overview */
  #takeOverview(overview) {
    const has = (/** @type {string | undefined} */ wanted) =>
      overview.sessions.some(({ name }) => name === wanted);
    const { session, isChosen } = this.#earlier ?? {};
    // A command's end is told just after the overview that lacks it.
    for (const { name, busy } of this.#told?.sessions ?? []) {
      if (busy) this.#following.noteActivity(name);
    }
    this.#told = overview;
    this.#earlier = null;
    if (session && has(session)) {
      this.#open(session);
      if (isChosen) this.#noteChoice();
    } else if (this.#session && !has(this.#session.name)) {
      this.#following.noteFollowed();
      this.#open(undefined);
    }
  }

  #showStatus() {
    const status = this.#status;
    if (!status) return;
    const remedies = {
      openSettings: () => this.#openSettings(),
      // If it fails, the notice stays.
      useUsualPort: () => this.#ask("port", { port: null }).catch(() => {}),
    };
    // Without a pairing there is no port yet, and so nothing to set.
    const hasPort = status.fault !== "needsCode";
    const version = `v${chrome.runtime.getManifest().version}`;
    fill(this.#address, version, hasPort && ` · :${status.port}`);
    this.#gear.hidden = !hasPort;
    fill(this.#pill, connectionPill(status, this.#isFrozen));
    fill(this.#notices, ...connectionNotices(status, this.#isFrozen, remedies));
  }

  /** None while the person is about to press something, by pointer or by key, or has a dialog open. */
  #sessionToFollow() {
    const next = this.#following.next(this.#overview?.sessions ?? [], this.#session?.name);
    const inUse = "dialog, :is(.controls, .sessions, .feed) :focus-visible";
    return next && !this.#settings && !aimedAt() && !document.querySelector(inUse) && next;
  }

  #draw() {
    const overview = this.#overview;
    if (!overview) return;
    const next = this.#sessionToFollow();
    const hadFocus = this.#bar.contains(document.activeElement);
    if (next) this.#follow(next);
    const working = this.#following.working(overview.sessions);
    const current = this.#settings ? undefined : this.#session?.name;

    this.#gear.ariaPressed = String(Boolean(this.#settings));
    this.#session?.show(overview);
    this.#list.show(overview, working[0]);
    arrange(this.#bar, [current !== undefined && this.#session?.header]);
    arrange(this.#main, this.#content(overview));
    const isOnList = !this.#settings && !this.#session;
    const others = isOnList ? [] : working.filter((name) => name !== current);
    this.#footer.show(this.#status?.isPaired ? overview : undefined, others);
    this.#questions.show(overview, current);
    if (next && hadFocus) this.#takeFocus();
  }

  /** @param {Overview} overview */
  #content({ sessions }) {
    const fault = this.#status?.fault;
    const mayPair = IS_FROM_STORE && (fault === "needsCode" || fault === "unproven");
    const notices = [this.#notices, mayPair && this.#pairingForm];
    if (this.#settings) return [this.#settings, ...notices];
    if (this.#session) return [...notices, this.#session.body];
    if (sessions.length > 0) return [...notices, this.#listTitle, this.#list.element];
    if (mayPair) return notices;
    const hint = this.#status?.isPaired ? "noSessionsPaired" : "noSessionsUnpaired";
    return [this.#notices, emptyState("fish", say("noSessions"), sayWithCode(hint))];
  }

  #noEvents() {
    const hint = this.#status?.state === "connected" ? "noEventsReady" : "noEventsOffline";
    return emptyState("fish", say("noEvents"), [say(hint)]);
  }

  #backButton() {
    const attributes = { class: "plain back", "aria-label": say("back"), title: say("back") };
    return button(attributes, () => this.#goBack(), icon("back"));
  }

  #takeFocus() {
    if (this.#session && !this.#settings) this.#session.focus();
    else if (this.#listTitle.isConnected) this.#listTitle.focus();
    else this.#gear.focus();
  }

  /** @param {string | undefined} session none for the list */
  #open(session) {
    this.#session = undefined;
    if (session !== undefined) {
      const setting = { ask: this.#ask, session, isCompact: true };
      this.#session = new SessionView(setting, () => this.#noEvents());
      this.#session.header.prepend(this.#backButton());
    }
    this.#steady.reset();
    this.#keepForReload();
  }

  /** @param {string} session */
  #follow(session) {
    const hadControls = this.#bar.querySelector(".controls:not([hidden])");
    this.#following.noteFollowed();
    this.#open(session);
    const controls = this.#session?.header.querySelectorAll(".controls button") ?? [];
    if (hadControls) holdBack(controls, TIME_TO_NOTICE_TURN);
  }

  #noteChoice() {
    this.#following.noteChoice(this.#overview?.sessions ?? []);
    this.#keepForReload();
  }

  #keepForReload() {
    history.replaceState({ session: this.#session?.name, isChosen: this.#following.isChosen }, "");
  }

  /** @param {string | undefined} session none for the list */
  #goTo(session) {
    this.#settings = undefined;
    this.#noteChoice();
    this.#open(session);
    this.#draw();
    this.#takeFocus();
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
      this.#goTo(undefined);
      this.#list.focus(left);
    }
  }
}
