// The real side panel, opened from the toolbar: under the hub, under the Wolffish app, and offline.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Home, until } from "./support/rig.mjs";
import { Screen } from "./support/screen.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";
import { WireClient } from "./support/wire-client.mjs";
import { unpairedExtension, WireServer } from "./support/wire-server.mjs";

const MARKUP = '<img src=x onerror="document.title=`pwned`">';

const [site, home] = [await startSite(), new Home({ PILOTFISH_APPROVE: "user" })];
const browser = await new UserBrowser(await install(home)).start();
let panel = await Screen.openPanel(browser);
after(async () => {
  site.close();
  await home.remove();
  await browser.remove();
});

const run = (session, command, params) =>
  home.http("POST", `/v1/sessions/${session}/commands/${command}?browser=extension`, params);
const badge = () => browser.within("/worker/main.js", () => chrome.action.getBadgeText({}));
const shop = site.page(`<title>Shop</title><button id="buy" onclick="
  document.querySelector('p').textContent = this.dataset.text; console.error('Out of stock')"
  data-text='${MARKUP}'>Buy</button><p></p>`);

/** Node.js 18 closes no server while the extension keeps its probe's connection open. */
async function startServer() {
  const wire = await WireServer.start();
  wire.server.once("connection", (_, { socket: { server } }) =>
    server.prependListener("request", (_, response) => response.setHeader("connection", "close")),
  );
  wire.server.on("connection", (_, { socket }) => socket.server.closeIdleConnections());
  return wire;
}

