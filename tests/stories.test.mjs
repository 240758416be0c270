// What the journal tells a person of each command: its state, element, values, approval and picture.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { openScreen } from "./support/page-socket.mjs";
import { assertLacks, assertShows, Home, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const site = await startSite();
const home = new Home({ PILOTFISH_APPROVE: "user" });
after(async () => {
  site.close();
  await home.remove();
});

const endings = (session) => home.journal(session).filter(({ outcome }) => outcome);
const last = (session) => endings(session).at(-1);

async function pictureOf(session, { screenshot }) {
  const path = join(home.path, "sessions", session, "assets", screenshot);
  await until(() => existsSync(path));
  return readFileSync(path);
}

test("every action of the demo has a picture, and the order names what sent it", async () => {
  const { status, text } = await home.cli("demo");
  assert.equal(status, 0, text);
  const session = readdirSync(join(home.path, "sessions")).find((name) => name.startsWith("demo"));
  const all = endings(session);
  const missing = all.flatMap(({ screenshot }, at) =>
    screenshot && existsSync(join(home.path, "sessions", session, "assets", screenshot)) ? [] : at,
  );
  // That one is the `find`.
  assert.deepEqual([all.length, missing], [9, [3]]);
  assert.deepEqual(
    all[6].values.map(({ value }) => value),
    ["kim@example.com", "Courier", "4242"],
  );
  assert.deepEqual([all[6].element, all[6].submitted], [undefined, "Place order"]);
  assert.equal(typeof all[7].submitted, "string");
});

test("each step of a batch has a picture, and no card has a password", async () => {
  const agent = await home.mcp("--session", "batch");
  const url = site.page(
    "<input aria-label=Name><input type=password aria-label=Word><button onclick='this.append(1)'>Go</button>",
  );
  const steps = [
    { command: "navigate", params: { url } },
    { command: "fill", params: { selector: "label=Name", text: "Kim" } },
    { command: "fill", params: { selector: "label=Word", text: "tide" } },
    { command: "click", params: { selector: "button" } },
  ];
  await agent.do("batch", { steps });
  const all = endings("batch");
  for (const ending of all) assert.ok((await pictureOf("batch", ending)).length > 1000);
  assert.deepEqual(
    all.slice(1, 4).map(({ element, values }) => [element, values]),
    [
      ['textbox "Name"', [{ field: 'textbox "Name"', value: "Kim" }]],
      ['textbox "Word"', [{ field: 'textbox "Word"', value: null }]],
      ['button "Go"', undefined],
    ],
  );
  await agent.fails("not_found", "click", { selector: "#none", timeout: 1 });
  assert.deepEqual(
    [last("batch").state, last("batch").cause],
    ["failed", "not clicked. element not found: #none"],
  );
  await agent.do("close");
});

test("a state says whether anything happened, and an approval says whose it was", async (t) => {
  const agent = await home.mcpWithUser("--session", "states", "--vision", "off");
  const pay = site.route("/checkout", "Pay");
  const slow = site.gate("/slow-save");
  await agent.do("navigate", {
    url: site.page(`<a href="${pay}">Pay</a><button onclick="fetch('/slow-save')">Save</button>`),
  });
  agent.user.answers.push("done", "no", "no", "always");
  await agent.do("ask_user", { message: "Sign in" });
  const told = () => {
    const { state, acted, allowed, script } = last("states");
    return [state, acted, allowed?.map(({ by, answer }) => `${by} ${answer}`).join(), script];
  };
  await agent.fails("denied", "evaluate", { expression: "1 + 1" });
  assert.deepEqual(told(), ["refused", undefined, "client no", undefined]);
  await agent.fails("denied", "click", { selector: "a" });
  assert.deepEqual(told(), ["interrupted", true, "client no", undefined]);
  await agent.do("evaluate", { expression: "2 + 2" });
  assert.deepEqual(told(), ["done", undefined, "client always", "2 + 2"]);
  await agent.do("evaluate", { expression: "3 + 3" });
  assert.deepEqual(told(), ["done", undefined, "standing undefined", undefined]);

  const screen = await openScreen(t, home);
  const stand = (standing) => screen.ask("standing", { session: "states", standing });
  const underWay = () => screen.sessions.find(({ name }) => name === "states").underWay[0];
  await stand("paused");
  const saving = agent.fails("stopped", "click", { selector: "button" });
  await until(() => underWay()?.waitsFor === "pause" && underWay().element === 'button "Save"');
  await stand("running");
  await slow.reached;
  assert.deepEqual(await screen.ask("stopAll"), ["states"]);
  await saving;
  assert.deepEqual(told(), ["interrupted", true, undefined, undefined]);
  await agent.fails("stopped", "click", { selector: "button" });
  assert.deepEqual(told(), ["refused", undefined, undefined, undefined]);
});

test("the set-up's check changes nothing, and a refused action belongs to its own profile", async (t) => {
  const { text } = await home.cli("extension", "install");
  await UserBrowser.for(t, await install(home));
  const check = /Check it: pilotfish (.*)/.exec(text)[1].split(" ");
  assertShows((await home.cli(...check)).text, "extension");
  assert.equal(existsSync(join(home.path, "sessions/default/session.json")), false);

  const run = (...words) => home.cli("--session", "own", "--browser", "extension", ...words);
  await run("navigate", site.page("Mine"));
  await run("--approve", "none", "cookies-get", "example.com");
  await run("close");
  const [loaded, refused, closed] = endings("own");
  assert.deepEqual(
    [refused.state, refused.browser, closed.tabsOnly],
    ["refused", loaded.browser, true],
  );
  assert.ok(loaded.browser);
});

test("a transcript replaces an earlier one, and no other file", async () => {
  const [own, other] = ["own.html", "notes.html"].map((name) => join(home.path, name));
  writeFileSync(other, "<p>My notes");
  const save = (path) => home.cli("transcript", "--session", "batch", "--out", path);
  assert.deepEqual([(await save(own)).status, (await save(own)).status], [0, 0]);
  assertShows((await save(other)).text, "error bad_argument", "is no transcript");
  assertLacks(readFileSync(other, "utf8"), "Pilotfish");
});
