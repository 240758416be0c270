// The extension as a store has it, paired by a code in its side panel. TEST_STORE_EXTENSION names
// the unpacked zip; without it, the same files are written as for the zip.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { WebSocketServer } from "ws";
import { storeFaults, writeStoreExtension } from "../packaging/extension.mjs";
import { BINARY, Home, until } from "./support/rig.mjs";
import { Screen } from "./support/screen.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { UserBrowser } from "./support/user-browser.mjs";
import { WireClient } from "./support/wire-client.mjs";
import { moveUsualPort } from "./support/wire-server.mjs";

const WRONG_DIGITS = "0123-4567-89ab-cdef-0123-4567";

const [site, home, impostor] = [await startSite(), new Home(), await startImpostor()];
const stage = mkdtempSync(join(tmpdir(), "pilotfish-store-"));
const folder = process.env.TEST_STORE_EXTENSION ?? writeStoreExtension(BINARY, stage);
moveUsualPort(folder, impostor.port);
const browser = await new UserBrowser(folder).start();
let panel = await Screen.openPanel(browser);
after(async () => {
  site.close();
  impostor.close();
  await home.remove();
  await browser.remove();
  rmSync(stage, { recursive: true });
});

/** Not a hub, but it claims to know every secret. It keeps what it is sent. */
async function startImpostor() {
  const received = [];
  const server = createServer((_, response) => response.setHeader("connection", "close").end());
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (text) => {
      received.push(JSON.parse(text));
      socket.send(JSON.stringify({ type: "pair_challenge", nonce: "1", proof: "0".repeat(64) }));
      socket.send(JSON.stringify({ type: "pair_secret", masked: "0".repeat(64) }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { received, port: server.address().port, close: () => server.close() };
}

const codeFile = join(home.path, "pairing-code.json");
const newCode = async (of = home) => (await of.json("extension", "pair")).data.code;
const stored = (path) => JSON.parse(readFileSync(path, "utf8"));
const isConnected = () => panel.lists(".masthead .status", ["Connected"]);

async function enter(code) {
  await panel.shows(".pairing");
  await panel.run(() => document.querySelector(".pairing input").select());
  await panel.cdp("Input.insertText", { text: code });
  await panel.press("Pair");
}

async function isRefused(code, why) {
  await panel.run(() => document.querySelector(".pairing .error").replaceChildren());
  await enter(code);
  await panel.shows(".pairing .error", why);
}

/** Offers the hub a proof of this code, as another extension or program could. */
async function trade(code) {
  const { port } = home.hub();
  const client = await WireClient.connect(port);
  client.send({ type: "pair_hello", nonce: "n", byCode: true });
  const { nonce } = await client.take("pair_challenge");
  const statement = `pilotfish-pair-1\nextension\n${port}\nn\n${nonce}`;
  return async () => {
    const proof = createHmac("sha256", code).update(statement).digest("hex");
    client.send({ type: "pair_proof", proof });
    await client.closed;
    return client.received;
  };
}

test("before it is paired, it refuses what is not a fresh code of a hub, and obeys nobody", async () => {
  await panel.lists(".masthead .status", ["Not paired"]);
  await panel.shows(".pairing", "pilotfish extension pair");
  const code = await newCode();
  await isRefused(code.slice(0, -1), "not a whole code");
  await isRefused(`99999-${WRONG_DIGITS}`, "not a whole code");
  await isRefused(`${await closedPort()}-${WRONG_DIGITS}`, "No hub answers");
  await isRefused(`${home.hub().port}-${WRONG_DIGITS}`, "does not know this code");
  await newCode();
  await isRefused(code, "does not know this code");
  writeFileSync(codeFile, JSON.stringify({ ...stored(codeFile), expiresAt: 1 }));
  await isRefused(stored(codeFile).code, "does not know this code");

  // It has the usual port, which a copy that obeys any server would have greeted by now.
  assert.deepEqual(impostor.received, []);
  await isRefused(`${impostor.port}-${WRONG_DIGITS}`, "does not know this code");
  const [{ nonce }] = impostor.received;
  assert.deepEqual(impostor.received, [{ type: "pair_hello", nonce, byCode: true }]);
  await panel.lists(".masthead .status", ["Not paired"]);
});

test("the hub gives its secret once, masked, and only for the proof of the code", async () => {
  const code = await newCode();
  assert.equal(statSync(codeFile).mode & 0o077, 0);
  const guess = await trade(`${home.hub().port}-${WRONG_DIGITS}`);
  assert.deepEqual(await guess(), []);

  const [first, second] = [await trade(code), await trade(code)];
  const [{ masked }] = await first();
  assert.match(masked, /^[\da-f]{64}$/);
  assert.notEqual(masked, stored(join(home.path, "pairing.json")).secret);
  assert.deepEqual(await second(), []);
  await isRefused(code, "does not know this code");
});

test("one press pairs it, an agent can then use the browser, and a restart keeps that", async () => {
  const { stdout } = await home.cli("extension", "pair");
  await enter(`${stdout.match(/^ +\d+-.*$/m)[0].toUpperCase()} `);
  await isConnected();
  await panel.lists(".pairing, .notice", []);
  assert.ok(!existsSync(codeFile));
  const { secret } = stored(join(home.path, "pairing.json"));
  const forContentScripts = await panel.run(() => chrome.storage.local.get(null));
  assert.ok(!JSON.stringify(forContentScripts).includes(secret));

  await browser.stop();
  await browser.start();
  panel = await Screen.openPanel(browser);
  await isConnected();
  const run = (command, params) =>
    home.http("POST", `/v1/sessions/shop/commands/${command}?browser=extension`, params);
  await run("navigate", {
    url: site.page(`<button onclick="document.title='Bought'">Buy</button>`),
  });
  await run("click", { selector: "text=Buy" });
  await until(async () => (await browser.tabs({ title: "Bought" })).length === 1);
  await panel.shows(".card", /^Clicked/);
});

test("a hub with another secret gets nothing, until its own code is entered", async () => {
  rmSync(join(home.path, "pairing.json"));
  await browser.stopWorker();
  await panel.shows(".notice[data-fault=unproven]", "pair again below");
  await enter(await newCode());
  await isConnected();
});

test("forgetting the pairing ends the link", async () => {
  const linked = async () => (await home.http("GET", "/v1/status")).data.extensions.length;
  await until(async () => (await linked()) === 1);
  await panel.press("Settings");
  await panel.press("Forget the pairing");
  await panel.lists(".masthead .status", ["Not paired"]);
  await panel.shows(".pairing");
  await until(async () => (await linked()) === 0);
});

test("no code is made for a port that the next hub would not have", async (t) => {
  const displaced = Home.for(t, { PILOTFISH_PORT: String(impostor.port) });
  const { status, text } = await displaced.cli("extension", "pair");
  assert.notEqual(status, 0);
  assert.match(text, new RegExp(`not on its own port, ${impostor.port}`));
});

test("its files keep a store's rules, which the checkout's folder does not", () => {
  const { version } = stored("extension/manifest.json");
  assert.deepEqual(storeFaults(folder, version), []);
  assert.deepEqual(storeFaults("extension", version), ["It holds managed/manifest.json."]);
});
