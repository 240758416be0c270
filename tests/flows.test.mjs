// `pilotfish flow`: files, passwords, rows, reports and the export.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import Ajv from "ajv";
import { parse } from "yaml";
import { Project } from "./support/flows.mjs";
import { assertLacks, assertShows, BINARY, Home } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const [site, home] = [await startSite(), new Home({ PILOTFISH_VISION: "off" })];
after(async () => {
  site.close();
  await home.remove();
});

const html = (body, headers) => (_request, response) =>
  response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
const FORM = `<h1>People</h1><form method=post action=/add><label>Name <input name=name></label><button>Add</button></form>`;

/** A site that adds people. Returns the names that it has been sent. */
function people(on = site, hold = () => {}) {
  const added = [];
  on.route("/people", FORM);
  on.route("/add", async (request, response, { body }) => {
    const name = new URLSearchParams(body).get("name");
    added.push(name);
    await hold(name, request);
    const words = name === "Bad <&>" ? "That name is taken" : `${name} is number ${added.length}`;
    html(`<h1>People</h1><p role=status id=said>${words.replace("<", "&lt;")}</p>`)(
      request,
      response,
    );
  });
  return added;
}

const ADD = `version: 1
base_url: ${site.origin}
inputs:
  name: Kim
steps:
  - navigate: /people
  - fill: {role: textbox, name: Name}
    text: "{{name}}"
  - click: {role: button, name: Add}
    expect: {text: "{{name}} is number {{#}}"}
    timeout: 1000
  - read_page: {role: status}
    as: said
`;

test("a password is in no file, and a flow that has one runs, fits the schema and is exported", async (t) => {
  const [project, added] = [new Project(t, home), people()];
  const session = ["--session", "saving"];
  site.route(
    "/login",
    `<form method=post action=/in><label>User <input name=user></label><label>Password <input type=password name=word></label><button>Sign in</button></form>`,
  );
  site.route("/in", (request, response, { body }) =>
    html(
      body === "user=kim&word=sesame"
        ? `<p role=alert>Your password is sesame</p>${FORM}`
        : "<h1>No</h1>",
    )(request, response),
  );
  await project.do(...session, "navigate", `${site.origin}/people`);
  await project.do(...session, "navigate", `${site.origin}/login`);
  await project.do(...session, "fill", "label=User", "kim");
  await project.do(...session, "fill", "label=Password", "sesame", "--submit");
  await project.do(...session, "fill", "label=Name", "Lee Osei", "--submit");
  await project.do("stop");
  assertShows(
    await project.do(...session, "flow", "steps"),
    "2. navigate: /login",
    "5. fill: {role: textbox, name: Name}",
  );

  const save = (...words) => project.cli(...session, "flow", "save", ...words);
  project.write("notes.txt", "Mine");
  assertShows((await save("notes.txt")).text, "is there, and is no flow");
  assertShows((await save("job.yaml", "--input=name=Nobody")).text, "no step used the value");
  assertShows((await save("job.yaml", "--from=2", "--input=name=Lee Osei")).text, "steps 2 to 5");
  const flow = project.read("job.yaml");
  assertShows(
    flow,
    "password: {secret: true}",
    'text: "{{password}}"',
    '"{{name}} is number {{#}}"',
  );
  assertLacks(
    flow + readFileSync(join(home.path, "sessions/saving/steps.jsonl"), "utf8"),
    "sesame",
  );
  assertShows((await save("part.yaml", "--from=3", "--to=3")).text, "saved 2 steps");
  assertShows(
    project.read("part.yaml"),
    "- navigate: /login\n  - fill: {role: textbox, name: User}",
  );

  const fits = new Ajv({ strict: false }).compile(JSON.parse(await project.do("flow", "schema")));
  const misspelt = flow.replace("role:", "rol:");
  assert.deepEqual(
    [flow, ADD, misspelt].map((text) => fits(parse(text))),
    [true, true, false],
  );

  const without = await project.cli("flow", "run", "job.yaml");
  assert.equal(without.status, 2);
  assertShows(without.text, "the input password has no default");
  await project.do("flow", "run", "job.yaml", "--input=password=sesame", "--input=name=Ama");
  const inputs = { password: "sesame", name: "O'Neil (2)" };
  const { hasPassed, text } = await project.playwright("job.yaml", inputs);
  assert.ok(hasPassed, text);
  assert.deepEqual(added, ["Lee Osei", "Ama", "O'Neil (2)"]);
});

