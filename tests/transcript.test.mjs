// The transcript page in a real browser, watching a headless one; and the file that it saves.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { WebSocket } from "ws";
import { linesOf, writeJournal } from "./support/journals.mjs";
import { Home, until } from "./support/rig.mjs";
import { Screen } from "./support/screen.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { UserBrowser } from "./support/user-browser.mjs";
import { unpairedExtension } from "./support/wire-server.mjs";

const site = await startSite();
const home = new Home({ PILOTFISH_APPROVE: "user", PILOTFISH_PORT: String(await closedPort()) });
const MARKUP = `</script><img src=${site.origin}/pwned onerror=document.title=1>`;
const extension = unpairedExtension(await closedPort());
const browser = await new UserBrowser(extension.folder).start();
const { url } = (await home.json("transcript", "--no-open")).data;
const { origin } = new URL(url);
const page = await Screen.openPage(browser, url);
after(async () => {
  site.close();
  await home.remove();
  await browser.remove();
  extension.remove();
});

const run = (command, params, query = "") =>
  home.http("POST", `/v1/sessions/shop/commands/${command}${query}`, params);
const shop = site.page(`<button onclick="this.after(this.title); console.error(this.title)"
  title="${MARKUP}">Buy</button>`);

/** The hub's first message to a socket that gives this key. */
async function greetingFor(key, options = { origin }) {
  const socket = new WebSocket(`${origin.replace("http", "ws")}/transcript/socket`, options);
  await once(socket, "open");
  socket.send(JSON.stringify({ key }));
  const [message] = await once(socket, "message");
  socket.close();
  return JSON.parse(message).news;
}

test("its link signs in, and cards appear live with changes, console and a screenshot", async () => {
  await page.shows(".empty", "No sessions yet");
  assert.equal(await page.run(() => location.href), `${origin}/transcript`);

  const { text } = await run("navigate", { url: shop });
  await run("click", { selector: /@e\d+/.exec(text)[0] });
  await page.lists(".card .title", ['Clicked button "Buy"', `Navigated to ${shop}`]);
  await page.shows(".card .url", shop);
  await page.shows(".card .changes", MARKUP);
  assert.equal(await page.imageWidth(".card:first-child .picture img"), 1280);
  await page.press("Console (1)");
  await page.shows(".console pre", MARKUP);
  await page.press("", ".card:first-child .picture");
  await page.shows("dialog", "Clicked");
  assert.ok((await page.run(() => document.querySelector("dialog img").width)) > 1000);
  await page.key("Escape");

  await page.cdp("Page.reload");
  await page.shows(".session", /^shop Open 2 actions/);
  assert.ok(!site.requests.some(({ path }) => path === "/pwned"));
});

test("the live view follows the tab between commands", async () => {
  const gate = site.gate("/turn");
  await run("navigate", {
    url: site.page(`<body bgcolor="#f00"><script>
      setTimeout(() => fetch("/turn").then(() => (document.bgColor = "#00f")), 1500)</script>`),
  });
  const strongestColour = () =>
    page.run(() => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      const image = document.querySelector(".live img");
      if (image?.naturalWidth) pen.drawImage(image, 0, 0, 1, 1);
      return [...pen.getImageData(0, 0, 1, 1).data]
        .slice(0, 3)
        .map((part) => part > 128)
        .join();
    });
  await until(async () => (await strongestColour()) === "true,false,false");
  gate.open();
  await until(async () => (await strongestColour()) === "false,false,true");
  assert.equal(home.journal("shop").length, 6);
});

test("it pauses, stops and approves", async () => {
  await page.press("Pause");
  await page.shows(".session", "Paused");
  const held = run("get_url");
  await page.shows(".card", /^Waiting: Read the address/);
  await page.press("Stop");
  assert.equal((await held).error.code, "stopped");
  await page.shows(".card", "Refused");
  await page.press("Resume");
  await page.shows(".session", "Open");

  const asking = run("evaluate", { expression: `"${MARKUP}".length` }, "?ask=always");
  await page.shows(".question", new RegExp(`asks before every command.*${MARKUP}`));
  assert.equal(await page.run(() => document.title), "(1) shop · Pilotfish");
  await page.press("Allow once");
  assert.equal((await asking).text, `result: ${MARKUP.length}`);
  await page.lists(".question", []);
});

test("a pause also holds what waits for its turn in the tab", async () => {
  const gate = site.gate("/busy");
  const busy = run("evaluate", { expression: "fetch('/busy').then(() => 1)" });
  await gate.reached;
  home.configure("approvals: {timeout_seconds: 1}");
  const queued = run("evaluate", { expression: "fetch('/queued')" });
  await until(() => home.journal("shop").at(-2).command === "browser_evaluate");
  await page.press("Pause");
  await page.shows(".session", "Paused");
  gate.open();
  assert.deepEqual([(await busy).text, (await queued).error?.code], ["result: 1", "paused"]);
  assert.ok(!site.requests.some(({ path }) => path === "/queued"));
  home.configure("");
  await page.press("Resume");
  await page.shows(".session", "Open");
});

