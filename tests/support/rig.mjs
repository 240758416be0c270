// Drives the real binary, in a home of its own, as its users do.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { startSite } from "./site.mjs";
import { install, startDisplay, UserBrowser } from "./user-browser.mjs";

/** The browser of `useRig`: managed or extension. */
export const MODE = process.env.TEST_BROWSER ?? "managed";

const IS_HEADED = Boolean(process.env.TEST_HEADED);
const REPEATS = Number(process.env.TEST_REPEATS ?? 1);

/** A test that a race would fail only now and then. `TEST_REPEATS` says how often it runs. */
export function timingTest(name, body) {
  for (let run = 0; run < REPEATS; run++) test(`timing: ${name}`, body);
}

export const BINARY = resolve(
  process.env.TEST_BINARY ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/pilotfish"),
);

// Node.js 18, which Debian 12 has, has no time limit for a file of tests.
setTimeout(() => {
  console.error("These tests have hung.");
  process.exit(1);
}, 300_000 * REPEATS).unref();

export class Home {
  path = mkdtempSync(join(tmpdir(), "pilotfish-test-"));
  #clients = [];

  /** Every question is approved, unless `env` has another PILOTFISH_APPROVE. */
  constructor(env = {}) {
    const outside = Object.entries(process.env).filter(([name]) => !name.startsWith("PILOTFISH_"));
    this.env = {
      ...Object.fromEntries(outside),
      PILOTFISH_HOME: this.path,
      // A question that no screen shows must not open a page on the desktop.
      BROWSER: "no-such-browser",
      PILOTFISH_PORT: "0",
      PILOTFISH_APPROVE: "all",
      ...env,
    };
  }

  /** A home that is removed when the test ends. */
  static for(test, env) {
    const home = new Home(env);
    test.after(() => home.remove());
    return home;
  }

  configure(yaml) {
    writeFileSync(join(this.path, "config.yaml"), yaml);
  }

  /** One process. `text` is all that it printed. */
  cli(...words) {
    return this.run(words);
  }

  run(words, { input = "", ...options } = {}) {
    return new Promise((done) => {
      const settings = { env: this.env, maxBuffer: 1 << 28, ...options };
      execFile(BINARY, words, settings, (error, stdout, stderr) =>
        done({ status: error?.code ?? 0, stdout, stderr, text: (stdout + stderr).trimEnd() }),
      )
        .stdin.on("error", () => {})
        .end(input);
    });
  }

  async json(...words) {
    return JSON.parse((await this.cli("--json", ...words)).stdout);
  }

  /** The official SDK's client on `pilotfish mcp`. */
  mcp(...flags) {
    const args = ["mcp", ...flags];
    return this.connect(new StdioClientTransport({ command: BINARY, args, env: this.env }));
  }

  /** The same, with a user behind it: `user.answers` are given in turn, and `user.asked` fills. */
  async mcpWithUser(...flags) {
    const transport = new StdioClientTransport({
      command: BINARY,
      args: ["mcp", ...flags],
      env: this.env,
    });
    return this.connect(transport, { asked: [], answers: [] });
  }

  async connect(transport, user) {
    const capabilities = user ? { elicitation: {} } : {};
    const client = new Client({ name: "test", version: "0" }, { capabilities });
    if (user) {
      client.setRequestHandler(ElicitRequestSchema, async ({ params }, { signal }) => {
        user.asked.push(params.message);
        user.forms = [...(user.forms ?? []), params.requestedSchema];
        const given = user.answers.shift() ?? "no";
        const answer = typeof given === "function" ? await given(signal) : given;
        return typeof answer === "string" ? { action: "accept", content: { answer } } : answer;
      });
    }
    await client.connect(transport);
    this.#clients.push(client);
    return Object.assign(new Agent(client), { user });
  }

  userKey() {
    return JSON.parse(readFileSync(join(this.path, "user-key.json"), "utf8")).key;
  }

  hub() {
    return JSON.parse(readFileSync(join(this.path, "hub.json"), "utf8"));
  }

