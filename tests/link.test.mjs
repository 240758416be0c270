// Installing the extension, and its link to the hub through thick and thin.

import assert from "node:assert/strict";
import { appendFileSync, chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, assertShows, Home, isRunning, refOf, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, QUIET_FLAGS, UserBrowser } from "./support/user-browser.mjs";

const COUNTER = '<button onclick="this.nextSibling.textContent++">Add</button><p>0</p>';

async function startHome(t, settings = "") {
  const [site, port] = [await startSite(), await closedPort()];
  const home = Home.for(t, { PILOTFISH_PORT: "", PILOTFISH_BROWSER: "extension" });
  home.configure(`port: ${port}\n${settings}`);
  t.after(() => site.close());
  return { site, home, port };
}

test("install writes a paired folder that only its owner can read, and prints the steps", async (t) => {
  const { home, port } = await startHome(t);
  const { text } = await home.cli("extension", "install");
  const folder = join(home.path, "extension");
  assertShows(text, "chrome://extensions", "Developer mode", "Load unpacked", folder);
  const pairing = JSON.parse(readFileSync(join(folder, "pairing.json"), "utf8"));
  assert.deepEqual(
    [pairing.port, pairing.secret.length, statSync(join(folder, "pairing.json")).mode & 0o077],
    [port, 64, 0],
  );
  assertLacks(text, pairing.secret);
  writeFileSync(join(home.path, "manifest.json"), "{}");
  assertShows(
    (await home.cli("extension", "install", "--to", home.path)).text,
    "holds another extension",
  );
});

test("the hub refreshes its own folder and reloads it once, and leaves a fork alone", async (t) => {
  const { home } = await startHome(t);
  const [own, fork] = [await install(home), await install(home, "--to", join(home.path, "fork"))];
  const manifest = JSON.parse(readFileSync(join(own, "manifest.json"), "utf8"));
  for (const folder of [own, fork])
    writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...manifest, version: "0.0.1" }));
  await UserBrowser.for(t, own);
  assert.deepEqual(
    (await home.json("browsers")).data.browsers.map(({ extensionVersion }) => extensionVersion),
    [manifest.version],
  );
  assert.match(readFileSync(join(fork, "manifest.json"), "utf8"), /0\.0\.1/);
});

test("a fork's own command works after extension reload, in the session's tab", async (t) => {
  const { site, home } = await startHome(t);
  const fork = await install(home, "--to", join(home.path, "fork"));
  await UserBrowser.for(t, fork);
  const agent = await home.mcp();
  await agent.do("navigate", { url: site.page("<title>Forked</title>") });
  await agent.fails("unknown_command", "shout");
  appendFileSync(
    join(fork, "worker/commands/reading.js"),
    "commands.browser_shout = async (call) => (await placeOf(await call.tabId())).title + call.params.text('end');",
  );
  assertShows((await home.cli("extension", "reload")).text, "reloaded the extension in Chromium");
  assert.match(await agent.do("shout", { end: "!" }), /^extension: .*\nresult: "Forked!"$/);

  const tool = "{name: ext_shout, description: Shout it., parameters: {end: {type: string}}}";
  writeFileSync(join(home.path, "SKILL.md"), `---\nname: fork\ntools: [${tool}]\n---`);
  const { tools } = await agent.client.listTools();
  assert.equal(tools.find(({ name }) => name === "browser_shout").description, "Shout it.");
  assert.equal(await agent.do("shout", { end: 2 }), 'result: "Forked2"');
  assertShows(await agent.fails("bad_argument", "shout"), "end is required");
});