test("of the page and an MCP client, the first to answer wins", async () => {
  const agent = await home.mcpWithUser("--session", "twice", "--ask", "always");
  const [allowed, denied] = [site.page("Allowed"), site.route("/denied", "Denied")];
  agent.user.answers.push(() => page.shows(".question", allowed).then(() => "once"));
  await agent.do("navigate", { url: allowed });
  await page.lists(".question", []);

  // This goes second, since the SDK ignores the withdrawal of a connection's first request.
  let withdrawn;
  agent.user.answers.push((signal) => (withdrawn = once(signal, "abort").then(() => "once")));
  const refused = agent.fails("denied", "navigate", { url: denied });
  await until(() => withdrawn !== undefined);
  await page.press("Deny");
  await Promise.all([refused, withdrawn]);
  assert.ok(!site.requests.some(({ path }) => path === "/denied"));
  await agent.do("close");
  await home.cli("sessions", "remove", "twice");
});

test("a long session shows its latest events, and earlier ones on scrolling", async () => {
  const numbers = Array.from({ length: 100 }, (_, at) => at);
  writeJournal(
    home,
    "long",
    numbers.flatMap((at) => linesOf(`Clicked #n${at}`)),
  );
  await page.run(() => location.assign("#session=long"));
  await page.shows(".card .title", "#n99");
  assert.ok((await page.texts(".card")).length < 100);
  await until(() =>
    page.run(() => {
      document.querySelector(".feed-end").scrollIntoView();
      return !document.querySelector(".feed-end button");
    }),
  );
  await page.lists(
    ".card .subject",
    numbers.map((at) => `#n${99 - at}`),
  );
});

test("only the user gets a link, only its key opens the socket, and no page can frame it", async () => {
  const { token } = home.hub();
  const key = url.split("key=")[1];
  assert.equal((await home.http("POST", "/v1/transcript")).status, 403);
  assert.deepEqual(
    [await greetingFor(token), await greetingFor(""), await greetingFor(key)],
    ["refused", "refused", "welcome"],
  );
  await assert.rejects(greetingFor(key, { origin: site.origin }), /403/);
  await assert.rejects(
    greetingFor(key, { origin: "http://a.test", headers: { host: "a.test" } }),
    /403/,
  );
  const statusOf = async (path, headers) => (await fetch(origin + path, { headers })).status;
  assert.deepEqual(
    [
      await statusOf("/v1/sessions", { authorization: `Bearer ${key}` }),
      await statusOf("/v1/sessions", { authorization: `Bearer ${token}`, origin }),
      await statusOf("/transcript", { origin: site.origin }),
      await statusOf("/transcript/manifest.json"),
    ],
    [401, 403, 403, 404],
  );
  const { headers } = await fetch(`${origin}/transcript`);
  assert.match(headers.get("content-security-policy"), /frame-ancestors 'none'/);

  const stranger = await Screen.openPage(browser, `${origin}/transcript`, { language: "ko" });
  await stranger.shows(".empty", "로그인되어 있지 않습니다");
  await stranger.run((link) => location.assign(link), url);
  await stranger.lists(".masthead .status", ["연결됨"]);
  await stranger.close();
});

test("the browser that it starts gets a link that works once", async () => {
  const [program, given] = [join(home.path, "browser"), join(home.path, "given")];
  writeFileSync(program, `#!/bin/sh\necho "$1" >${given}.new; mv ${given}.new ${given}`, {
    mode: 0o700,
  });
  home.env.BROWSER = program;
  assert.equal((await home.cli("transcript", "--session", "shop")).text, `${url}&session=shop`);
  await until(() => existsSync(given));
  const [, ticket] = /#key=(\w+)&session=shop$/m.exec(readFileSync(given, "utf8"));
  assert.deepEqual([await greetingFor(ticket), await greetingFor(ticket)], ["welcome", "refused"]);
});

test("when the hub ends the page says so, and its link does not open the next hub", async () => {
  await home.cli("stop");
  await page.shows(".notice", "The hub has gone");
  await page.lists(".controls", []);
  await page.shows(".card .title", "#n99");
  await home.cli("sessions");
  await page.shows(".notice", "You are not signed in");
  await home.cli("stop");
});

test("--out writes one file that shows the session with no hub and no request", async () => {
  const file = join(home.path, "saved.html");
  assert.match(
    (await home.cli("transcript", "--session", "shop", "--out", file)).text,
    /^wrote 7 events/,
  );
  assert.equal(existsSync(join(home.path, "hub.json")), false);
  const saved = await Screen.openPage(browser, pathToFileURL(file).href);
  await saved.shows(".session-header", /^shop 7 actions/);
  assert.equal(await saved.imageWidth(".card:has(.console) .picture img"), 1280);
  await saved.shows(".card:has(.console) .changes", MARKUP);
  await saved.lists(".controls", []);
  assert.deepEqual(await saved.run(() => performance.getEntriesByType("resource").length), 0);
  assert.ok(!site.requests.some(({ path }) => path === "/pwned"));

  for (const [flags, cause] of [
    [["--session", "nobody", "--out", file], /there is no session nobody/],
    [["--out", join(home.path, "missing/saved.html")], /cannot write .*missing/],
  ]) {
    assert.match((await home.cli("transcript", ...flags)).stderr, cause);
  }
});
