// A tap on the DevTools protocol, between the hub and a real browser. It records every message, and
// can make a method fail or hold it back. The product does not know that it is there.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { WebSocket, WebSocketServer } from "ws";

const STAND_IN = resolve("tests/support/tapped-chromium.mjs");

/** For each method that switches an interception: its name, and whether the call turns it on. */
const SWITCHES = {
  "Page.setInterceptFileChooserDialog": ({ enabled }) => ["file chooser", enabled],
  "Input.setInterceptDrags": ({ enabled }) => ["drags", enabled],
  "Fetch.enable": () => ["requests", true],
  "Fetch.disable": () => ["requests", false],
};

export class Tap {
  /** What the hub has sent: `{target, method, params}`, and `wasFailed` if the tap answered it. */
  calls = [];
  /** What the browser has sent: answers, events, and the extension's own messages. */
  heard = [];
  #failure;
  #held;
  #watchers = [];
  #interceptions = new Map();
  #closers = [];

  /** Makes every call of a method fail from now on, or only the `nth`, counted from 1. */
  fail(method, nth) {
    this.#failure = { method, nth, count: 0 };
  }

  mend() {
    this.#failure = undefined;
  }

  /** Keeps the methods that match from the browser, until `release` sends them on in order. */
  hold(pattern) {
    const waiting = [];
    const reached = new Promise((onReached) => {
      this.#held = { pattern, waiting, onReached };
    });
    const release = () => {
      this.#held = undefined;
      for (const forward of waiting.splice(0)) forward();
    };
    return { reached, release };
  }

  /** Resolves when the hub has made so many more calls. */
  afterCalls(count) {
    return new Promise((onReached) => {
      this.#watchers.push({ total: this.calls.length + count, onReached });
    });
  }

  /** The interceptions that are on in the tabs and frames that are still attached. */
  leftOn() {
    return [...this.#interceptions.values()].flatMap((names) => [...names]);
  }

  close() {
    for (const close of this.#closers) close();
  }

  /** Taps a home's managed browser. Returns the program to set as `browser.executable_path`. */
  async programIn(folder) {
    const [hubAddress, browserAddress, program] = ["tap-hub", "tap-browser", "tapped"].map((name) =>
      join(folder, name),
    );
    const [hubSides, browserSides] = [[], []];
    const accept = (sides) => (socket) => {
      sides.push(socket.on("error", () => {}));
      this.#closers.push(() => socket.destroy());
      if (hubSides.length && browserSides.length)
        this.#joinPipes(hubSides.shift(), browserSides.shift());
    };
    await this.#listen(createServer(accept(hubSides)), hubAddress);
    await this.#listen(createServer(accept(browserSides)), browserAddress);
    const words = [process.execPath, STAND_IN, hubAddress, browserAddress].map((it) => `'${it}'`);
    writeFileSync(program, `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
    return program;
  }

  /** Taps an extension's link. Returns the flag with which its browser dials the hub through us. */
  async flagFor(hubPort) {
    const server = createHttpServer((_request, response) => response.end());
    new WebSocketServer({ server }).on("connection", (extension, { headers: { origin } }) => {
      extension.pause();
      const hub = new WebSocket(`ws://127.0.0.1:${hubPort}/`, { origin });
      hub.on("open", () => extension.resume());
      this.#joinSockets(hub, extension);
    });
    await this.#listen(server, 0, "127.0.0.1");
    return `--host-resolver-rules=MAP 127.0.0.1:${hubPort} 127.0.0.1:${server.address().port}`;
  }

  async #listen(server, ...address) {
    await once(server.listen(...address), "listening");
    this.#closers.push(() => server.close());
  }

  #joinPipes(hub, browser) {
    const onMessages = (socket, take) => {
      let unread = "";
      socket.setEncoding("utf8").on("data", (text) => {
        const messages = (unread + text).split("\0");
        unread = messages.pop();
        for (const message of messages) take(JSON.parse(message), `${message}\0`);
      });
    };
    onMessages(hub, (message, text) =>
      this.#onCall("", message, {
        forward: () => browser.write(text),
        answer: (answer) => hub.write(`${JSON.stringify(answer)}\0`),
      }),
    );
    onMessages(browser, (message, text) => {
      hub.write(text);
      this.#onHeard("", message);
    });
    hub.on("close", () => browser.destroy());
    browser.on("close", () => {
      hub.end();
      this.#interceptions.clear();
    });
  }

  #joinSockets(hub, extension) {
    hub.on("message", (data) => {
      const { type, tabId, message, params } = JSON.parse(data);
      const forward = () => extension.send(String(data));
      if (type === "pilotfish_detach") this.#forgetTab(params.tabId);
      if (type !== "cdp") return forward();
      const answer = (given) => hub.send(JSON.stringify({ type, tabId, message: given }));
      this.#onCall(tabId, message, { forward, answer });
    });
    extension.on("message", (data) => {
      const whole = JSON.parse(data);
      hub.send(String(data));
      if (["cdp_ended", "tab_closed"].includes(whole.type)) this.#forgetTab(whole.tabId);
      this.#onHeard(whole.tabId, whole.type === "cdp" ? whole.message : whole);
    });
    for (const [socket, other] of [
      [hub, extension],
      [extension, hub],
    ]) {
      socket.on("error", () => {}).on("close", () => other.terminate());
      this.#closers.push(() => socket.terminate());
    }
  }

  #onCall(tab, { id, method, params, sessionId }, { forward, answer }) {
    const call = { target: `${tab}/${sessionId ?? ""}`, method, params };
    this.calls.push(call);
    for (const { total, onReached } of this.#watchers) if (total === this.calls.length) onReached();
    const failure = this.#failure;
    if (failure?.method === method && ++failure.count === (failure.nth ?? failure.count)) {
      call.wasFailed = true;
      return answer({ id, sessionId, error: { code: -32000, message: "made to fail" } });
    }
    const pass = () => {
      this.#noteSwitch(call);
      forward();
    };
    if (!this.#held?.pattern.test(method)) return pass();
    this.#held.waiting.push(pass);
    this.#held.onReached();
  }

  #onHeard(tab, message) {
    this.heard.push(message);
    if (message.method === "Target.detachedFromTarget")
      this.#interceptions.delete(`${tab}/${message.params.sessionId}`);
    if (message.method === "Target.attachedToTarget")
      this.#interceptions.set(`${tab}/${message.params.sessionId}`, new Set());
  }

  #noteSwitch({ target, method, params }) {
    // The extension attaches to a tab's own target without an event.
    if (method === "Page.enable" && !this.#interceptions.has(target))
      this.#interceptions.set(target, new Set());
    const [name, isOn] = SWITCHES[method]?.(params) ?? [];
    if (name) this.#interceptions.get(target)?.[isOn ? "add" : "delete"](name);
  }

  #forgetTab(tab) {
    for (const target of this.#interceptions.keys())
      if (target.startsWith(`${tab}/`)) this.#interceptions.delete(target);
  }
}
