// What is blocked and asked about where the browser has the user's logins.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useGuardedHome } from "./support/guarded.mjs";
import { assertLacks, assertShows, until } from "./support/rig.mjs";

const { site, home, browser, agentFor } = await useGuardedHome({ PILOTFISH_APPROVE: "" });
const hits = (path) => site.requests.filter((request) => request.path === path).length;
const FORM = `<input id=text onpaste="fetch('/risk')"><input id=file type=file onchange="fetch('/risk')">`;
const RISKS = [
  ["execute_js", { code: "fetch('/risk').then(() => 1)" }, "a script can"],
  ["evaluate", { expression: "fetch('/risk').then(() => 1)" }, "a script can"],
  ["cookies_get", { domain: "localhost" }, "cookies hold"],
  ["cookies_set", { url: site.origin, name: "a", value: "b" }, "cookies hold"],
  ["cookies_remove", { url: site.origin, name: "a" }, "cookies hold"],
  ["storage_get", { type: "local" }, "storage"],
  ["storage_set", { type: "local", data: { a: "b" } }, "storage"],
  ["clipboard_write", { text: "a" }, "clipboard"],
  ["clipboard_read", {}, "clipboard"],
  ["keypress", { key: "Control+v" }, "clipboard"],
  ["download", { url: site.route("/risk", "File") }, "saves a file"],
  ["file_upload", { selector: "#file", files: [{ name: "a", content: "YQ==" }] }, "gives files"],
  ["navigate", { url: site.route("/checkout", "<button>Pay now</button>") }, "payment"],
];

test("in the user's browser each risk is asked about, and ordinary work is not", async (t) => {
  const agent = await agentFor(t, "extension");
  const { user } = agent;
  await agent.do("navigate", { url: site.page(FORM) });
  await agent.do("fill", { selector: "#text", text: "Plain" });
  await agent.do("snapshot");
  assert.deepEqual(user.asked, []);
  for (const [command, params, reason] of RISKS) {
    await agent.fails("denied", command, params);
    assertShows(user.asked.pop(), reason);
  }
  assert.deepEqual([hits("/risk"), hits("/checkout")], [0, 0]);
  for (const [command, params] of RISKS) {
    user.answers.push("once");
    await agent.do(command, params);
  }
  assert.deepEqual([hits("/risk"), hits("/checkout"), user.asked.length], [5, 1, RISKS.length]);
});

test("a managed browser asks about none of them", async (t) => {
  const agent = await agentFor(t, "managed");
  await agent.do("navigate", { url: site.page(FORM) });
  for (const [command, params] of RISKS) await agent.do(command, params);
  assert.deepEqual([await agent.value("document.cookie"), agent.user.asked], ["", []]);
});

test("a script that takes cookies or sends a beacon is blocked, whoever approves", async (t) => {
  const agent = await agentFor(t, "extension", "--approve", "all");
  await agent.do("navigate", { url: site.page("Page") });
  for (const code of [
    "fetch('/taken?' + document\n  .cookie)",
    "fetch('/taken?' + document['cookie'])",
    "navigator.sendBeacon('/taken')",
  ]) {
    await agent.fails("blocked", "execute_js", { code });
    await agent.fails("blocked", "evaluate", { expression: code });
  }
  assert.equal(await agent.value("fetch('/taken').then(() => 1)"), 1);
  assert.equal(hits("/taken"), 1);
});

