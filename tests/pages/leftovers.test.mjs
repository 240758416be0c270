// What a command switches on is undone however it ends, and what it starts is told in its own reply.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { beforeEach, test } from "node:test";
import { agentWithLogin, cancelAt, newGate, openTab } from "../support/overlap.mjs";
import { assertLacks, assertShows, until, useRig } from "../support/rig.mjs";
import { Tap } from "../support/tap.mjs";

const tap = new Tap();
const rig = await useRig(undefined, tap);
const { site } = rig;

let tabId;
beforeEach(async () => {
  if (tabId) await rig.do("tab_close", { tabId });
  tabId = await openTab(rig, "");
});

/** A read that switches nothing itself, and so shows what the command before it has left. */
async function assertNothingIsLeftOn() {
  await rig.do("read_page");
  assert.deepEqual(tap.leftOn(), []);
}

/** A card that is dragged with the pointer, or natively. `seen` has what happened, and where. */
const board = ({ isNative = false, onPress = "", onPull = "" }) => `
  <style>div { width: 200px; height: 80px; margin: 20px; border: solid; user-select: none }</style>
  <div id=card draggable=${isNative}>Card</div><div id=done>Done</div><div id=bin>Bin</div>
  <script>
    seen = [];
    for (const type of ["mousedown", "mouseup", "drop", "dragend"])
      addEventListener(type, ({ target }) => seen.push(type + " " + target.id));
    for (const zone of [done, bin]) zone.ondragover = (event) => event.preventDefault();
    card.onmousedown = () => { ${onPress} };
    const pull = () => { card.onmousemove = null; ${onPull} };
    if (${isNative}) card.ondragstart = pull;
    else card.onmousemove = ({ buttons }) => buttons && pull();
  </script>`;

const DRAG = { sourceSelector: "#card", targetSelector: "#done", timeout: 20_000 };
const KINDS = [
  ["a drag that follows the pointer", false, "mouseup card"],
  ["a native drag", true, "dragend card"],
];

async function assertNextClickIsOnlyAClick() {
  await rig.do("evaluate", { expression: "seen.length = 0" });
  await rig.do("click", { selector: "#bin" });
  assert.deepEqual(await rig.value("seen"), ["mousedown bin", "mouseup bin"]);
}

for (const [kind, isNative, release] of KINDS) {
  test(`${kind} is put back and released when it is cancelled`, async () => {
    const gate = newGate(site);
    // With its target hidden, the drag waits in mid-air.
    const onPull = `done.style.visibility = "hidden"; fetch("${gate.url}")`;
    await rig.open(board({ isNative, onPull }));
    gate.open("");
    await cancelAt(rig, gate.reached, "drag_drop", DRAG);
    await assertNothingIsLeftOn();
    assert.deepEqual(await rig.value("seen"), ["mousedown card", release]);
    await assertNextClickIsOnlyAClick();
  });
}

for (const [name, args] of [
  ["drag_drop", DRAG],
  ["click", { selector: "#card" }],
]) {
  test(`the press of a ${name} that opens an alert is released once that is answered`, async () => {
    await rig.open(board({ onPress: "alert('Careful')" }));
    assertShows((await rig.call(name, args)).text, "Careful");
    await rig.do("dialog", { accept: true });
    assert.deepEqual(await rig.value("seen"), ["mousedown card", "mouseup card"]);
    await assertNothingIsLeftOn();
    await assertNextClickIsOnlyAClick();
  });
}

test("a bare mouse_down stays down until mouse_up", async () => {
  await rig.open(board({}));
  await rig.do("mouse_down", { selector: "#card" });
  await rig.do("snapshot");
  assert.deepEqual(await rig.value("seen"), ["mousedown card"]);
  await rig.do("mouse_up", { selector: "#done" });
  assert.deepEqual(await rig.value("seen"), ["mousedown card", "mouseup done"]);
  await assertNothingIsLeftOn();
});

const keyboard = (onKey) => `<input autofocus><script>
  down = new Set();
  onkeydown = ({ code }) => { down.add(code); ${onKey} };
  onkeyup = ({ code }) => { down.delete(code) };
  </script>`;

