// The commands that Pilotfish has beyond the protocol.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertShows, refOf } from "../support/rig.mjs";

/** Where a command cannot work it must say why, and this is the case. */
async function refuses(t, pattern, command, params) {
  await t.fails(pattern, command, params);
  t.excuse(command);
}

export const ownCases = {
  async snapshot(t) {
    const inner = t.site.crossSitePage(
      `<button onclick="this.textContent = 'Done'">Framed</button>`,
    );
    await t.open(`<h1>Title</h1><iframe src="${inner}"></iframe>`);
    const { snapshot } = await t.run("snapshot");
    assertShows(snapshot, 'heading "Title"\n@e iframe\n  @e button "Framed"');
    const selector = refOf(snapshot, 'button "Framed"');
    const { text } = await t.reply("click", { selector });
    assertShows(
      text,
      'clicked @e button "Framed"',
      t.isTrusted ? '"Done"' : "the input was synthetic, and there is no change report",
    );
    assertShows((await t.run("snapshot", { selector: "iframe" })).snapshot, '"Done"');
    await t.run("click", { selector });
    await t.open("Another page");
    await t.fails(/error stale_ref/, "click", { selector });
  },

  async find(t) {
    await t.open(
      `<h2>Kelp</h2><p>It grows fast.</p><button onclick="log.push(1)">Order kelp</button>`,
    );
    const { hits, section } = await t.run("find", { text: "kelp" });
    assertShows(section, "It grows fast.");
    await t.run("click", { selector: hits.find((hit) => hit.role === "button").ref });
    assert.deepEqual(await t.value("log"), [1]);
  },

  async read_table(t) {
    await t.open("<table><tr><th>Kelp<th>Price<tr><td>Giant<td>-3</table>");
    const params = { selector: "table" };
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "read_table", params);
    assert.deepEqual(await t.run("read_table", params), {
      content: "Kelp,Price\nGiant,-3",
      rows: 1,
      complete: true,
    });
  },

  async select_text(t) {
    await t.open("<p>Giant kelp grows</p>");
    const params = { selector: "p", text: "kelp" };
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "select_text", params);
    await t.run("select_text", params);
    assert.equal(await t.value("String(getSelection())"), "kelp");
  },

  async fill(t) {
    await t.open(
      '<form onsubmit="log.push(q.value); return false"><label>Search <input id="q" value="old"></label></form>',
    );
    assertShows(
      (await t.reply("fill", { selector: "label=Search", text: "kelp", submit: true })).text,
      'filled @e textbox "Search" = "kelp"',
    );
    assert.deepEqual(await t.value("log"), ["kelp"]);
  },

  async fill_form(t) {
    await t.open(`<form onsubmit="log.push(...new FormData(this).values()); return false"><input name="a"><input name="b" type="checkbox">
      <select name="c"><option>x<option>y</select><button>Send</button></form>`);
    const fields = Object.entries({ a: "text", b: "true", c: "y" }).map(([name, value]) => ({
      selector: `[name=${name}]`,
      value,
    }));
    await t.run("fill_form", { fields, submit: true });
    assert.deepEqual(await t.value("log"), ["text", "on", "y"]);
  },

  async dialog(t) {
    await t.open(`<button onclick="log.push(prompt('Name?'))">Ask</button>`);
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "dialog", { accept: true });
    assertShows((await t.reply("click", { selector: "button" })).text, 'dialog: prompt "Name?"');
    await t.run("dialog", { accept: true, text: "Kim" });
    assert.deepEqual(await t.value("log"), ["Kim"]);
  },

  async console(t) {
    await t.open('<script>console.warn("Low tide")</script>');
    if (!t.isTrusted)
      return refuses(t, /error debugger_refused.*extension.debugger is false/, "console");
    await t.run("debugger_detach");
    assert.deepEqual((await t.run("console", { text: "tide" })).entries, [
      { type: "warning", text: "Low tide" },
    ]);
  },

  async network(t) {
    await t.open('<script>fetch("/slow?text=Kelp").then((response) => response.text())</script>');
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "network");
    const [{ id }] = (await t.run("network", { url: "text=Kelp" })).requests;
    assert.equal((await t.run("network", { id })).body, "Kelp");
  },

  async emulate(t) {
    await t.open("Page");
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "emulate", { width: 400 });
    await t.run("emulate", { width: 400 });
    assert.equal(await t.value("innerWidth"), 400);
    await t.run("emulate", { reset: true });
  },

  async flow_save(t) {
    await t.open(`<button onclick="log.push(1); this.textContent = 'Done'">Go</button>`);
    await t.run("click", { selector: "button" });
    const { steps, warnings } = await t.run("flow_save", { name: "all" });
    if (t.isTrusted) assertShows(steps.at(-1), "click: {role: button, name: Go}");
    else assertShows(warnings.join("\n"), "(click) is left out: its element was not seen");
  },

  async flows(t) {
    await t.open("Page");
    await t.run("flow_save", { name: "listed" });
    assert.ok(
      (await t.run("flows")).flows.some(({ name, steps }) => name === "listed" && steps > 0),
    );
  },

  async flow_run(t) {
    await t.open(`<button onclick="log.push(1); this.textContent = 'Done'">Go</button>`);
    const source = "version: 1\nsteps:\n- click: {role: button, name: Go}\n  expect: {text: Done}";
    const params = { name: "go", source };
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "flow_run", params);
    await t.run("flow_run", params);
    assert.deepEqual(await t.value("log"), [1]);
  },

  async route(t) {
    const mock = { url: "/tide", body: "high" };
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "route", mock);
    await t.open("Page");
    await t.run("route", mock);
    assert.equal(await t.value("fetch('/tide').then((response) => response.text())"), "high");
    assert.deepEqual((await t.run("route", { remove: true })).routes, []);
  },

  async trace(t) {
    await t.open("Page");
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "trace", { action: "start" });
    await t.run("trace", { action: "start" });
    assert.equal((await t.run("trace", { action: "stop" })).cls, 0);
  },

  async video(t) {
    await t.open("Page");
    const error = t.isTrusted ? /no video is being recorded/ : /error debugger_refused/;
    return refuses(t, error, "video", { action: "stop" });
  },

  async page_tools(t) {
    await t.open("Page");
    if (!t.isTrusted) return refuses(t, /error debugger_refused/, "page_tools");
    assert.deepEqual((await t.run("page_tools")).tools, []);
  },

  async page_tool(t) {
    await t.open("Page");
    const error = t.isTrusted ? /the page has no tool "add"/ : /error debugger_refused/;
    return refuses(t, error, "page_tool", { name: "add" });
  },

  async evaluate(t) {
    await t.open("<script>var own = { a: 1 }</script>");
    assert.deepEqual(await t.run("evaluate", { expression: "own" }), { result: { a: 1 } });
  },

  async batch(t) {
    await t.open('<button onclick="log.push(1)">Go</button>');
    const click = { command: "click", params: { selector: "button" } };
    const { steps } = await t.run("batch", {
      steps: [click, click, { command: "evaluate", params: { expression: "log" } }],
    });
    assert.deepEqual(steps[2].data.result, [1, 1]);
  },

  async commands(t) {
    assert.ok(
      (await t.run("commands")).commands.some(({ name }) => name === "browser_cookies_get"),
    );
  },

  async browsers(t) {
    if (!t.browser)
      return refuses(t, /Browser extension is not connected.*extension install/, "browsers");
    const [{ key, name, paired, extensionVersion }] = (await t.run("browsers")).browsers;
    assert.deepEqual(
      [key, name, paired, typeof extensionVersion],
      ["chromium", "Chromium", true, "string"],
    );
  },

  async use_browser(t) {
    if (!t.browser)
      return refuses(t, /uses a managed browser/, "use_browser", { browser: "chromium" });
    const { url } = await t.open("Page");
    assert.match(
      (await t.reply("use_browser", { browser: " Chrom " })).text,
      /^Now driving Chromium \d+ \[chromium\]/,
    );
    assert.equal((await t.run("get_url")).url, url);
  },

  async launch_browser(t) {
    if (!t.browser)
      return refuses(t, /no browser named "netscape"/, "launch_browser", { browser: "netscape" });
    assertShows((await t.reply("launch_browser")).text, "started nothing");
  },

  extension_command: (t) =>
    refuses(t, /error unknown_command/, "extension_command", { name: "juggle" }),

  async run_tool(t) {
    const skill = join(t.home.path, "SKILL.md");
    writeFileSync(
      skill,
      "---\ntools: [{name: echo, executable: cat, parameters: {word: {}}}]\n---",
    );
    const data = await t.run("run_tool", { name: "echo", params: { word: "tide" } });
    rmSync(skill);
    assert.deepEqual(data, { word: "tide" });
  },

  async ask_user(t) {
    await t.open("Signed out");
    const agent = await t.home.mcpWithUser("--session", "test");
    agent.user.answers.push("done");
    assertShows(await agent.do("ask_user", { message: "Sign in" }), "the user is done");
    assertShows(agent.user.asked[0], "Sign in", t.site.origin);
    t.excuse("ask_user");
  },

  async close(t) {
    const { tabId } = await t.open("Page");
    await t.run("close");
    assert.deepEqual(
      (await t.run("tabs_list")).tabs.filter((tab) => tab.wolffish),
      [],
    );
    if (t.browser)
      assert.deepEqual(
        [await t.browser.tab(tabId), (await t.browser.tabs()).length],
        [undefined, 1],
      );
    else
      assert.deepEqual(
        t.home.browserProcesses().filter(({ type }) => !type),
        [],
      );
  },
};
