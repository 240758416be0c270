// What a session's tab shows now, and the way for a person to work in it.

import { button, element, fill } from "../view/dom.js";
import { say } from "../view/messages.js";
import { holdBack } from "../view/pointer.js";
import { keyboardField } from "./live-view-keys.js";
import { LiveLink } from "./live-view-link.js";
import { PointerRelay } from "./live-view-pointer.js";
import { dialogPrompt, selectPrompt } from "./live-view-prompts.js";

/**
 * @typedef {import("./live-view-link.js").LiveState} LiveState
 * @typedef {import("./live-view-link.js").Frame} Frame
 */

export class LiveView {
  /** @type {LiveLink | undefined} */
  #link;
  /** @type {LiveState | undefined} */
  #state;
  /** @type {Frame | undefined} The one on the screen. */
  #frame;
  /** @type {string | undefined} The id of the hand-over that is open. */
  #handover;
  /** @type {string | undefined} The last one for which control was taken unasked. */
  #takenFor;
  /** Whether the person has asked for control, or used it. */
  #isMeant = false;
  #promptKey = "";
  #session;

  /** @type {import("./live-view-link.js").SendInput} */
  #send = (input) => {
    this.#isMeant ||= input.type !== "move";
    const isAimed = "at" in input;
    const tab = (isAimed ? this.#frame : this.#state)?.tab;
    if (tab) this.#link?.send({ do: "input", tab, input });
  };

