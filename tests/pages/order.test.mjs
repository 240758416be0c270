// Commands for one tab run in the order in which they arrived, and each has the tab to itself.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { beforeEach, test } from "node:test";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  agentWithLogin,
  arrive,
  controlsFor,
  hitsOf,
  newGate,
  occupy,
  openTab,
} from "../support/overlap.mjs";
import { assertLacks, assertShows, until, useRig } from "../support/rig.mjs";
import { Tap } from "../support/tap.mjs";

const tap = new Tap();
const rig = await useRig(undefined, tap);
const { site } = rig;

const COUNTER = "<button onclick='this.textContent++'>0</button>";
const countIn = async (tabId) =>
  Number(
    (await rig.http("evaluate", { expression: "document.body.innerText", tabId })).data.result,
  );

const spareTab = await openTab(rig, COUNTER);
let mainTab;
beforeEach(async () => {
  if (mainTab) await rig.do("tab_close", { tabId: mainTab });
  mainTab = await openTab(rig, COUNTER);
});

/** A whole action in another tab: a command that was free to run meanwhile has had its chance. */
const workElsewhere = () => rig.do("click", { selector: "button", tabId: spareTab });

async function assertAllSucceed(replies) {
  for (const { isError, text } of await Promise.all(replies)) assert.equal(isError, false, text);
}

/** A form, the commands that fill and send it, and a check of what the page and server then saw. */
function order() {
  const names = [..."abcdefgh"];
  const action = site.route(`/order-${randomUUID()}`, (_request, response) =>
    response.writeHead(204).end(),
  );
  const url = site.page(`<form method=post action=${action} oninput="seen.value += event.target.id">
    ${names.map((name) => `<input id=${name} name=${name}>`).join("")}
    <input type=hidden name=seen><button>Send</button></form>`);
  return {
    url,
    commands: [
      ...names.map((name) => ["fill", { selector: `#${name}`, text: "1" }]),
      ["click", { selector: "button" }],
    ],
    assertPlaced() {
      const posts = site.requests.filter(({ path }) => action.endsWith(path));
      const whole = `${names.map((name) => `${name}=1&`).join("")}seen=${names.join("")}`;
      assert.deepEqual(
        posts.map(({ body }) => body),
        [whole],
      );
    },
  };
}

async function mcpOverHttp() {
  const { port, token } = rig.home.hub();
  const address = new URL(`http://127.0.0.1:${port}/mcp?session=test`);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return rig.home.connect(new StreamableHTTPClientTransport(address, { requestInit }));
}

/** Each request has a connection of its own, and is written whole before the next is begun. */
async function postInARow(requests, moreHeaders) {
  const { port, token } = rig.home.hub();
  const headers = { authorization: `Bearer ${token}`, ...moreHeaders };
  const responses = [];
  for (const [path, body] of requests) {
    const socket = connect(port, "127.0.0.1");
    const options = { method: "POST", port, path, headers, createConnection: () => socket };
    const sent = request(options).end(JSON.stringify(body));
    responses.push(once(sent, "response").then(([response]) => response));
    await once(sent, "finish");
  }
  return responses;
}

/** Each sends commands without awaiting any reply, and returns the replies to come. */
const FRONTS = {
  "MCP on stdio": (commands) => commands.map((command) => rig.call(...command)),

  async "a new MCP server"(commands) {
    const agent = await rig.home.mcp("--session", "test", "--vision", "off");
    return commands.map((command) => agent.call(...command));
  },

  async "MCP over HTTP"(commands) {
    const { sessionId, protocolVersion } = (await mcpOverHttp()).client.transport;
    const requests = commands.map(([name, args], id) => [
      "/mcp?session=test",
      {
        jsonrpc: "2.0",
        id: 100 + id,
        method: "tools/call",
        params: { name: `browser_${name}`, arguments: args },
      },
    ]);
    const responses = await postInARow(requests, {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": protocolVersion,
      ...(sessionId && { "mcp-session-id": sessionId }),
    });
    return responses.map(async (response) => {
      const text = Buffer.concat(await (await response).toArray()).toString();
      return {
        text,
        isError: JSON.parse(/\{.*"result".*\}/.exec(text)?.[0] ?? text).result.isError,
      };
    });
  },

  async HTTP(commands) {
    const requests = commands.map(([name, args]) => [`/v1/sessions/test/commands/${name}`, args]);
    return (await postInARow(requests)).map(async (response) => {
      const { success, text } = await json(await response);
      return { text, isError: !success };
    });
  },
};

for (const [front, sendAll] of Object.entries(FRONTS)) {
  test(`commands that are sent in a row through ${front} run in that order`, async () => {
    const { url, commands, assertPlaced } = order();
    await rig.do("navigate", { url });
    await assertAllSucceed(await sendAll(commands));
    assertPlaced();
  });
}