test("no key stays down after typing is cancelled, or a key opens an alert", async () => {
  const gate = newGate(site);
  gate.open("");
  await rig.open(keyboard(`fetch("${gate.url}")`));
  const typing = { selector: "input", text: "ABC".repeat(30), humanize: true };
  await cancelAt(rig, gate.reached, "type", typing);
  assert.deepEqual(await rig.value("[...down]"), []);

  await rig.open(keyboard(`if (code === "KeyK") alert("Careful")`));
  assertShows((await rig.call("keypress", { key: "Control+Shift+k" })).text, "Careful");
  await rig.do("dialog", { accept: true });
  assert.deepEqual(await rig.value("[...down]"), []);
});

/** Ends a click in each way that it can end, and looks at what is left after each. */
async function endClicksInEveryWay(agent) {
  const click = { selector: "text=Go" };
  const button = (code) => `<button onclick='${code}'>Go</button>`;
  for (const place of [(html) => html, (html) => `<iframe src=${site.crossSitePage(html)}>`]) {
    const gate = newGate(site);
    await rig.open(place(button(`fetch("${new URL(gate.url).pathname}")`)));
    await cancelAt({ agent }, gate.reached, "click", click);
    await assertNothingIsLeftOn();

    gate.open("");
    await agent.do("click", click);
    await assertNothingIsLeftOn();
  }

  await rig.open(button(`alert("Careful")`));
  await agent.do("click", click);
  await agent.do("dialog", { accept: true });
  await assertNothingIsLeftOn();

  await rig.open("<input maxlength=1>");
  await agent.fails("value_differs", "fill", { selector: "input", text: "Too long" });
  await assertNothingIsLeftOn();

  const gate = newGate(site);
  await rig.open(`<a href=${gate.url}>Go</a>`);
  await cancelAt({ agent }, gate.reached, "click", click);
  await assertNothingIsLeftOn();
}

test("the file chooser is the user's again after a command, however that ends", async () => {
  await endClicksInEveryWay(rig.agent);
  assert.ok(tap.calls.some(({ method }) => method === "Page.setInterceptFileChooserDialog"));
});

/** A file that has begun to come when it is asked for, and ends when the test says so. */
function slowFile(name) {
  let response;
  const url = site.route(`/file-${randomUUID()}`, (_request, given) => {
    response = given.writeHead(200, { "content-disposition": `attachment; filename=${name}` });
    response.write("x".repeat(2000));
  });
  return { url, isAskedFor: () => response, finish: () => response.end() };
}

const endedDownloads = () =>
  tap.heard.filter(
    ({ type, method, params }) =>
      type === "download_ended" ||
      (method === "Browser.downloadProgress" && params.state === "completed"),
  ).length;

const IDLE_BUTTON = "<button>Idle</button>";

test("downloads in two tabs at once are each told in the reply that began them", async () => {
  const files = [];
  for (const name of ["left.csv", "right.csv"]) {
    const file = slowFile(name);
    files.push({ ...file, name, tabId: await openTab(rig, `<a href=${file.url}>Get</a>`) });
  }
  const replies = files.map(({ tabId }) => rig.do("click", { selector: "a", tabId }));
  await until(() => files.every((file) => file.isAskedFor()));
  for (const file of files) file.finish();
  const told = (await Promise.all(replies)).map((text) =>
    text.match(/(?<=^download: .*)\w+\.csv/gm),
  );
  assert.deepEqual(told, [["left.csv"], ["right.csv"]]);
});

test("a download that goes on slows no later action, and its end is told in its own tab", async () => {
  const file = slowFile("large.bin");
  await rig.open(`<a href=${file.url}>Get</a>${IDLE_BUTTON}`);
  const otherTab = await openTab(rig, IDLE_BUTTON);
  const clickIn = (id) => rig.do("click", { selector: "button", tabId: id });
  assertShows(await rig.do("click", { selector: "a", tabId }), "pending: download");

  for (const id of [otherTab, tabId]) {
    const began = Date.now();
    const reply = await clickIn(id);
    assert.ok(Date.now() - began < 5000, `it waited out the limit for a download:\n${reply}`);
    assertShows(reply, "nothing changed");
  }

  const earlier = endedDownloads();
  file.finish();
  await until(() => endedDownloads() > earlier);
  assertLacks(await clickIn(otherTab), "large.bin");
  assertShows(await clickIn(tabId), "large.bin", "nothing changed");
  assertLacks(await clickIn(tabId), "large.bin");
});

// From here on the session holds a login, so that its loads are watched.

test("requests are no longer intercepted after a command, however that ends", async () => {
  await endClicksInEveryWay(await agentWithLogin(rig));
  assert.ok(tap.calls.some(({ method }) => method === "Fetch.enable"));
});