test("an export finds a section by its role, whether a tag or an attribute gives it", async (t) => {
  const [project, added] = [new Project(t, home), people()];
  const parts = { main: "div role=main", complementary: "aside", navigation: "nav" };
  const add = (name) =>
    `<form method=post action=/add><button name=name value=${name}>Add</button></form>`;
  const body = Object.entries(parts).map(
    ([role, tag]) => `<${tag}>${add(role)}</${tag.split(" ")[0]}>`,
  );
  const url = site.page(body.join(""));
  const steps = Object.keys(parts).flatMap((section) => [
    { navigate: url },
    { click: { role: "button", name: "Add", section }, expect: { heading: "People" } },
  ]);
  project.write("job.yaml", JSON.stringify({ version: 1, steps }));
  await project.do("flow", "run", "job.yaml");
  const { hasPassed, text } = await project.playwright("job.yaml", {});
  assert.ok(hasPassed, text);
  assert.deepEqual(added, [...Object.keys(parts), ...Object.keys(parts)]);
});

test("an export's mocks answer the same requests as the flow's, in the same way", async (t) => {
  const [project, told] = [new Project(t, home), []];
  const paths = ["/m/once?page=2", "/m/once", "/m/slow", "/m/a/é/b.css", "/m/cut", "/m/ended"];
  for (const path of ["/m/once", "/m/slow", "/m/ended"]) site.route(path, html("server"));
  site.route("/told", (request, response, { body }) => {
    told.push(JSON.parse(body));
    html("")(request, response);
  });
  const url = site.page(`<button onclick="ask()">Ask</button><script>
    async function ask() {
      const answers = [];
      for (const path of ${JSON.stringify(paths)}) {
        const began = Date.now(), reply = await fetch(path).catch(() => null);
        const { status, headers } = reply ?? {};
        answers.push(reply && [status, headers.get("content-type").split(";")[0], headers.get("x-total"), await reply.text()]);
        if (path === "/m/slow") answers.push(Date.now() - began >= 290);
      }
      await fetch("/told", { method: "POST", body: JSON.stringify(answers) });
      document.body.append("Done");
    }</script>`);
  const steps = [
    { navigate: url },
    { route: "/m/once", body: "replaced" },
    { route: "/m/once", status: 201, json: "[1]", headers: { "X-Total": 7 }, times: 1 },
    { route: "slow", delay: 300 },
    { route: "/m/*/{b,c}.css", body: "p {}" },
    { route: "**/cut", abort: true },
    { route: "/m/ended", status: 500 },
    { route: "/m/ended", remove: true },
    { click: { role: "button", name: "Ask" }, expect: { text: "Done" } },
  ];
  project.write("job.yaml", JSON.stringify({ version: 1, steps }));
  await project.do("flow", "run", "job.yaml");
  const { hasPassed, text } = await project.playwright("job.yaml");
  assert.ok(hasPassed, text);
  const server = [200, "text/html", null, "server"];
  const mocked = [201, "application/json", "7", "[1]"];
  const answers = [mocked, server, server, true, [200, "text/css", null, "p {}"], null, server];
  assert.deepEqual(told, [answers, answers]);
});