test("commands that wait out a pause run in the order in which they came, by any front", async (t) => {
  const { url, commands, assertPlaced } = order();
  await rig.do("navigate", { url });
  const [controls, senders] = [await controlsFor(t, rig.home), [rig.agent, await mcpOverHttp()]];
  await controls.pause();
  const replies = [];
  for (const [index, [name, args]] of commands.entries())
    replies.push((await arrive(rig, name, args, senders[index % 2])).reply);
  await controls.resume();
  await assertAllSucceed(replies);
  assertPlaced();
});

test("a command that follows one that changes the current tab is for the new one", async () => {
  const click = ["click", { selector: "button" }];
  for (const opening of [
    ["tab_open", { url: site.page(COUNTER) }],
    ["navigate", { url: site.page(COUNTER), newTab: true }],
  ]) {
    await assertAllSucceed([opening, click].map((command) => rig.call(...command)));
    const { tabs } = (await rig.http("tabs_list", {})).data;
    const tabId = tabs.find(({ current }) => current).id;
    assert.deepEqual([await countIn(mainTab), await countIn(tabId)], [0, 1]);

    const there = [["tab_switch", { tabId: mainTab }], click, ["tab_switch", { tabId }], click];
    await assertAllSucceed(there.map((command) => rig.call(...command)));
    assert.deepEqual([await countIn(mainTab), await countIn(tabId)], [1, 2]);

    await assertAllSucceed([rig.call("tab_close", { tabId }), rig.call(...click)]);
    assert.equal(await countIn(mainTab), 2);
    await rig.open(COUNTER);
  }
});

test("a command that waits keeps the tab that was current when it came", async () => {
  const [before, free] = [await countIn(spareTab), await occupy(rig)];
  const { reply } = await arrive(rig, "click", { selector: "button" });
  await rig.do("tab_switch", { tabId: spareTab });
  await assertAllSucceed([free(), reply]);
  assert.deepEqual([await countIn(mainTab), await countIn(spareTab)], [1, before]);
});

test("a command whose tab closes while it waits is not started, there or in another tab", async () => {
  await rig.do("execute_js", { code: `popup = open("${site.page(COUNTER)}"), 0`, world: "MAIN" });
  assert.ok(await rig.value("opener !== null"));
  const free = await occupy(rig);
  const { reply } = await arrive(rig, "click", { selector: "button" });
  await rig.do("evaluate", { expression: "popup.close()", tabId: mainTab });
  const { text } = await reply;
  await free();
  assert.match(text, /^error (tab_closed|unknown_tab): (not started|nothing was done)/m);
  assert.equal(await countIn(mainTab), 0);
});

test("nothing comes between the steps of a batch", async () => {
  await rig.open("<script>seen = []</script>");
  const gate = newGate(site);
  const steps = [`fetch("${gate.url}").then(() => seen.push(1))`, "seen.push(2)", "seen.push(3)"];
  const batch = rig.call("batch", {
    steps: steps.map((expression) => ({ command: "evaluate", params: { expression } })),
  });
  await gate.reached;
  const { reply } = await arrive(rig, "evaluate", { expression: "seen.push(4)" });
  await workElsewhere();
  gate.open("");
  await assertAllSucceed([batch, reply]);
  assert.deepEqual(await rig.value("seen"), [1, 2, 3, 4]);
});

test("the address, the console and the requests are read after the commands before them", async () => {
  const next = site.page("<script>console.log('Arrived')</script>");
  await rig.open(`<a href=${next}>Next</a>`);
  const free = await occupy(rig);
  const replies = [(await arrive(rig, "click", { selector: "a" })).reply];
  for (const name of ["get_url", "console", "network"])
    replies.push((await arrive(rig, name)).reply);
  await workElsewhere();
  await assertAllSucceed([free(), ...replies]);
  const [, address, messages, requests] = await Promise.all(replies);
  assertShows(address.text, next);
  assertShows(messages.text, "Arrived");
  assertShows(requests.text, new URL(next).pathname);
});

test("a tab is closed after the commands before it", async () => {
  const { url, commands, assertPlaced } = order();
  const tabId = await openTab(rig, "");
  await rig.do("navigate", { url });
  const free = await occupy(rig);
  const replies = [];
  for (const command of [...commands, ["tab_close", { tabId }]])
    replies.push((await arrive(rig, ...command)).reply);
  await workElsewhere();
  await assertAllSucceed([free(), ...replies]);
  assertPlaced();
});

test("a command that merely waits holds up neither those reads nor closing", async () => {
  const tabId = await openTab(rig, COUNTER);
  const { reply } = await arrive(rig, "wait_for", { selector: "#never", timeout: 50_000 });
  await workElsewhere();
  for (const name of ["get_url", "console", "network", "tab_close"]) await rig.do(name, { tabId });
  assert.match((await reply).text, /^error tab_closed/m);
});

test("the answer to a dialog may be sent right behind the click that opens it", async () => {
  await rig.open("<button onclick=\"this.textContent = confirm('Sure?')\">Ask</button>");
  const replies = [
    rig.call("click", { selector: "button" }),
    rig.call("dialog", { accept: true }),
    rig.call("read_page"),
  ];
  await assertAllSucceed(replies);
  assertShows((await replies[2]).text, "true");
});

