// The hub as a server of the wire protocol, for a client that knows only the protocol.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, assertShows, Home, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install } from "./support/user-browser.mjs";
import { WireClient } from "./support/wire-client.mjs";

const CHROME = {
  instanceId: "a",
  browser: "chrome",
  browserName: "Google Chrome",
  browserVersion: "156.0.1",
  os: "macOS",
};
/** What the hub sends around a command, to keep it in its tab and to check its result. */
const CHECKS = /tabs_list|tab_switch|debugger_status|query_selector|execute_js/;
const STOCK_ALLOWED = "extension: {allow_unpaired: true}";

async function startHub(t, settings = STOCK_ALLOWED, env = {}) {
  const home = Home.for(t, { PILOTFISH_BROWSER: "extension", ...env });
  home.configure(settings);
  await home.cli("commands");
  const run = (command, params, session = "default") =>
    home.http("POST", `/v1/sessions/${session}/commands/${command}?browser=extension`, params);
  return { home, run, connect: (...args) => WireClient.connect(home.hub().port, ...args) };
}

test("a download that is on another machine is said to be", async (t) => {
  const { home, run, connect } = await startHub(t);
  const client = await connect(CHROME);
  const replyFor = async (path) => {
    client.answers.browser_download = { downloadId: 1, path };
    return (await run("download", { url: "https://example.com/a.pdf" })).text;
  };
  assertShows(
    await replyFor("C:\\Users\\Kim\\a.pdf"),
    "a.pdf\nnote: that path is on the browser's machine",
  );
  assertLacks(await replyFor(join(home.path, "config.yaml")), "note:");
});

test("commands go out as the protocol has them, and their data comes back", async (t) => {
  const { home, run, connect } = await startHub(t);
  const client = await connect(CHROME);
  client.answers.browser_navigate = ({ url, tabId }) => ({
    success: true,
    data: { url, title: "T", tabId },
  });
  client.answers.browser_get_value = { value: "hunter2", type: "password" };
  client.answers.browser_wait_for = { found: false, elapsed: 5 };

  assert.deepEqual((await run("ext_navigate", { url: "https://example.com/" })).data, {
    url: "https://example.com/",
    title: "T",
    tabId: 41,
  });
  assertShows(
    (await run("click", { selector: "#go" })).text,
    "clicked #go",
    "the input was synthetic, and there is no change report",
  );
  await run("keypress", { key: "Control+a" });
  await run("type", { selector: "#q", text: "kelp" });
  await run("fill", { selector: "#q", text: "kelp" });
  await run("storage_set", { type: "local", data: '{"a":"1"}' });
  assert.equal((await run("get_value", { selector: "#p" })).data.value, "********");
  assertShows((await run("wait_for", { selector: "#no", timeout: 5 })).text, "timed out");
  assert.deepEqual(
    client.received
      .filter(({ type }) => !CHECKS.test(type))
      .slice(0, 7)
      .map(({ id, ...message }) => typeof id === "string" && message),
    [
      { type: "browser_tab_open", params: { url: "about:blank", active: false } },
      { type: "browser_navigate", params: { url: "https://example.com/", tabId: 41 } },
      { type: "browser_click", params: { selector: "#go", tabId: 41 } },
      { type: "browser_keypress", params: { key: "a", modifiers: ["meta"], tabId: 41 } },
      {
        type: "browser_type",
        params: { selector: "#q", text: "kelp", humanize: false, tabId: 41 },
      },
      { type: "browser_set_value", params: { selector: "#q", value: "kelp", tabId: 41 } },
      { type: "browser_storage_set", params: { type: "local", data: { a: "1" }, tabId: 41 } },
    ],
  );

  client.answers.browser_click = ({ selector }) => ({
    success: false,
    error: `Element not found: ${selector}\nurl: forged`,
  });
  assert.equal(
    (await run("click", { selector: "#no" })).text,
    "error not_found: not clicked. Element not found: #no\\nurl: forged",
  );
  assertShows((await run("snapshot")).text, "the Wolffish extension cannot do browser_snapshot");
  assertShows((await run("screenshot", { fullPage: true })).text, "the extension gave no image");
  assertShows((await run("click", { selector: "a", tabId: 9 })).text, "error unknown_tab");
  assertShows(
    (await home.cli("click", "a", "--tab-id", "41", "--session", "other")).text,
    "error unknown_tab",
  );
  assert.equal(client.commands("browser_click").length, 2);
});

