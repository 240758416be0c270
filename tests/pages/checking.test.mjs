// A developer's kit: mocks, devices, stacks, traces, videos, and a page's own tools.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { transform } from "esbuild";
import { assertLacks, assertShows, fenced, useRig } from "../support/rig.mjs";

const rig = await useRig();
const hitsOn = (path) => rig.site.requests.filter((request) => request.path === path).length;
const savedIn = (reply) => readFileSync(/^saved: (.*)$/m.exec(reply)[1]);
const loader = (address, init = "{}") =>
  `<button onclick="fetch('${address}', ${init}).then((response) => response.text(), () => 'failed').then((text) => this.after(text))">Load</button>`;

test("a mock answers in pages, frames and popups, is marked, and ends", async (t) => {
  t.after(() => rig.do("route", { remove: true }));
  const orders = rig.site.route("/api/orders", "real");
  const frame = rig.site.crossSitePage(
    loader(orders, "{ method: 'PUT' }").replace("Load", "Framed"),
  );
  const popup = rig.site.page(loader("/api/orders"));
  await rig.open(
    `${loader("/api/orders?page=2")}<iframe src="${frame}"></iframe><a href="${popup}" target=_blank>Open</a>`,
  );
  await rig.do("route", { url: "**/api/*", json: { tide: "high" }, status: 201 });
  assertShows(
    await rig.do("click", { selector: "text=Load" }),
    "high",
    "request: GET /api/orders 201 (mocked)",
  );
  assertShows(await rig.do("click", { selector: "text=Framed" }), "high", "(mocked)");
  assert.match(await rig.do("network", { url: "page=2" }), /201 fetch \d+ ms \(mocked\)/);
  await rig.do("click", { selector: "a" });
  assertShows(await rig.do("click", { selector: "button" }), "high", "(mocked)");

  await rig.do("route", { url: "/api/orders", abort: true, times: 1 });
  assertShows(await rig.do("click", { selector: "button" }), "failed", "net::ERR_FAILED (mocked)");
  assertShows(
    await rig.do("route"),
    "**/api/*: 201, used 3 times",
    "/api/orders: abort, used 1 time, 0 left",
  );
  assert.equal(hitsOn("/api/orders"), 0);
  await rig.do("route", { url: "**/api/*", remove: true });
  const real = await rig.do("click", { selector: "button" });
  assertShows(real, "real");
  assertLacks(real, "mocked");
  await rig.do("tab_close", {
    tabId: (await rig.http("tabs_list")).data.tabs.find((tab) => tab.current).id,
  });
});

test("a phone has touch and its user agent, and the reply names what overflows", async (t) => {
  t.after(() => rig.do("emulate", { reset: true }));
  const agent = rig.site.route("/agent", (request, response) =>
    response.end(request.headers["user-agent"]),
  );
  await rig.open(`<meta name=viewport content="width=device-width"><body style="margin: 0">
    <div style="overflow: auto"><p style="width: 900px">Scrolls</p></div><table style="width: 600px"><tr><td>Prices</table>${loader(agent)}`);
  const reply = await rig.do("emulate", {
    device: "pixel 7",
    timezone: "Asia/Seoul",
    reducedMotion: true,
    cpu: 1.5,
    network: "fast-4g",
  });
  assert.deepEqual(
    reply.match(/^overflows.*/gm).map((line) => line.replace(/@e\d+ /, "")),
    ['overflows by 188 px: table "Prices"'],
  );
  assertShows(await rig.do("click", { selector: "button" }), "Android 14; Pixel 7");
  const facts = `[document.documentElement.clientWidth, navigator.maxTouchPoints, matchMedia("(pointer: coarse)").matches,
    new Date(0).getHours(), matchMedia("(prefers-reduced-motion)").matches]`;
  assert.deepEqual(await rig.value(facts), [412, 5, true, 9, true]);

  // Without that tag a phone shrinks a wide page to fit.
  await rig.open(
    `<button style="margin: 1500px 0 0 800px" onclick="window.hit = true">Far</button>`,
  );
  await rig.do("click", { selector: "button" });
  assert.equal(await rig.value("hit"), true);
  await rig.fails("bad_argument", "emulate", { device: "Toaster" });
  await rig.do("emulate", { reset: true });
  assert.deepEqual((await rig.value(facts)).slice(0, 3), [1280, 0, false]);
});

