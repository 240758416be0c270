// The side panel or a transcript page in a real browser, used with a real mouse and keyboard.

import assert from "node:assert/strict";
import { after } from "node:test";
import { Home, until } from "./rig.mjs";
import { startSite } from "./site.mjs";
import { install, UserBrowser } from "./user-browser.mjs";

const KEY_CODES = { Enter: 13, Escape: 27, Tab: 9, ArrowDown: 40 };

export class Screen {
  static async attach(browser, targetId) {
    const { sessionId } = await browser.cdp("Target.attachToTarget", { targetId, flatten: true });
    const screen = Object.assign(new Screen(), { browser, targetId, sessionId });
    await screen.cdp("Emulation.setFocusEmulationEnabled", { enabled: true });
    return screen;
  }

  /** Presses the extension's toolbar button. */
  static async openPanel(browser) {
    const id = new URL((await browser.target("/worker/main.js")).url).host;
    await until(() =>
      browser.within("/worker/main.js", async () => {
        const behavior = await globalThis.chrome?.sidePanel?.getPanelBehavior();
        return behavior?.openPanelOnActionClick;
      }),
    );
    const { targetInfos } = await browser.cdp("Target.getTargets", { filter: [{ type: "tab" }] });
    const { targetId } = targetInfos.find(({ url }) => url === "about:blank");
    await browser.cdp("Extensions.triggerAction", { id, targetId });
    const panel = await Screen.attach(
      browser,
      (await browser.target("/panel/panel.html")).targetId,
    );
    await panel.shows("main > :last-child");
    return panel;
  }

  /** In a window of its own. One that is `apart` is hidden from the extension, and gets no tab of its. */
  static async openPage(browser, url, { language, apart, width = 1280, height = 800 } = {}) {
    const context = apart && (await browser.cdp("Target.createBrowserContext"));
    const blank = { url: "about:blank#", newWindow: true, ...context };
    const page = await Screen.attach(
      browser,
      (await browser.cdp("Target.createTarget", blank)).targetId,
    );
    await page.resize(width, height);
    if (language) {
      await page.cdp("Emulation.setUserAgentOverride", { userAgent: "", acceptLanguage: language });
    }
    await page.cdp("Page.navigate", { url });
    return page;
  }

  cdp(method, params) {
    return this.browser.cdp(method, params, this.sessionId);
  }

  resize(width, height) {
    const viewport = { width, height, deviceScaleFactor: 1, mobile: false };
    return this.cdp("Emulation.setDeviceMetricsOverride", viewport);
  }

  /** Returns once the new document is there. */
  async reload() {
    const origin = () => this.run(() => performance.timeOrigin).catch(() => undefined);
    const earlier = await origin();
    await this.cdp("Page.reload");
    await until(async () => ![earlier, undefined].includes(await origin()));
  }

  async run(job, ...args) {
    const expression = `(${job})(...${JSON.stringify(args)})`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.cdp("Runtime.evaluate", options);
    assert.equal(exceptionDetails?.exception.description, undefined);
    return result.value;
  }

  /** The text of each visible match, on one line. */
  texts(selector) {
    return this.run((given) => {
      const shown = [...document.querySelectorAll(given)].filter((each) => each.checkVisibility());
      return shown.map((each) => each.innerText.replace(/\s+/g, " ").trim());
    }, selector);
  }