test("a fault names its line, and no step runs before it is found", async (t) => {
  const [project, added] = [new Project(t, home), people()];
  for (const [from, to, words] of [
    ["version: 1", "version: 2", "line 1: it has version 2"],
    ["- click:", "- clik:", 'line 9: "clik" is no kind of step. Did you mean click?'],
    [
      "{role: status}",
      "{role: status, nme: x}",
      'line 12: a target has no key "nme". Did you mean name?',
    ],
    ['text: "{{name}}"', 'text: "{{nam}}"', "line 8: {{nam}} is not among the inputs"],
    ['text: "{{name}}"', "text: {{name}}", "line 8: a text that starts with {{ needs quotes"],
    ["as: said", "as: said\n    format: pdf", "line 14: read_page: format must be one of"],
    ["as: said", "as: said\n    formt: text", 'line 14: read_page: there is no parameter "formt"'],
    ["{role: status}", '"@e12"', "line 12: a target is written as"],
    ["expect: {text", "expect: {txt", 'line 10: expect has no key "txt"'],
    ["timeout: 1000", "timeout: [1000", "line 1"],
  ]) {
    project.write("good.yaml", ADD);
    project.write("bad.yaml", ADD.replace(from, to));
    const { status, text } = await project.cli("flow", "run", "good.yaml", "bad.yaml");
    assertShows(text, `bad.yaml: ${words}`);
    assert.equal(status, 2);
  }
  assert.deepEqual(added, []);

  // As Notepad saves it, with values that YAML would take for a number and a switch.
  for (const name of ["007", "NO"]) {
    project.write(
      "odd.yaml",
      Buffer.from(`\ufeff${ADD.replace("Kim", name).replaceAll("\n", "\r\n")}`, "utf16le"),
    );
    await project.do("flow", "run", "odd.yaml");
  }
  assert.deepEqual(added, ["007", "NO"]);
  await project.do("flow", "save", "twice.yaml", "--from=1");
  assertShows(project.read("twice.yaml"), "as: said", "as: text");
});

test("each row is run and reported, and a stop leaves its transcript and its tab", async (t) => {
  const [project, staging] = [new Project(t, home), await startSite()];
  t.after(() => staging.close());
  const added = people(staging);
  project.write("add.yaml", ADD);
  project.write(
    "rows.csv",
    '\ufeffNew people\r\n\r\nNote;Name\r\nx;"Lee; Kim"\r\ny;Bad <&>\r\n;\r\nz;Åsa\r\n',
  );
  const words = ["--inputs=rows.csv", `--base-url=${staging.origin}`, "--junit=out/flows.xml"];
  const { status, stdout } = await project.cli(
    "--session=rows",
    "--json",
    "flow",
    "run",
    "add.yaml",
    ...words,
  );
  const { runs } = JSON.parse(stdout).data;
  assert.deepEqual(
    [status, ...runs.map(({ line, state, outputs }) => [line, state, outputs.said])],
    [
      1,
      [4, "passed", "Lee; Kim is number 1"],
      [5, "stopped", undefined],
      [7, "passed", "Åsa is number 3"],
    ],
  );
  assert.deepEqual(added, ["Lee; Kim", "Bad <&>", "Åsa"]);
  assert.deepEqual(readdirSync(join(project.folder, "out")), ["add-line-5.html", "flows.xml"]);
  assertShows(project.read(runs[1].transcript), "That name is taken");
  assertLacks(project.read(runs[1].transcript), "Lee; Kim");
  assert.equal((await home.json("--session=rows", "tabs-list")).data.tabs.length, 2);

  const goOn = ["--session=rows", "--json", "flow", "run", "add.yaml", "--from=2"];
  const [, tab] = /stopped in tab (\d+)/.exec((await project.cli(...goOn)).text);
  await project.do("--session=rows", "navigate", `${staging.origin}/people`, `--tab-id=${tab}`);
  await project.do("--session=rows", "tab-switch", tab);
  await project.cli(...goOn);
  assert.deepEqual(added.slice(3), ["Bad <&>"]);

  const read = `new DOMParser().parseFromString(${JSON.stringify(project.read("out/flows.xml"))}, "text/xml")`;
  const cases = `[...${read}.querySelectorAll("testcase")].map((it) => [it.getAttribute("name"), it.firstChild.localName])`;
  assert.deepEqual((await home.json("--session=rows", "evaluate", cases)).data.result, [
    ['add.yaml, line 4 ("Lee; Kim")', "system-out"],
    ['add.yaml, line 5 ("Bad <&>")', "failure"],
    ['add.yaml, line 7 ("Åsa")', "system-out"],
  ]);
  await project.do("--session=rows", "close");
});

