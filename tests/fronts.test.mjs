// MCP, the CLI and HTTP.

import assert from "node:assert/strict";
import { request } from "node:http";
import { test } from "node:test";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { assertShows, until, useRig } from "./support/rig.mjs";

const rig = await useRig();
const cli = (...words) => rig.home.cli("--session", "test", ...words);

async function toolsOf(toolset) {
  const agent = await rig.home.mcp("--tools", toolset);
  return (await agent.client.listTools()).tools;
}

async function overHttp(query) {
  await rig.do("tabs_list");
  const { port, token } = rig.home.hub();
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return rig.home.connect(
    new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp?${query}`), {
      requestInit,
    }),
  );
}

test("the default tool list has at most 31 tools and 10,000 characters", async () => {
  const { tools } = await rig.agent.client.listTools();
  const size = JSON.stringify(
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  ).length;
  assert.ok(tools.length <= 31 && size <= 10_000, `${tools.length} tools, ${size} characters`);
  const hints = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]));
  assert.deepEqual(
    [hints.browser_snapshot, hints.browser_click, hints.browser_batch],
    [true, false, false],
  );
});

test("each command is a tool, a Wolffish tool, a subcommand and a route", async () => {
  const names = (await toolsOf("all")).map((tool) => tool.name.replace("browser_", ""));
  assert.deepEqual(
    (await toolsOf("wolffish")).map((tool) => tool.name),
    names.map((name) => `ext_${name}`),
  );
  for (const name of names) {
    assert.equal((await cli(name.replaceAll("_", "-"), "--help")).status, 0, name);
    assertShows(
      (await rig.http(`browser_${name}`, { nonsense: 1 })).text,
      `Call it as browser_${name}(`,
    );
  }
});

test("numbers, booleans, arrays and objects are taken as strings, and text is left alone", async () => {
  await rig.open("<input id=a><input id=b><div style='height:2000px'></div>");
  await rig.do("fill_form", { fields: '[{"selector":"#a","value":42}]', submit: "false" });
  await rig.do("batch", {
    steps: [{ command: "fill", params: '{"selector":"#b","text":"[1, true]"}' }],
  });
  await rig.do("scroll", { direction: "DOWN", amount: "120", selector: "", tabId: null });
  assert.deepEqual(await rig.value("[a.value, b.value, scrollY]"), ["42", "[1, true]", 120]);
});

test("a bad argument names the field and what it takes", async () => {
  assertShows(
    await rig.fails("bad_argument", "batch", { steps: [{ command: "click", selector: "a" }] }),
    "browser_batch(steps: [{command, params?}])",
  );
  for (const [name, args, message] of [
    [
      "scroll",
      { amount: "lots" },
      'amount must be a whole number from 0 to 4294967295, not "lots"',
    ],
    ["scroll", { direction: "north" }, "direction must be one of up, down, left, right"],
    ["scroll", { y: 1.5 }, "y must be a whole number from -2147483648 to 2147483647, not 1.5"],
    ["dialog", { accept: "maybe" }, "accept must be true or false"],
    [
      "fill",
      { selector: "#a" },
      "text is required. Call it as browser_fill(selector, text, submit?",
    ],
    ["fill", { selector: "#a", text: {} }, "text must be a string"],
    ["click", { selecter: "#a" }, 'there is no parameter "selecter". Did you mean selector?'],
    ["fill_form", { fields: [{ selector: "#a" }] }, "fields[0].value is required"],
    [
      "fill_form",
      { fields: "[{" },
      "fields must be an array of 1 to 200 items: [{selector, value}]",
    ],
  ]) {
    assertShows(await rig.fails("bad_argument", name, args), message);
  }
  assertShows(await rig.fails("unknown_command", "clik"), "Did you mean browser_click?");
});

test("a reply has no structured content, and an unlisted command is called by name", async () => {
  const { result, text } = await rig.call("ext_reload");
  assert.deepEqual([result.structuredContent, text.split("\n")[0]], [undefined, "reloaded"]);
});

for (const [transport, connect] of [
  ["stdio", () => rig.agent],
  ["HTTP", () => overHttp("session=test")],
]) {
  test(`over ${transport}, a long call reports progress, and cancelling it frees the tab`, async () => {
    const agent = await connect();
    await rig.open("<p>Waiting");
    const abort = new AbortController();
    const progress = [];
    const onprogress = (step) => progress.push(step.progress) === 2 && abort.abort();
    await assert.rejects(
      agent.call(
        "wait_for",
        { selector: "#never", timeout: 600_000 },
        { signal: abort.signal, onprogress },
      ),
    );
    assert.ok(progress[1] > progress[0]);
    assert.equal(await agent.value("document.body.innerText"), "Waiting");
    assert.equal(
      rig.home
        .journal("test")
        .slice(-3)
        .filter((line) => line.outcome === "cancelled").length,
      1,
    );
  });
}

test("cancelling stops a navigation that gets no answer, and a script that does not end", async () => {
  await rig.open("<p>Stays");
  for (const [path, name, args] of [
    ["/unanswered", "navigate", { url: `${rig.site.origin}/unanswered` }],
    ["/looping", "evaluate", { expression: "navigator.sendBeacon('/looping'); for (;;);" }],
  ]) {
    const [gate, abort] = [rig.site.gate(path), new AbortController()];
    gate.reached.then(() => abort.abort());
    await assert.rejects(rig.call(name, args, { signal: abort.signal }));
    assert.equal(await rig.value("document.body.innerText"), "Stays");
  }
});

test("half of an emoji in an argument is taken as a replacement character", async () => {
  await rig.open("<input id=a>");
  await rig.do("fill", { selector: "#a", text: "a\ud83d" });
  assert.equal(await rig.value("a.value"), "a\ufffd");
});

test("several clients work at once, over HTTP and stdio, and outlast one that drops", async () => {
  const [first, second] = [
    await overHttp("session=test"),
    await overHttp("session=test&tools=foxxycode"),
  ];
  await first.do("navigate", { url: rig.site.page("<p>Shared") });
  assert.equal((await second.client.listTools()).tools.length, 8);
  await first.client.close();
  assert.equal((await second.call("screenshot")).images[0].mimeType, "image/png");
  assert.equal(await rig.value("document.body.innerText"), "Shared");
});

for (const [ending, end] of [
  ["its client closes", (client) => client.close()],
  ["it is killed", (client) => process.kill(client.transport.pid, "SIGKILL")],
]) {
  test(`each pilotfish mcp has a session of its own, whose browser ends when ${ending}`, async () => {
    const agent = await rig.home.mcp();
    assert.equal(await agent.do("tabs_list"), "no tabs are open");
    await agent.do("navigate", { url: rig.site.page("<p>Own") });
    const isOwn = ({ line }) => line.includes("/sessions/mcp-");
    assert.ok(rig.home.browserProcesses().some(isOwn));
    await end(agent.client);
    await until(() => !rig.home.browserProcesses().some(isOwn));
  });
}

test("the CLI takes required parameters in order and the others as flags", async () => {
  await rig.open(
    "<form action=/slow><input id=a name=text></form><div style='height:2000px'></div>",
  );
  await cli("scroll", "down", "--amount", "50");
  await cli("scroll", "--y", "-20");
  assert.equal(await rig.value("scrollY"), 30);
  await cli("fill", "#a", "- a dash", "--submit", "false");
  await cli("keypress", "x", "--modifiers", "shift");
  await cli("fill-form", '[{"selector":"#a","value":"x"}]', "--timeout", "nonsense");
  assert.equal(await rig.value("a.value"), "- a dashX");
  assertShows((await cli("fill", "--submit", "#a", "sent")).stdout, "/slow?text=sent");
  assertShows(
    (await cli("read-page", "--format", "markdown", "--max-chars", "500")).stdout,
    "sent",
  );
});

test("the CLI's exit status and --json say how it went", async () => {
  const statusOf = async (...words) => (await cli(...words)).status;
  assert.deepEqual(
    [
      await statusOf("snapshot"),
      await statusOf("read-page", "#none"),
      await statusOf("click"),
      await statusOf("scroll", "north"),
      await statusOf("navigate", "file:///"),
    ],
    [0, 1, 2, 2, 3],
  );
  assert.deepEqual(JSON.parse((await cli("--json", "evaluate", "1 + 1")).stdout), {
    success: true,
    data: { result: 2 },
    text: "result: 2",
  });
  const failed = JSON.parse((await cli("evaluate", "none", "--json")).stdout);
  assert.deepEqual(
    [failed.success, failed.error.code, failed.text],
    [false, "script_error", `error script_error: ${failed.error.message}`],
  );
  assert.equal((await rig.home.json("click")).error.code, "bad_argument");
  assertShows(
    (await rig.home.cli("--session", "../out", "snapshot")).stderr,
    "is not a session name",
  );
});

test("HTTP runs commands, stores options and lists sessions", async () => {
  assert.deepEqual(await rig.http("evaluate", { expression: "6 * 7" }), {
    status: 200,
    success: true,
    data: { result: 42 },
    text: "result: 42",
  });
  for (const [path, body, status] of [
    ["test/commands/nothing", {}, 404],
    ["test/commands/click", "{not json", 400],
    ["test/commands/click", "[]", 400],
    ["test/commands/snapshot?vision=loud", {}, 400],
    ["..%2Fout/commands/tabs_list", {}, 400],
  ]) {
    const reply = await rig.home.http("POST", `/v1/sessions/${path}`, body);
    assert.deepEqual([reply.status, reply.success], [status, false], path);
  }
  assert.deepEqual((await rig.home.http("PUT", "/v1/sessions/quiet", { vision: "off" })).options, {
    vision: "off",
  });
  const { sessions } = await rig.home.http("GET", "/v1/sessions");
  assert.deepEqual(
    sessions.filter(({ name }) => !name.startsWith("mcp-")),
    [
      { name: "quiet", running: false },
      { name: "test", running: true },
    ],
  );
});

test("no token, a wrong token, a foreign Host and a page's Origin are refused on every route", async () => {
  await rig.open("<p>Guarded");
  const { port, token } = rig.home.hub();
  const statusOf = (method, path, headers) =>
    new Promise((resolve) => {
      request({ host: "127.0.0.1", port, method, path, headers }, (response) =>
        resolve(response.resume().statusCode),
      ).end();
    });
  const authorization = `Bearer ${token}`;
  const described = Object.entries((await rig.home.http("GET", "/openapi.json")).paths);
  const routes = described.flatMap(([path, methods]) =>
    ["get", "put", "post", "delete"]
      .filter((method) => method in methods)
      .map((method) => [method, path.replace(/{\w+}/g, "test")]),
  );
  assert.ok(routes.some(([, path]) => path === "/v1/stop"));
  for (const [method, path] of [...routes, ["post", "/mcp"], ["get", "/openapi.json"]]) {
    const statuses = [
      await statusOf(method, path, {}),
      await statusOf(method, path, { authorization: `${authorization}0` }),
      await statusOf(method, path, { authorization, host: `localhost.example.com:${port}` }),
      await statusOf(method, path, { authorization, origin: rig.site.origin }),
      await statusOf(method, path, { authorization, origin: "null" }),
    ];
    assert.deepEqual(statuses, [401, 401, 403, 403, 403], path);
  }
  const own = { authorization, origin: `http://127.0.0.1:${port}` };
  // 406: past the door, where MCP misses its Accept header.
  assert.equal(await statusOf("POST", "/mcp", own), 406);
  assert.equal(await statusOf("POST", "/mcp", { origin: own.origin }), 401);
  const rebound = { authorization, host: "a.test", origin: "http://a.test" };
  assert.equal(await statusOf("POST", "/mcp", rebound), 403);
  assert.equal(await rig.value("document.body.innerText"), "Guarded");
});

test("a call that is running when the hub stops is answered", async () => {
  const agent = await overHttp("session=test");
  await rig.open("<p>Last");
  const gate = rig.site.gate("/stopped");
  const interrupted = agent.fails("browser_gone", "evaluate", { expression: "fetch('/stopped')" });
  await gate.reached;
  await rig.home.cli("stop");
  await interrupted;
});

test("a call whose arguments are null works over HTTP too", async () => {
  const agent = await overHttp("session=nulls");
  assert.equal((await agent.call("commands", null)).isError, false);
});