  async http(method, path, body) {
    const { port, token } = this.hub();
    const url = new URL(path, `http://127.0.0.1:${port}`);
    const headers = { authorization: `Bearer ${token}` };
    if (this.env.PILOTFISH_APPROVE === "all" && path.includes("/commands/")) {
      url.searchParams.set("approve", "all");
      headers["pilotfish-user-key"] = this.userKey();
    }
    const response = await fetch(url, {
      method,
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }

  journal(session) {
    const text = readFileSync(join(this.path, "sessions", session, "events.jsonl"), "utf8");
    return text
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  /** The browsers' processes: those whose command line names this home. */
  browserProcesses() {
    return processesUnder(this.path);
  }

  async remove() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.cli("stop");
    await until(() => this.browserProcesses().length === 0);
    rmSync(this.path, { recursive: true });
  }
}

class Agent {
  constructor(client) {
    this.client = client;
  }

  async call(name, args = {}, options) {
    const tool = /^(browser|ext|foxxycode)_/.test(name) ? name : `browser_${name}`;
    const result = await this.client.callTool({ name: tool, arguments: args }, undefined, options);
    const of = (type) => result.content.filter((block) => block.type === type);
    return { text: of("text")[0].text, images: of("image"), isError: result.isError, result };
  }

  /** The text of a call that must succeed. */
  async do(name, args) {
    const { text, isError } = await this.call(name, args);
    assert.equal(isError, false, text);
    return text;
  }

  /** The text of a call that must fail with this code. */
  async fails(code, name, args) {
    const { text, isError } = await this.call(name, args);
    assert.equal(isError, true, text);
    assert.match(text, new RegExp(`^error ${code}: `, "m"));
    return text;
  }

  /** What the page itself has, for checking what an action did to it. */
  async value(expression, tabId) {
    return JSON.parse((await this.do("evaluate", { expression, tabId })).replace(/^result: /, ""));
  }
}

/**
 * One site, home and MCP client for the tests of a file. Its session is called "test". A `tap` is
 * put between the hub and the browser.
 */
export async function useRig(flags = ["--vision", "off"], tap = undefined) {
  const screen = IS_HEADED ? await startDisplay() : undefined;
  const [site, home] = [await startSite(), new Home(screen && { DISPLAY: screen.display })];
  const program = tap && MODE === "managed" ? await tap.programIn(home.path) : "";
  const setDeadline = (seconds) =>
    home.configure(
      `browser: {headless: ${!screen}, executable_path: "${program}", timeout_seconds: ${seconds}}`,
    );
  if (screen || program) setDeadline(30);
  const browser =
    MODE === "extension" ? await startLikeManaged(home, screen?.display, tap) : undefined;
  const agent = await home.mcp("--session", "test", "--browser", MODE, ...flags);
  after(async () => {
    site.close();
    await home.remove();
    await browser?.remove();
    screen?.close();
    tap?.close();
  });
  return {
    browser,
    site,
    home,
    agent,
    setDeadline,
    call: agent.call.bind(agent),
    do: agent.do.bind(agent),
    fails: agent.fails.bind(agent),
    value: agent.value.bind(agent),
    /** Serves a page and navigates to it. Returns the reply. */
    open: (html) => agent.do("navigate", { url: site.page(html) }),
    /** The JSON reply of a command in the same session. */
    http: (command, args) => home.http("POST", `/v1/sessions/test/commands/${command}`, args),
  };
}

/** A user's browser with a managed one's viewport, which no bar or banner changes. */
async function startLikeManaged(home, display, tap) {
  const extension = await install(home);
  const flags = [
    "--hide-scrollbars",
    "--screen-info={1920x1080}",
    "--silent-debugger-extension-api",
    "--test-type",
    "--enable-features=WebMCP,DevToolsWebMCPSupport",
    ...(tap ? [await tap.flagFor(home.hub().port)] : []),
  ];
  const browser = await new UserBrowser(extension, { flags, display }).start();
  await until(() =>
    browser.observe(async () => {
      const [[tab], window] = [await chrome.tabs.query({}), await chrome.windows.getCurrent()];
      await chrome.windows.update(window.id, {
        width: window.width + 1280 - tab.width,
        height: window.height + 720 - tab.height,
      });
      return tab.width === 1280 && tab.height === 720;
    }),
  );
  return browser;
}

/** The ref that stands before these words in a reply. */
export function refOf(text, words, nth = 0) {
  const refs = text
    .split(` ${words}`)
    .slice(0, -1)
    .map((before) => /@e\d+$/.exec(before)?.[0]);
  assert.ok(refs[nth], `no ref for ${words} in:\n${text}`);
  return refs[nth];
}

/** Ref numbers depend on what was shown before. */
export function withoutRefs(text) {
  return text.replace(/@e\d+/g, "@e");
}

export function cursorOf(text) {
  return /cursor (c\d+)$/.exec(text)?.[1];
}

/** What stands between a reply's page-text markers. */
export function fenced(text) {
  const match = /^<page-text (\w+)>\n(.*)\n<\/page-text \1>/ms.exec(text);
  assert.ok(match, text);
  return match[2];
}

export function assertShows(text, ...parts) {
  for (const part of parts) assert.ok(withoutRefs(text).includes(part), `no ${part} in:\n${text}`);
}

export function assertLacks(text, ...parts) {
  for (const part of parts) assert.ok(!withoutRefs(text).includes(part), `${part} is in:\n${text}`);
}

/** For a state outside our processes that no event announces. */
export async function until(condition) {
  const never = new Error(`This never came true: ${condition}`);
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw never;
    await pause(20);
  }
}

export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith(
      "Z",
    );
  } catch {
    return false;
  }
}

/** The processes of the browsers whose profiles are in this folder. */
export function processesUnder(folder) {
  const lines = execFileSync("ps", ["-e", "-ww", "-o", "pid=,args="], { encoding: "utf8" });
  return lines
    .split("\n")
    .filter((line) => line.includes(`--user-data-dir=${folder}`))
    .map((line) => ({
      pid: Number.parseInt(line, 10),
      type: /--type=(\S+)/.exec(line)?.[1],
      line,
    }));
}