test("tabs and refs outlast a stopped worker, and tabs a new hub and a new port", async (t) => {
  const { site, home } = await startHome(t);
  const browser = await UserBrowser.for(t, await install(home, "--to", join(home.path, "copy")));
  const agent = await home.mcp();
  const selector = refOf(await agent.do("navigate", { url: site.page(COUNTER) }), 'button "Add"');
  await agent.do("tab_open");
  await agent.do("tab_switch", {
    tabId: Number(
      /tab (\d+)/.exec(await agent.do("tabs_list").then((text) => text.split("\n")[1]))[1],
    ),
  });
  const connectedAt = async () => (await home.json("browsers")).data.browsers[0].connectedAt;
  const reconnected = async (cause) => {
    const before = await connectedAt();
    await cause();
    await until(async () => (await connectedAt()) !== before);
  };

  await reconnected(() => browser.stopWorker());
  assertShows(await agent.do("click", { selector }), '"1"');

  await home.cli("stop");
  assert.deepEqual(await browser.debugged(), []);
  assertShows(await agent.do("click", { selector: "button" }), '"2"');

  const { pid } = home.hub();
  process.kill(pid, "SIGKILL");
  await until(async () => !isRunning(pid) && (await browser.debugged()).length === 0);
  assertShows(await agent.do("click", { selector: "button" }), '"3"');

  const port = await closedPort();
  home.configure(`port: ${port}`);
  await until(() => home.hub().port === port);
  assertShows(await agent.do("click", { selector: "button" }), '"4"');
});

test("a click that is cut off is not repeated, and a restarted browser is found again", async (t) => {
  const { site, home } = await startHome(t);
  const browser = await UserBrowser.for(t, await install(home));
  const [agent, gate] = [await home.mcp(), site.gate("/pay")];
  await agent.do("navigate", { url: site.page('<button onclick="fetch(`/pay`)">Pay</button>') });
  const click = agent.fails("link_lost", "click", { selector: "button" });
  await gate.reached;
  await browser.stopWorker();
  assertShows(await click, "it may have happened");
  assertShows(await agent.do("snapshot"), 'button "Pay"');
  assert.equal(site.requests.filter(({ path }) => path === "/pay").length, 1);

  await browser.stop();
  await browser.start();
  assert.match(
    await agent.do("navigate", { url: site.page("Again") }),
    /^extension: .*\ntab: \d+ closed; no tabs are open\nnavigated/,
  );
});

test("two profiles keep their names and sessions, and neither stands in for the other", async (t) => {
  const { site, home } = await startHome(t);
  const folder = await install(home);
  const url = site.page("<script>document.write(localStorage.who ??= location.hash)</script>");
  const who = async (session, ...flags) =>
    (await home.cli("navigate", `${url}#${session}`, "--session", session, ...flags)).text;
  const first = await UserBrowser.for(t, folder);
  assertShows(await who("a"), '"#a"');
  const second = await UserBrowser.for(t, folder);
  assertShows(await who("b", "--browser", "extension:chromium-2"), '"#b"');
  assertShows(await who("c"), "error ambiguous_browser", "[chromium-1]", "[chromium-2]");

  await Promise.all([home.cli("stop"), first.stop(), second.stop()]);
  await second.start();
  assertShows(await who("a"), "error not_connected", "this session's browser [chromium-1]");
  await first.start();
  assertShows(
    (await who("a")) + (await who("b")) + (await who("d", "--browser", "extension:chromium-1")),
    '"#a"',
    '"#b"',
  );
  assertLacks(await who("d"), '"#d"');
});

test("launch_browser starts the user's browser, which outlives the hub", async (t) => {
  const { home, port } = await startHome(t);
  const [script, pidFile] = ["my-chromium", "pid"].map((name) => join(home.path, name));
  const flags = [
    ...QUIET_FLAGS,
    "--headless",
    `--user-data-dir=${home.path}/user`,
    `--load-extension=${await install(home)}`,
  ];
  writeFileSync(
    script,
    `#!/bin/sh\necho $$ > ${pidFile}\nexec chromium ${flags.join(" ")} about:blank`,
  );
  chmodSync(script, 0o755);
  home.configure(`port: ${port}\nbrowser: {executable_path: ${script}}`);
  const { text } = await home.cli("launch-browser");
  const pid = Number(readFileSync(pidFile, "utf8"));
  await home.cli("stop");
  const hasOutlived = isRunning(pid);
  process.kill(pid);
  assertShows(text, "my-chromium; connected:\nChromium");
  assert.ok(hasOutlived);
});
