// Navigation, tabs, waits, scripts, the console and batches.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertLacks,
  assertShows,
  cursorOf,
  MODE,
  refOf,
  useRig,
  withoutRefs,
} from "../support/rig.mjs";
import { closedPort } from "../support/site.mjs";

const rig = await useRig();
const tabIdIn = (reply) => Number(/tab:? (\d+)/.exec(reply)[1]);
const tabs = async () =>
  (await rig.http("browser_tabs_list", {})).data.tabs.filter((tab) => tab.wolffish);

test("back, forward and reload move through the history and show the page", async () => {
  assertShows(await rig.do("back"), "there is no page to go back to");
  await rig.open("<p>First");
  await rig.open(
    "<p>Load <b id=n></b><script>onpageshow = () => { n.textContent = sessionStorage.n = +(sessionStorage.n ?? 0) + 1 }</script>",
  );
  assertShows(await rig.do("back"), "went back", '"First"');
  assertShows(await rig.do("forward"), "went forward", '"Load 2"');
  assertShows(await rig.do("reload", { hard: true }), "reloaded", '"Load 3"');
  assertShows(await rig.do("forward"), "there is no page to go forward to");
});

test("a move within the document waits for what the page then fetches", async () => {
  const url = rig.site.page(`<p id=out></p><script>
    onhashchange = () => fetch("/slow?ms=200").then(() => { out.textContent = "View " + location.hash })</script>`);
  await rig.do("navigate", { url });
  for (const hash of ["#a", "#b"])
    assertShows(await rig.do("navigate", { url: url + hash }), `"View ${hash}"`);
  assertShows(await rig.do("back"), '"View #a"');
});

test("navigate gives the address after redirects", async () => {
  const end = rig.site.page("<title>End</title>");
  const hop = rig.site.page(`<script>location.replace("${end}")</script>`);
  const url = rig.site.route("/moved", (_request, response) =>
    response.writeHead(302, { location: hop }).end(),
  );
  const { data } = await rig.http("browser_navigate", { url });
  assert.deepEqual(data, { url: end, title: "End", tabId: (await tabs())[0].id });
});

test("a page whose load never ends is shown, with what is pending", async () => {
  const url = rig.site.page("<p>Ready<img src=/never>");
  assertShows(await rig.do("navigate", { url }), "pending: GET /never", '"Ready"');
  assertLacks(await rig.do("navigate", { url, waitUntil: "domcontentloaded" }), "pending");
});

test("a refused connection and a forbidden address are errors with their cause", async () => {
  const url = `http://127.0.0.1:${await closedPort()}/`;
  assertShows(
    await rig.fails("navigation_failed", "navigate", { url }),
    url,
    "net::ERR_CONNECTION_REFUSED",
    "server is running",
  );
  await rig.open("<p>Here");
  for (const refused of [
    "file:///etc/hostname",
    "javascript:1",
    "chrome://version",
    `http://kim:pw@localhost:${rig.site.port}/secret`,
    `http://localhost:${rig.home.hub().port}/`,
  ]) {
    await rig.fails("bad_url", "navigate", { url: refused });
    await rig.fails("bad_url", "tab_open", { url: refused });
  }
  assert.equal(await rig.value("document.body.innerText"), "Here");
  assert.equal((await tabs()).length, 1);
});

test("tabs open, list, switch and close, and a ref stays with its tab", async () => {
  const first = refOf(await rig.open("<title>One</title><button>A</button>"), 'button "A"');
  const opened = await rig.do("tab_open", {
    url: rig.site.page(`<title>Two</title><button onclick="this.after('Clicked')">B</button>`),
  });
  const [one, two] = await tabs();
  assert.deepEqual(
    [one, two].map((tab) => [tab.title, tab.current, tab.active]),
    [
      ["One", false, MODE === "managed"],
      ["Two", true, false],
    ],
  );
  assertShows(await rig.do("click", { selector: refOf(opened, 'button "B"') }), '+ "Clicked"');
  assert.equal((await rig.call("screenshot")).images.length, 1, "a tab in the background is drawn");
  assertShows(await rig.fails("stale_ref", "click", { selector: first }), `pass tabId ${one.id}`);
  await rig.do("click", { selector: first, tabId: one.id });

  assertShows(await rig.do("tab_switch", { tabId: one.id }), 'page "One"');
  assertShows(await rig.do("tabs_list"), `tab ${one.id} "One" ${one.url} (current)`);
  await rig.do("tab_close", { tabId: two.id });
  assert.deepEqual(
    (await tabs()).map((tab) => tab.id),
    [one.id],
  );
  for (const command of ["tab_close", "tab_switch", "snapshot"])
    await rig.fails("unknown_tab", command, { tabId: two.id });

  assertShows(await rig.do("tab_close", { tabId: one.id }), "no tabs are open");
  assertShows(await rig.open("<p>Again"), '"Again"');
});

