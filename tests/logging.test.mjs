// PILOTFISH_LOG, and a log that cannot be written.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startRemoteBrowser } from "./support/elsewhere.mjs";
import { assertLacks, assertShows, BINARY, Home, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const site = await startSite();
after(() => site.close());
const logOf = (home) => readFileSync(join(home.path, "hub.log"), "utf8");
const withLog = (home, level) => ({ env: { ...home.env, PILOTFISH_LOG: level } });

test("debug tells each command's course, and a running hub takes it up", async (t) => {
  const home = Home.for(t, { PILOTFISH_VISION: "off" });
  await home.cli("commands");
  assert.equal(logOf(home), "");
  await home.run(["navigate", site.page("Home")], withLog(home, "debug"));
  await home.cli("click", "#none", "--timeout", "1");
  const log = logOf(home);
  const [, id] =
    /arrived id=(\w+) command=browser_click session=default/.exec(log) ?? assert.fail(log);
  assert.match(
    log,
    new RegExp(`has its turn id=${id}.*ended id=${id} ms=\\d+ error=not_found`, "s"),
  );
  assertShows(log, "detail=debug version=", "browser started", "attached tab=");
  assertLacks(log, "devtools", "#none");
});

test("a bad value is refused, and the right ones are named", async (t) => {
  const home = Home.for(t);
  for (const words of [["get-url"], ["serve"], ["mcp"]]) {
    const { status, stdout, stderr } = await home.run(words, withLog(home, "loud"));
    assert.deepEqual([status, stdout], [1, ""]);
    assertShows(stderr, 'bad_config: PILOTFISH_LOG cannot be "loud"', "debug, protocol");
  }
});

test("pilotfish serve logs to standard error, and outlives its reader", async (t) => {
  const home = Home.for(t);
  const hub = spawn(BINARY, ["serve"], withLog(home, "debug"));
  let log = "";
  hub.stderr.on("data", (text) => (log += text));
  await once(hub.stdout, "data");
  await home.cli("commands");
  await until(() => log.includes("command=browser_commands"));
  hub.stderr.destroy();
  assert.equal((await home.cli("commands")).status, 0);
  assert.equal(home.hub().pid, hub.pid);
  assert.equal(existsSync(join(home.path, "hub.log")), false);
});

test("the log's size is bounded, and its latest lines are kept", async (t) => {
  const home = Home.for(t, { PILOTFISH_LOG: "debug" });
  const file = join(home.path, "hub.log");
  await home.cli("commands");
  appendFileSync(file, "x".repeat(4 << 20));
  await home.cli("commands");
  assert.ok(statSync(file).size < 1000);
  assertShows(logOf(home), "arrived");
  assertShows(readFileSync(`${file}.old`, "utf8"), "logging until");
});

const FORM = `<input id=key type=password oninput="console.log(value); document.title = value;
  fetch('/typed/' + value + '?' + value, {method: 'POST', body: value, headers: {authorization: value}})">
  <input id=file type=file>`;

for (const mode of ["managed", "extension", "standalone"]) {
  test(`${mode}: protocol shows the messages, and no secret`, async (t) => {
    const home = Home.for(t, { PILOTFISH_LOG: "protocol", PILOTFISH_VISION: "off" });
    home.configure(`extension: {debugger: ${mode !== "standalone"}}`);
    if (mode !== "managed") await UserBrowser.for(t, await install(home));
    await home.run(["secret", "set", "shop", "--origin", site.origin], { input: "SECRETstored" });
    const agent = await home.mcp("--browser", mode === "managed" ? mode : "extension");
    const strays = [];
    agent.client.onerror = (error) => strays.push(error);
    const url = site.route("/SECRETpath", (_request, response) =>
      response
        .writeHead(200, { "content-type": "text/html", "set-cookie": "a=SECRETcookie" })
        .end(FORM),
    );
    const named = { type: "SECRETvalue", url: "http://SECREThost", SECRETname: "1" };
    const content = btoa("SECRETfile");
    await agent.do("navigate", { url: `${url}?SECRETquery#SECRETpart` });
    await agent.do("fill", { selector: "#key", text: "{{secret:shop}}" });
    await agent.do("fill", { selector: "#key", text: "SECRETfilled" });
    await agent.do("type", { selector: "#key", text: "QЖ" });
    await agent.do("keypress", { key: "Q" });
    await agent.do("cookies_set", { url, name: "SECRETname", value: "SECRETset" });
    await agent.do("cookies_get", { domain: "localhost" });
    await agent.do("storage_set", { type: "local", data: named });
    await agent.do("storage_get", { type: "local" });
    await agent.do("file_upload", { selector: "#file", files: [{ name: "SECRET.txt", content }] });
    await agent.do("evaluate", { expression: `(${JSON.stringify(named)})` });
    await agent.fails("script_error", "evaluate", { expression: "throw 'SECRETthrown'" });

    const log = logOf(home);
    assert.match(
      log,
      mode === "standalone"
        ? /extension > .*type=browser_type/
        : /devtools > .*method=Input.dispatchKeyEvent/,
    );
    assertShows(log, `params.url=${site.origin}`);
    assert.doesNotMatch(log, /SECRET|secrethost|Ж|\bQ\b|KeyQ|[kK]ey(Code)?=|\b[\da-f]{64}\b/);
    assertLacks(log, content, home.hub().token, home.userKey());
    if (mode !== "managed") assertShows(log, "type=pair_proof\n", "extension connected");
    assert.deepEqual(strays, []);
  });
}

test("a remote browser's credentials stay out of the log", async (t) => {
  const home = Home.for(t, { PILOTFISH_LOG: "protocol" });
  const remote = await startRemoteBrowser(site.page("Theirs"));
  t.after(() => remote.remove());
  const address = `${remote.socketUrl.replace("//", "//kim:SECRET@")}?token=SECRET`;
  const flags = ["--browser", address, "--browser-header", "X-Key: SECRET"];
  const { status, text } = await home.cli("navigate", site.page("Ours"), ...flags);
  assert.equal(status, 0, text);
  assertShows(logOf(home), "method=Page.navigate");
  assertLacks(logOf(home), "SECRET", btoa("kim:SECRET"), new URL(remote.socketUrl).pathname);
});

const UNWRITABLE = {
  "on a full disk": (file) => symlinkSync("/dev/full", file),
  "that cannot be opened": (file) => mkdirSync(file),
};

for (const [kind, spoil] of Object.entries(UNWRITABLE)) {
  test(`with a log ${kind}, a command finishes or fails with storage`, {
    skip: !existsSync("/dev/full"),
  }, async (t) => {
    const home = Home.for(t, { PILOTFISH_VISION: "off" });
    spoil(join(home.path, "hub.log"));
    const [agent, gate] = [await home.mcp("--session", "test"), site.gate("/held")];
    await agent.do("commands");
    const { pid } = home.hub();
    const [journal, aside] = ["events.jsonl", "aside"].map((name) =>
      join(home.path, "sessions/test", name),
    );
    const running = agent.do("navigate", { url: gate.url });
    await gate.reached;
    renameSync(journal, aside);
    mkdirSync(journal);
    gate.open("Arrived");
    assertShows(await running, "Arrived");
    await agent.fails("storage", "reload");
    rmdirSync(journal);
    assert.equal(
      (await home.run(["reload", "--session", "test"], withLog(home, "protocol"))).status,
      0,
    );
    assert.equal(home.hub().pid, pid);
  });
}
