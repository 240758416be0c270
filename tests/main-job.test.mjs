// The whole job, end to end, through each front.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { test } from "node:test";
import { assertShows, cursorOf, Home, refOf, useRig } from "./support/rig.mjs";

const rig = await useRig([]);

const SIGN_UP = `<title>Sign up</title>
  <form>
    <label>Email <input name=email type=email></label>
    <label>Plan <select name=plan><option value=f>Free<option value=t>Team</select></label>
    <label><input name=news type=checkbox> Newsletter</label>
    <button>Join</button>
  </form>
  <script>
    onsubmit = async (event) => {
      event.preventDefault();
      const body = new URLSearchParams(new FormData(event.target));
      const response = await fetch("/slow?ms=200&text=Welcome aboard", { method: "POST", body });
      event.target.outerHTML = "<p role=status>" + (await response.text());
    };
  </script>`;

function lastPosted() {
  return rig.site.requests.findLast((request) => request.method === "POST").body;
}

test("an MCP client fills a form by refs and reads the outcome from the last reply", async () => {
  const page = await rig.open(SIGN_UP);
  await rig.do("fill", { selector: refOf(page, 'textbox "Email"'), text: "kim@example.com" });
  await rig.do("select", { selector: refOf(page, 'combobox "Plan"'), value: "Team" });
  await rig.do("click", { selector: refOf(page, 'checkbox "Newsletter"') });
  const reply = await rig.do("click", { selector: refOf(page, 'button "Join"') });

  assertShows(reply, 'clicked @e button "Join"', '+ status "Welcome aboard"');
  assert.equal(lastPosted(), "email=kim%40example.com&plan=t&news=on");
});

test("the CLI does the same, one process a step", async (t) => {
  const home = Home.for(t);
  const page = (await home.cli("navigate", rig.site.page(SIGN_UP))).stdout;
  await home.cli("fill", refOf(page, 'textbox "Email"'), "lee@example.com");
  await home.cli("select", refOf(page, 'combobox "Plan"'), "Team");
  const reply = await home.cli("click", refOf(page, 'button "Join"'));

  assert.equal(reply.status, 0);
  assertShows(reply.stdout, '+ status "Welcome aboard"');
  assert.equal(lastPosted(), "email=lee%40example.com&plan=t");
});

/** The standard library's own page where rust-docs is installed, else one as large. */
function vecPage() {
  const sysroot = execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim();
  const docs = join(sysroot, "share/doc/rust/html");
  const path = "/std/vec/struct.Vec.html";
  if (existsSync(docs + path)) {
    const html = readFileSync(docs + path, "utf8");
    const types = { ".css": "text/css", ".js": "text/javascript" };
    for (const [file] of html.matchAll(/\/static\.files\/[\w.-]+\.(css|js)/g)) {
      rig.site.route(file, (_request, response) =>
        response.setHeader("content-type", types[extname(file)]).end(readFileSync(docs + file)),
      );
    }
    return rig.site.route(path, html);
  }
  const names = Array.from({ length: 2000 }, (_, at) =>
    at === 900 ? "retain_mut" : `method_${at}`,
  );
  const method = (name) => `<details open><summary><h4 id=method.${name}>pub fn
    <a href=#method.${name}>${name}</a>(&amp;mut self)</h4></summary>
    <p>${name === "retain_mut" ? "Retains only the elements specified by the predicate" : "Does a thing"}.
    <pre>let mut vec = vec![1, 2, 3];</pre></details>`;
  return rig.site.page(`<nav>${names.map((name) => `<a href=#method.${name}>${name}</a>`).join(" ")}</nav>
    <main><h1>Struct Vec</h1>${names.map(method).join("")}<h2>Blanket Implementations</h2></main>`);
}

test("the Vec page: snapshots keep to the budget, the cursor reaches the end, find finds", async () => {
  const firstView = await rig.do("navigate", { url: vecPage() });
  assert.ok(firstView.length <= 4000, `${firstView.length} characters`);
  assertShows(firstView, 'heading "Struct Vec');

  const pages = [await rig.do("snapshot")];
  assert.match(pages[0], /\nnot shown: @e\d+ navigation \(\d+ links\) · .*cursor c\d+$/);
  while (cursorOf(pages.at(-1)))
    pages.push(await rig.do("snapshot", { cursor: cursorOf(pages.at(-1)) }));
  assert.ok(pages.length > 15, `${pages.length} pages`);
  assert.deepEqual(
    pages.filter((page) => page.length > 8000),
    [],
  );
  assertShows(pages.join("\n"), 'heading "Blanket Implementations"');

  const whole = await rig.do("snapshot", { maxChars: 2_000_000 });
  const nodesOf = (text) => text.split("\n").filter((line) => !/^(page|not shown:) /.test(line));
  const bare = (lines) => lines.map((line) => line.trim().replace(/^@e\d+ /, "")).sort();
  assert.deepEqual(bare(pages.flatMap(nodesOf)), bare(nodesOf(whole)));

  const found = await rig.do("find", { text: "retain_mut" });
  assert.match(found.split("\n")[1], /pub fn retain_mut/);
  assertShows(found, "Retains only the elements specified by the predicate");
});

test("a named session's cookies outlive the hub, and no other session has them", async (t) => {
  const home = Home.for(t);
  const login = rig.site.route("/login", (_request, response) =>
    response.setHeader("set-cookie", ["kept=1; Max-Age=3600", "visit=2; HttpOnly"]).end("In"),
  );
  const whoami = rig.site.route("/whoami", (request, response) =>
    response.end(`[${request.headers.cookie ?? ""}]`),
  );
  await home.cli("--session", "work", "navigate", login);
  assert.equal((await home.cli("stop")).text, "stopped the hub");
  assert.deepEqual(
    home.browserProcesses().filter(({ type }) => !type),
    [],
  );

  assertShows((await home.cli("--session", "work", "navigate", whoami)).text, "[kept=1; visit=2]");
  assertShows((await home.cli("--session", "other", "navigate", whoami)).text, "[]");
  const { data } = await home.json("--session", "work", "tabs-list");
  assert.deepEqual(
    data.tabs.map((tab) => tab.url),
    [whoami],
    "old tabs are not opened again",
  );
});

test("the demo orders a lamp, and leaves nothing running", async (t) => {
  const home = Home.for(t);
  const { status, text } = await home.cli("demo");
  assert.equal(status, 0, text);
  assertShows(
    text,
    "> browser_fill_form",
    '+ alert "Card number is too short"',
    '~ heading "Thank you"',
  );
  assert.deepEqual(
    home.browserProcesses().filter(({ type }) => !type),
    [],
  );
  assert.equal((await home.cli("stop")).text, "no hub is running");
});