  /** Waits until the first visible match has this text in it. */
  shows(selector, wanted = "") {
    const fits = (text) => (wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted));
    return this.#until(selector, wanted, (texts) => texts.length > 0 && fits(texts[0]));
  }

  /** Waits until the visible matches are exactly these. */
  lists(selector, wanted) {
    return this.#until(
      selector,
      wanted,
      (texts) => texts.join("\n") === wanted.join("\n") && texts.length === wanted.length,
    );
  }

  async #until(selector, wanted, condition) {
    let texts;
    await until(async () => {
      texts = await this.texts(selector);
      return condition(texts);
    }).catch(async (error) => {
      const seen = JSON.stringify(texts?.length ? texts : await this.texts("body"));
      assert.fail(`${selector} never showed ${wanted}, but ${seen}: ${error.message}`);
    });
  }

  /** Waits until an image has loaded, and returns its width. */
  async imageWidth(selector) {
    const width = () => this.run((given) => document.querySelector(given)?.naturalWidth, selector);
    await until(width);
    return width();
  }

  /**
   * Where the next frame paints the first match. Between two frames it may be where nobody sees it,
   * so this measures in a ResizeObserver, which runs after the screen's own and before the paint.
   */
  box(selector) {
    return this.run(
      (given) =>
        new Promise((measured, failed) => {
          const observer = new ResizeObserver(() => {
            observer.disconnect();
            const match = document.querySelector(given);
            if (match) measured(match.getBoundingClientRect().toJSON());
            else failed(new Error(`Nothing matches ${given}`));
          });
          observer.observe(document.documentElement);
        }),
      selector,
    );
  }

  async press(label, selector) {
    await this.click(await this.pointAt(label, selector));
  }

  /** Moves to the first enabled match whose text or label starts so, once it can be reached. */
  async pointAt(label, selector = "button, summary") {
    const find = (given, start) => {
      const target = [...document.querySelectorAll(given)].find(
        (each) =>
          (each.ariaLabel ?? each.innerText).startsWith(start) &&
          !each.matches(":disabled, [aria-disabled=true]") &&
          each.checkVisibility(),
      );
      target?.scrollIntoView({ block: "nearest" });
      const box = target?.getBoundingClientRect();
      const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      return point && target.contains(document.elementFromPoint(point.x, point.y)) && point;
    };
    let point;
    await until(async () => {
      point = await this.run(find, selector, label);
      return point;
    });
    await this.cdp("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
    return point;
  }

  /** Takes the pointer off the screen. */
  leave() {
    return this.cdp("Input.dispatchMouseEvent", { type: "mouseMoved", x: -10, y: -10 });
  }

  async click(point, clickCount = 1) {
    const click = { ...point, button: "left", clickCount };
    const send = (type) => this.cdp("Input.dispatchMouseEvent", { type, ...click });
    await Promise.all([send("mousePressed"), send("mouseReleased")]);
  }

  async key(key) {
    const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
    const text = key === "Enter" ? "\r" : undefined;
    await this.cdp("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
    await this.cdp("Input.dispatchKeyEvent", { type: "keyUp", ...event });
  }

  /** Replaces the text of the field that has the focus, and presses Enter. */
  async enter(text) {
    await this.run(() => document.activeElement.select());
    await this.cdp("Input.insertText", { text });
    await this.key("Enter");
  }

  async close() {
    await this.browser.cdp("Target.closeTarget", { targetId: this.targetId });
    await until(async () => {
      const { targetInfos } = await this.browser.cdp("Target.getTargets");
      return targetInfos.every(({ targetId }) => targetId !== this.targetId);
    });
  }
}

/** For the tests of a file: a user's browser with both screens open, and a hub that asks. */
export async function useScreens() {
  const [site, home] = [await startSite(), new Home({ PILOTFISH_APPROVE: "user" })];
  const browser = await new UserBrowser(await install(home)).start();
  after(async () => {
    site.close();
    await home.remove();
    await browser.remove();
  });
  const panel = await Screen.openPanel(browser);
  const { url } = (await home.json("transcript", "--no-open")).data;
  const page = await Screen.openPage(browser, url, { apart: true });
  for (const screen of [panel, page]) await screen.lists(".masthead .status", ["Connected"]);
  /** The commands of a session, which works in that browser unless the query says otherwise. */
  const agent =
    (session, query = "browser=extension") =>
    (command, params) =>
      home.http("POST", `/v1/sessions/${session}/commands/${command}?${query}`, params);
  const open = async (session) => {
    await page.run((name) => location.assign(`#session=${name}`), session);
    await page.lists(".session-header h2", [session]);
  };
  return { site, home, browser, panel, page, agent, open };
}