test("it shows the link, and then each command as it runs, with its outcome and picture", async () => {
  await panel.lists(".masthead .status", ["Connected"]);
  await panel.shows(".address", new RegExp(`^v\\d.* · :${home.hub().port}$`));
  await panel.shows(".empty", "No sessions yet");
  await panel.lists(".unpaired", []);

  await run("shop", "navigate", { url: shop });
  await panel.shows(".card", new RegExp(`^Navigated to ${shop} Done .* \\d.* (ms|sec)`));
  await run("shop", "click", { selector: "#buy" });
  await panel.shows(".card .added, .card .changed", "<img src=x");
  assert.equal(await panel.imageWidth(".card:first-child .picture img"), 320);
  await panel.press("Console (1)");
  await panel.shows(".console pre", "Out of stock");
  await panel.press("", ".card:first-child .picture");
  await until(async () => (await panel.imageWidth("dialog img")) > 320);
  await panel.key("Escape");
  await panel.lists("dialog", []);

  const failing = run("shop", "click", { selector: "#gone", timeout: 100 });
  await panel.shows(".card", /^Failed: Click #gone .*#gone/);
  assert.equal((await failing).error.code, "not_found");
  assert.equal(await panel.run(() => document.title), "Pilotfish");
});

test("another session's events stay out of the open feed, and the keyboard reaches both", async () => {
  await home.http("POST", "/v1/sessions/managed/commands/commands");
  await run("news", "navigate", { url: site.page("News") });
  await run("shop", "get_url");
  await panel.lists(".card .action", ["Read the address", "Click", "Clicked", "Navigated to"]);

  await panel.key("Escape");
  await panel.lists(".session .name", ["shop", "news"]);
  await panel.shows(".session", /4 actions/);
  await panel.key("ArrowDown");
  await panel.key("Enter");
  await panel.lists(".card .action", ["Navigated to"]);
  await panel.press("Back");
  await panel.press("shop", ".session");
});

test("Pause holds a command, Resume lets it go, and Stop cancels and refuses", async () => {
  await panel.press("Pause");
  await panel.shows(".session-header", "Paused");
  const held = run("shop", "navigate", { url: site.route("/held", "Held") });
  await panel.shows(".card", /^Waiting: Navigate to .*held/);
  assert.ok(!site.requests.some(({ path }) => path === "/held"));
  await panel.press("Resume");
  assert.equal((await held).success, true);

  const waiting = run("shop", "wait_for", { selector: "#never", timeout: 25_000 });
  await panel.shows(".card", /^Running: Wait for #never/);
  await panel.press("Stop");
  assert.equal((await waiting).error.code, "stopped");
  assert.equal((await run("shop", "get_url")).error.code, "stopped");
  await panel.shows(".session-header", "refused until you resume");
  await panel.press("Resume");
  await panel.shows(".session-header", "Pause");
  assert.equal((await run("shop", "get_url")).success, true);
});

test("a question puts a badge on the toolbar, and the panel's buttons answer it", async () => {
  await panel.close();
  const denied = run("shop", "evaluate", { expression: "fetch('/denied') // \u202e" });
  await until(async () => (await badge()) === "1");

  // What a page could do if it took over our content script.
  const [tab] = await browser.tabs({ url: `${site.origin}/held` });
  const overheard = await browser.within(
    "/worker/main.js",
    async (tabId) => {
      const func = () =>
        new Promise((resolve) => {
          const port = chrome.runtime.connect({ name: "panel" });
          port.postMessage({ id: 1, ask: "standing", session: "shop", standing: "stopped" });
          port.onMessage.addListener(resolve);
          port.onDisconnect.addListener(() => resolve("nothing"));
        });
      return (await chrome.scripting.executeScript({ target: { tabId }, func }))[0].result;
    },
    tab.id,
  );
  assert.equal(overheard, "nothing");

  panel = await Screen.openPanel(browser);
  await panel.shows(
    ".question",
    / shop .*run a script.*localhost.*fetch\('\/denied'\) \/\/ \\u\{202e}/,
  );
  await panel.shows(".session-header", "shop Needs you");
  await panel.press("Deny");
  assert.equal((await denied).error.code, "denied");
  assert.ok(!site.requests.some(({ path }) => path === "/denied"));
  await until(async () => (await badge()) === "");

  const allowed = run("shop", "evaluate", { expression: "6 * 7" });
  await panel.press("Allow once");
  assert.match((await allowed).text, /42/);

  const reading = () => run("shop", "storage_get", { type: "local" });
  const first = reading();
  await panel.press("Always on this site");
  assert.deepEqual([(await first).success, (await reading()).success], [true, true]);

  const handedOver = run("shop", "ask_user", { message: `Log in ${MARKUP}` });
  await panel.lists(".question blockquote", [`Log in ${MARKUP}`]);
  await panel.press("I'm done");
  assert.equal((await handedOver).success, true);
});

test("another profile's panel has none of it, and an unpaired extension has no controls", async (t) => {
  const stop = {
    type: "watch",
    message: { id: 1, ask: "standing", session: "shop", standing: "stopped" },
  };
  home.configure("extension: {allow_unpaired: true}");
  const unpaired = await WireClient.connect(home.hub().port, { instanceId: "a" });
  for (const message of [{ type: "watch_begin" }, stop, { type: "ping" }]) unpaired.send(message);
  await unpaired.take("pong");

  const other = await Screen.openPanel(await UserBrowser.for(t, browser.extension));
  await other.lists(".masthead .status", ["Connected"]);
  const answer = await other.run(
    (message) =>
      new Promise((resolve) => {
        const worker = chrome.runtime.connect({ name: "panel" });
        worker.onMessage.addListener((told) => {
          if (told.news === "overview" && !told.isStale) worker.postMessage(message);
          if (told.id) resolve(told);
        });
      }),
    stop.message,
  );
  assert.match(answer.error, /there is no session shop/);
  await other.shows(".empty", "No sessions yet");
  assert.deepEqual(unpaired.received, []);
  unpaired.socket.close();
  await panel.shows(".session-header", "Open");
});

test("without the hub it says what is broken, and still has the history and thumbnails", async () => {
  const { port } = home.hub();
  await panel.shows(".card", /^Asked the user to take over.* Done/);
  await home.cli("stop");
  await panel.shows(".notice", `Nothing answers on port ${port}`);
  await panel.close();
  await browser.stopWorker();
  panel = await Screen.openPanel(browser);
  await panel.shows(".notice", /pilotfish serve/);
  await panel.lists(".steps [data-state=broken]", [`Port ${port}`]);
  await panel.press("shop");
  await panel.shows(".card", /^Asked the user to take over.* Done/);
  await panel.lists(".controls", []);
  await panel.run(() => document.querySelector(".console").scrollIntoView());
  assert.equal(await panel.imageWidth(".card:has(.console) .picture img"), 320);
});

test("the port can be set, and each kind of wrong server is named", async (t) => {
  const stranger = await startServer();
  t.after(() => stranger.close());
  stranger.server.on("connection", (socket) => socket.on("message", () => socket.send("{}")));
  await panel.press("Change the port");
  await panel.enter("70000");
  await panel.shows("#port-result", "from 1 to 65535");
  await panel.enter(String(site.port));
  await panel.shows(".notice", `Another program has port ${site.port}`);
  await panel.enter(String(stranger.port));
  await panel.shows(".notice", `The server on port ${stranger.port} is not your hub`);
  await panel.shows(
    ".notice",
    `Port ${stranger.port} was set in Settings, but your hub was last on`,
  );

  await panel.press("Use the default", ".notice button");
  await home.cli("sessions", "remove", "news");
  await panel.lists(".masthead .status", ["Connected"]);
  await panel.press("Back");
  await panel.press("Back");
  await panel.lists(".session .name", ["shop"]);

  writeFileSync(join(browser.extension, "pairing.json"), "{");
  await home.cli("stop");
  await panel.shows(".notice", "The pairing file is damaged");
});

test("a fault of the panel's own is shown, with a way to go on", async () => {
  await panel.run(() => reportError(new Error("Out of luck")));
  await panel.shows("[role=alert]", "Something went wrong Out of luck");
  await panel.key("Tab");
  await panel.key("Enter");
  await until(() =>
    panel.texts(".session").then(
      ([first]) => first,
      () => false,
    ),
  );
});

test("under the Wolffish app, in Arabic: history, live events, and a warning", async (t) => {
  const event = (title, type = "click") => ({ id: title, type, title, timestamp: Date.now() });
  const logs = { a: [event("First"), event(MARKUP, "teleport")], b: [event("Other")] };
  const titles = { a: "Groceries", b: "extensionTest" };
  const app = await startServer();
  app.server.on("connection", (socket) =>
    socket.on("message", (text) => {
      const { type, conversationId } = JSON.parse(text);
      const summaries = Object.keys(logs).map((id, at) => ({
        conversationId: id,
        title: titles[id],
        eventCount: logs[id].length,
        lastTimestamp: logs.a[0].timestamp - at,
      }));
      if (type === "get_conversations") app.announce("conversations_list", summaries);
      if (type === "get_conversation_events") {
        app.announce("conversation_events", { conversationId, events: logs[conversationId] });
      }
    }),
  );
  const log = (id, title) => logs[id][logs[id].push(event(title)) - 1];
  const sync = (id) =>
    app.announce("events_sync", { conversationId: id, title: titles[id], events: logs[id] });
  const extension = unpairedExtension(app.port);
  const arabic = await UserBrowser.for(t, extension.folder, { flags: ["--lang=ar"] });
  t.after(extension.remove);
  const side = await Screen.openPanel(arabic);

  await side.lists(".masthead .status", ["متصل"]);
  assert.deepEqual(await side.run(() => [document.dir, document.documentElement.lang]), [
    "rtl",
    "ar",
  ]);
  await side.shows(".unpaired", String(app.port));
  await side.lists(".session .name", ["Groceries", "اختبار الإضافة"]);

  app.announce("event_logged", event("Of no conversation"));
  sync("a");
  app.announce("event_logged", log("a", "Live"));
  await side.lists(".card .title", ["Live", MARKUP, "First"]);
  await side.lists(".card:nth-child(2) .type", ["teleport"]);
  sync("b");
  app.announce("event_logged", log("b", "Elsewhere"));
  app.announce("events_sync", { events: null });
  app.announce("event_logged", event("After a broken sync"));
  sync("a");
  app.announce("event_logged", log("a", "Last"));
  await side.lists(".card .title", ["Last", "Live", MARKUP, "First"]);
  await side.lists(".controls", []);

  await app.close();
  await side.lists(".masthead .status", ["بانتظار التطبيق"]);
  await side.press("رجوع");
  await side.press("اختبار الإضافة");
  await side.lists(".card .title", ["Elsewhere", "Other"]);

  const strict = Home.for(t, { PILOTFISH_PORT: String(await closedPort()) });
  await strict.cli("sessions");
  await side.press("الإعدادات");
  await side.enter(String(strict.hub().port));
  await side.shows(".notice[data-fault=refused]", "pilotfish extension install");
});
