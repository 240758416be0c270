// The stock Wolffish extension acts in the caller's tab alone, and its successes are true.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, until } from "./support/rig.mjs";
import { closedPort } from "./support/site.mjs";
import { REAL_EXTENSION, useStockExtension } from "./support/stock.mjs";

const { site, home, browser } = await useStockExtension();
const LOGGING = `<script>var log = [];
  addEventListener("click", (event) => log.push(event.target.id + (event.isTrusted ? "!" : "")))
</script>`;
const FORM = "<input id=name><button id=go>Go</button>";
const FAR = "<div style='height: 4000px'></div><button id=far>Far</button>";
let lastSession = 0;

/** A session of its own at a page. Its `log` has each click's target, and `!` for a trusted one. */
async function open(t, html, { headers, isDebugged } = {}) {
  const name = `s${++lastSession}`;
  const agent = await home.mcp("--session", name);
  t.after(() => agent.call("close"));
  const url = site.route(`/${name}`, (_request, response) =>
    response
      .writeHead(200, { "content-type": "text/html", ...headers })
      .end(`<!doctype html>${headers ? "" : LOGGING}${html}`),
  );
  const tabId = Number(/tab (\d+)/.exec(await agent.do("tab_open", { url }))[1]);
  await until(async () => (await browser.tab(tabId)).status === "complete");
  if (isDebugged) await agent.do("debugger_attach", { tabId });
  /** What the page has, seen without the extension. */
  const sees = (job) => browser.within(`/${name}`, job);
  return Object.assign(agent, { tabId, url, sees });
}

const STRICT = { headers: { "content-security-policy": "script-src 'self'" } };
const typedAndClicked = () => [document.querySelector("#name").value, ...log];

test("input lands in the caller's tab while another session has the debugger", async (t) => {
  const [g, h] = [await open(t, FORM, { isDebugged: true }), await open(t, FORM)];
  await g.do("tab_switch", { tabId: g.tabId });
  assertShows(await h.do("type", { selector: "#name", text: "hers" }), "input was synthetic");
  await h.do("click", { selector: "#go" });
  await h.do("mouse_click", { selector: "#go" });
  assert.deepEqual(await g.sees(typedAndClicked), [""]);
  assert.deepEqual(await h.sees(typedAndClicked), ["hers", "go", "go"]);

  assertShows(await h.do("debugger_status"), "debugger mode is off");
  await h.do("debugger_detach");
  assertShows(await g.do("debugger_status"), `on in tab ${g.tabId}`);
  assertShows(await g.do("click", { selector: "#go" }), "input was trusted");
  assert.deepEqual(await g.sees(typedAndClicked), ["", "go!"]);
});

test("sessions in debugger mode take turns, even past a cancelled command", async (t) => {
  const typing = site.gate("/typing");
  const g = await open(t, `<input id=name oninput="fetch('/typing')">`, { isDebugged: true });
  const h = await open(t, FORM, { isDebugged: true });
  const [cancel, text] = [new AbortController(), "g".repeat(20)];
  const cancelled = g.call("type", { selector: "#name", text }, { signal: cancel.signal });
  await Promise.race([typing.reached, cancelled]);
  typing.open();
  cancel.abort();
  await assert.rejects(cancelled);
  await Promise.all([
    h.do("type", { selector: "#name", text: "hhh" }),
    g.do("click", { selector: "#name" }),
  ]);
  assert.deepEqual(await h.sees(typedAndClicked), ["hhh"]);
  assert.deepEqual(await g.sees(typedAndClicked), [text, "name!"]);
});

test("a command for a tab that has closed goes to no other", async (t) => {
  const [c, reader, d] = [await open(t, FORM), await open(t, FORM), await open(t, FORM)];
  await browser.observe((ids) => chrome.tabs.remove(ids), [c.tabId, reader.tabId]);
  await c.fails("unknown_tab", "click", { selector: "#go" });
  await c.fails("unknown_tab", "navigate", { url: site.page("Elsewhere"), tabId: c.tabId });
  await reader.fails("unknown_tab", "read_page");
  assert.deepEqual(await d.sees(typedAndClicked), [""]);
  await c.do("navigate", { url: site.page("A new tab") });
  assert.equal((await browser.tab(d.tabId)).url, d.url);
});

