// Throw-away sessions in one shared Chromium, and the limit on sessions.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertLacks, assertShows, Home, isRunning, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const site = await startSite();
after(() => site.close());

const page = site.page("<h1>Arrived</h1>");
const homeFor = (t, env) => Home.for(t, { PILOTFISH_VISION: "off", ...env });
const browsers = (home) => home.browserProcesses().filter(({ type }) => !type);
const downloaded = (text) => /^download: (\/.*)$/m.exec(text)?.[1] ?? assert.fail(text);
const profiles = (home) =>
  readdirSync(join(home.path, "sessions")).filter((name) => name.startsWith(".ephemeral"));

test("sessions share one Chromium and nothing in it, and it goes with the last", async (t) => {
  const home = homeFor(t);
  const names = ["ann", "bob"];
  const agents = await Promise.all(names.map((name) => home.mcp("--ephemeral", "--session", name)));
  const [ann, bob] = agents;
  const kept = "[document.cookie, localStorage.who ?? null]";
  const visit = async (agent, who) => {
    const link = (name) => `<a download="${name}" href="data:text/plain,${who}">${name}</a>`;
    const url = site.page(`<title>${who}</title>${link("top.txt")}
      <iframe src="${site.page(link("near.txt"))}"></iframe>
      <iframe src="${site.crossSitePage(link("far.txt"))}"></iframe>
      <a href="${site.page(`<title>${who}</title>`)}" target="_blank">More</a>`);
    await agent.do("navigate", { url });
    await agent.do("cookies_set", { url, name: who, value: "1" });
    await agent.value(`localStorage.who = "${who}"`);
    const files = [];
    for (const name of ["top.txt", "near.txt", "far.txt"]) {
      files.push(downloaded(await agent.do("click", { selector: `text=${name}` })));
    }
    const echo = site.route("/echo", (request, response) => response.end(request.headers.cookie));
    assert.equal(
      readFileSync(downloaded(await agent.do("download", { url: echo })), "utf8"),
      `${who}=1`,
    );
    assertShows(await agent.do("click", { selector: "text=More" }), "tab: 2 opened");
    return files;
  };
  const files = await Promise.all(agents.map((agent, at) => visit(agent, names[at])));

  assert.equal(browsers(home).length, 1);
  for (const [at, who] of names.entries()) {
    assert.deepEqual(await agents[at].value(kept), [`${who}=1`, who]);
    assert.deepEqual((await agents[at].do("tabs_list")).match(/"\w+"/g), [`"${who}"`, `"${who}"`]);
    assertLacks(await agents[at].do("cookies_get", { domain: "localhost" }), names[1 - at]);
    for (const file of files[at]) {
      assert.ok(file.startsWith(join(home.path, "sessions", who)), file);
      assert.equal(readFileSync(file, "utf8"), who);
    }
  }

  assertShows(await ann.do("close"), "its cookies, storage and downloads are gone");
  assert.deepEqual(
    files.map(([file]) => existsSync(file)),
    [false, true],
  );
  await ann.do("navigate", { url: page });
  assert.deepEqual(
    [await ann.value(kept), await bob.value(kept)],
    [
      ["", null],
      ["bob=1", "bob"],
    ],
  );
  await Promise.all([ann.do("close"), bob.do("close")]);
  assert.deepEqual([browsers(home), profiles(home)], [[], []]);
});

test("host rules hold for the sessions that have them, and cannot change under them", async (t) => {
  const home = homeFor(t, { PILOTFISH_EPHEMERAL: "true" });
  const forbidden = site.crossSitePage("Forbidden");
  const url = site.page(
    `<script>var fetched = fetch("${forbidden}", { mode: "no-cors" })</script>`,
  );
  const [kept, free] = [
    await home.mcp("--allow-host", "localhost", "--session", "kept"),
    await home.mcp(),
  ];
  await Promise.all([kept, free].map((agent) => agent.do("navigate", { url })));
  const outcome = `fetch("${forbidden}", { mode: "no-cors" }).then(() => "sent", () => "blocked")`;
  assert.deepEqual([await kept.value(outcome), await free.value(outcome)], ["blocked", "sent"]);

  const { status, text } = await home.cli("reload", "--session", "kept", "--allow-host", "*");
  assert.deepEqual([status, /cannot change.*Run `close`/.test(text)], [3, true], text);
});

test("what a killed browser or hub leaves is told of, and removed", async (t) => {
  const home = homeFor(t);
  await home.cli("navigate", page, "--ephemeral");
  const { text } = await home.cli("get-url", "--ephemeral=false");
  assertShows(text, "has tabs open in its ephemeral browser");

  process.kill(browsers(home)[0].pid, "SIGKILL");
  await until(async () => !(await home.json("sessions")).data.sessions[0].running);
  const again = (await home.cli("download", site.route("/file.txt", "content"))).text;
  assertShows(again, "started again, without its tabs, cookies and downloads");

  const { pid } = home.hub();
  process.kill(pid, "SIGKILL");
  await until(() => !isRunning(pid));
  assert.deepEqual([existsSync(downloaded(again)), profiles(home).length], [true, 1]);
  await home.cli("commands");
  await until(() => home.browserProcesses().length === 0);
  await until(() => !existsSync(downloaded(again)) && profiles(home).length === 0);
});

test("the user's own browser cannot be ephemeral", async (t) => {
  const home = homeFor(t);
  const byFlags = await home.cli("navigate", page, "--ephemeral", "--browser", "extension");
  home.configure("defaults: {ephemeral: true}");
  const bySettings = await home.cli("navigate", page, "--browser", "extension");
  for (const { status, text } of [byFlags, bySettings]) {
    assert.deepEqual([status, /--ephemeral cannot be used with/.test(text)], [2, true], text);
  }
});

test("a session past the limit is refused until another closes", async (t) => {
  const home = homeFor(t);
  home.configure("max_sessions: 2\ndefaults: {ephemeral: true}");
  const names = ["a", "b", "c"];
  const open = (name) => home.json("navigate", page, "--session", name);
  const replies = await Promise.all(names.map(open));
  const refused = names.filter((_, at) => !replies[at].success);
  assert.equal(refused.length, 1, JSON.stringify(replies));
  assert.match(
    replies[names.indexOf(refused[0])].text,
    /^error over_limit: .*the limit is 2\. .*max_sessions/,
  );
  await home.cli(
    "close",
    "--session",
    names.find((name) => name !== refused[0]),
  );
  assert.equal((await open(refused[0])).success, true);
});