test("after a crash the rows go on, and none that may be done is done again unasked", async (t) => {
  const project = new Project(t, home);
  const words = ["flow", "run", "add.yaml", "--inputs=rows.csv"];
  project.write("add.yaml", ADD);
  project.write("rows.csv", "name\nAma\nBo\nCy\n");
  let running;
  const added = people(site, async (name) => {
    if (name !== "Bo" || running.killed) return;
    running.kill("SIGKILL");
    await once(running, "exit");
  });
  running = spawn(BINARY, words, { env: home.env, cwd: project.folder });
  await once(running, "exit");
  assertShows((await project.cli(...words)).text, "was cut off, with 1 row finished", "--resume");

  // Sorted meanwhile.
  project.write("rows.csv", "name\nCy\nBo\nAma\n");
  const resumed = await project.cli(...words, "--resume");
  assertShows(resumed.text, '("Bo"): not run', "3 runs: 1 passed, 1 finished earlier, 1 in doubt");
  assert.deepEqual([resumed.status, added], [1, ["Ama", "Bo", "Cy"]]);
  assertShows(await project.do(...words, "--retry"), "1 passed, 2 finished earlier");
  assert.deepEqual(added, ["Ama", "Bo", "Cy", "Bo"]);
});

test("jobs run at once, with the session's logins and rules", async (t) => {
  const [project, cookies] = [new Project(t, home), []];
  let release;
  const both = new Promise((resolve) => (release = resolve));
  people(
    site,
    (_name, request) => (cookies.push(request.headers.cookie) === 2 && release()) || both,
  );
  site.route("/sign-in", html("In", { "set-cookie": "login=yes; Max-Age=999" }));
  project.write("add.yaml", ADD);
  project.write("rows.csv", "name\nAma\nBo\n");
  await project.do("--session=jobs", "navigate", `${site.origin}/sign-in`);
  const words = ["--session=jobs", "flow", "run", "add.yaml", "--inputs=rows.csv", "--jobs=2"];
  assertShows(await project.do(...words), "2 runs: 2 passed");
  assert.deepEqual(cookies, ["login=yes", "login=yes"]);

  await project.do("--session=jobs", "--block-host=localhost", "close");
  assert.equal((await project.cli(...words)).status, 3);
  assert.equal(cookies.length, 2);
  await project.do("--session=jobs", "close");
});

test("each step passes the gate, gets a card, and is shown on a terminal", async (t) => {
  const [project, added] = [new Project(t, home), people()];
  project.write("add.yaml", ADD);
  const refused = await project.cli(
    "--session=gate",
    "--ask=always",
    "--approve=none",
    "flow",
    "run",
    "add.yaml",
  );
  assertShows(refused.text, "error denied: add.yaml stopped at step 1 of 4");
  assert.deepEqual([refused.status, added], [3, []]);

  const command = `${BINARY} --session=gate flow run add.yaml --input name=Ama`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], {
    env: home.env,
    cwd: project.folder,
  });
  const text = Buffer.concat(await terminal.stdout.toArray()).toString();
  assertShows(text, '3/4 click button "Add"', 'said: "Ama is number 1"');
  const journal = home.journal("gate");
  assert.ok(journal.some(({ title }) => title === 'Clicked button "Add"'));
  assert.deepEqual(
    journal.findLast(({ command }) => command === "browser_flow_run").params.inputs,
    "[redacted]",
  );
  assert.deepEqual(
    journal.flatMap(({ element }) => element ?? []),
    ['textbox "Name"', 'button "Add"', 'status "Ama is number 1"'],
  );
  await project.do("--session=gate", "close");
});