test("a payment page is asked about by any route, and once lasts while the tab stays", async (t) => {
  const agent = await agentFor(t, "extension");
  const { user } = agent;
  const till = site.crossSitePage("").replace(/page-\d+/, "payment");
  site.route("/payment", "<h1>Card details</h1><button onclick='this.append(`!`)'>Pay</button>");
  site.route("/on", (_request, response) => response.writeHead(302, { location: till }).end());
  const shop =
    site.page(`<a id=link href="${till}">Buy</a> <a id=popup target=_blank href="${till}">Buy</a>
    <button id=script onclick="window.open('${till}')">Buy</button>
    <form method=post action="${till}"><input name=item value=lamp><button id=form>Buy</button></form>
    <form id=apart target=_blank action="${till}"><input id=amount></form>
    <form><button id=own formtarget=_blank formaction="${till}">Buy</button></form>`);
  await agent.do("navigate", { url: shop });
  await agent.fails("denied", "navigate", { url: `${site.origin}/on` });
  await agent.fails("denied", "tab_open", { url: till });
  assertShows(await agent.fails("denied", "click", { selector: "#popup" }), "not clicked");
  await agent.fails("denied", "click", { selector: "#own" });
  await agent.fails("denied", "submit_form", { selector: "#apart" });
  await agent.fails("denied", "fill", { selector: "#amount", text: "1", submit: true });
  await agent.fails("denied", "type", { selector: "#amount", text: "2\n" });
  for (const selector of ["#amount", "#popup"]) {
    await agent.do("focus", { selector });
    await agent.fails("denied", "keypress", { key: "Enter" });
  }
  await agent.fails("denied", "click", { selector: "#link" });
  assertShows(user.asked.pop(), till, "browser_click");
  assertShows(await agent.do("get_url"), shop);
  assert.equal(hits("/payment"), 0);

  user.asked.length = 0;
  user.answers.push("once");
  assertShows(await agent.do("click", { selector: "#form" }), "Card details");
  assert.equal(site.requests.find(({ path }) => path === "/payment").body, "item=lamp");
  assertShows(await agent.do("click", { selector: "button" }), "Pay!");
  assertShows(await agent.do("navigate", { url: `${till}?step=2` }), "Card details");
  assert.equal(user.asked.length, 1);

  await agent.do("navigate", { url: shop });
  user.answers.push("once");
  assertShows(await agent.do("click", { selector: "#popup" }), "Card details");
  await agent.do("navigate", { url: shop });
  const popup = await agent.do("click", { selector: "#script" });
  assertShows(popup, "not shown: a payment page");
  assertLacks(popup, "Card details");
  await agent.fails("denied", "snapshot");
});

test("one of the user's tabs is asked about the first time, by any command", async (t) => {
  const agent = await agentFor(t, "extension");
  const { id: tabId, windowId } = await browser.visit(site.page("Their mail"));
  for (const command of ["read_page", "tab_close", "tab_duplicate", "debugger_attach", "juggle"]) {
    await agent.fails("denied", command, { tabId });
  }
  await agent.fails("denied", "navigate", { tabId, url: site.crossSitePage("Elsewhere") });
  await agent.fails("denied", "window_close", { windowId });
  assertShows(agent.user.asked[5], "one of your own tabs", `Site: ${site.origin}`);
  assert.ok(!(await browser.debugged()).includes(tabId));
  agent.user.answers.push("once");
  assertShows(await agent.do("read_page", { tabId }), "Their mail");
  assertShows(await agent.do("snapshot", { tabId }), "Their mail");
  assert.equal(agent.user.asked.length, 8);
});

test("closing a window asks about the sites of all the user's tabs in it", async (t) => {
  const agent = await agentFor(t, "extension");
  t.after(() => home.cli("approvals", "revoke", "--all"));
  const [news, mail] = [site.page("Their news"), site.crossSitePage("Their mail")];
  const { id: windowId } = await browser.observe(() => chrome.windows.create({ focused: false }));
  const { id: tabId } = await browser.visit(news, { windowId, index: 0 });
  for (const url of [mail, "http://127.0.0.1:1/"]) await browser.visit(url, { windowId });
  agent.user.answers.push("always");
  await agent.do("read_page", { tabId });
  await agent.fails("denied", "window_close", { windowId });
  assertShows(agent.user.asked[1], `Site: http://127.0.0.1:1, ${new URL(mail).origin}`);
  assert.equal((await browser.tabs({ windowId })).length, 4);
  agent.user.answers.push("once");
  await agent.do("window_close", { windowId });
  await until(async () => (await browser.tabs({ windowId })).length === 0);
});

