// Requests, emulation, marked screenshots, and points taken from a screenshot.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertLacks, assertShows, cursorOf, fenced, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();

/** The centre of the pixels of one colour in an image, as the browser decodes it, and their count. */
function spotOf({ mimeType, data }, colour) {
  return rig.value(`{
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob("${data}"), (byte) => byte.charCodeAt(0))], { type: "${mimeType}" }));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const pixels = canvas.getImageData(0, 0, image.width, image.height).data;
    const spot = { x: 0, y: 0, count: 0 };
    for (let at = 0; at < pixels.length / 4; at++) {
      if (${JSON.stringify(colour)}.some((part, channel) => Math.abs(pixels[at * 4 + channel] - part) > 40)) continue;
      spot.x += at % image.width + 0.5; spot.y += Math.floor(at / image.width) + 0.5; spot.count++;
    }
    ({ x: spot.x / spot.count, y: spot.y / spot.count, count: spot.count }) }`);
}

test("network lists requests with their redirects, filters them, and shows one whole", async () => {
  const big = JSON.stringify(Array.from({ length: 200_000 }, (_, id) => ({ id })));
  rig.site.route("/big", (_request, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(big),
  );
  rig.site.route("/hop", (_request, response) =>
    response.writeHead(302, { location: "/big" }).end(),
  );
  await rig.open(`<script>fetch("/hop").then((reply) => reply.text());
    fetch("/slow?status=422&text=Too short", { method: "POST", body: "card=42", headers: { authorization: "Bearer abc" } }).then((reply) => reply.text())</script>`);
  const all = await rig.do("network");
  assert.match(all, /^#\d+ GET \S+\/hop 302 fetch \d+ ms$/m);
  const failed = await rig.do("network", { failed: true, type: "xhr" });
  assert.match(failed, /^1 request\n#\d+ POST \S+ 422 fetch/);

  const one = await rig.do("network", { id: /#\d+/.exec(failed)[0] });
  assertShows(one, 'request body: "card=42"', '"authorization":"********"');
  assert.equal(fenced(one), "Too short");
  const id = /#(\d+) GET \S+\/big/.exec(all)[1];
  const long = await rig.do("network", { id });
  assert.ok(long.length <= 8000);
  assert.ok(
    big.startsWith(fenced(long) + fenced(await rig.do("network", { cursor: cursorOf(long) }))),
  );
  assert.equal((await rig.http("network", { id })).data.body, big);
  await rig.fails("not_found", "network", { id: 999 });
});

test("a password is in no request, address, console line or journal line", async () => {
  const password = "c0rrect horse&";
  rig.site.route("/in", "Signed in");
  await rig.open(`<form action="/in" onsubmit="console.log(word.value); fetch('/in', { method: 'POST', keepalive: true, body: JSON.stringify({ w: word.value, password: 'autofilled' }) })">
    <input id="word" name="w" type="password"></form>`);
  const replies = [
    await rig.http("set_value", { selector: "#word", value: password }),
    await rig.http("keypress", { key: "Enter" }),
    await rig.http("console"),
    await rig.http("tabs_list"),
    await rig.http("network"),
  ];
  const { id } = replies[4].data.requests.findLast(({ method }) => method === "POST");
  replies.push(await rig.http("network", { id }));
  assert.ok(rig.site.requests.some(({ query }) => query === "?w=c0rrect+horse%26"));
  assertShows(replies[1].text, "/in?w=********");
  assertLacks(
    JSON.stringify(replies) + readFileSync(`${rig.home.path}/sessions/test/events.jsonl`),
    "c0rrect",
    "autofilled",
  );
});

test("emulate sets the screen, colours, language and network, in frames too, until reset", async () => {
  const language = rig.site.route("/language", (request, response) =>
    response.end(request.headers["accept-language"]),
  );
  const probe = `[innerWidth, innerHeight, devicePixelRatio, matchMedia("(prefers-color-scheme: dark)").matches,
    navigator.language, (1234.5).toLocaleString(), await fetch("${language}").then((reply) => reply.text(), () => "offline")]`;
  const style =
    "<style>p { display: none } @media (prefers-color-scheme: dark) { p { display: block } }</style>";
  await rig.open(`<iframe src="${rig.site.crossSitePage(`${style}<p>Dark frame</p>`)}"></iframe>`);
  const before = await rig.value(probe);
  assertShows(
    await rig.do("emulate", { width: 400, scale: 2, colorScheme: "dark", locale: "de-DE" }),
    '+ "Dark frame"',
  );
  assertShows(await rig.do("reload"), '"Dark frame"');
  assert.deepEqual(await rig.value(probe), [400, 720, 2, true, "de-DE", "1.234,5", "de-DE"]);
  await rig.do("emulate", { offline: true, height: 500 });
  assert.deepEqual(await rig.value(probe), [400, 500, 2, true, "de-DE", "1.234,5", "offline"]);
  assertShows(await rig.do("emulate", { reset: true }), "emulating nothing");
  assert.deepEqual(await rig.value(probe), before);
  await rig.fails("bad_argument", "emulate", { locale: "de\r\nX: y" });
});

test("annotate draws the refs of what can be clicked, and leaves the page alone", async () => {
  const inner = rig.site.crossSitePage(
    '<button style="position:absolute;left:50px;top:50px">Framed</button>',
  );
  await rig.open(`<button onclick="window.hit = true" style="position:absolute;left:300px;top:200px;width:100px;height:40px">Near</button>
    <button style="position:absolute;top:1500px">Far</button><iframe src="${inner}"></iframe>
    <script>var mutations = 0; onload = () => new MutationObserver(() => mutations++).observe(document, { subtree: true, childList: true })</script>`);
  const { text, images } = await rig.call("screenshot", { annotate: true, format: "png" });
  assertShows(text, '@e button "Near"', '@e button "Framed"');
  assertLacks(text, "Far");
  const mark = await spotOf(images[0], [200, 0, 120]);
  assert.ok(
    mark.count > 300 && mark.x > 300 && mark.x < 400 && mark.y > 180 && mark.y < 240,
    JSON.stringify(mark),
  );
  await rig.do("click", { selector: refOf(text, 'button "Near"') });
  assert.deepEqual(await rig.value("[hit, mutations]"), [true, 0]);
  assertShows(await rig.do("screenshot", { annotate: true, fullPage: true }), '@e button "Far"');
});

/** Only a browser's own interface, or an extension, can zoom a tab. */
const ZOOMS = rig.browser ? [1, 0.8, 1.25] : [1];

for (const [width, scale, zoom] of [
  [1280, 1, 1],
  [1728, 2, 1],
  [1000, 1.5, 1],
  ...ZOOMS.slice(1).map((zoom) => [undefined, undefined, zoom]),
]) {
  test(`a point from a screenshot hits, at width ${width}, scale ${scale} and zoom ${zoom}`, async (t) => {
    await rig.open(
      `<body style="height:3000px"><i onclick="window.hit = true" style="position:absolute;left:900px;top:1400px;width:12px;height:12px;background:#f00"></i>`,
    );
    const [{ id }] = (await rig.http("tabs_list")).data.tabs.filter((tab) => tab.current);
    const setZoom = (factor) =>
      rig.browser?.observe((tabId, given) => chrome.tabs.setZoom(tabId, given), id, factor);
    t.after(() => Promise.all([rig.do("emulate", { reset: true }), setZoom(0)]));
    await setZoom(zoom);
    await rig.do("emulate", { width, scale });
    await rig.do("scroll", { direction: "down", amount: 1000 });
    const { x, y } = await spotOf((await rig.call("screenshot")).images[0], [255, 0, 0]);
    assert.equal((await rig.http("element_from_point", { x, y })).data.tag, "i");
    await rig.do("mouse_click", { x, y });
    assert.equal(await rig.value("window.hit"), true);
    assert.ok(
      (
        await spotOf(
          (
            await rig.call("screenshot", { selector: "i", format: "png" })
          ).images[0],
          [255, 0, 0],
        )
      ).count >= 121,
    );
  });
}