test("an exception has its file, line and stack, through a source map", async () => {
  const source = `type Cart = { items: number[] };\n\nfunction total(cart: Cart) {\n  return cart.items.length;\n}\n\nwindow.pay = () => total({} as Cart);\n`;
  const { code, map } = await transform(source, {
    loader: "ts",
    minifyWhitespace: true,
    sourcemap: true,
    sourcefile: "../src/cart.ts",
  });
  rig.site.route("/assets/app.js", `${code}//# sourceMappingURL=app.js.map`);
  rig.site.route("/assets/app.js.map", map);
  const url = rig.site.page(
    `<script src=/assets/app.js></script>\n<button onclick="pay()">Pay</button>\n<a onclick="throw 'plain'">Throw</a>`,
  );
  await rig.do("navigate", { url });
  assertShows(
    await rig.do("click", { selector: "button" }),
    'at "total (/src/cart.ts:4:21)"',
    "/src/cart.ts:7:20",
  );
  await rig.do("click", { selector: "a" });
  assertShows(
    await rig.do("console", { level: "error" }),
    "/src/cart.ts:4:21",
    `${new URL(url).pathname}:3:`,
  );
});

test("a trace has the vitals and the longest task, and its file has the events", async () => {
  await rig.do("trace", { action: "start" });
  await rig.open(`<h1>Tides</h1><p id=top></p><p style="height: 300px; background: teal">Moves</p><button onclick="crunch()">Go</button>
    <script>function crunch() { const end = performance.now() + 300; while (performance.now() < end); }
    new PerformanceObserver(() => document.getElementById("top").style.height = "200px").observe({ type: "largest-contentful-paint" });
    new PerformanceObserver(() => document.body.append("Shifted")).observe({ type: "layout-shift" });
    new PerformanceObserver(() => document.body.append("Timed")).observe({ type: "event" })</script>`);
  await rig.do("wait_for", { text: "Shifted" });
  await rig.do("click", { selector: "button" });
  await rig.do("wait_for", { text: "Timed" });
  const { data, text } = await rig.http("trace", { action: "stop" });
  assert.ok(data.lcp > 0 && data.cls > 0.01 && data.inp >= 300, text);
  assert.ok(
    data.longTasks.some(({ duration, source }) => duration >= 300 && source?.includes("/page-")),
    text,
  );
  assert.ok(JSON.parse(savedIn(text)).traceEvents.some(({ name }) => name === "FunctionCall"));
});

test("a video is a WebM that a browser plays, and shows what happened", async () => {
  await rig.open(
    `<body style="background: red"><button onclick="document.body.style.background = 'blue'; this.animate({ opacity: [0, 1] }, 700)">Go</button>`,
  );
  await rig.do("video", { action: "start" });
  await rig.do("click", { selector: "button" });
  await rig.value(
    "Promise.all(document.getAnimations().map(({ finished }) => finished)).then(() => 0)",
  );
  const file = savedIn(await rig.do("video", { action: "stop" }));
  assert.ok(file.subarray(0, 40).includes("webm"));
  const played = await rig.value(`{
    const video = Object.assign(document.createElement("video"), { muted: true, src: "data:video/webm;base64,${file.toString("base64")}" });
    await video.play();
    await new Promise((ended) => video.onended = ended);
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(video, -300, -300);
    [video.videoWidth, canvas.getImageData(0, 0, 1, 1).data[2] > 200] }`);
  assert.deepEqual(played, [1280, true]);
});

test("a page's tools are announced, listed and called, and their text is fenced", async () => {
  const page = await rig.open(`<p id=cart>Empty</p><script>
    document.modelContext.registerTool({ name: "add", description: "Adds to the cart", inputSchema: { type: "object", properties: { item: { type: "string" } } },
      async execute({ item }) { if (!item) throw new Error("No item"); cart.textContent = item; return { content: [{ type: "text", text: "Added " + item }] } } })</script>`);
  assertShows(page, 'tools: the page offers 1 tool: "add"', "browser_batch");
  assertShows(fenced(await rig.do("page_tools")), "Adds to the cart", '"item"');
  const reply = await rig.do("page_tool", { name: "add", input: { item: "Rope" } });
  assert.deepEqual([fenced(reply), await rig.value("cart.textContent")], ["Added Rope", "Rope"]);
  assertShows(await rig.fails("script_error", "page_tool", { name: "add" }), "No item");
  await rig.open("Another page");
  await rig.fails("not_found", "page_tool", { name: "add" });
});