test("what --approve all allowed is not allowed to the session's next caller", async (t) => {
  const agent = await agentFor(t, "extension");
  await agent.do("tabs_list");
  const { id } = await browser.visit(site.crossSitePage("Their mail"));
  const status = async (approve, ...words) =>
    (await home.cli("--session", agent.session, "--approve", approve, ...words)).status;
  const readTheirs = ["read-page", "--tab-id", `${id}`];
  assert.deepEqual(
    [await status("all", ...readTheirs), await status("none", ...readTheirs)],
    [0, 3],
  );
  const bank = site.route("/bank", "Balance");
  assert.deepEqual(
    [await status("all", "navigate", bank), await status("none", "snapshot")],
    [0, 3],
  );
});

for (const mode of ["extension", "standalone"]) {
  test(`${mode}: an answer for one page does not follow the tab to another`, async (t) => {
    const agent = await agentFor(t, mode);
    for (const there of [site.crossSitePage("Elsewhere"), site.page("Next door")]) {
      const signal = site.gate(`/leave-${randomUUID()}`);
      const leave = `new EventSource("${signal.url}").onerror = () => location.assign("${there}")`;
      await agent.do("navigate", { url: site.page(`<script>${leave}</script>`) });
      agent.user.answers.push(async () => {
        signal.open("");
        await until(async () => (await agent.do("tabs_list")).includes(there));
        return "once";
      });
      await agent.fails("page_changed", "evaluate", { expression: "fetch('/followed')" });
    }
    assert.equal(hits("/followed"), 0);
  });
}

test("always for scripts covers fifty of them, and not cookies", async (t) => {
  const agent = await agentFor(t, "standalone");
  await agent.do("navigate", { url: site.page("Page") });
  agent.user.answers.push("always");
  for (let number = 0; number < 50; number++) assert.equal(await agent.value(`${number}`), number);
  assert.equal(agent.user.asked.length, 1);
  await agent.fails("denied", "cookies_get", { domain: "localhost" });
  await home.cli("approvals", "revoke", "--all");
});

test("uploads come only from the working folder and the configured ones", async (t) => {
  const agent = await agentFor(t, "managed");
  const [work, shared, apart] = ["work", "shared", "apart"].map((name) => join(home.path, name));
  for (const folder of [work, shared, apart]) {
    mkdirSync(folder);
    writeFileSync(join(folder, "a.txt"), folder);
  }
  symlinkSync(join(apart, "a.txt"), join(work, "link.txt"));
  home.configure(`upload: {folders: [${shared}]}`);
  await agent.do("navigate", {
    url: site.page(
      `<input type=file onchange="fetch('/got', {method: 'POST', body: this.files[0]})">`,
    ),
  });
  const upload = async (path, cwd, env) => {
    const words = ["--json", "--session", agent.session, "file-upload", "input", path];
    const { stdout } = await home.run(words, { cwd, env: { ...home.env, ...env } });
    return JSON.parse(stdout).error?.code;
  };
  const overHttp = async (path) => {
    const route = `/v1/sessions/${agent.session}/commands/file_upload`;
    return (await home.http("POST", route, { selector: "input", paths: [path] })).error?.code;
  };
  const refusals = [
    await upload("../apart/a.txt", work),
    await upload("link.txt", work),
    await upload(join(work, "a.txt"), "/"),
    await upload("a.txt", work, { HOME: work }),
    await overHttp(join(work, "a.txt")),
    await upload("user-key.json", home.path),
    await upload(`sessions/${agent.session}/session.json`, home.path),
  ];
  assert.deepEqual(refusals, [
    "blocked",
    "blocked",
    "blocked",
    "blocked",
    "blocked",
    "bad_file",
    "bad_file",
  ]);
  assert.equal(hits("/got"), 0);
  assert.deepEqual(
    [await upload("a.txt", work), await overHttp(join(shared, "a.txt"))],
    [undefined, undefined],
  );
  await until(() => hits("/got") === 2);
  assert.deepEqual(
    site.requests.filter(({ path }) => path === "/got").map(({ body }) => body),
    [work, shared],
  );
});