  #image = element("img", { alt: say("liveView"), hidden: "" });
  #url = element("p", { class: "url" });
  #note = element("p", { class: "live-note", role: "status" });
  #prompt = element("div", { class: "live-prompts" });
  #switch = button({ hidden: "" }, () => this.#switchControl());
  #keys = keyboardField(
    this.#send,
    () => this.#switch.focus(),
    (cause) => fill(this.#note, cause),
  );
  #fullSize = button({ "aria-pressed": "false" }, () => this.#toggleSize(), say("live_fullSize"));
  #closePopup = button(
    {},
    () => this.#link?.send({ do: "closeTab", tab: this.#state?.tab }),
    say("live_closePopup"),
  );
  #tools = element(
    "div",
    { class: "live-tools", hidden: "" },
    button({ class: "for-touch" }, () => this.#focusKeys(), say("live_keyboard")),
    button({}, () => this.#send({ type: "back" }), say("live_back")),
    button({}, () => this.#send({ type: "reload" }), say("live_reload")),
    this.#closePopup,
  );

  element = element(
    "aside",
    { class: "live", "aria-label": say("liveView"), hidden: "" },
    element("header", {}, element("h2", {}, say("liveView")), this.#fullSize, this.#switch),
    this.#url,
    this.#tools,
    element(
      "div",
      { class: "live-screen" },
      element("div", { class: "live-picture", dir: "ltr" }, this.#image),
      this.#keys,
      this.#prompt,
    ),
    this.#note,
  );

  /** @param {string} session */
  constructor(session) {
    this.#session = session;
    this.#keys.hidden = true;
    const pageSize = () => (this.#state?.control === "yours" ? this.#frame : undefined);
    new PointerRelay(this.#image, this.#send, pageSize, () => this.#focusKeys());
  }

  /**
   * @param {import("../view/types.js").Session | undefined} session
   * @param {import("../view/types.js").Question[]} questions
   */
  show(session, questions) {
    this.element.hidden = !session?.running;
    if (!session?.running) return this.#close();
    if (!this.#link) {
      this.#link = new LiveLink(this.#session, (news) => this.#take(news));
      document.addEventListener("visibilitychange", this.#onVisibility);
    }
    const earlier = this.#handover;
    this.#handover = questions.find(
      ({ kind, session }) => kind === "handover" && session === this.#session,
    )?.id;
    // The agent must not go on waiting for a page that nobody sits at.
    if (earlier && !this.#handover && !this.#isMeant) this.#link.send({ do: "release" });
    this.#draw();
  }

  #close() {
    this.#link?.close();
    this.#link = undefined;
    document.removeEventListener("visibilitychange", this.#onVisibility);
    this.#take({ news: "lost" });
  }

  #onVisibility = () => {
    this.#askForFrame();
    this.#draw();
  };

  #askForFrame() {
    this.#link?.send({ do: "watch", visible: document.visibilityState === "visible" });
  }

  /** @param {import("./live-view-link.js").LiveNews} news */
  #take(news) {
    if (news.news === "frame") return this.#drawFrame(news);
    if (news.news === "fault") return fill(this.#note, say("notDone", news.cause));
    if (news.news === "welcome") return this.#askForFrame();
    const hadControl = this.#state?.control === "yours";
    this.#state = news.news === "state" ? news : undefined;
    if (!this.#state) this.#takenFor = undefined;
    this.#draw();
    if (hadControl || this.#state?.control !== "yours") return;
    this.element.scrollIntoView({ block: "nearest" });
    if (!this.#promptKey && matchMedia("(pointer: fine)").matches) this.#focusKeys();
  }

  /** @param {Frame} frame */
  async #drawFrame(frame) {
    this.#image.src = frame.image;
    // A picture that a later one has replaced fails to decode.
    await this.#image.decode().catch(() => {});
    this.#frame = frame;
    this.element.style.setProperty("--page-width", `${frame.width}px`);
    this.element.style.setProperty("--page-shape", `${frame.width / frame.height}`);
    if (this.#image.hidden) this.#draw();
    this.#askForFrame();
  }

  #draw() {
    const { state = "loading", control = "unavailable", url = "", isPopup } = this.#state ?? {};
    this.#takeForHandover();
    const [isYours, hasAsked] = [control === "yours", ["yours", "waiting"].includes(control)];
    this.element.dataset.state = state;
    this.element.toggleAttribute("data-control", hasAsked);
    this.#image.hidden = !this.#frame || state === "closed";
    this.#fullSize.hidden = this.#image.hidden;
    if (this.#url.title !== url) fill(this.#url, addressOf(url));
    this.#url.title = url;
    this.#switch.hidden = control === "unavailable";
    this.#switch.className = hasAsked ? "primary" : "";
    const handBack = this.#handover ? "handBack" : "live_handBack";
    setText(this.#switch, say(hasAsked ? handBack : "live_takeControl"));
    if (!isYours && document.activeElement === this.#keys) this.#switch.focus();
    this.#tools.hidden = this.#keys.hidden = !isYours;
    this.#closePopup.hidden = !isPopup;
    setText(this.#note, this.#noteFor(state, control));
    this.#drawPrompt(isYours);
  }

  #takeForHandover() {
    const isDue = this.#handover && this.#handover !== this.#takenFor;
    if (!isDue || this.#state?.control !== "agents" || document.hidden) return;
    [this.#takenFor, this.#isMeant] = [this.#handover, false];
    // The button is about to mean something else, perhaps under a pointer that is on its way.
    holdBack([this.#switch]);
    this.#link?.send({ do: "take" });
  }

  /**
   * @param {LiveState["state"]} state
   * @param {LiveState["control"]} control
   */
  #noteFor(state, control) {
    if (this.#state?.asksForFile) return say("live_file");
    // The last picture stands in during a load, and a dialog explains itself.
    const isPlain = state === "shown" || (state === "loading" ? this.#frame : this.#state?.dialog);
    if (!isPlain) return say(`live_${state}`);
    return ["agents", "unavailable"].includes(control) ? "" : say(`live_${control}`);
  }

  /** @param {boolean} isYours */
  #drawPrompt(isYours) {
    const { dialog, select } = this.#state ?? {};
    const key = dialog || select ? JSON.stringify([dialog, select, isYours]) : "";
    if (key === this.#promptKey) return;
    this.#promptKey = key;
    /** @type {import("./live-view-link.js").SendInput} */
    const answer = (input) => {
      this.#send(input);
      // The page may open the same one again, which the hub then tells of anew.
      if (this.#state) this.#state = { ...this.#state, dialog: null, select: null };
      this.#draw();
    };
    const prompt = dialog
      ? dialogPrompt(dialog, isYours ? answer : undefined)
      : select && selectPrompt(select, answer);
    fill(this.#prompt, prompt);
    if (!isYours) return;
    const first = prompt?.querySelector("[aria-current]") ?? prompt?.querySelector("input, button");
    if (first instanceof HTMLElement) first.focus();
    else if (matchMedia("(pointer: fine)").matches) this.#focusKeys();
  }

  #switchControl() {
    holdBack([this.#switch]);
    [this.#takenFor, this.#isMeant] = [this.#handover, true];
    this.#link?.send({ do: this.element.hasAttribute("data-control") ? "handBack" : "take" });
  }

  #toggleSize() {
    this.#fullSize.ariaPressed = `${this.element.toggleAttribute("data-full-size")}`;
  }

  #focusKeys() {
    this.#keys.focus({ preventScroll: true });
  }
}

/**
 * An address in which the host stands out.
 * @param {string} address
 */
function addressOf(address) {
  const [, scheme = "", host = "", rest = address] = /^(\w+:\/\/)([^/]*)(.*)$/.exec(address) ?? [];
  return element(
    "bdi",
    { dir: "ltr" },
    scheme,
    element("b", {}, host),
    rest.length > 80 ? `${rest.slice(0, 80)}…` : rest,
  );
}

/**
 * @param {HTMLElement} target
 * @param {string} text
 */
function setText(target, text) {
  if (target.textContent !== text) fill(target, text);
}
