// `--tools foxxycode`: FoxxyCode's eight tools and its reply lines.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { useRig } from "./support/rig.mjs";
import { closedPort } from "./support/site.mjs";

const rig = await useRig(["--tools", "foxxycode"]);
const call = (name, args) => rig.call(`foxxycode_browser_${name}`, args);
const evaluate = async (expression) => (await call("evaluate", { expression })).text;

/** A reply's lines, less the screenshot's, which is checked here. */
async function linesOf(name, args) {
  const { text, images, isError } = await call(name, args);
  const [first, url, screenshot, ...rest] = text.split("\n");
  assert.equal(isError, false, text);
  const path = screenshot.replace(/^screenshot: /, "");
  assert.match(path, /\/sessions\/test\/assets\/browser_\d{19}\.png$/);
  assert.equal(statSync(path).mode & 0o222, 0, "the file is read-only");
  assert.deepEqual(
    images.map((image) => [image.mimeType, image.data]),
    [["image/png", readFileSync(path, "base64")]],
  );
  return [first, url, ...rest];
}

test("the eight tools, with their own parameters", async () => {
  const { tools } = await rig.agent.client.listTools();
  assert.deepEqual(
    tools.map((tool) => `${tool.name}(${Object.keys(tool.inputSchema.properties)})`),
    [
      "navigate(url)",
      "click(selector)",
      "fill(selector,text)",
      "hover(selector)",
      "scroll(selector,x,y)",
      "screenshot()",
      "evaluate(expression)",
      "close()",
    ].map((tool) => `foxxycode_browser_${tool}`),
  );
});

test("each action replies with its line, the URL, a screenshot and the new console entries", async () => {
  const end =
    rig.site.page(`<input id=name><button id=go onclick="console.warn('hello', document.querySelector('input').value); null.x"
    onmouseover="window.hovered = true">Go</button><p id=far style="margin:3000px">Far<script>console.log("loaded", 1)</script>`);
  const start = rig.site.route("/start", (_request, response) =>
    response.writeHead(302, { location: end }).end(),
  );
  const url = `url: ${end}`;

  assert.deepEqual(await linesOf("navigate", { url: ` ${start} ` }), [
    `navigated to ${start}`,
    url,
    "console:",
    "  [log] loaded 1",
  ]);
  assert.deepEqual(await linesOf("fill", { selector: "#name", text: "Kim" }), [
    "filled #name",
    url,
  ]);
  assert.deepEqual(await linesOf("hover", { selector: "#go" }), ["hovered #go", url]);
  assert.equal(await evaluate("console.log('quiet'), hovered"), "result: true");
  assert.deepEqual(await linesOf("click", { selector: "#go" }), [
    "clicked #go",
    url,
    "console:",
    "  [log] quiet",
    "  [warning] hello Kim",
    "  [exception] TypeError: Cannot read properties of null (reading 'x')",
  ]);
  assert.deepEqual(await linesOf("scroll", { y: 300 }), ["scrolled to (0,300)", url]);
  assert.deepEqual(await linesOf("scroll", { x: 40, y: -100 }), ["scrolled to (40,200)", url]);
  assert.equal(await evaluate("[scrollX, scrollY]"), "result: [40,200]");
  assert.deepEqual(await linesOf("scroll", { selector: "#far", y: 5 }), ["scrolled to #far", url]);
  assert.equal(await evaluate("far.getBoundingClientRect().top < innerHeight"), "result: true");

  await evaluate("for (let n = 0; n < 250; n++) console.log(n)");
  const captured = await linesOf("screenshot");
  assert.deepEqual(
    [captured[0], captured[3], captured.length],
    ["captured screenshot", "  [log] 50", 203],
  );
  assert.equal(await evaluate("undefined"), "result: null");
});

test("a confirm, which these tools cannot answer, is dismissed and noted", async () => {
  await call("navigate", {
    url: rig.site.page(`<button onclick="window.answer = confirm('Sure?')">Go</button>`),
  });
  assert.equal(
    (await linesOf("click", { selector: "button" })).at(-1),
    "  [dialog] confirm dismissed: Sure?",
  );
  assert.equal(await evaluate("answer"), "result: false");
});

test("errors are one line in FoxxyCode's words, with no screenshot", async () => {
  const dead = `http://127.0.0.1:${await closedPort()}/`;
  for (const [name, args, expected] of [
    ["click", {}, "selector is required"],
    ["hover", { selector: " " }, "selector is required"],
    ["evaluate", { expression: "" }, "expression is required"],
    ["navigate", { url: "" }, "url is required"],
    ["navigate", { url: "ftp://localhost/" }, 'unsupported url scheme "ftp" (use http or https)'],
    ["navigate", { url: "http://kim:pw@localhost/" }, "url must not contain userinfo credentials"],
    ["navigate", { url: "http://" }, "url must include a host"],
    ["hover", { selector: "#none", timeout: 0 }, 'hover "#none": element not found'],
    ["scroll", { selector: "#none", timeout: 0 }, 'scroll "#none": element not found'],
    [
      "evaluate",
      { expression: "none" },
      'evaluate: the script threw "ReferenceError: none is not defined"',
    ],
    [
      "navigate",
      { url: dead },
      `navigate ${dead}: ${dead} did not load: net::ERR_CONNECTION_REFUSED`,
    ],
  ]) {
    const { text, images } = await call(name, args);
    assert.deepEqual([text, images], [`error: ${expected}`, []]);
  }
});

test("close is one line, also when nothing is open, and screenshot starts the browser again", async () => {
  assert.equal((await call("close")).text, "browser closed");
  assert.equal((await call("close")).text, "browser closed");
  assert.deepEqual(await linesOf("screenshot"), ["captured screenshot", "url: about:blank"]);
});
