// Screenshots, on request and after actions.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, assertShows, Home, until, useRig } from "../support/rig.mjs";

const rig = await useRig([]);

/** An image's size and its colours at some points, as the browser decodes it. */
function inspect({ mimeType, data }, ...points) {
  return rig.value(`{
    const image = await createImageBitmap(await (await fetch("data:${mimeType};base64,${data}")).blob());
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const colour = ([x, y]) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)].map((part) => Number(part > 127)).join("");
    [image.width, image.height, ...${JSON.stringify(points)}.map(colour)] }`);
}
const [RED, LIME, BLUE, WHITE] = ["100", "010", "001", "111"];

const BANDS = `<body style="margin:0"><div style="height:720px;background:red"></div>
  <div id=box style="width:200px;height:100px;margin-left:300px;background:lime"></div><div style="height:680px;background:blue"></div>`;

test("the viewport comes as an image block, and as a file", async () => {
  await rig.open(BANDS);
  await rig.value("scrollTo(0, 500)");
  const { text, images } = await rig.call("screenshot");
  assert.equal(images[0].mimeType, "image/jpeg");
  assert.deepEqual(await inspect(images[0], [10, 10], [400, 270], [10, 700]), [
    1280,
    720,
    RED,
    LIME,
    BLUE,
  ]);
  const [, path] = /^captured the viewport, 1280x720\nscreenshot: (.*\.jpg)$/.exec(text);
  assert.equal(readFileSync(path, "base64"), images[0].data);
});

test("the full page, and an element far from the viewport", async () => {
  await rig.open(BANDS);
  const [page] = (await rig.call("screenshot", { fullPage: true, format: "png" })).images;
  assert.deepEqual(await inspect(page, [10, 10], [10, 770], [400, 770], [10, 1490]), [
    1280,
    1500,
    RED,
    WHITE,
    LIME,
    BLUE,
  ]);
  const { data } = await rig.http("browser_screenshot", { selector: "#box", format: "png" });
  const element = { mimeType: "image/png", data: data.image.replace("data:image/png;base64,", "") };
  assert.deepEqual(await inspect(element, [0, 0], [199, 99]), [
    data.width,
    data.height,
    LIME,
    LIME,
  ]);
  assert.deepEqual([data.width, data.height], [200, 100]);
});

test("an element in a cross-site frame", async () => {
  const frame = rig.site.crossSitePage(
    '<div id=box style="margin:400px 20px;width:60px;height:40px;background:lime"></div>',
  );
  await rig.open(
    `<div style="height:1500px"></div><iframe src="${frame}" style="margin-left:90px"></iframe>`,
  );
  const [image] = (await rig.call("screenshot", { selector: "#box", format: "png" })).images;
  assert.deepEqual(await inspect(image, [1, 1], [58, 38]), [60, 40, LIME, LIME]);
});

test("a very tall page comes as tiles that a model can take, and says what is left out", async () => {
  await rig.open(
    '<body style="margin:0"><div style="height:2100px;background:red"></div><div style="height:17900px;background:blue"></div>',
  );
  const { text, images } = await rig.call("screenshot", { fullPage: true });
  assertShows(text, "1280x16000", "whole image: ", "4 tiles", "not shown: the last 4000 px");
  assert.deepEqual(await inspect(images[1], [10, 10], [10, 200]), [1280, 1999, RED, BLUE]);
});

test("auto attaches a screenshot when text shows no change, and else keeps one for the journal", async () => {
  await rig.open(`<canvas onclick="const c = getContext('2d'); c.fillStyle = 'red'; c.fillRect(0, 0, 300, 150)"></canvas>
    <button onclick="this.after('Done')">Go</button>`);
  const drawn = await rig.call("click", { selector: "canvas" });
  assertShows(drawn.text, "~ @e canvas (redrawn)\nscreenshot: ");
  assert.deepEqual(await inspect(drawn.images[0], [50, 50]), [1280, 720, RED]);

  const changed = await rig.call("click", { selector: "button" });
  assert.deepEqual(changed.images, []);
  assertLacks(changed.text, "screenshot");
  const { screenshot } = rig.home.journal("test").at(-1);
  await until(() => existsSync(join(rig.home.path, "sessions/test/assets", screenshot)));
});

test("always follows every action with a screenshot as the settings say; off takes none", async (t) => {
  const home = Home.for(t);
  home.configure("screenshot:\n  max_width: 640\n  format: png\n");
  const agent = await home.mcp("--session", "seeing", "--vision", "always");
  const { images } = await agent.call("navigate", { url: rig.site.page(BANDS) });
  assert.equal(images[0].mimeType, "image/png");
  assert.deepEqual(await inspect(images[0], [630, 350]), [640, 360, RED]);

  const cli = async (...words) => (await home.cli("--session", "seeing", ...words)).text;
  assertShows(await cli("reload"), "screenshot: ");
  assertLacks(await cli("hover", "#box", "--vision", "off"), "screenshot");
  await home.cli("stop");
  assertLacks(await cli("keypress", "a"), "screenshot");

  home.configure("browserExtension: { screenshotMaxWidth: 320, screenshotQuality: 5 }");
  assertShows(await cli("screenshot"), "320x180 (scaled to 25%)");
});