test("a popup is followed, and closing it returns to its opener with what it said", async () => {
  const popup = rig.site.crossSitePage(
    `<title>Sign in</title><button onclick="opener.postMessage('Signed in', '*'); window.close()">Allow</button>`,
  );
  await rig.open(`<button onclick="window.open('${popup}', '', 'width=400,height=400')">Open</button><a href="${popup}" target=_blank>Link</a>
    <script>onmessage = (event) => { out.textContent = event.data }</script><p id=out>`);
  const opened = await rig.do("click", { selector: "text=Open" });
  assertShows(opened, `opened and is now current: ${popup}`, 'page "Sign in"');
  assertShows(
    await rig.do("click", { selector: refOf(opened, 'button "Allow"') }),
    '"Signed in"',
    `tab: ${tabIdIn(opened)} closed`,
  );

  const linked = await rig.do("click", { selector: "text=Link" });
  assertShows(linked, 'page "Sign in"');
  await rig.do("tab_close", { tabId: tabIdIn(linked) });
  assert.equal((await tabs()).length, 1);
});

test("tabs work in parallel without cross-talk, and a slow one holds up no other", async () => {
  const openForm = async () =>
    tabIdIn(await rig.do("navigate", { url: rig.site.page("<input id=a>"), newTab: true }));
  const ids = [await openForm(), await openForm()];
  await Promise.all(
    ids.map(async (tabId) => {
      for (let round = 0; round < 10; round++) {
        await rig.do("fill", { selector: "#a", text: `${tabId}-${round}`, tabId });
        assert.equal(await rig.value("a.value", tabId), `${tabId}-${round}`);
      }
    }),
  );

  const gate = rig.site.gate("/held");
  const held = rig.value("fetch('/held').then((response) => response.text())", ids[0]);
  await gate.reached;
  await rig.do("fill", { selector: "#a", text: "free", tabId: ids[1] });
  gate.open("released");
  assert.equal(await held, "released");
  for (const tabId of ids) await rig.do("tab_close", { tabId });
});

test("wait_for finds what comes, and running out of time is a success that says so", async () => {
  await rig.open("<p id=out hidden>Ready");
  await rig.value("void setTimeout(() => { out.hidden = false }, 200)");
  assertShows(await rig.do("wait_for", { selector: "text=Ready" }), 'found @e text "Ready" after');
  const missed = await rig.http("browser_wait_for", { selector: "#never", timeout: 50 });
  assert.deepEqual([missed.success, missed.data.found, missed.data.timedOut], [true, false, true]);
  assertShows(missed.text, "timed out after 50 ms");
});

test("the waits for a navigation, for the network and for time", async () => {
  await rig.open("<p>Start");
  assert.equal(
    (await rig.http("browser_wait_for_navigation", { timeout: 50 })).data.timedOut,
    true,
  );
  await rig.value(`void setTimeout(() => { location = "${rig.site.page("<p>Arrived")}" }, 200)`);
  assertShows(await rig.do("wait_for_navigation"), '"Arrived"');

  const gate = rig.site.gate("/busy");
  await rig.value(
    "void fetch('/busy').then((response) => response.text()).then((text) => document.body.append(text))",
  );
  await gate.reached;
  assertShows(
    await rig.do("wait_for_network_idle", { timeout: 100, idleTime: 20 }),
    "timed out",
    "pending: GET /busy",
  );
  gate.open("Fetched");
  assertShows(await rig.do("wait", { type: "network_idle" }), "the network is idle", '+ "Fetched"');
  assert.deepEqual((await rig.http("browser_wait", { ms: 30 })).data, { waited: 30 });
});

test("scripts return their value, in a world of their own or in the page's", async () => {
  await rig.open("<p id=a>Text</p><script>var secret = 7</script>");
  const run = (code, world) => rig.do("execute_js", { code, world });
  assert.equal(await run("typeof secret"), 'result: "undefined"');
  assert.equal(await run("secret", "MAIN"), "result: 7");
  assert.equal(await run("typeof globalThis[Symbol.for('pilotfish')]"), 'result: "undefined"');
  assert.equal(await run("const n = await Promise.resolve(2); ({ n })"), 'result: {"n":2}');
  assert.equal(
    await run("const n = {}; n.self = n; [n, 1n, a, new Set([1]), undefined]"),
    String.raw`result: [{"self":"[circular]"},"1","<p id=\"a\">",[1],null]`,
  );
  assert.equal(await run("a.textContent = 'New'; undefined"), 'result: null\n~ "New"');

  const long = await run("'x'.repeat(20000)");
  assert.ok(long.length <= 8000 && cursorOf(long), long);
  assert.equal(
    (await rig.http("browser_evaluate", { expression: "'x'.repeat(20000)" })).data.result.length,
    20000,
  );
});