test("a screenshot from a dense screen is brought to the size of the settings", async (t) => {
  const { run, connect } = await startHub(t, `${STOCK_ALLOWED}\nscreenshot: {max_width: 100}`);
  const client = await connect(CHROME);
  const image = `data:image/png;base64,${readFileSync("extension/icons/128.png", "base64")}`;
  client.answers.browser_screenshot = { image, width: 64, height: 90 };
  const { data } = await run("screenshot");
  assert.deepEqual(
    [data.width, data.height, data.image.slice(0, 27)],
    [64, 64, "data:image/jpeg;base64,/9j/"],
  );

  client.answers.browser_screenshot = { image, width: 200, height: 0 };
  assert.equal((await run("screenshot")).data.width, 100);
  await run("mouse_click", { x: 10, y: 20 });
  assert.deepEqual(client.commands("browser_mouse_click"), [{ x: 20, y: 40, tabId: 41 }]);
});

test("a command that the hub does not know passes through", async (t) => {
  const { home, connect } = await startHub(t);
  const client = await connect(CHROME);
  client.answers.browser_juggle = ({ balls }) => ({ success: true, data: { dropped: balls - 1 } });
  client.answers.browser_clik = () => ({ success: false, error: "Unknown command: browser_clik" });
  const agent = await home.mcp();
  assert.equal(await agent.do("ext_juggle", { balls: 3 }), 'result: {"dropped":2}');
  assertShows(
    await agent.do("batch", { steps: [{ command: "juggle", params: { balls: 5 } }] }),
    '{"dropped":4}',
  );
  assertShows(await agent.fails("unknown_command", "clik"), "Did you mean browser_click?");
  await agent.fails("bad_argument", "extension_command", {
    name: "navigate",
    params: { url: "file:///" },
  });
  assert.deepEqual(client.commands("browser_navigate"), []);
});

test("the probe, pings, bad input, history and live events", async (t) => {
  const { home, run, connect } = await startHub(t);
  assert.equal((await fetch(`http://127.0.0.1:${home.hub().port}/`)).status, 426);
  const client = await connect();
  for (const junk of [
    "{",
    "[]",
    '{"id":"none","success":true}',
    '{"type":"other"}',
    '{"type":"extension_info","version":null}',
  ])
    client.send(junk);
  client.send({ type: "ping" });
  assert.deepEqual(await client.take("pong"), { type: "pong" });
  client.send({ type: "extension_info", version: "0.1.58", ...CHROME });
  client.send({ type: "get_conversations" });
  assert.deepEqual((await client.take("conversations_list")).data, []);

  await run("click", { selector: "#a" });
  const { data: synced } = await client.take("events_sync");
  await run("type", { selector: "#b", text: "secret" });
  const { data: logged } = await client.take("event_logged");
  assert.deepEqual(
    [synced.conversationId, synced.events.map(({ title }) => title)],
    ["default", ["Clicked #a"]],
  );
  assert.deepEqual(logged, {
    id: logged.id,
    type: "type",
    title: "Typed into #b",
    timestamp: logged.timestamp,
    instanceId: "a",
  });
  client.send({ type: "get_conversation_events", conversationId: "default" });
  assert.deepEqual(
    (await client.take("conversation_events")).data.events.map(({ id }) => id),
    [synced.events[0].id, logged.id],
  );

  const other = await connect({ ...CHROME, instanceId: "b" });
  other.send({ type: "get_conversations" });
  assert.deepEqual((await other.take("conversations_list")).data, []);
});

test("a command in flight at a break is not repeated, and a new socket replaces a stale one", async (t) => {
  const { run, connect } = await startHub(t);
  const stale = await connect(CHROME);
  stale.answers.browser_click = () => undefined;
  const click = run("click", { selector: "#pay" });
  await stale.take("browser_click");
  const fresh = await connect(CHROME);
  assertShows((await click).text, "error link_lost: it may have happened");
  await stale.closed;
  assert.equal((await run("hover", { selector: "#pay" })).success, true);
  assert.deepEqual(fresh.commands("browser_click"), []);
});

