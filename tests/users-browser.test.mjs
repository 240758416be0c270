// The user's browser stays theirs. It has a window here, under a window manager.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { assertLacks, assertShows, Home, refOf, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, startDisplay, UserBrowser } from "./support/user-browser.mjs";

const [site, screen] = [await startSite(), await startDisplay()];
const home = new Home({
  PILOTFISH_BROWSER: "extension",
  PILOTFISH_PORT: String(await closedPort()),
});
const browser = await new UserBrowser(await install(home), { display: screen.display }).start();
after(async () => {
  site.close();
  await home.remove();
  await browser.remove();
  screen.close();
});

site.route("/sign-in", (_request, response) =>
  response.writeHead(200, { "set-cookie": "user=kim; HttpOnly" }).end("Signed in"),
);
const users = await browser.visit(`${site.origin}/sign-in`);
await browser.configureExtension({ fileAccess: false });

/** The active tab of each window, and the focused window. */
async function view() {
  const windows = await browser.observe(() => chrome.windows.getAll({ populate: true }));
  return windows.map(({ id, focused, tabs }) => ({
    id,
    focused,
    active: tabs.find((tab) => tab.active).id,
  }));
}

/** An agent whose tabs are closed when the test ends. */
async function agentFor(t, session) {
  const agent = await home.mcp("--session", session);
  t.after(() => agent.do("close"));
  return agent;
}

const currentTab = async (agent) =>
  Number(/^tab (\d+).*\(current\)$/m.exec(await agent.do("tabs_list"))[1]);

test("two agents work at once as the signed-in user, behind the user's tab", async (t) => {
  const url = site.route("/notes", (request, response, { body }) => {
    response.writeHead(200, { "content-type": "text/html" });
    response.end(
      `<h1>${request.headers.cookie} wrote ${body}</h1><form method="post"><input name="note"><button>Save</button></form>`,
    );
  });
  const before = await view();
  await browser.observe(() =>
    chrome.tabs.onActivated.addListener(
      () => (globalThis.activations = 1 + (globalThis.activations ?? 0)),
    ),
  );
  const agents = { one: await agentFor(t, "one"), two: await agentFor(t, "two") };
  const [tab, otherTab] = await Promise.all(
    Object.entries(agents).map(async ([name, agent]) => {
      await agent.do("navigate", { url });
      for (let round = 0; round < 5; round++) {
        await agent.do("type", { selector: "input", text: `${name}${round}` });
        assertShows(
          await agent.do("click", { selector: "text=Save" }),
          `user=kim wrote note=${name}${round}`,
        );
      }
      assert.equal((await agent.call("screenshot")).images.length, 1);
      const id = await currentTab(agent);
      assert.equal(await browser.groupTitleOf(id), `Pilotfish: ${name}`);
      return id;
    }),
  );
  assert.deepEqual(
    [await view(), await browser.observe(() => globalThis.activations)],
    [before, undefined],
  );
  assert.deepEqual((await browser.debugged()).sort(), [tab, otherTab].sort());

  const listed = await agents.one.do("tabs_list");
  assertShows(listed, `tab ${users.id} `, "(the user's, in front)");
  assertLacks(listed, String(otherTab));
  for (const command of [
    "snapshot",
    "tab_close",
    "tab_switch",
    "tab_duplicate",
    "debugger_attach",
    "juggle",
  ]) {
    assertShows(
      await agents.one.fails("unknown_tab", command, { tabId: otherTab }),
      "is another session's",
    );
  }
  await agents.one.fails("unknown_window", "window_close", { windowId: users.windowId });
});

