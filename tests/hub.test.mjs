// The hub's life, its settings and journal, and the browser that it starts.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { kill } from "./faults/shop.mjs";
import { assertLacks, assertShows, BINARY, Home, isRunning, refOf, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const site = await startSite();
after(() => site.close());

/** A port to which Chromium refuses to connect. */
const BLOCKED = "https://localhost:1/";
const mainProcess = (home) => home.browserProcesses().find(({ type }) => !type);

function script(home, body) {
  const path = join(home.path, "browser.sh");
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

test("ten calls at once share one hub, and stop ends it and its browser", async (t) => {
  const home = Home.for(t);
  const count = ["evaluate", "window.n = (window.n ?? 0) + 1"];
  const replies = await Promise.all(Array.from({ length: 10 }, () => home.json(...count)));
  assert.deepEqual(
    replies.map((reply) => reply.data?.result).sort((a, b) => a - b),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  );
  assert.equal(statSync(home.path).mode & 0o077, 0);
  assert.equal(statSync(join(home.path, "hub.json")).mode & 0o077, 0);
  assertShows((await home.cli("serve")).stderr, "has a hub already");

  const [hub, browser] = [home.hub(), mainProcess(home)];
  assert.equal(browser.line.includes("--no-sandbox"), process.getuid() === 0);
  await home.cli("stop");
  assert.equal(isRunning(browser.pid), false);
  await until(() => !isRunning(hub.pid));
});

test("what holds the port is left alone, and the hub takes another", async (t) => {
  const home = Home.for(t, { PILOTFISH_PORT: String(site.port) });
  const earlier = site.requests.length;
  // As a killed hub would leave it.
  writeFileSync(
    join(home.path, "hub.json"),
    JSON.stringify({ pid: process.pid, port: site.port, token: "old" }),
  );
  assert.equal((await home.cli("tabs-list")).status, 0);
  assert.notEqual(home.hub().port, site.port);
  assert.equal(site.requests.length, earlier, "the stale hub.json was not trusted");
  assert.equal((await fetch(site.page("Still here"))).status, 200);
});

test("a killed hub takes its browser with it, and old refs name nothing new", async (t) => {
  const home = Home.for(t);
  const url = site.page("<button>Go</button>");
  const old = refOf((await home.cli("navigate", url)).text, "button");
  const [hub, browser] = [home.hub(), mainProcess(home)];
  process.kill(hub.pid, "SIGKILL");
  await until(() => !isRunning(hub.pid));

  assert.notEqual(refOf((await home.cli("navigate", url)).text, "button"), old);
  await until(() => !isRunning(browser.pid));
  assert.equal((await home.json("click", old)).error.code, "stale_ref");
});

test("a killed browser is started again, and a crashed page is reloaded", async (t) => {
  // Chromium itself can crash if a page dies during a screenshot, such as the transcript's.
  const home = Home.for(t, { PILOTFISH_VISION: "off" });
  const url = site.page("<p>Alive");
  await home.cli("navigate", url);
  const gate = site.gate("/killed");
  const interrupted = home.json("evaluate", "fetch('/killed')");
  await gate.reached;
  process.kill(mainProcess(home).pid, "SIGKILL");
  assert.equal((await interrupted).error.code, "browser_gone");
  assertShows(
    (await home.cli("navigate", url)).text,
    "browser: it had ended and was started again",
    '"Alive"',
  );

  const crash = site.gate("/crashed");
  const crashed = home.json("evaluate", "fetch('/crashed')");
  await crash.reached;
  for (const { pid, type } of home.browserProcesses())
    if (type === "renderer") process.kill(pid, "SIGKILL");
  assert.equal((await crashed).error.code, "tab_crashed");
  assertShows((await home.cli("reload")).text, '"Alive"');
});

test("an idle browser closes, and then the hub ends", async (t) => {
  const home = Home.for(t);
  home.configure("idle_seconds: 1");
  await home.cli("navigate", site.page("<p>Idle"));
  const { pid } = home.hub();
  await until(() => !isRunning(pid));
  assert.equal(mainProcess(home), undefined);
});

test("a slip in the settings leaves the idle time as it was", async (t) => {
  const home = Home.for(t);
  home.configure("idle_seconds: 2");
  await home.cli("commands");
  const { pid } = home.hub();
  home.configure("idle_seconds: 2\nslip");
  await until(() => !isRunning(pid));
});

test("an unnamed session's profile goes with its client, even if the hub went first", async (t) => {
  const home = Home.for(t);
  const profiles = () =>
    readdirSync(join(home.path, "sessions")).filter((name) =>
      existsSync(join(home.path, "sessions", name, "browser-profile")),
    );
  const [first, second] = [await home.mcp(), await home.mcp()];
  for (const agent of [first, second]) await agent.do("get_url");
  await first.client.close();
  await until(() => profiles().length === 1);

  await home.cli("stop");
  await home.cli("get-url");
  assert.equal(profiles().length, 2, "its client is still there");
  await home.cli("stop");
  await kill(second.client.transport.pid);
  await home.cli("commands");
  await until(() => `${profiles()}` === "default");
});

test("a client whose binary was replaced under it can still start a hub", async (t) => {
  const home = Home.for(t);
  const command = join(home.path, "pilotfish");
  copyFileSync(BINARY, command);
  const agent = await home.connect(
    new StdioClientTransport({ command, args: ["mcp"], env: home.env }),
  );
  await agent.do("commands");
  rmSync(command);
  symlinkSync(BINARY, command);
  await home.cli("stop");
  await agent.do("commands");
});

test("every call ends at its deadline, and the next one works", async (t) => {
  const home = Home.for(t);
  const page = site.page('<button onclick="for (;;);">Hang</button>');
  await home.cli("navigate", page);
  const overdue = async (...words) => {
    // A busy machine takes over a second to get as far as a click.
    home.configure(`browser:\n  timeout_seconds: ${words[0] === "click" ? 5 : 1}`);
    const { text } = await home.cli(...words);
    home.configure("");
    assert.equal((await home.json("evaluate", "location.href")).data?.result, page, text);
    return text;
  };
  assertShows(
    await overdue("navigate", `${site.origin}/never`),
    "error timeout: no result within 1 s",
    "did not answer",
  );
  assertShows(
    await overdue("evaluate", "new Promise(() => {})"),
    "error timeout",
    "timeout_seconds",
  );
  assertShows(
    await overdue("click", "button"),
    "error timeout",
    "a script kept the page busy",
    "may have happened",
  );
  assertShows(await overdue("click", "#none"), "error not_found");
});

test("no browser, one that cannot start, and one that is forbidden", async (t) => {
  const home = Home.for(t);
  const failure = async (yaml) => {
    home.configure(`browser:\n  ${yaml}`);
    const { status, stderr } = await home.cli("navigate", site.origin);
    assert.equal(status, 1);
    return stderr;
  };
  assertShows(
    await failure("executable_path: /no/such/chrome"),
    "error no_browser:",
    "/no/such/chrome",
    "config.yaml",
  );
  const broken = script(home, "echo 'libnss3.so: cannot open shared object file' >&2; exit 127");
  assertShows(
    await failure(`executable_path: ${broken}`),
    "error launch_failed:",
    "127",
    "libnss3.so: cannot open",
  );
  home.env.HOME = home.path;
  await home.cli("stop");
  assertShows(await failure("executable_path: ~/browser.sh"), "libnss3.so: cannot open");
  assertShows(await failure("enabled: false"), "error launch_forbidden:", "browser.enabled");
  assertShows(
    (await home.cli("--tools", "foxxycode", "screenshot")).stderr,
    "error: launch browser: ",
  );

  home.configure(
    'browser:\n  enabled: true\n  headless: true\n  executable_path: ""\n  timeout_seconds: 0\n',
  );
  assert.equal((await home.cli("navigate", site.page("<p>Fine"))).status, 0);
});

test("a fault in the settings is named with its line, with or without a hub", async (t) => {
  const home = Home.for(t);
  const failure = async (yaml) => {
    home.configure(yaml);
    const { status, stderr } = await home.cli("tabs-list");
    assert.equal(status, 1);
    return stderr;
  };
  assertShows(
    await failure("browser:\n  headles: true"),
    "error bad_config:",
    "config.yaml",
    "line 2",
    "headles",
    "headless",
  );
  home.configure(
    "\uFEFF# Saved on Windows\r\nbrowser:\r\n  headless: 'true' # quoted\r\n  timeout_seconds: \"20\"\r\nscreenshot:\r\n",
  );
  assert.equal((await home.cli("tabs-list")).text, "no tabs are open");
  home.configure(Buffer.from("\uFEFFmax_tabs: 5\r\n", "utf16le"));
  assert.equal((await home.cli("tabs-list")).text, "no tabs are open");
  assertShows(await failure(Buffer.from("max_tabs: 5\n# Café", "latin1")), "line 2 is not UTF-8");
  assertShows(
    await failure("screenshot:\n  quality: 400"),
    "error bad_config:",
    "from 0 to 100",
    "line 2",
  );
  assertShows(await failure("browser:\n  headless: perhaps"), "line 2", "perhaps");
  assertShows(await failure("browser: [unclosed"), "error bad_config:", "line 1");
  assertShows(await failure("version: 2"), "reads version 1");
  assert.equal((await home.cli("stop")).text, "stopped the hub");
  assertShows(
    (await Home.for(t, { PILOTFISH_VISION: "loud" }).cli("snapshot")).stderr,
    "PILOTFISH_VISION",
    "auto, always, off",
  );
});

test("options come from a flag, else the environment, else the settings", async (t) => {
  const home = Home.for(t);
  const hasScreenshot = async (...flags) =>
    (await home.cli("keypress", "a", ...flags)).text.includes("screenshot: ");
  home.configure("defaults:\n  vision: off");
  assert.equal(await hasScreenshot(), false);
  home.env.PILOTFISH_VISION = "always";
  assert.equal(await hasScreenshot(), true);
  assert.equal(await hasScreenshot("--vision", "off"), false);
  assert.equal(await hasScreenshot(), false, "the flag is stored");
});

test("the journal has a line before a command and one after, and a command needs the first", async (t) => {
  const home = Home.for(t);
  const url = site.page("<input type=password>");
  await home.cli("navigate", url);
  await home.cli("fill", "input", "hunter2", "--timeout", "900");
  await home.cli("navigate", "http://kim:hunter2@localhost/");
  const lines = home.journal("default");
  const [, , before, ended, , refused] = lines;
  assert.deepEqual(before, {
    version: 1,
    id: ended.id,
    timestamp: before.timestamp,
    type: "type",
    title: "Filled input",
    command: "browser_fill",
    params: { selector: "input", text: "[redacted]", timeout: "900" },
  });
  assert.deepEqual(
    [ended.outcome, ended.url, refused.outcome, refused.error],
    ["done", url, "failed", "bad_url"],
  );
  assertLacks(JSON.stringify(lines), "hunter2");

  const journal = join(home.path, "sessions/default/events.jsonl");
  appendFileSync(journal, '{"torn');
  await home.cli("tabs-list");
  assert.equal(
    JSON.parse(readFileSync(journal, "utf8").split("\n").at(-3)).command,
    "browser_tabs_list",
  );

  mkdirSync(join(home.path, "sessions/blocked/events.jsonl"), { recursive: true });
  assert.equal((await home.json("--session", "blocked", "navigate", url)).error.code, "storage");
  assert.equal(existsSync(join(home.path, "sessions/blocked/browser-profile")), false);
});

test("headless: false shows a window, in which clicks land", async (t) => {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x1000x24"]);
  const [display] = await once(server.stdout, "data");
  const home = Home.for(t, { DISPLAY: `:${String(display).trim()}` });
  t.after(() => server.kill());
  home.configure("browser:\n  headless: false");
  await home.cli("navigate", site.page(`<button onclick="this.after('Clicked')">Go</button>`));
  assertShows((await home.cli("click", "button")).text, '+ "Clicked"');
  assertLacks((await home.cli("evaluate", "navigator.userAgent")).text, "Headless");
  await home.cli("tab-open", site.page(`<button onclick="this.after('Behind')">Go</button>`));
  assertShows(
    (await home.cli("click", "button", "--vision", "always")).text,
    '+ "Behind"',
    "screenshot: /",
  );
});

test("the browser asks the network for nothing that a page did not", async (t) => {
  const home = Home.for(t);
  const log = join(home.path, "net.json");
  // Every other name fails to resolve, so nothing leaves this machine whatever the browser tries.
  const rules = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE localhost'";
  home.configure(
    `browser:\n  executable_path: ${script(home, `exec chromium --log-net-log=${log} ${rules} "$@"`)}`,
  );
  await home.cli(
    "navigate",
    site.page("<form><input name=email><input type=password><textarea></textarea></form>"),
  );
  await home.cli("fill", "textarea", "Some wrods");
  // The browser's own services start in its first seconds.
  await home.cli("wait", "12000");
  await home.cli("stop");
  const urls = JSON.parse(readFileSync(log, "utf8")).events.flatMap(
    (event) => event.params?.url ?? [],
  );
  assert.ok(urls.some((url) => url.startsWith(site.origin)));
  assert.deepEqual(
    [
      ...new Set(
        urls
          .filter((url) => !url.startsWith(site.origin) && !url.startsWith(BLOCKED))
          .map((url) => url.split("?")[0]),
      ),
    ],
    [],
  );
});

test("a session that the first release stored opens whole", async (t) => {
  const home = Home.for(t);
  const stored = {
    version: 1,
    options: { vision: "off" },
    lastRef: 70,
    lastTabId: 7,
    binding: null,
    isStopped: false,
    isPaused: false,
    hasLogin: true,
    tenure: { hub: "64e9e693-9b16-4a93-be8d-052dedbc1948", tabsOutliveHub: false },
  };
  const file = join(home.path, "sessions/default/session.json");
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, JSON.stringify(stored));
  const { text } = await home.cli("tab-open", site.page("<button>Go</button>"));
  assert.match(text, /^hub: it had ended.*opened tab 8.*@e71 button/s);
  const now = JSON.parse(readFileSync(file, "utf8"));
  assert.deepEqual(
    { ...now, tenure: { ...now.tenure, hub: stored.tenure.hub } },
    { ...stored, lastRef: 71, lastTabId: 8 },
  );
});
