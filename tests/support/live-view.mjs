// A person at the transcript page's live view, who aims by what the agent's page shows.

import { until } from "./rig.mjs";
import { Screen } from "./screen.mjs";

export class Person {
  static async open(browser, home, session, size) {
    const { url } = (await home.json("transcript", "--no-open", "--session", session)).data;
    const page = await Screen.openPage(browser, url, size);
    await page.imageWidth(".live img:not([hidden])");
    return Object.assign(new Person(), { page });
  }

  hasControl() {
    return this.page.shows(".live-note", "You have control");
  }

  async takeControl() {
    await this.page.press("Take control", ".live button");
    await this.hasControl();
  }

  async handBack(label = "Hand back") {
    await this.page.press(label, ".live button");
    await this.page.lists(".live[data-control]", []);
  }

  /** Waits until the picture has this colour in its bottom right corner. */
  sees(colour) {
    const isThere = (wanted) => {
      const image = document.querySelector(".live img");
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      canvas.drawImage(image, 40 - image.naturalWidth, 40 - image.naturalHeight);
      const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
      return { red, green, blue }[wanted] > 100 && red + green + blue < 300;
    };
    return until(() => this.page.run(isThere, colour));
  }

  /** Where a point of the agent's page is on the person's screen. */
  spot([x, y]) {
    const place = (point) => {
      const image = document.querySelector(".live img");
      const scale =
        image.getBoundingClientRect().width /
        Number.parseFloat(getComputedStyle(image).getPropertyValue("--page-width"));
      const box = image.getBoundingClientRect();
      return { x: box.x + point.x * scale, y: box.y + point.y * scale };
    };
    return this.page.run(place, { x, y });
  }

  async mouse(type, point, more) {
    await this.page.cdp("Input.dispatchMouseEvent", { type, ...(await this.spot(point)), ...more });
  }

  async drag(from, ...through) {
    const held = { button: "left", buttons: 1, clickCount: 1 };
    await this.mouse("mousePressed", from, held);
    for (const point of through) await this.mouse("mouseMoved", point, held);
    await this.mouse("mouseReleased", through.at(-1) ?? from, { ...held, buttons: 0 });
  }

  click(point) {
    return this.drag(point);
  }

  async touch(from, ...through) {
    const send = async (type, ...points) => {
      const touchPoints = await Promise.all(points.map((point) => this.spot(point)));
      await this.page.cdp("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
    };
    // Without it, a slow machine would make a swipe a long press.
    const timestamp = Date.now() / 1000;
    await send("touchStart", from);
    for (const point of through) await send("touchMove", point);
    await send("touchEnd");
  }

  async press(key, more) {
    const text = [...key].length === 1 && !more ? key : undefined;
    await this.page.cdp("Input.dispatchKeyEvent", { type: "keyDown", key, text, ...more });
    await this.page.cdp("Input.dispatchKeyEvent", { type: "keyUp", key });
  }

  async type(text) {
    for (const key of text) await this.press(key);
  }

  /** Through the clipboard of the person's own browser. */
  async paste(text) {
    const copy = `document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", ${JSON.stringify(text)});
      event.preventDefault();
    }, { once: true }); document.execCommand("copy")`;
    await this.page.cdp("Runtime.evaluate", { expression: copy, userGesture: true });
    await this.press("v", { modifiers: 2, code: "KeyV", windowsVirtualKeyCode: 86 });
  }
}