test("a tab or window that a page opens joins the group, and the user gets their view back", async (t) => {
  const agent = await agentFor(t, "popups");
  const popup = site.page(
    '<title>Popup</title><button onclick="opener?.postMessage(`Agreed`); window.close()">Agree</button>',
  );
  await agent.do("navigate", {
    url: site.page(`<a href="${popup}" target="_blank">Tab</a><p id="said"></p>
    <button onclick="open('${popup}', '', 'width=300,height=300')">Window</button><script>onmessage = ({ data }) => { said.textContent = data }</script>`),
  });
  const elsewhere = await browser.observe(() =>
    chrome.windows.create({ focused: true, width: 500, height: 400 }),
  );
  const focused = async () => (await view()).find((window) => window.focused)?.id;
  const focus = async (id) => {
    await browser.observe((given) => chrome.windows.update(given, { focused: true }), id);
    await until(async () => (await focused()) === id);
  };
  // The user comes to their window only an instant before the click.
  await until(async () => (await focused()) === elsewhere.id);
  await focus(users.windowId);
  await agent.do("screenshot");
  await focus(elsewhere.id);
  const isAsItWas = async () =>
    (await browser.tab(users.id)).active && (await focused()) === elsewhere.id;

  for (const selector of ["text=Tab", "text=Window"]) {
    assertShows(
      await agent.do("click", { selector }),
      "opened and is now current",
      'button "Agree"',
    );
    await until(isAsItWas);
    assert.equal(await browser.groupTitleOf(await currentTab(agent)), "Pilotfish: popups");
    assertShows(
      await agent.do("click", { selector: "text=Agree" }),
      "closed; tab",
      selector === "text=Window" ? '+ "Agreed"' : "",
    );
    await until(isAsItWas);
  }
  await browser.observe((id) => chrome.windows.remove(id), elsewhere.id);
});

test("the user keeps their view and their tabs, whatever they do meanwhile", async (t) => {
  const agent = await agentFor(t, "meanwhile");
  const [target, url] = [site.page("Opened"), site.page("<button>Later</button>")];
  await agent.do("navigate", { url });
  const first = await currentTab(agent);
  await agent.do("click", { selector: "button" });
  const second = await browser.visit(site.page(`<a href="${target}?own" target="_blank">Link</a>`));
  await browser.within(url, (given) => void open(given), target);
  await until(async () => (await agent.do("tabs_list")).includes(target));
  await until(async () => (await browser.tab(second.id)).active);

  await agent.do("hover", { selector: "a", tabId: second.id });
  await agent.do("wait", { ms: 1100 });
  await browser.within(second.url, () => document.querySelector("a").click());
  await browser.target("?own");
  const [own] = await browser.tabs({ url: `${target}?own` });

  const moved = await browser.observe((tabId) => chrome.windows.create({ tabId }), first);
  const focused = async () => (await view()).find((window) => window.focused)?.id;
  await until(async () => (await focused()) === moved.id);
  await browser.observe((id) => chrome.windows.update(id, { focused: true }), users.windowId);
  await until(async () => (await focused()) === users.windowId);
  await agent.do("mouse_click", { x: 300, y: 300, tabId: first });
  await agent.do("window_resize", { windowId: moved.id, width: 700 });
  await until(async () => (await focused()) === users.windowId);

  await agent.do("close");
  assert.equal((await browser.tab(own.id)).active, true);
  await browser.observe((ids) => chrome.tabs.remove(ids), [own.id, second.id]);
  await browser.observe((id) => chrome.tabs.update(id, { active: true }), users.id);
});

test("a leave-page warning neither keeps the user's view nor holds a close up", async (t) => {
  const agent = await agentFor(t, "leaving");
  await agent.do("navigate", {
    url: site.page("<input><script>onbeforeunload = (event) => event.preventDefault()</script>"),
  });
  await agent.do("click", { selector: "input" });
  await agent.fails("dialog_open", "navigate", { url: site.page("Next") });
  await agent.do("dialog", { accept: false });
  await until(async () => (await browser.tab(users.id)).active);
  const tabId = await currentTab(agent);
  await agent.do("tab_close", { tabId });
  assert.equal(await browser.tab(tabId), undefined);
});

test("the user's own tab is used only by its id, and is theirs again afterwards", async (t) => {
  const agent = await agentFor(t, "guest");
  assertShows(await agent.do("read_page", { tabId: users.id }), "Signed in");
  assertShows(await agent.do("tab_switch", { tabId: users.id }), "pass its tabId");
  await agent.do("navigate", { url: site.page("Own") });
  await agent.do("close");
  const { url, groupId } = await browser.tab(users.id);
  assert.deepEqual([url, groupId, await browser.debugged()], [users.url, -1, []]);
});