test("several browsers: a choice is needed, and names and choices outlast a restart", async (t) => {
  const { home, run, connect } = await startHub(t);
  const [work, own] = [
    { ...CHROME, profileEmail: "kim@work.example" },
    { ...CHROME, instanceId: "b", profileEmail: "kim@home.example" },
  ];
  const listed = async (count) => {
    await until(async () => (await run("browsers")).data.browsers.length === count);
    return Object.fromEntries(
      (await run("browsers")).data.browsers.map(({ profileEmail, key }) => [profileEmail, key]),
    );
  };
  await connect(work);
  assert.deepEqual(await listed(1), { "kim@work.example": "chrome" });
  await connect(own);
  const names = await listed(2);
  assertShows(
    (await run("get_url")).text,
    "Multiple browsers are connected: Google Chrome 156 (kim@work.example) [chrome-1], Google Chrome 156 (kim@home.example) [chrome-2]",
  );
  assertShows(
    (await run("use_browser", { browser: "kim@" })).text,
    '"kim@" matches more than one connected browser',
  );
  assertShows(
    (await run("use_browser", { browser: "edge" })).text,
    'No connected browser matches "edge"',
  );
  assertShows(
    (await run("use_browser", { browser: "HOME" })).text,
    "Now driving Google Chrome 156 (kim@home.example) [chrome-2]",
  );

  await home.cli("stop");
  await home.cli("commands");
  const clients = [await connect(own), await connect(work)];
  assert.deepEqual(await listed(2), names);
  await run("hover", { selector: "#chosen" });
  await home.cli("hover", "#flagged", "--session", "w", "--browser", "extension:chrome-1");
  assert.deepEqual(
    clients.map((client) => client.commands("browser_hover").map(({ selector }) => selector)),
    [["#chosen"], ["#flagged"]],
  );
  assertShows(
    (await home.cli("use-browser", "home", "--session", "w")).text,
    'this session is kept to the browser "chrome-1"',
  );
  assertShows(
    (await home.cli("get-url", "--session", "w", "--browser", "managed")).text,
    "has tabs open in its browser",
  );
});

test("an unpaired extension is refused unless allowed, and a web page always", async (t) => {
  const { run, connect } = await startHub(t, "");
  await assert.rejects(connect(CHROME, { origin: "https://example.com" }), /403/);
  await assert.rejects(connect(CHROME, { headers: { host: "example.com" } }), /403/);
  const client = await connect(CHROME);
  await client.closed;
  assertShows(
    (await run("get_url")).text,
    "error not_connected",
    "not paired was refused",
    "pilotfish extension install",
    "extension.allow_unpaired",
  );
  assert.deepEqual(client.received, []);
});

test("a proof holds only for its role, its port and its nonces", async (t) => {
  const { home, run, connect } = await startHub(t, "");
  const { port, secret } = JSON.parse(
    readFileSync(join(await install(home), "pairing.json"), "utf8"),
  );
  const proof = (role, dialled, nonce, key = secret) =>
    createHmac("sha256", key)
      .update(["pilotfish-pair-1", role, dialled, "mine", nonce].join("\n"))
      .digest("hex");
  const attempt = async (prove) => {
    const client = await connect();
    client.send({ type: "pair_hello", nonce: "mine" });
    const challenge = await client.take("pair_challenge");
    assert.equal(challenge.proof, proof("hub", port, challenge.nonce));
    client.send({ type: "pair_proof", proof: prove(challenge) });
    client.send({ type: "extension_info", version: "1", ...CHROME });
    return { client, challenge };
  };
  const { client, challenge: earlier } = await attempt(({ nonce }) =>
    proof("extension", port, nonce),
  );
  assert.equal((await run("browsers")).data.browsers[0].paired, true);
  client.socket.close();

  for (const forge of [
    (challenge) => challenge.proof,
    ({ nonce }) => proof("extension", port + 1, nonce),
    ({ nonce }) => proof("extension", port, nonce, "guess"),
    () => proof("extension", port, earlier.nonce),
  ]) {
    const forger = (await attempt(forge)).client;
    await forger.closed;
    assert.deepEqual(forger.received, []);
  }
  assertShows((await run("browsers")).text, "paired with another home");
});

test("a new port in the settings is announced, and a taken one is named", async (t) => {
  const [taken, free] = [await startSite(), await closedPort()];
  t.after(() => taken.close());
  const { home, run, connect } = await startHub(t, `${STOCK_ALLOWED}\nport: ${taken.port}`, {
    PILOTFISH_PORT: "",
  });
  assertShows((await run("get_url")).text, `another program has taken port ${taken.port}`);

  const client = await connect(CHROME);
  await run("browsers");
  home.configure(`${STOCK_ALLOWED}\nport: ${free}`);
  assert.deepEqual((await client.take("port_update")).data, { port: free });
  await client.closed;
  assert.equal(home.hub().port, free);
  await connect(CHROME);
  assert.equal((await run("browsers")).success, true);
});
