// Upgrades, and browsers that are older than the guards. tests/long/confined.test.mjs has the
// machines that take a namespace to imitate.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { useVersion } from "./support/older-browser.mjs";
import { assertLacks, assertShows, BINARY, Home, isRunning, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const site = await startSite();
after(() => site.close());
const page = site.page("<h1>Kept</h1>");

const OLDER = "hub: it is an older Pilotfish";
/** How each kind of hub describes itself in hub.json, which is all that a client knows of it. */
const KINDS = {
  "an earlier version": ({ build }) => ({ build: { ...build, version: "0.0.9", id: "0" } }),
  "the first release": () => ({ build: undefined, onDemand: undefined }),
};

function relabel(home, kind) {
  const hub = home.hub();
  writeFileSync(join(home.path, "hub.json"), JSON.stringify({ ...hub, ...kind(hub) }));
  return hub.pid;
}

for (const [name, kind] of Object.entries(KINDS)) {
  test(`a hub of ${name} stays while it is in use, and is then replaced once`, async (t) => {
    const home = Home.for(t, { PILOTFISH_VISION: "off" });
    await home.cli("navigate", page);
    const older = relabel(home, kind);

    const { status, stdout, stderr } = await home.cli("snapshot");
    assert.equal(status, 0);
    assertShows(stdout, "Kept");
    assertShows(stderr, OLDER, "It is in use", "pilotfish stop");
    assert.equal(stderr.split(OLDER).length, 2);
    const agent = await home.mcp("--session", "default");
    assertShows(await agent.do("snapshot"), "Kept", OLDER);
    assertLacks(await agent.do("close"), OLDER);
    assert.equal(home.hub().pid, older);

    const callers = await Promise.all([1, 2, 3].map(() => home.cli("sessions")));
    for (const { status, stdout, stderr } of callers) {
      assert.deepEqual([status, stderr], [0, ""]);
      assertShows(stdout, "default");
    }
    const newer = home.hub().pid;
    assert.notEqual(newer, older);
    await until(() => !isRunning(older));
    assertLacks(await agent.do("close"), OLDER);
    assert.equal(home.hub().pid, newer);
  });

  test(`a hub of ${name} that was started by hand is left running`, async (t) => {
    const home = Home.for(t);
    const hub = spawn(BINARY, ["serve"], { env: home.env, stdio: ["ignore", "pipe", "ignore"] });
    await once(hub.stdout, "data");
    relabel(home, kind);
    assertShows((await home.cli("sessions")).stderr, OLDER, "started by hand");
    assert.equal(home.hub().pid, hub.pid);
  });
}

test("a newer hub is not replaced", async (t) => {
  const home = Home.for(t);
  await home.cli("sessions");
  const later = [{ version: "99.0.0", date: 1 }, { date: 2 ** 40 }];
  for (const difference of later) {
    const { build } = home.hub();
    const pid = relabel(home, () => ({ build: { ...build, id: "0", ...difference } }));
    assert.equal((await home.cli("sessions")).stderr, "");
    assert.equal(
      relabel(home, () => ({ build })),
      pid,
    );
  }
});

test("the extension finds the hub that has replaced its own", async (t) => {
  const home = Home.for(t, { PILOTFISH_PORT: String(await closedPort()), PILOTFISH_VISION: "off" });
  await home.cli("sessions");
  await UserBrowser.for(t, await install(home));
  await until(async () => (await home.http("GET", "/v1/status")).data.extensions.length === 1);
  const older = relabel(home, KINDS["an earlier version"]);
  assertShows((await home.cli("--browser", "extension", "navigate", page)).text, "Kept");
  assert.notEqual(home.hub().pid, older);
});

test("a browser before 146 refuses what its host rules would not cover", async (t) => {
  const [home, other] = [Home.for(t, { PILOTFISH_VISION: "off" }), await startSite()];
  t.after(() => other.close());
  useVersion(home, 145);
  const rule = ["--block-host", `localhost:${other.port}`];
  const url = site.page(`<h1>Leaky</h1><script src="${other.origin}/script"></script>`);
  const refusal = ["error host_rules_unsupported", "version 146"];

  const ephemeral = await home.cli("--session", "a", "--ephemeral", ...rule, "navigate", url);
  assertShows(ephemeral.text, ...refusal);

  const agent = await home.mcp("--session", "b");
  await agent.do("window_open", { url: page, incognito: true });
  assertShows((await home.cli("--session", "b", ...rule, "navigate", url)).text, ...refusal);
  await agent.do("close");

  assertShows(await agent.do("navigate", { url }), "Leaky");
  assertShows((await agent.call("window_open", { url, incognito: true })).text, ...refusal);
  assert.deepEqual(other.requests, []);
});

test("Command with an arrow or Backspace edits, as on macOS", async (t) => {
  const agent = await Home.for(t, { PILOTFISH_VISION: "off" }).mcp();
  await agent.do("navigate", { url: site.page("<textarea id=t autofocus>one\ntwo</textarea>") });
  await agent.do("click", { selector: "#t" });
  for (const [key, expected] of [
    ["Meta+ArrowUp", ["one\ntwo", 0, 0]],
    ["Shift+Meta+ArrowRight", ["one\ntwo", 0, 3]],
    ["Meta+ArrowDown", ["one\ntwo", 7, 7]],
    ["Meta+Backspace", ["one\n", 4, 4]],
  ]) {
    await agent.do("keypress", { key });
    assert.deepEqual(await agent.value("[t.value, t.selectionStart, t.selectionEnd]"), expected);
  }
});