test("the debugger leaves an idle tab, and refs, console and dialogs carry on", async (t) => {
  home.configure("extension: {detach_seconds: 1}");
  t.after(() => home.configure(""));
  const agent = await agentFor(t, "idle");
  const page = await agent.do("navigate", {
    url: site.page(`<script>console.log("once")</script>
    <button onclick="setTimeout(() => this.after(confirm('Sure?')), 100)">Ask</button>`),
  });
  await until(async () => (await browser.debugged()).length === 0);
  assert.equal(
    (await agent.do("click", { selector: refOf(page, 'button "Ask"') })).replace(/@e\d+/, "@e"),
    'clicked @e button "Ask"\ndialog: confirm "Sure?" (answer with browser_dialog)',
  );
  await agent.do("tab_open");
  await agent.do("wait", { ms: 2000 });
  const [asking] = await browser.tabs({ url: `${site.origin}/page-*` });
  assertShows(await agent.do("dialog", { accept: true, tabId: asking.id }), '"true"');
  assert.equal(await agent.do("console", { tabId: asking.id }), 'console: 1 line\n[log] "once"');
});

test("an agent that goes leaves its tabs to the user, without the debugger", async () => {
  const agent = await home.mcp();
  await agent.do("navigate", { url: site.page("Result") });
  const id = await currentTab(agent);
  await agent.client.close();
  await until(async () => (await browser.groupTitleOf(id)) === undefined);
  assert.deepEqual(await browser.debugged(), []);
  await browser.observe((given) => chrome.tabs.remove(given), id);
});

for (const moment of ["on-load", "on-focus"]) {
  test(`a password manager's frame ${moment} does not end the job`, async (t) => {
    const agent = await agentFor(t, moment);
    const url = site.route(
      `/login-${moment}`,
      `<form onsubmit="this.after('Welcome ' + user.value + word.value.length + ' after menus: ' + document.body.dataset.menus); return false">
      <input id="user"><input id="word" type="password"><button>Sign in</button></form>`,
    );
    await agent.do("navigate", { url });
    await agent.do("fill", { selector: "#user", text: "kim" });
    await agent.do("type", { selector: "#word", text: "hunter2" });
    assert.match(
      await agent.do("click", { selector: "button" }),
      /\+ "Welcome kim7 after menus: [1-9]"/,
    );
  });
}

test("a large file is uploaded without access to file URLs, and the hub's keys are not", async (t) => {
  const agent = await agentFor(t, "upload");
  const [path, bytes] = [join(home.path, "big, 1.pdf"), randomBytes(20 << 20)];
  writeFileSync(path, bytes);
  await agent.do("navigate", {
    url: site.page(`<button>Attach</button><script>document.querySelector("button").onclick = () => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => { const [file] = input.files; window.got = file.arrayBuffer().then((bytes) => crypto.subtle.digest("SHA-256", bytes))
      .then((hash) => [file.name, file.type, btoa(String.fromCharCode(...new Uint8Array(hash)))]) };
    input.click();
  }</script>`),
  });
  home.configure(`upload: {folders: [${home.path}]}`);
  await agent.do("file_upload", { selector: "button", paths: path });
  assert.deepEqual(await agent.value("got"), [
    "big, 1.pdf",
    "application/pdf",
    createHash("sha256").update(bytes).digest("base64"),
  ]);
  for (const refused of ["hub.json", "extension/pairing.json", "none.txt", "."]) {
    await agent.fails("bad_file", "file_upload", {
      selector: "button",
      paths: [join(home.path, refused)],
    });
  }
});

test("downloads give their finished paths, and the user's own are left alone", async (t) => {
  const agent = await agentFor(t, "download");
  let served = 0;
  const url = site.route("/report", (_request, response) =>
    response
      .writeHead(200, { "content-disposition": 'attachment; filename="report.csv"' })
      .end(`copy ${++served}`),
  );
  await agent.do("navigate", {
    url: site.page(`<a href="${url}">Link</a><a href="${url}" target="_blank">Tab</a>
    <button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['made'])), download: 'blob.txt' }).click()">Blob</button>`),
  });
  await browser.observe((given) => chrome.downloads.download({ url: given }), url);
  await until(
    async () =>
      (await browser.observe(() => chrome.downloads.search({ state: "complete" }))).length === 1,
  );
  const saved = (text) =>
    [...text.matchAll(/^download: (.*)$/gm)].map(([, path]) => [
      basename(path),
      readFileSync(path, "utf8"),
    ]);
  assert.deepEqual(saved(await agent.do("click", { selector: "text=Link" })), [
    ["report (1).csv", "copy 2"],
  ]);
  assert.deepEqual(saved(await agent.do("click", { selector: "text=Blob" })), [
    ["blob.txt", "made"],
  ]);
  assert.deepEqual(saved(await agent.do("navigate", { url })), [["report (2).csv", "copy 3"]]);
  assert.deepEqual(saved(await agent.do("click", { selector: "text=Tab" })), [
    ["report (3).csv", "copy 4"],
  ]);
  assert.equal(readFileSync(join(browser.downloads, "report.csv"), "utf8"), "copy 1");
});

