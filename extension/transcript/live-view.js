// What a session's current tab shows now. A picture is asked for only while someone can see it.

import { button, element, fill } from "../view/dom.js";
import { say } from "../view/messages.js";
import { enlarge } from "../view/picture.js";

const FRAME_PAUSE = 300;

export class LiveView {
  #image = element("img", { alt: say("liveView") });
  /** @type {HTMLImageElement | undefined} */
  #enlarged;
  #screen = button(
    { class: "picture", title: say("enlarge"), hidden: "" },
    () => {
      this.#enlarged = enlarge(this.#image.src, say("liveView"));
    },
    this.#image,
  );
  #url = element("bdi", { dir: "ltr" });
  #note = element("p", { class: "live-note" });
  #isLooking = false;
  #ask;
  #session;

  element = element(
    "aside",
    { class: "live", "aria-label": say("liveView"), hidden: "" },
    element(
      "header",
      {},
      element("h2", {}, say("liveView")),
      element("p", { class: "url" }, this.#url),
    ),
    this.#screen,
    this.#note,
  );

  /**
   * @param {import("../view/types.js").Ask} ask
   * @param {string} session
   */
  constructor(ask, session) {
    this.#ask = ask;
    this.#session = session;
  }

  show(session) {
    const hasBrowser = Boolean(session?.running);
    this.element.hidden = !hasBrowser;
    if (hasBrowser && !this.#isLooking) this.#keepLooking();
  }

  async #keepLooking() {
    this.#isLooking = true;
    while (!this.element.hidden) {
      const glimpse = await this.#ask("glimpse", { session: this.#session }).catch(() => undefined);
      if (glimpse) this.#draw(glimpse);
      await new Promise((resolve) => setTimeout(resolve, FRAME_PAUSE));
      // A tab that is not shown gets no frames.
      await new Promise(requestAnimationFrame);
    }
    this.#isLooking = false;
  }

  /** @param {import("../view/types.js").Glimpse} glimpse */
  #draw({ state, image, url }) {
    this.element.dataset.state = state;
    if (image && image !== this.#image.src) {
      this.#image.src = image;
      if (this.#enlarged?.isConnected) this.#enlarged.src = image;
    }
    this.#screen.hidden = !this.#image.src || state === "closed";
    if (state !== "loading" && this.#url.textContent !== (url ?? "")) fill(this.#url, url);
    // The last picture stands in during a load, which is mostly over by the next look.
    const isExplained = state !== "shown" && (state !== "loading" || this.#screen.hidden);
    fill(this.#note, isExplained && say(`live_${state}`));
  }
}