test("a script that throws, rejects or does not parse is an error with its message", async () => {
  const failure = (code) => rig.fails("script_error", "execute_js", { code });
  assertShows(await failure("throw new RangeError('too deep')"), "RangeError: too deep");
  assertShows(await failure("Promise.reject(new Error('refused'))"), "Error: refused");
  assertShows(await failure("1 +* 2"), "SyntaxError");
  assertShows(await failure("return 1"), "Leave out `return`");
});

test("the console is listed, filtered and bounded", async () => {
  const tabId = tabIdIn(
    await rig.do("tab_open", {
      url: rig.site.page(
        "<script>console.log('one', 2, [3]); console.warn('careful'); throw new Error('broken')</script>",
      ),
    }),
  );
  assert.equal(
    (await rig.do("console")).replace(/page-\d+/, "page"),
    'console: 3 lines\n[log] "one 2 [3]"\n[warning] "careful"\n[exception] "Error: broken"\n  at "/page:1:83"',
  );
  assert.equal(
    await rig.do("console", { level: "warning", text: "CARE" }),
    'console: 1 line\n[warning] "careful"',
  );
  await rig.value("for (let n = 0; n < 1500; n++) console.log(n)");
  assertShows(await rig.do("console", { limit: 1 }), "the oldest 503 were dropped", '[log] "1499"');
  await rig.do("tab_close", { tabId });
});

test("a batch runs steps in order, under any of their names, with one report", async () => {
  await rig.open(
    `<input id=a aria-label=Name><button onclick="out.textContent = 'Hello ' + a.value + ++n">Greet</button><p id=out></p><script>n = 0</script>`,
  );
  const steps = [
    { command: "fill", params: { selector: "#a", text: "Kim" } },
    { command: "browser_click", params: { selector: "button" } },
    { command: "ext_click", params: { selector: "button" } },
    { command: "evaluate", params: { expression: "n" } },
  ];
  assert.deepEqual(withoutRefs(await rig.do("batch", { steps })).split("\n"), [
    '1. filled @e textbox "Name" = "Kim"',
    '2. clicked @e button "Greet"',
    '3. clicked @e button "Greet"',
    "4. result: 2",
    '+ "Hello Kim2"',
  ]);
});

test("a batch stops at the first failure, and runs nothing if a step is malformed", async () => {
  await rig.open("<button onclick='n++'>Go</button><script>n = 0</script>");
  const click = { command: "click", params: { selector: "button" } };
  const failing = { command: "navigate", params: { url: "file:///etc/hostname" } };
  assertShows(
    await rig.fails("bad_url", "batch", { steps: [click, failing, click] }),
    "stopped at step 2 of 3",
    "1. clicked",
  );
  assertShows(
    await rig.fails("bad_argument", "batch", { steps: [click, { command: "fill" }] }),
    "no step was run: step 2",
  );
  assert.equal(await rig.value("n"), 1);
});

test("a batch says where each step led, and keeps to a read's budget", async () => {
  const url = rig.site.page(`<h1>Long</h1>${"<p>Some words of a long page".repeat(900)}`);
  const go = (url) => ({ command: "navigate", params: { url } });
  const reply = await rig.do("batch", {
    steps: [go(`${rig.site.origin}/none`), go(url), { command: "snapshot" }],
  });
  assertShows(reply, "/none (HTTP 404)");
  assert.equal(reply.split('heading "Long"').length, 2, "the page is shown once");
  const reads = await rig.do("batch", {
    steps: [go(url), ...Array(60).fill({ command: "read_page" })],
  });
  for (const text of [reply, reads]) assert.ok(text.length <= 8000, `${text.length} characters`);
});

test("commands lists what is not a tool, and explains one", async () => {
  const unlisted = await rig.do("commands");
  assertShows(unlisted, "browser_reload(hard?, tabId?): Reload the page.");
  assertLacks(unlisted, "browser_click");
  assertShows(await rig.do("commands", { name: "reload" }), "hard: boolean. Bypass the cache");
});

test("close ends the session's tabs, and the next command opens another", async () => {
  for (const _again of [false, true]) await rig.do("close");
  assert.deepEqual(await tabs(), []);
  assert.match(await rig.open("<p>Back"), /^navigated\n/);
});