test("a discarded tab is listed as it is, and reloaded for use", async (t) => {
  const agent = await agentFor(t, "discarded");
  const opened = await browser.visit(site.page("<title>Asleep</title>Awake"), { active: false });
  const { id } = await browser.observe((given) => chrome.tabs.discard(given), opened.id);
  assertShows(await agent.do("tabs_list"), '"Asleep"');
  assert.equal((await browser.tab(id)).discarded, true);
  assertShows(await agent.do("read_page", { tabId: id }), "so it was reloaded", "Awake");
  await agent.do("tab_close", { tabId: id });
});

test("a tab that refuses the debugger is driven without it, and the extension's own pages not at all", async (t) => {
  const agent = await agentFor(t, "refused");
  const { id: tabId } = await browser.visit("chrome://version/", { active: false });
  assertShows(await agent.do("get_url", { tabId }), "chrome://version");
  assertShows(
    await agent.fails("debugger_refused", "debugger_attach", { tabId }),
    "Cannot attach debugger to restricted page",
  );
  assertShows(
    await agent.do("navigate", { tabId, url: site.page("<button>Here</button>") }),
    'button "Here"',
  );
  assertShows(await agent.do("click", { tabId, selector: "button" }), "nothing changed");
  await agent.do("tab_close", { tabId });

  const own = await browser.visit(
    (await browser.target("/worker/main.js")).url.replace("worker/main.js", "pairing.json"),
    { active: false },
  );
  for (const command of ["read_page", "screenshot", "pdf"])
    await agent.fails("bad_url", command, { tabId: own.id });
  await browser.observe((given) => chrome.tabs.remove(given), own.id);
});

test("a screenshot is fresh in a minimized window", async (t) => {
  const agent = await agentFor(t, "minimized");
  await agent.do("navigate", { url: site.page("Page") });
  const setState = (state) =>
    browser.observe(
      (id, given) => chrome.windows.update(id, { state: given }),
      users.windowId,
      state,
    );
  await setState("minimized");
  const shots = [];
  for (const colour of ["red", "blue"]) {
    await agent.value(`document.body.style.background = "${colour}"`);
    shots.push((await agent.call("screenshot")).images[0].data);
  }
  await setState("normal");
  assert.notEqual(shots[0], shots[1]);
});

test("Cancel on the banner stops the session until the user resumes it", async () => {
  const [agent, gate] = [await home.mcp("--session", "stopped"), site.gate("/work")];
  await agent.do("navigate", { url: site.page("<p>Page</p>") });
  const waiting = agent.fails("stopped", "evaluate", { expression: "fetch('/work')" });
  await gate.reached;
  // The button is right of the banner's middle, by as much as the system's font makes it.
  const { left, top, width } = await browser.observe(
    (id) => chrome.windows.get(id),
    users.windowId,
  );
  let step = 0;
  await until(async () => {
    const point = [left + width / 2 + 40 * (step++ % 8), top + 114].map(String);
    execFileSync("xdotool", ["mousemove", ...point, "click", "1"], {
      env: { ...process.env, DISPLAY: screen.display },
    });
    return (await browser.debugged()).length === 0;
  });
  await waiting;
  await home.cli("stop");
  assertShows(
    await agent.fails("stopped", "snapshot"),
    "the user stopped this session",
    "pilotfish resume",
  );
  assert.deepEqual(await browser.debugged(), []);
  assertShows((await home.cli("resume", "--session", "stopped")).text, "may go on");
  assertShows(await agent.do("snapshot"), '"Page"');
});
