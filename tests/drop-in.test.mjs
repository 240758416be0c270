// The extension under a server that is not our hub.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Home, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";
import { unpairedExtension, WireServer } from "./support/wire-server.mjs";

/** The Wolffish app repeats a failed command unless its error has words like these. */
const FINAL =
  /not permitted|invalid argument|missing required|syntax is incorrect|not found|no .* found|no (tab|window) with id/i;

async function startApp(t, options) {
  const [site, wire] = [await startSite(), await WireServer.start(options)];
  const extension = unpairedExtension(wire.port);
  const browser = await UserBrowser.for(t, extension.folder);
  t.after(async () => {
    site.close();
    extension.remove();
    await wire.close();
  });
  await wire.greeted();
  return { site, wire, browser };
}

test("it greets, pings, ignores what it cannot read, and follows the port", async (t) => {
  const { wire, browser } = await startApp(t);
  const [{ version, instanceId, browser: slug, os }] = wire.greetings;
  assert.deepEqual(
    [version, slug, os],
    [JSON.parse(readFileSync("extension/manifest.json")).version, "chromium", "Linux"],
  );
  for (const junk of [
    "{",
    "null",
    '{"type":"event","event":"other"}',
    '{"type":"event","event":"port_update"}',
  ])
    wire.send(junk);
  assert.equal((await wire.command("browser_juggle")).error, "Unknown command: browser_juggle");
  await until(() => wire.received.some(({ type }) => type === "ping"));

  const moved = await WireServer.start();
  t.after(() => moved.close());
  wire.announce("port_update", { port: moved.port });
  await moved.greeted();
  await browser.stop();
  await browser.start();
  await moved.greeted(2);
  assert.deepEqual([moved.greetings[1].instanceId, wire.greetings.length], [instanceId, 1]);
});

test("an app that asks for a reload after every greeting causes one", async (t) => {
  const { wire } = await startApp(t, { onGreeting: (app) => app.announce("extension_reload") });
  await wire.greeted(2);
  assert.deepEqual((await wire.command("browser_wait", { ms: 1500 })).data, { waited: 1500 });
  assert.equal(wire.greetings.length, 2);
});

test("no failure is worded so that the app would act twice, and there is no relay", async (t) => {
  const { site, wire, browser } = await startApp(t);
  const url = site.page(
    '<button disabled>Off</button><input oninput="this.value = 1"><select><option>a</select>',
  );
  const { tabId } = (await wire.command("browser_navigate", { url })).data;
  for (const [type, params] of [
    ["click", { selector: "button", timeout: "50" }],
    ["click", {}],
    ["click", { selector: "p:has-text(x)" }],
    ["click", { selector: "a", tabId: 1 }],
    ["set_value", { selector: "input", value: "2" }],
    ["select", { selector: "select", value: "b" }],
    ["execute_js", { code: "missing()" }],
    ["navigate", { url: `http://localhost:${await closedPort()}/` }],
    ["navigate", { url: "pairing.json" }],
  ]) {
    assert.match((await wire.command(`browser_${type}`, params)).error, FINAL, type);
  }
  assert.match((await wire.command("pilotfish_attach", { tabId })).error, /^Unknown command/);
  wire.send({ type: "cdp", tabId, message: { id: 1, method: "Runtime.enable" } });
  await wire.command("browser_tabs_list");
  assert.deepEqual(
    [wire.received.filter(({ type }) => type === "cdp"), await browser.debugged()],
    [[], []],
  );
});

test("a link's new tab joins the group, and the user's tab is never the default", async (t) => {
  const { site, wire, browser } = await startApp(t);
  const [usersUrl, target] = [site.page("The user's"), site.page("Target")];
  const users = await browser.visit(usersUrl);
  await wire.command("browser_navigate", {
    url: site.page(`<a href="${target}" target="_blank">Open</a>`),
  });
  await wire.command("browser_click", { selector: "a" });
  await until(async () => (await browser.tabs({ url: target })).length > 0);
  assert.equal(await browser.groupTitleOf((await browser.tabs({ url: target }))[0].id), "Wolffish");
  assert.deepEqual(
    [(await browser.tab(users.id)).url, await browser.groupTitleOf(users.id)],
    [usersUrl, undefined],
  );
});

test("a paired extension tells a server without the secret nothing, and does nothing for it", async (t) => {
  const wire = await WireServer.start();
  t.after(() => wire.close());
  let closes = 0;
  wire.server.on("connection", (socket) => {
    socket.on("close", () => closes++);
    socket.on("message", () => {
      if (closes % 2)
        socket.send(JSON.stringify({ type: "pair_challenge", nonce: "n", proof: "0".repeat(64) }));
      socket.send(JSON.stringify({ id: "1", type: "browser_tab_open", params: {} }));
    });
  });
  const home = Home.for(t, { PILOTFISH_PORT: String(wire.port) });
  const browser = await UserBrowser.for(t, await install(home));
  await until(() => closes >= 2);
  assert.deepEqual(new Set(wire.received.map(({ type }) => type)), new Set(["pair_hello"]));
  assert.equal((await browser.tabs()).length, 1);
  assert.equal(existsSync(join(await install(home, "--unpaired"), "pairing.json")), false);
});