test("nor when the tab closes at the last moment", { skip: Boolean(REAL_EXTENSION) }, async (t) => {
  const cases = { click: { selector: "#go" }, navigate: { url: site.page("Gone") }, get_url: {} };
  for (const [command, params] of Object.entries(cases)) {
    const [c, d] = [await open(t, FORM), await open(t, FORM)];
    await browser.within(
      "/stand-in.js",
      (name) => Reflect.set(self, "closesTabBefore", name),
      command,
    );
    await c.fails("tab_closed", command, params);
    assert.deepEqual(await d.sees(typedAndClicked), [""]);
    assert.equal((await browser.tab(d.tabId)).url, d.url);
  }
});

test("the clipboard and a screenshot use the caller's tab", async (t) => {
  const [c, d] = [await open(t, "<body bgcolor=red>"), await open(t, "<body bgcolor=blue>")];
  await d.do("tab_switch", { tabId: d.tabId });
  await c.do("clipboard_write", { text: "kelp" });
  assert.equal((await browser.tab(c.tabId)).active, true);
  assert.equal(await d.sees(() => document.body.dataset.copied), undefined);
  await d.do("tab_switch", { tabId: d.tabId });
  const [red, blue] = await Promise.all([c.call("screenshot"), d.call("screenshot")]);
  assert.notEqual(red.images[0].data, blue.images[0].data);
});

test("trusted input reaches a tab in the background, a far target, and a link once", async (t) => {
  const a = await open(t, `<a id=link href="javascript:void 0">Link</a>${FAR}`, {
    isDebugged: true,
  });
  await a.do("click", { selector: "#link" });
  await a.do("click", { selector: "text=Far" });
  assert.deepEqual(await a.sees(() => log), ["link!", "far!"]);
});

test("trusted keys go where they were meant, and do what they should", async (t) => {
  const html = `<form onsubmit="log.push('sent'); return false"><input id=name value=Kim></form>`;
  const a = await open(t, html, { isDebugged: true });
  await a.do("type", { selector: "#name", text: " O.K" });
  await a.fails("not_found", "type", { selector: "#none", text: "stray" });
  await a.do("type", { selector: "#name", text: " 5% & $2" });
  await a.do("focus", { selector: "#name" });
  await a.do("keypress", { key: "Enter" });
  assert.deepEqual(await a.sees(typedAndClicked), ["Kim O.K 5% & $2", "sent"]);
});

test("a target that cannot take the input is refused", async (t) => {
  const html = `<fieldset disabled><button id=off>Off</button></fieldset><p id=text>Text</p>
    <input id=fixed readonly value=A><button id=hidden hidden>Hidden</button>
    <div style="position: relative"><button id=under><b>Under</b></button>
    <div id=over style="position: absolute; inset: 0"></div></div><button id=on><b>On</b></button>`;
  const a = await open(t, html);
  await a.fails("disabled", "click", { selector: "text=Off" });
  await a.fails("read_only", "fill", { selector: "#fixed", text: "B" });
  await a.fails("not_a_field", "type", { selector: "#text", text: "B" });
  await a.fails("unreachable", "focus", { selector: "#text" });
  await a.fails("hidden", "mouse_click", { selector: "#hidden" });
  await a.fails("covered", "mouse_click", { selector: "#under" });
  await a.fails("unreachable", "mouse_click", { x: 5, y: 5000 });
  await a.fails("debugger_refused", "mouse_move", { x: 5, y: 5 });
  await a.do("debugger_attach", { tabId: a.tabId });
  await a.fails("covered", "click", { selector: "#under" });
  await a.do("click", { selector: "#on" });
  assert.deepEqual(await a.sees(() => [fixed.value, ...log]), ["A", "!"]);
});

test("scrolling moves a tab in the background, and says where to", async (t) => {
  const pane = "<div id=pane style='height: 99px; overflow: auto'><p style='height: 999px'></div>";
  const [a, strict] = [await open(t, pane + FAR), await open(t, FAR, STRICT)];
  assertShows(await a.do("scroll", { direction: "up" }), "not scrolled");
  await a.do("scroll", { direction: "down", amount: 250.5 });
  await a.do("scroll", { direction: "down", amount: 40, selector: "#pane" });
  assert.deepEqual(
    await a.sees(() => [scrollY, document.querySelector("#pane").scrollTop]),
    [251, 40],
  );
  await a.do("mouse_click", { selector: "#far" });
  assert.deepEqual(await a.sees(() => log), ["far"]);

  await strict.do("scroll", { direction: "down", amount: 200 });
  assert.equal(await strict.sees(() => scrollY), 200);
  await strict.fails("unreachable", "scroll", { direction: "down", selector: "#far" });
});

