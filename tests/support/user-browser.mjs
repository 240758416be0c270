// A browser as a user has it: started by them, with the extension loaded and no helpful flags.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { processesUnder, until } from "./rig.mjs";

const OBSERVER = resolve("tests/support/observer");

export const QUIET_FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-features=WebUIOmniboxAimPopup,WebUIOmniboxPopup",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export class UserBrowser {
  profile = mkdtempSync(join(tmpdir(), "pilotfish-user-"));
  downloads = join(this.profile, "Downloads");
  #calls = new Map();
  #lastId = 0;
  #child;
  #observer;

  /** With a `display` it has a window. */
  constructor(extension, { display, flags = [] } = {}) {
    Object.assign(this, { extension, display, flags });
    mkdirSync(join(this.profile, "Default"));
    const preferences = {
      download: { default_directory: this.downloads },
      extensions: { ui: { developer_mode: true } },
    };
    writeFileSync(join(this.profile, "Default/Preferences"), JSON.stringify(preferences));
  }

  /** A running browser that is removed when the test ends. */
  static async for(test, extension, options) {
    const browser = new UserBrowser(extension, options);
    test.after(() => browser.remove());
    return browser.start();
  }

  async start() {
    const flags = [
      ...QUIET_FLAGS,
      "--remote-debugging-pipe",
      `--user-data-dir=${this.profile}`,
      "--window-size=1200,800",
      `--load-extension=${[this.extension, OBSERVER]}`,
      ...(this.display ? [] : ["--headless"]),
      ...this.flags,
      "about:blank",
    ];
    const env = { ...process.env, DISPLAY: this.display };
    this.#child = spawn("chromium", flags, {
      env,
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    this.#child.stdio[3].on("error", () => {});
    let unread = "";
    this.#child.stdio[4]
      .setEncoding("utf8")
      .on("data", (text) => {
        const messages = (unread + text).split("\0");
        unread = messages.pop();
        for (const message of messages.map((each) => JSON.parse(each)))
          this.#calls.get(message.id)?.(message);
      })
      .on("error", () => {});
    this.#observer = await this.#attach("/observer.js");
    await until(() => this.#evaluate(this.#observer, "globalThis.isReady"));
    return this;
  }

  get pid() {
    return this.#child.pid;
  }

  processes() {
    return processesUnder(this.profile);
  }

  async cdp(method, params, sessionId) {
    const id = ++this.#lastId;
    this.#child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((answer) => this.#calls.set(id, answer));
    assert.equal(error, undefined);
    return result;
  }

  /** The first target whose address ends so, waited for. */
  async target(ending) {
    let found;
    await until(async () => {
      found = (await this.cdp("Target.getTargets")).targetInfos.find(({ url }) =>
        url.endsWith(ending),
      );
      return found;
    });
    return found;
  }

  async #attach(ending) {
    const { targetId } = await this.target(ending);
    return (await this.cdp("Target.attachToTarget", { targetId, flatten: true })).sessionId;
  }

  async #evaluate(sessionId, expression) {
    const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
    const { result, exceptionDetails } = await this.cdp("Runtime.evaluate", options, sessionId);
    assert.equal(exceptionDetails?.exception.description, undefined);
    return result.value;
  }

  /** Runs a function where it has the `chrome` APIs of another extension. */
  observe(job, ...args) {
    return this.#evaluate(this.#observer, `(${job})(...${JSON.stringify(args)})`);
  }

  /** Runs a function in the page or worker whose address ends so. It is attached only meanwhile. */
  async within(ending, job, ...args) {
    const sessionId = await this.#attach(ending);
    const value = await this.#evaluate(sessionId, `(${job})(...${JSON.stringify(args)})`);
    await this.cdp("Target.detachFromTarget", { sessionId });
    return value;
  }

  /** Opens a page as the user would, and returns its tab. */
  async visit(url, details) {
    const { id } = await this.observe((given) => chrome.tabs.create(given), { url, ...details });
    await until(async () => (await this.tab(id)).status === "complete");
    return this.tab(id);
  }

  tabs(query = {}) {
    return this.observe((given) => chrome.tabs.query(given), query);
  }

  async tab(id) {
    return (await this.tabs()).find((tab) => tab.id === id);
  }

  async groupTitleOf(id) {
    const { groupId } = await this.tab(id);
    const groups = await this.observe(() => chrome.tabGroups.query({}));
    return groups.find((group) => group.id === groupId)?.title;
  }

  /** The tabs that a debugger is attached to. */
  async debugged() {
    const targets = await this.observe(() => chrome.debugger.getTargets());
    return targets
      .filter((target) => target.attached && target.tabId)
      .map((target) => target.tabId);
  }

  /** Returns once it has gone, so that nothing attaches to a worker that is ending. */
  async stopWorker() {
    const { targetId } = await this.target("/worker/main.js");
    await this.cdp("Target.closeTarget", { targetId });
    await until(async () => {
      const { targetInfos } = await this.cdp("Target.getTargets");
      return targetInfos.every((target) => target.targetId !== targetId);
    });
  }

  /** Changes what the extension's page in chrome://extensions offers. */
  async configureExtension(settings) {
    const extensionId = new URL((await this.target("/worker/main.js")).url).host;
    const { id } = await this.visit("chrome://extensions/", { active: false });
    await this.within(
      "//extensions/",
      (given) => chrome.developerPrivate.updateExtensionConfiguration(given),
      { extensionId, ...settings },
    );
    await this.observe((given) => chrome.tabs.remove(given), id);
  }

  async stop() {
    if (this.#child.exitCode !== null || this.#child.signalCode) return;
    const ended = once(this.#child, "close");
    this.cdp("Browser.close");
    await ended;
  }

  async remove() {
    await this.stop();
    rmSync(this.profile, { recursive: true, maxRetries: 10 });
  }
}

/** Installs the paired extension in a home. Returns its folder. */
export async function install(home, ...flags) {
  const { success, data, text } = await home.json("extension", "install", ...flags);
  assert.ok(success, text);
  return data.path;
}

/** A screen with a window manager. Returns its name. */
export async function startDisplay() {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1000x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const display = `:${String((await once(server.stdout, "data"))[0]).trim()}`;
  const manager = spawn("openbox", ["--startup", "echo ready"], {
    env: { ...process.env, DISPLAY: display },
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(manager.stdout, "data");
  return { display, close: () => [manager, server].map((process) => process.kill()) };
}
