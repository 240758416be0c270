// What docs/limits.md says of pages and scripts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShows, cursorOf, MODE, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();

const nested = (depth, style) => `<body><script>
  let parent = document.body;
  for (let n = 0; n < ${depth}; n++) (parent = parent.appendChild(document.createElement("div"))).style = "${style}";
  parent.innerHTML = '<p>Sea floor</p><button onclick="window.hit = true">Deep</button>';
</script>`;

test("a page of 1,000 levels is read and driven by every means", async () => {
  assertShows(await rig.open(nested(1000, "")), '"Sea floor"');
  for (const format of ["text", "markdown", "html"]) {
    assertShows(await rig.do("read_page", { format, maxChars: 50_000 }), "Sea floor");
  }
  assertShows(await rig.do("find", { text: "floor" }), "1 hit");
  await rig.do("click", { selector: "text=Deep" });
  assert.equal(await rig.value("window.hit"), true);
});

test("a far deeper page says what still works, and that does", async () => {
  const page = await rig.open(nested(6000, "display: contents"));
  assertShows(await rig.fails("over_limit", "read_page", { format: "markdown" }), "1,000 elements");
  await rig.do("click", { selector: refOf(page, 'button "Deep"') });
  assert.equal(await rig.value("window.hit"), true);
});

test("a search says when it left frames out", async () => {
  const frames = Array.from({ length: 52 }, (_, n) => `<iframe height=20 srcdoc=f${n}></iframe>`);
  await rig.open(frames.join(""));
  assertShows(await rig.do("find", { text: "f51" }), "not searched: any frames past the first 50");
});

test("a search says that a frame is still loading, or does not answer", async () => {
  const { site } = rig;
  const [content, begun] = [site.gate("/late-frame"), site.gate("/frame-hangs")];
  const url = site.page(`<iframe src=${content.url}></iframe>`);
  await rig.do("navigate", { url, waitUntil: "domcontentloaded" });
  await content.reached;
  assertShows(await rig.do("find", { text: "Needle" }), "not searched: 1 frame still loading");
  content.open("<p>Needle");

  const held = site.crossSitePage(`Needle<script>onmessage = () => {
    const request = new XMLHttpRequest();
    request.open("GET", "/frame-hangs", false);
    request.send();
  }</script>`);
  await rig.open(`<iframe src=${held}></iframe>`);
  await rig.do("evaluate", { expression: "frames[0].postMessage(0, '*')" });
  await begun.reached;
  assertShows(await rig.do("find", { text: "Needle" }), "no hits", "not seen: a frame");
  begun.open("");
  assertShows(await rig.do("find", { text: "Needle" }), "1 hit");
});

test("a script's result may have 16 MiB", async () => {
  await rig.open("<p>Calm");
  assert.ok(cursorOf(await rig.do("evaluate", { expression: "'x'.repeat(2 ** 20)" })));
  // Over 100 MiB as JSON, which no frame of the extension's link holds.
  const vast = MODE === "extension" ? ["'\\x01'.repeat(17 * 2 ** 20)"] : [];
  for (const value of ["'x'.repeat(2 ** 24 + 1)", "['x'.repeat(2 ** 24)]", ...vast]) {
    const expression = `window.runs = (window.runs ?? 0) + 1; ${value}`;
    const refusal = await rig.fails("over_limit", "evaluate", { expression });
    assertShows(refusal, "the script ran. its result is over the limit of 16 MiB");
  }
  assert.equal(await rig.value("runs"), 2 + vast.length);
});

test("the network log keeps the last 1,000 requests, and counts the others", async () => {
  await rig.open("<p>Calm");
  const expression = `for (let n = 0; n < 1100; n += 100)
    await Promise.all(Array.from({ length: 100 }, (_, at) => fetch("/favicon.ico?" + (n + at), { cache: "no-store" }).then((reply) => reply.text())))`;
  const before = (await rig.http("network", { limit: 1000 })).data;
  await rig.do("evaluate", { expression });
  const { data, text } = await rig.http("network", { limit: 1000 });
  assert.equal(data.requests.length, 1000);
  assert.ok(data.dropped >= before.requests.length + 100, text.slice(0, 200));
  assertShows(text, `the oldest ${data.dropped} were dropped`);
});
