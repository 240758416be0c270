// The protocol's commands about tabs, windows and the browser's own data.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { until } from "../support/rig.mjs";

const OK = { success: true };

const tabs = async (t, params) => (await t.run("tabs_list", params)).tabs;
const tabOf = async (t, id) => (await tabs(t)).find((tab) => tab.id === id);
const windowOf = async (t, id) =>
  (await t.run("windows_list")).windows.find((window) => window.id === id);

/** Not every mode waits for the page of a tab that it opens. */
function loaded(t, tabId, title) {
  return until(async () => (await tabOf(t, tabId)).title === title);
}

/** The cookies that the server gets with a request for this path. */
async function cookiesSent(t, path) {
  t.site.route(path, (request, response) => response.end(request.headers.cookie ?? ""));
  return t.value(`fetch("${path}").then((reply) => reply.text())`);
}

export const browserCases = {
  async tabs_list(t) {
    const { tabId: id, url } = await t.open("<title>Listed</title>");
    const tab = await tabOf(t, id);
    assert.deepEqual(
      [tab.url, tab.title, tab.pinned, tab.wolffish, tab.groupId !== -1],
      [url, "Listed", false, true, t.mode !== "managed"],
    );
    assert.ok((await tabs(t, { windowId: tab.windowId })).some((each) => each.id === id));
    assert.equal(
      (await tabs(t)).some((each) => !each.wolffish),
      t.mode !== "managed",
    );
    await t.fails(/no window with id/i, "tabs_list", { windowId: 7654321 });
  },

  async tab_open(t) {
    await t.open("First");
    const url = t.site.page("<title>Opened</title>");
    const opened = await t.run("tab_open", { url });
    assert.deepEqual(opened, { tabId: opened.tabId, url });
    await loaded(t, opened.tabId, "Opened");
    assert.equal((await t.run("get_url")).url, url);
    assert.equal((await tabOf(t, opened.tabId)).active, t.mode === "wire");
    if (t.browser)
      assert.equal(
        await t.browser.groupTitleOf(opened.tabId),
        t.mode === "wire" ? "Wolffish" : "Pilotfish: test",
      );
    const shown = await t.run("tab_open", { active: true });
    assert.deepEqual([shown.url, (await tabOf(t, shown.tabId)).active], ["about:blank", true]);
    for (const { tabId } of [opened, shown]) await t.run("tab_close", { tabId });
  },

  async tab_close(t) {
    const { url } = await t.open("Stays");
    const { tabId } = await t.run("tab_open");
    assert.deepEqual(await t.run("tab_close", { tabId }), OK);
    assert.deepEqual([await tabOf(t, tabId), (await t.run("get_url")).url], [undefined, url]);
    await t.fails(/no tab with id/i, "tab_close", { tabId });
  },

  async tab_switch(t) {
    const [first, second] = [await t.open("First"), await t.run("tab_open", { active: true })];
    assert.deepEqual(await t.run("tab_switch", { tabId: first.tabId }), OK);
    assert.deepEqual(
      [(await tabOf(t, first.tabId)).active, (await t.run("get_url")).url],
      [true, first.url],
    );
    await t.run("tab_close", { tabId: second.tabId });
  },

  async tab_duplicate(t) {
    const original = await t.open("<title>Twin</title>");
    const { tabId } = await t.run("tab_duplicate", { tabId: original.tabId });
    await loaded(t, tabId, "Twin");
    await t.value("log.push('copy')");
    assert.deepEqual(
      [await t.value("log", tabId), await t.value("log", original.tabId)],
      [["copy"], []],
    );
    assert.equal((await tabOf(t, tabId)).wolffish, true);
    await t.run("tab_close", { tabId });
  },

  async tab_move(t) {
    const [{ tabId: first }, { tabId }] = [await t.open("First"), await t.run("tab_open")];
    const order = async (windowId) => (await tabs(t, { windowId })).map((tab) => tab.id);
    const { windowId } = await tabOf(t, first);
    const moved = await t.reply("tab_move", { tabId, index: 0 });
    assert.deepEqual([moved.data, (await order(windowId))[0]], [OK, tabId]);
    if (t.mode === "managed") assert.match(moved.text, /no tab strip/);
    const other = await t.run("window_open");
    await t.run("tab_move", { tabId, index: -1, windowId: other.windowId });
    assert.deepEqual(await order(other.windowId), [other.tabId, tabId]);
    assert.ok((await t.run("screenshot", { tabId })).width > 0);
    await t.run("window_close", { windowId: other.windowId });
  },

  async windows_list(t) {
    const { windowId } = await tabOf(t, (await t.open("Page")).tabId);
    const { focused, ...window } = await windowOf(t, windowId);
    assert.deepEqual(window, {
      id: windowId,
      tabs: (await tabs(t, { windowId })).length,
      type: "normal",
      state: "normal",
    });
    assert.equal(typeof focused, "boolean");
  },

  async window_open(t) {
    const { url } = await t.open("Current");
    const { windowId, tabId } = await t.run("window_open", {
      url: t.site.page("<title>Apart</title>"),
      width: 640,
      height: 480,
    });
    await loaded(t, tabId, "Apart");
    assert.deepEqual(
      [(await tabOf(t, tabId)).windowId, (await t.run("get_url")).url],
      [windowId, url],
    );
    assert.equal(await t.value("innerWidth", tabId), 640);
    await t.run("window_close", { windowId });
  },

  async window_close(t) {
    await t.open("Stays");
    const { windowId, tabId } = await t.run("window_open");
    assert.deepEqual(await t.run("window_close", { windowId }), OK);
    await until(async () => (await windowOf(t, windowId)) === undefined);
    assert.equal(await tabOf(t, tabId), undefined);
    await t.fails(/no window with id/i, "window_close", { windowId });
  },

  async window_resize(t) {
    const { windowId, tabId } = await t.run("window_open", {
      url: t.site.page("<title>Sized</title>"),
    });
    await loaded(t, tabId, "Sized");
    assert.deepEqual(
      await t.run("window_resize", { windowId, width: 700, height: 500, left: 10, top: 10 }),
      OK,
    );
    await until(async () => (await t.value("innerWidth", tabId)) === 700);
    await t.run("window_resize", { windowId, state: "maximized" });
    await until(async () => (await windowOf(t, windowId)).state === "maximized");
    await t.run("window_close", { windowId });
  },

  async set_activity(t) {
    const { tabId } = await t.open("Page");
    const { data, text } = await t.reply("set_activity", { emoji: "🐟", text: " Fishing " });
    assert.deepEqual(data, { title: "🐟 Fishing", applied: t.mode !== "managed" });
    if (t.browser) assert.equal(await t.browser.groupTitleOf(tabId), "🐟 Fishing");
    else assert.match(text, /no tab group/);
    assert.equal(
      (await t.run("set_activity")).title,
      t.mode === "wire" ? "Wolffish" : "Pilotfish: test",
    );
  },

  async cookies_get(t) {
    const url = t.site.route("/cookie", (_request, response) =>
      response.writeHead(200, { "set-cookie": "got=1; HttpOnly; Path=/cookie" }).end("Set"),
    );
    await t.run("navigate", { url: url.replace("localhost", "shop.app.localhost") });
    assert.deepEqual(await t.run("cookies_get", { domain: "app.localhost", name: "got" }), {
      cookies: [
        {
          name: "got",
          value: "1",
          domain: "shop.app.localhost",
          path: "/cookie",
          expires: -1,
          httpOnly: true,
          secure: false,
        },
      ],
    });
    assert.deepEqual(await t.run("cookies_get", { domain: "pp.localhost" }), { cookies: [] });
  },

  async cookies_set(t) {
    const [{ url }, expires] = [await t.open("Page"), Math.round(Date.now() / 1000) + 600];
    assert.deepEqual(
      await t.run("cookies_set", {
        url,
        name: "set",
        value: "2",
        path: "/set",
        expires,
        httpOnly: true,
      }),
      OK,
    );
    assert.equal(await cookiesSent(t, "/set/echo"), "set=2");
    const [cookie] = (await t.run("cookies_get", { domain: "localhost", name: "set" })).cookies;
    assert.deepEqual([Math.round(cookie.expires), cookie.httpOnly], [expires, true]);
    await t.fails(/cookie/, "cookies_set", {
      url,
      name: "foreign",
      value: "1",
      domain: "example.com",
    });
  },

  async cookies_remove(t) {
    await t.open(
      '<script>document.cookie = "gone=1; path=/gone"; document.cookie = "kept=1; path=/gone"</script>',
    );
    for (const _again of [false, true])
      assert.deepEqual(
        await t.run("cookies_remove", { url: `${t.site.origin}/gone/x`, name: "gone" }),
        OK,
      );
    assert.equal(await cookiesSent(t, "/gone/echo"), "kept=1");
  },

  async clipboard_read(t) {
    await t.open(
      `<button onclick="document.querySelector('input').select(); document.execCommand('copy')">Copy</button><input value="from the page">`,
    );
    await t.run("execute_js", { code: "document.querySelector('button').click()" });
    assert.deepEqual(await t.run("clipboard_read"), { text: "from the page" });
  },

  async clipboard_write(t) {
    const { tabId } = await t.open("<textarea></textarea>");
    const text = 'two\n"lines" </script>';
    assert.deepEqual(await t.run("clipboard_write", { text }), OK);
    await t.run("debugger_attach", { tabId });
    await t.run("focus", { selector: "textarea" });
    await t.run("keypress", {
      key: "v",
      modifiers: [process.platform === "darwin" ? "meta" : "ctrl"],
    });
    await t.run("debugger_detach");
    assert.equal(await t.value("document.activeElement.value"), text);
  },

  async download(t) {
    await t.open('<script>document.cookie = "member=1; path=/files; samesite=lax"</script>');
    const url = t.site.route("/files/report.txt", (request, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).end(request.headers.cookie),
    );
    const [first, second, named] = [
      await t.run("download", { url }),
      await t.run("download", { url }),
      await t.run("download", { url, filename: "mine é.txt" }),
    ];
    assert.deepEqual(
      [first, named].map(({ path }) => [basename(path), readFileSync(path, "utf8")]),
      [
        ["report.txt", "member=1"],
        ["mine é.txt", "member=1"],
      ],
    );
    assert.ok(first.path !== second.path && first.downloadId !== second.downloadId);
    await t.fails(/was not downloaded/, "download", { url: `${t.site.origin}/files/none` });
    await t.fails(/filename/, "download", { url, filename: "../out.txt" });
  },

  async notify(t) {
    const { data, text } = await t.reply("notify", { title: "Done", message: "All of it" });
    if (!t.browser)
      return assert.match(`${data.notificationId} ${text}`, /^[\w-]+ .*no notification centre/s);
    assert.ok(
      data.notificationId in
        (await t.browser.within("/worker/main.js", () => chrome.notifications.getAll())),
    );
  },
};