test("options are chosen by label, and boxes are ticked, where scripts are forbidden too", async (t) => {
  const html = `<select id=size><option value=s>Small<option value=l>Large<option disabled>Huge</select>
    <select><option>Other</select><input type=checkbox><input type=checkbox checked id=news>
    <input type=radio id=post><div id=notes contenteditable></div>`;
  const a = await open(t, html, STRICT);
  const held = () => [
    size.value,
    ...[...document.querySelectorAll("input")].map((box) => box.checked),
  ];
  assertShows(await a.do("select", { selector: "select", value: "Large" }), '= "Large"');
  const refusal = await a.fails("unknown_option", "select", { selector: "select", value: "Other" });
  assertShows(refusal, '"Small", "Large"');
  await a.fails("disabled", "select", { selector: "#size", value: "Huge" });
  assert.deepEqual(await a.sees(held), ["l", false, true, false]);

  const values = {
    "#size": "small",
    input: "true",
    "#news": "false",
    "#post": "true",
    "#notes": "Hi",
  };
  const fields = Object.entries(values).map(([selector, value]) => ({ selector, value }));
  await a.do("fill_form", { fields });
  await a.do("fill_form", { fields });
  assert.deepEqual(await a.sees(held), ["s", true, false, true]);
  assertShows(await a.do("get_value", { selector: "#notes" }), '"Hi"');
  await a.fails("bad_value", "fill", { selector: "#news", text: "perhaps" });
});

test("a value is read back, and a form that the browser holds back is not called sent", async (t) => {
  const html = `<form onsubmit="log.push('sent'); return false"><input id=mail type=email required>
    <input id=age type=number><input id=code oninput="value = value.toUpperCase()">
    <input id=cut oninput="value = value.slice(0, 2)"><input id=key type=password>
    <input id=stuck type=checkbox onclick="return false">
    <select id=firm onchange="selectedIndex = 0"><option>A<option>B</select></form>`;
  const a = await open(t, html);
  await a.fails("value_differs", "fill", { selector: "#age", text: "old" });
  await a.fails("value_differs", "type", { selector: "#cut", text: "long" });
  await a.fails("value_differs", "fill", { selector: "#stuck", text: "true" });
  await a.fails("value_differs", "select", { selector: "#firm", value: "B" });
  assertShows(await a.do("fill", { selector: "#code", text: "ab" }), '= "AB"');
  assertLacks(await a.do("fill", { selector: "#key", text: "hunter22" }), "hunter22");
  assertShows(
    await a.do("submit_form", { selector: "#age" }),
    "not submitted",
    "invalid: input#mail",
  );
  assertShows(
    await a.do("fill", { selector: "#mail", text: "k@x.io", submit: true }),
    "\nsubmitted",
  );
  assert.deepEqual(await a.sees(() => log), ["stuck", "sent"]);
});

test("a script gives its value, or fails if it threw or could not run", async (t) => {
  const [a, strict] = [await open(t, FORM), await open(t, FORM, STRICT)];
  assert.deepEqual(await a.value("Promise.resolve([null, log])"), [null, []]);
  assert.equal(await a.value("null"), null);
  assertShows(await a.do("execute_js", { code: "6 * 7" }), "result: 42", "page's own world");
  assertShows(await a.fails("script_error", "evaluate", { expression: "nope()" }), "nope is not");
  await a.fails("script_error", "execute_js", { code: "Promise.reject(1)", world: "MAIN" });
  await a.fails("script_error", "execute_js", { code: "1", world: "ISOLATED" });
  assertShows(await strict.fails("script_error", "evaluate", { expression: "1" }), "not run");
});

test("an address that does not load is an error, and history that is not there is told", async (t) => {
  const a = await open(t, FORM);
  assertShows(await a.do("forward"), "stayed");
  await a.do("navigate", { url: site.page("Second") });
  assertShows(await a.do("back"), "went back", a.url);
  const url = `http://localhost:${await closedPort()}/`;
  await a.fails("navigation_failed", "navigate", { url });
  await a.fails("navigation_failed", "reload");
  await a.fails("navigation_failed", "tab_open", { url });
});

test("what cannot be checked is said, and what is hidden is not found", async (t) => {
  const a = await open(t, `${FORM}<div hidden><p id=late>Late</p></div>`);
  assertShows(await a.do("keypress", { key: "Enter" }), "only raises events");
  assertShows(await a.do("download", { url: site.page("File") }), "does not tell whether");
  assertShows(
    await a.do("wait_for", { selector: "#late", visible: true, timeout: 300 }),
    "timed out",
  );
});