test("a reply shows its own page, and nothing of the command that comes next", async () => {
  const rewrite = { expression: "document.body.innerHTML = '<p>Rewritten'" };
  const url = site.page("<p>Original");
  const link = () => rig.open(`<a href=${url}>Go</a>`);
  const there = () => rig.do("navigate", { url });
  for (const [prepare, name, args] of [
    [link, "navigate", { url }],
    [link, "click", { selector: "a" }],
    [there, "reload", {}],
    [() => there().then(link), "back", {}],
  ]) {
    await prepare();
    const free = await occupy(rig);
    const first = await arrive(rig, name, args);
    await workElsewhere();
    const second = await arrive(rig, "evaluate", rewrite);
    await workElsewhere();
    await assertAllSucceed([free(), first.reply, second.reply]);
    assertShows((await first.reply).text, "Original");
    assertLacks((await first.reply).text, "Rewritten");
  }
});

/** Has `emulate` arrive while a picture that the agent did not ask for is being taken. */
async function assertEmulatesDuring(methods, takePicture) {
  const held = tap.hold(new RegExp(`${methods}|setDeviceMetrics`));
  const picture = takePicture(held.reached);
  // A picture from a screencast that already runs needs no call.
  await Promise.race([held.reached, picture]);
  const { reply } = await arrive(rig, "emulate", { width: 375 });
  await rig.do("snapshot", { tabId: spareTab });
  held.release();
  await picture;
  await assertAllSucceed([reply]);
  // The browser takes a tab's pictures in turn, so the first is over when this one is.
  await rig.do("screenshot");
  assert.equal(await rig.value("innerWidth"), 375);
}

test("the journal's picture does not undo an emulation that comes meanwhile", async (t) => {
  const setVision = (vision) => rig.home.http("PUT", "/v1/sessions/test", { vision });
  t.after(() => setVision("off"));
  await setVision("auto");
  await assertEmulatesDuring("captureScreenshot", async (begun) => {
    await rig.open("<p>Wide");
    await setVision("off");
    await begun;
  });
});

test("nor does the live view's", async (t) => {
  await rig.open("<p>Wide");
  const { look } = await controlsFor(t, rig.home);
  await assertEmulatesDuring("captureScreenshot|startScreencast", look);
});

// From here on the session holds a login, so that scripts and payment pages are asked about.

/** Sends a script, and returns while its question waits. `allow` answers it, and gives the reply. */
async function askAbout(agent, expression) {
  let reply;
  const answer = await new Promise((onAsked) => {
    agent.user.answers.push(() => new Promise(onAsked));
    reply = agent.call("evaluate", { expression });
  });
  return () => {
    answer("once");
    return reply;
  };
}

test("no command overtakes one whose question waits, and other tabs go on", async () => {
  const { url, commands, assertPlaced } = order();
  const first = site.page("First");
  await rig.do("navigate", { url: first });
  const allow = await askAbout(await agentWithLogin(rig), "location.href");
  const replies = [];
  for (const command of [["navigate", { url }], ...commands])
    replies.push((await arrive(rig, ...command)).reply);
  await workElsewhere();
  assertShows((await allow()).text, first);
  await assertAllSucceed(replies);
  assertPlaced();
});

for (const [how, move, event] of [
  ["loads another of its site", (url) => `location = "${url}"`, "Page.frameNavigated"],
  [
    "changes its address",
    (url) => `history.pushState(0, "", "${url}")`,
    "Page.navigatedWithinDocument",
  ],
]) {
  test(`an approval does not hold for a page that ${how} while the user is asked`, async () => {
    const [gate, other, proof] = [newGate(site), site.page("Other"), site.page("")];
    const script = `new EventSource("${gate.url}").onerror = () => { ${move(other)} }`;
    const url = site.page(`<script>${script}</script>`);
    await rig.do("navigate", { url, waitUntil: "domcontentloaded" });
    const allow = await askAbout(await agentWithLogin(rig), `fetch("${proof}").then(() => 1)`);
    gate.open("");
    await until(() =>
      tap.heard.some(
        ({ method, params }) => method === event && (params.frame ?? params).url === other,
      ),
    );
    await workElsewhere();
    assert.match((await allow()).text, /^error page_changed/m);
    assert.equal(hitsOf(site, proof), 0);
  });
}

test("a payment page is held for the command that leads there, whatever else comes for its tab", async () => {
  const agent = await agentWithLogin(rig);
  const checkout = site.route("/checkout", "Pay now");
  for (const [name, args, answers] of [
    ["click", { selector: "button" }, ["no"]],
    ["execute_js", { code: "buy()", world: "MAIN" }, ["once", "no"]],
  ]) {
    const gate = newGate(site);
    await rig.open(`<button onclick="buy()">Buy</button>
      <script>buy = () => fetch("${gate.url}").then(() => { location = "${checkout}" })</script>`);
    agent.user.answers = answers;
    const reply = agent.call(name, args);
    await gate.reached;
    await agent.do("tab_switch", { tabId: mainTab });
    gate.open("");
    const { text } = await reply;
    assert.equal(hitsOf(site, checkout), 0, text);
    assert.match(text, /^error denied/m);
  }
});
