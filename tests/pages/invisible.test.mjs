// The hook changes nothing that a page relies on, and a page's polyfills do not blind the hook.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { recordFunctions, recordOrder, spyOnBuiltIns } from "../support/recording-page.mjs";
import { assertShows, useRig, withoutRefs } from "../support/rig.mjs";

const rig = await useRig();
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
const bare = await chromium.launch({ executablePath: executablePath.trim() });
const barePage = await bare.newPage();
after(() => bare.close());

rig.site.route("/endless", (_request, response) => response.write(" ".repeat(2000)));
rig.site.route("/broken", (request) => request.socket.destroy());

const read = (path) => readFileSync(path, "utf8");
const ZONE = read("node_modules/zone.js/bundles/zone.umd.js");
const CORE_JS = read("node_modules/core-js-bundle/minified.js");
const HOOK = `(() => { "use strict"; ${JSON.parse(read("extension/page/hook/files.json"))
  .map((name) => read(`extension/page/hook/${name}`))
  .join("")} })()`;

const LIBRARIES = {
  "no library": "",
  "zone.js": ZONE,
  "core-js": CORE_JS,
  "core-js with its own Promise": `delete window.PromiseRejectionEvent; ${CORE_JS}`,
};

let scripts = 0;
function scriptTag(source) {
  const url = rig.site.route(`/script-${++scripts}.js`, (_request, response) =>
    response.setHeader("content-type", "text/javascript; charset=utf-8").end(source),
  );
  return `<script src="${url}"></script>`;
}

/** What the last of these scripts comes to, in a browser that has no hook or in Pilotfish's. */
async function recordOf(browser, ...sources) {
  let deliver;
  const delivered = new Promise((resolve) => {
    deliver = resolve;
  });
  const address = rig.site.route(`/record-${++scripts}`, (_request, response, { body }) => {
    response.end();
    deliver(JSON.parse(body));
  });
  const sending = `(async () => {
    let record;
    try { record = await (${sources.pop()}) } catch (error) { record = error.stack }
    fetch("${address}", { method: "POST", body: JSON.stringify(record) });
  })()`;
  const url = rig.site.page(`<p>Recording${[...sources, sending].map(scriptTag).join("")}`);
  await (browser === bare ? barePage.goto(url) : rig.do("navigate", { url }));
  const record = await delivered;
  assert.equal(typeof record, "object", record);
  return record;
}

for (const [name, library] of Object.entries(LIBRARIES)) {
  test(`promises, timers and events keep their order, with ${name}`, async () => {
    const recording = `(${recordOrder})()`;
    const expected = await recordOf(bare, library, recording);
    assert.deepEqual(await recordOf(rig, library, recording), expected);
    // A tab that the user had open gets the hook after its own scripts.
    if (library === ZONE || library === CORE_JS)
      assert.deepEqual(await recordOf(bare, library, HOOK, recording), expected);
  });
}

test("every function keeps its name, length, source and descriptor", async () => {
  const recording = `(${recordFunctions})()`;
  const [expected, found] = [
    await recordOf(bare, recording),
    await recordOf(bare, HOOK, recording),
  ];
  assert.ok(Object.keys(expected).length > 10_000);
  assert.deepEqual(found, expected);
  await rig.open("<script>document.write(fetch, XMLHttpRequest.prototype.send)</script>");
  assertShows(await rig.do("snapshot"), "function fetch() { [native code] }function send() {");
});

/** Goes through a timer, both kinds of request, a stream and a worker, by callbacks and `await`. */
const CHAIN = `(finish) => setTimeout(async () => {
  await (await fetch("/slow?ms=60")).text();
  await (await fetch("/slow?text=a")).body.getReader().read();
  const request = new XMLHttpRequest();
  request.open("GET", "/slow?ms=60");
  request.onload = () => { worker.onmessage = finish; worker.postMessage(0) };
  request.send();
}, 150)`;
const WORKER = `var worker = new Worker(URL.createObjectURL(
  new Blob(["onmessage = () => setTimeout(postMessage, 60, 0)"])))`;

for (const [name, library] of Object.entries(LIBRARIES).slice(1)) {
  test(`a click's work is waited for, with ${name}`, async () => {
    await rig.open(`${scriptTag(library)}<button id=go>Go</button><p id=out>Idle<script>${WORKER};
      go.addEventListener("click", () => (${CHAIN})(() => { out.textContent = "Done" }))</script>`);
    assertShows(await rig.do("click", { selector: "#go" }), '~ "Done"');
  });
}

test("the hook calls nothing that the page has put in the place of a built-in", async () => {
  await rig.open(`<button id=go>Go</button><p id=out>Idle<script>${WORKER}; (${spyOnBuiltIns})();
    go.onclick = () => { calls = ""; (${CHAIN})(() => { out.textContent = "Calls: " + calls + "." }) }</script>`);
  assert.equal(
    withoutRefs(await rig.do("click", { selector: "#go" })),
    'clicked @e button "Go"\n~ "Calls: ."',
  );
});

test("a hook that comes late works beside globals that mean something else", async () => {
  const taken = `${WORKER}; for (const name of ["Map", "Set", "WeakMap", "WeakSet", "URL", "Promise",
    "Request", "AbortController", "queueMicrotask"]) window[name] = "taken"`;
  const recording = `new ((async () => {})().constructor)((resolve) =>
    (${CHAIN})(() => resolve({ isHooked: !performance.dispatchEvent(new Event("pilotfish:revealing", { cancelable: true })) })))`;
  assert.deepEqual(await recordOf(bare, taken, HOOK, recording), { isHooked: true });
});
