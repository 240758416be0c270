// A person works in a headless browser through the transcript page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import WebSocket from "ws";
import { startRemoteBrowser } from "./support/elsewhere.mjs";
import { Person } from "./support/live-view.mjs";
import { assertLacks, assertShows, Home, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { UserBrowser } from "./support/user-browser.mjs";

const site = await startSite();
const home = new Home({ PILOTFISH_LOG: "protocol" });
const browser = await new UserBrowser().start();
after(async () => {
  site.close();
  await home.remove();
  await browser.remove();
});

/** Each child of the body is a row of 400 by 50 pixels. `row(2)` is a point in the third. */
const ROWS = `<!doctype html><style>body, form { margin: 0 } body > :not(form, script), form > * {
  display: block; box-sizing: border-box; width: 400px; height: 50px; margin: 0 }</style>`;
const row = (index, x = 100) => [x, index * 50 + 25];
const rows = (html, colour = "green") => `${ROWS}<body style="background: ${colour}">${html}`;
const reports = (word) =>
  site.requests
    .filter(({ path }) => path === "/saw")
    .map(({ body }) => body)
    .includes(word);
const saw = (word) => until(() => reports(word));
const SAW = `<script>const saw = (body) => fetch("/saw", { method: "POST", body })</script>`;
site.route("/saw", "");

async function start(t, session, html, { flags = [], size } = {}) {
  const agent = await home.mcp("--session", session, ...flags);
  await agent.do("navigate", { url: site.page(rows(html + SAW)) });
  const person = await Person.open(browser, home, session, size);
  t.after(async () => {
    await person.page.close();
    await agent.do("close");
  });
  return { agent, person };
}

test("a whole sign-in, with a popup and a one-time code, leaves the agent signed in and nothing typed behind", async (t) => {
  const [name, password, code] = ["kim.osei", "tide-Pool 77!", "481516"];
  const provider = site.origin.replace("localhost", "127.0.0.1");
  const page = (html, colour) => (_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(rows(html, colour));
  site.route(
    "/sign-in",
    page(
      `<form method=post action=/password><input name=who><input name=word type=password><button>Next</button></form>`,
      "blue",
    ),
  );
  site.route("/password", (request, response, { body }) => {
    assert.deepEqual([...new URLSearchParams(body).values()], [name, password]);
    const box = `<input maxlength=1 oninput="this.nextElementSibling?.focus() ?? check()">`;
    page(
      `${box.repeat(6)}<script>const check = () => {
      const code = [...document.querySelectorAll("input")].map((box) => box.value).join("");
      if (code.length === 6) location = "${site.origin}/return?code=" + code;
    }</script>`,
      "red",
    )(request, response);
  });
  site.route("/return", (_request, response, { url }) => {
    assert.equal(url.searchParams.get("code"), code);
    response.writeHead(200, { "content-type": "text/html", "set-cookie": "login=yes" });
    response.end("<script>opener.location = '/account'; close()</script>");
  });
  const account = site.route("/account", (request, response) =>
    page(
      request.headers.cookie === "login=yes"
        ? `<h1>Welcome back</h1><p>You are ${name}</p>`
        : "Signed out",
      "green",
    )(request, response),
  );

  const agent = await home.mcp("--session", "sign-in");
  t.after(() => agent.do("close"));
  await agent.do("navigate", {
    url: site.page(
      rows(
        `<button onclick="window.open('${provider}/sign-in', 'id', 'width=500,height=600')">Sign in</button>`,
      ),
    ),
  });
  const ask = { message: "Sign in.\nThe code is on your phone." };
  assertShows(
    await agent.fails("unanswered", "ask_user", ask),
    "still open",
    "`pilotfish transcript --session sign-in`",
  );

  const handedBack = agent.do("ask_user", ask);
  const person = await Person.open(browser, home, "sign-in");
  t.after(() => person.page.close());
  await person.hasControl();
  await person.click(row(0));
  await person.page.shows(".live .url", `${provider}/sign-in`);
  await person.sees("blue");
  await person.click(row(0));
  await person.type(name);
  await person.press("Tab");
  await person.paste(password);
  await person.press("Enter");
  await person.sees("red");
  await person.click(row(0));
  await person.type(code);
  await person.page.shows(".live .url", account);
  await person.sees("green");
  await person.handBack("I'm done");

  const replies = [await handedBack];
  assertShows(replies[0], "the user is done", "Welcome back", "You are ********");
  replies.push(await agent.do("navigate", { url: account }), await agent.do("network"));
  assertShows(replies[1], "Welcome back");
  const stored = ["sessions/sign-in/events.jsonl", "hub.log"].map((file) =>
    readFileSync(join(home.path, file), "utf8"),
  );
  assertShows(stored[1], "Input.dispatchKeyEvent");
  // The log's own numbers might hold the code's digits.
  assertLacks([...replies, ...stored].join("\n"), name, password, `=${code}`, `"${code}"`);
  const ending = home.journal("sign-in").find(({ allowed }) => allowed);
  assert.deepEqual(ending.allowed, [{ by: "transcript", answer: "done", rules: [] }]);
});

test("the agent waits while a person clicks, drags, scrolls, types and answers, and is then told", async (t) => {
  const { agent, person } = await start(
    t,
    "control",
    `<input id=note aria-label=Note oninput="saw(this.value)">
    <input type=range id=level aria-label=Level value=0 onchange="saw('level ' + (this.value > 80))">
    <select id=size aria-label=Size onchange="saw(this.value)"><option>Small<option>Large</select>
    <button onclick="saw('prompt ' + prompt('Which floor?'))">Ask</button>
    <p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
    <p id=bin ondragover="event.preventDefault()" ondrop="this.textContent = 'Binned'; saw(event.dataTransfer.getData('text'))">Bin</p>
    <input type=file aria-label=File>
    <button id=count onclick="saw('count ' + ++this.textContent)">0</button>
    <p style="height: 3000px" ></p><script>onscroll = () => saw("scrolled")</script>`,
  );
  await person.click(row(7));
  await person.takeControl();
  let hasRun = false;
  // On a busy machine, all this may take longer than a call or an MCP client usually waits.
  home.configure("approvals: {timeout_seconds: 240}");
  t.after(() => home.configure(""));
  const waiting = home
    .json("--session", "control", "click", "#count")
    .finally(() => (hasRun = true));
  await until(() => home.journal("control").at(-1).command === "browser_click");

  await person.click(row(0));
  await person.type("Жук 7");
  await person.press("Backspace");
  await person.page.cdp("Input.imeSetComposition", {
    text: "にほ",
    selectionStart: 2,
    selectionEnd: 2,
  });
  await person.page.cdp("Input.insertText", { text: "日本" });
  await saw("Жук 日本");
  await person.press("a", { modifiers: 2, code: "KeyA" });
  await person.type("مرحبا");
  await saw("مرحبا");
  await person.drag(row(1, 8), row(1, 200), row(1, 390));
  await saw("level true");
  await person.click(row(2));
  await person.page.press("Large", ".live-prompt button");
  await saw("Large");
  // A prompt lies over the picture, and would take the next press.
  await person.page.lists(".live-prompt", []);
  await person.click(row(3));
  await person.page.shows(".live-prompt", "Which floor?");
  await person.page.enter("third");
  await saw("prompt third");
  await person.page.lists(".live-prompt", []);
  await person.drag(row(4), row(4, 150), row(5, 150), row(5, 160));
  await saw("card");
  await person.click(row(6, 30));
  await person.page.shows(".live-note", "asks for a file");
  await person.mouse("mouseWheel", row(5), { deltaX: 0, deltaY: 40 });
  await saw("scrolled");
  assert.deepEqual([hasRun, reports("count 1")], [false, false]);

  await person.handBack();
  const { text: reply } = await waiting;
  assertShows(reply, "user: took control", "Binned", '"Large"');
  assert.equal(await agent.value("count.textContent"), "1");
  assertLacks(reply + (await agent.do("snapshot")), "مرحبا");
  assert.equal(await agent.value("getComputedStyle(note).webkitTextSecurity"), "disc");
});

test("a person's quick drags are all dropped", async (t) => {
  const { agent, person } = await start(
    t,
    "flicks",
    `<p draggable=true>Card</p>
    <p id=bin ondragover="event.preventDefault()" ondrop="this.textContent++">0</p>
    <button onclick="saw('flicked')">Done</button>`,
  );
  await person.takeControl();
  // Presses in one place would be a double click.
  for (let x = 10; x < 410; x += 40) await person.drag(row(0, x), row(0, x + 20), row(1, x));
  await person.click(row(2));
  await saw("flicked");
  await person.handBack();
  assertShows(await agent.do("evaluate", { expression: "bin.textContent" }), 'result: "10"');
});

test("an action that waited is not done on a page that the person went to", async (t) => {
  const other = site.page(rows(`<button onclick="saw('elsewhere')">Go</button>${SAW}`, "red"));
  const { agent, person } = await start(
    t,
    "moved",
    `<button onclick="location = '${other}'">Go</button>`,
    { flags: ["--ephemeral"] },
  );
  await person.takeControl();
  const waiting = agent.fails("page_changed", "click", { selector: "text=Go" });
  await until(() => home.journal("moved").at(-1).command === "browser_click");
  await person.click(row(0));
  await person.sees("red");
  // A page that goes away hands back.
  await person.page.cdp("Page.navigate", { url: "about:blank" });
  assertShows(await waiting, "not started", `is now at ${other}`);
  assert.equal(reports("elsewhere"), false);
});

test("a person's input is held back until the agent's action has ended", async (t) => {
  const save = site.gate("/save");
  const { agent, person } = await start(
    t,
    "busy",
    `<button onclick="fetch('/save').then(() => this.append('d'))">Save</button>`,
  );
  const saving = agent.do("click", { selector: "button" });
  await save.reached;
  await person.page.press("Take control", ".live button");
  await person.page.shows(".live-note", "as soon as the agent's current command ends");
  save.open("");
  await saving;
  await person.hasControl();
  await person.handBack();
});

test("on a phone, a finger taps and scrolls in a browser elsewhere", async (t) => {
  const remote = await startRemoteBrowser("about:blank");
  const { person } = await start(
    t,
    "phone",
    `<input oninput="saw(this.value)"><p style="height: 3000px"></p><script>onscroll = () => saw("swiped")</script>`,
    { flags: ["--browser", remote.url], size: { width: 390, height: 800 } },
  );
  t.after(() => remote.remove());
  await person.page.cdp("Emulation.setTouchEmulationEnabled", { enabled: true });
  await person.takeControl();
  await person.touch(row(0));
  await person.page.press("Keyboard", ".live button");
  await person.page.cdp("Input.insertText", { text: "tapped" });
  await saw("tapped");
  await person.touch(row(8), row(6), row(2));
  await saw("swiped");
  assert.equal(await person.page.run(() => document.documentElement.scrollWidth), 390);
  await person.handBack();
});

test("the token opens no live view, and a viewer that asks for no picture is sent none", async (t) => {
  const agent = await home.mcp("--session", "token", "--vision", "off");
  t.after(() => agent.do("close"));
  await agent.do("navigate", {
    url: site.page(rows(`<button onclick="saw('by ' + this.textContent)">token</button>${SAW}`)),
  });
  const connect = async (key) => {
    const socket = new WebSocket(`ws://127.0.0.1:${home.hub().port}/transcript/live`);
    const news = [];
    socket.on("message", (text) => news.push(JSON.parse(text)));
    await until(() => socket.readyState === WebSocket.OPEN);
    t.after(() => socket.close());
    const send = (message) => socket.send(JSON.stringify(message));
    send({ key, session: "token" });
    return { socket, news, send };
  };
  const refused = await connect(home.hub().token);
  refused.send({ do: "take" });
  await until(() => refused.socket.readyState === WebSocket.CLOSED);
  assert.deepEqual(refused.news, [{ news: "refused" }]);

  const { url } = (await home.json("transcript", "--no-open")).data;
  const viewer = await connect(new URL(url).hash.slice("#key=".length));
  const frames = () => viewer.news.filter(({ news }) => news === "frame").length;
  const logged = (method) =>
    readFileSync(join(home.path, "hub.log"), "utf8").split(`method=Page.${method}`).length;
  const starts = logged("startScreencast");
  await agent.do("hover", { selector: "button" });
  assert.deepEqual([frames(), logged("startScreencast")], [0, starts]);
  viewer.send({ do: "watch", visible: true });
  await until(() => frames() === 1);

  // Without control, its input goes nowhere.
  const [at, { tab }] = [{ x: 100, y: 25 }, viewer.news.at(-1)];
  viewer.send({
    do: "input",
    tab,
    input: { type: "down", at, modifiers: [], button: "left", count: 1 },
  });
  viewer.send({ do: "input", tab, input: { type: "up", at, modifiers: [] } });
  await agent.value("(document.body.style.background = 'red')");
  await agent.do("screenshot");
  assert.deepEqual([frames(), reports("by token")], [1, false]);
});

test("a person sees and works in a tab while a video of it is recorded", async (t) => {
  const button = `<button onclick="document.body.style.background = 'blue'; saw('filmed')">Go</button>`;
  const { agent, person } = await start(t, "video", button);
  await agent.do("video", { action: "start" });
  await person.takeControl();
  await person.click(row(0));
  await saw("filmed");
  await person.sees("blue");
  await person.handBack();
  assertShows(await agent.do("video", { action: "stop" }), ".webm");
  await agent.do("evaluate", { expression: "document.body.style.background = 'red'" });
  await person.sees("red");
});
