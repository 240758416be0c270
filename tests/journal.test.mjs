// Reading journals back: the events and asset routes, OpenAPI, `sessions`, and retention.

import assert from "node:assert/strict";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { linesOf, writeJournal } from "./support/journals.mjs";
import { Home, isRunning, until } from "./support/rig.mjs";

const DAY = 86_400_000;

const home = new Home();
after(() => home.remove());
assert.equal((await home.cli("sessions")).text, "no sessions yet");

function get(path, headers) {
  const { port, token } = home.hub();
  return fetch(`http://127.0.0.1:${port}${path}`, {
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
}

const eventsOf = async (session, where = home) =>
  (await where.http("GET", `/v1/sessions/${session}/events`)).events;
const titlesOf = async (session, where) =>
  (await eventsOf(session, where)).map(({ title }) => title);

/** Returns a function that gives the stream's next message. */
async function follow(t, path, headers) {
  const response = await get(path, { accept: "text/event-stream", ...headers });
  assert.equal(response.headers.get("content-type"), "text/event-stream");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  t.after(() => reader.cancel());
  let unread = "";
  return async () => {
    for (;;) {
      const message = /^data: (.*)\n(?:id: (.*)\n)?\n/m.exec(unread);
      if (message) {
        unread = unread.slice(message.index + message[0].length);
        return { ...JSON.parse(message[1]), streamId: message[2] };
      }
      unread += (await reader.read()).value;
    }
  };
}

function writeAged(path, days, content = "x") {
  mkdirSync(join(path, ".."), { recursive: true });
  if (content !== null) writeFileSync(path, content);
  const time = new Date(Date.now() - days * DAY);
  utimesSync(path, time, time);
}

test("a torn, corrupt or stray line costs only itself, and events come in pages", async () => {
  const [one, two, three] = ["One", "Two", "Three"].map((title) =>
    linesOf(title, Date.now() - DAY, { reply: `did ${title}` }),
  );
  const strayEnding = linesOf("Lost")[1];
  const lines = [
    one[0],
    "\0\0garbage\n",
    two[0],
    "[]\n",
    strayEnding,
    one[1],
    ...three,
    '{"id":"to',
  ];
  writeJournal(home, "torn", lines);
  await home.http("POST", "/v1/sessions/torn/commands/commands");
  assert.deepEqual(
    (await eventsOf("torn")).map(({ position, title, outcome }) => [position, title, outcome]),
    [
      [0, "One", "done"],
      [1, "Two", "unfinished"],
      [2, "Three", "done"],
      [3, "Listed commands", "done"],
    ],
  );
  const { version, ...merged } = { ...three[0], ...three[1], position: 2 };
  assert.deepEqual(await home.http("GET", "/v1/sessions/torn/events?before=3&limit=1"), {
    status: 200,
    events: [merged],
    hasEarlier: true,
  });
  assert.equal((await home.http("GET", "/v1/sessions/nobody/events")).status, 404);
  assert.match((await home.http("GET", "/v1/sessions/torn/events?limit=many")).text, /limit/);
});

test("the stream has each event as it ends, and resumes after the last id", async (t) => {
  const ended = async (next) => {
    const event = await next();
    return event.outcome === "running" ? ended(next) : event;
  };
  const next = await follow(t, "/v1/sessions/streamed/events");
  await home.http("POST", "/v1/sessions/streamed/commands/commands", { name: "click" });
  const first = await ended(next);
  assert.deepEqual([first.params, first.outcome], [{ name: "click" }, "done"]);
  await home.http("POST", "/v1/sessions/streamed/commands/commands", { name: "juggle" });
  const resumed = await follow(t, "/v1/sessions/streamed/events", {
    "last-event-id": first.streamId,
  });
  for (const event of [await ended(next), await resumed()]) {
    assert.deepEqual(
      [event.position, event.outcome, event.error],
      [1, "failed", "unknown_command"],
    );
  }
});

test("the first line outlives a hub that is killed", async (t) => {
  const doomed = Home.for(t);
  await doomed.cli("sessions");
  const { pid } = doomed.hub();
  // The command waits for an extension, of which there is none.
  const call = doomed.cli("--browser", "extension", "get-url");
  await until(async () => (await eventsOf("default", doomed))?.[0]?.outcome === "running");
  process.kill(pid, "SIGKILL");
  await call;
  await until(() => !isRunning(pid));
  await doomed.cli("sessions");
  assert.deepEqual(
    (await eventsOf("default", doomed)).map(({ command, outcome }) => [command, outcome]),
    [["browser_get_url", "unfinished"]],
  );
});

test("assets have FoxxyCode's status codes, and no name leaves their folder", async () => {
  const assets = join(writeJournal(home, "shots", []), "assets");
  writeFileSync(join(assets, "a b.png"), "picture");
  mkdirSync(join(assets, "folder"));
  symlinkSync(join(home.path, "hub.json"), join(assets, "link.png"));
  for (const root of ["/foxxycode", "/v1"]) {
    const found = await get(`${root}/sessions/shots/assets/a%20b.png`);
    assert.deepEqual(
      [await found.text(), found.headers.get("content-type"), found.headers.get("cache-control")],
      ["picture", "image/png", "private, max-age=86400"],
    );
    const statusOf = async (name, headers) =>
      (await get(`${root}/sessions/shots/assets/${name}`, headers)).status;
    for (const name of [".hidden", "..%2Fevents.jsonl", "a%5Cb", "folder/a"]) {
      assert.equal(await statusOf(name), 400, name);
    }
    for (const name of ["gone.png", "folder", "link.png"])
      assert.equal(await statusOf(name), 404, name);
    assert.equal(await statusOf("a%20b.png", { authorization: "" }), 401);
  }
  for (const [path, status, message] of [
    ["shots/assets/", 400, "invalid asset name"],
    ["nobody/assets/a.png", 503, "assets unavailable"],
  ]) {
    const response = await get(`/foxxycode/sessions/${path}`);
    assert.deepEqual([response.status, await response.json()], [status, { error: { message } }]);
  }
});

test("the OpenAPI document has each tool's schema, and only routes that exist", async () => {
  const document = await (await get("/openapi.json")).json();
  const { tools } = await (await home.mcp("--tools", "all")).client.listTools();
  for (const { name, inputSchema } of tools) {
    const { requestBody } = document.paths[`/v1/sessions/{name}/commands/${name}`].post;
    const { properties, required } = requestBody.content["application/json"].schema;
    assert.deepEqual(
      [Object.keys(properties), required],
      [Object.keys(inputSchema.properties), inputSchema.required],
    );
  }
  for (const [, path] of JSON.stringify(document).matchAll(/"\$ref":"#\/(.*?)"/g)) {
    assert.ok(
      path.split("/").reduce((part, key) => part?.[key], document),
      path,
    );
  }
  assert.ok(document.components.schemas.Code.enum.includes("not_found"));
  assert.equal(document.servers[0].url, `http://127.0.0.1:${home.hub().port}`);

  // No route takes PATCH, so each that exists answers with the methods that it does take.
  for (const [path, item] of Object.entries(document.paths)) {
    const response = await fetch(document.servers[0].url + path.replace(/\{\w+}/g, "x"), {
      method: "PATCH",
      headers: { authorization: `Bearer ${home.hub().token}` },
    });
    const taken = response.headers.get("allow")?.toLowerCase().split(",");
    assert.deepEqual(
      taken?.filter((method) => method !== "head").sort(),
      Object.keys(item)
        .filter((key) => key !== "parameters")
        .sort(),
      path,
    );
  }
});

test("a Wolffish log opens as a session, however old it is", async () => {
  const line = (title, type) =>
    JSON.stringify({ id: title, type, title, timestamp: 1e12, instanceId: "a" });
  const log = join(home.path, "conv 7.jsonl");
  writeFileSync(log, `${line("Clicked a", "click")}\r\n${line("Flew", "teleport")}`);
  assert.match((await home.cli("transcript", log, "--no-open")).text, /&session=conv-7$/);
  await home.cli("sessions", "prune");
  assert.deepEqual((await eventsOf("conv-7"))[1], {
    position: 1,
    id: "Flew",
    type: "teleport",
    title: "Flew",
    timestamp: 1e12,
  });
  appendFileSync(log, `\n${line("Landed", "move")}\n`);
  await home.cli("transcript", log, "--no-open");
  assert.deepEqual(await titlesOf("conv-7"), ["Clicked a", "Flew", "Landed"]);

  writeJournal(home, "taken", linesOf("Mine"));
  for (const [words, cause] of [
    [[log, "--session", "taken"], /has other events already/],
    [[join(home.path, "hub.json")], /holds no events/],
    [["nowhere.jsonl"], /cannot read nowhere.jsonl/],
  ]) {
    const { status, stderr } = await home.cli("transcript", "--no-open", ...words);
    assert.deepEqual([status, cause.test(stderr)], [2, true], stderr);
  }
});

test("`sessions` lists and removes, but not a session in use, and not by the token", async () => {
  const folder = writeJournal(home, "spare", linesOf("Once", Date.now() - 3 * DAY));
  assert.match(
    (await home.cli("sessions")).text,
    /^NAME +STATE.*^spare +closed +1 +1 kB +3 days ago$/ms,
  );
  assert.equal((await home.http("DELETE", "/v1/sessions/spare")).status, 403);

  const busy = new AbortController();
  const { port, token } = home.hub();
  const call = fetch(
    `http://127.0.0.1:${port}/v1/sessions/busy/commands/get_url?browser=extension`,
    {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      signal: busy.signal,
    },
  );
  await until(async () => (await eventsOf("busy"))?.length);
  const { success, data, text } = await home.json("sessions", "remove", "busy", "nobody", "spare");
  busy.abort();
  await assert.rejects(call);
  assert.deepEqual([success, data.removed, existsSync(folder)], [false, ["spare"], false]);
  assert.match(text, /session busy is in use.*there is no session nobody.*removed session spare/s);
  assert.equal((await home.cli("sessions", "remove", "../sessions")).status, 2);
});

test("retention by age takes events, screenshots and unnamed sessions, and no named profile", async (t) => {
  const aging = Home.for(t);
  const agent = await aging.mcp();
  await agent.do("commands");
  const [{ name }] = (await aging.json("sessions")).data.sessions;
  const unnamed = join(aging.path, "sessions", name);
  await until(() => existsSync(join(unnamed, "unnamed.json")));
  await agent.client.close();
  await aging.cli("stop");
  writeAged(join(unnamed, "events.jsonl"), 31, null);

  // The user chose this name, though it looks like one of ours.
  const lines = [31, 29, 0].flatMap((days) => linesOf(`${days} days`, Date.now() - days * DAY));
  const named = writeJournal(aging, "mcp-20240101", lines);
  const files = [
    "assets/old.jpg",
    "assets/new.jpg",
    "downloads/bill.pdf",
    "browser-profile/Cookies",
  ];
  for (const file of files) writeAged(join(named, file), file.includes("new") ? 29 : 400);
  const kept = () => files.filter((file) => existsSync(join(named, file)));

  await aging.cli("sessions");
  await until(async () => (await titlesOf("mcp-20240101", aging)).length < 3);
  assert.deepEqual(await titlesOf("mcp-20240101", aging), ["29 days", "0 days"]);
  assert.deepEqual([kept(), existsSync(unnamed)], [files.slice(1), false]);

  aging.configure("retention: {days: 7}");
  assert.equal(
    (await aging.cli("sessions", "prune")).text,
    "removed 1 event, 1 screenshot and 0 unnamed sessions",
  );
  await aging.http("POST", "/v1/sessions/mcp-20240101/commands/commands");
  assert.deepEqual(await titlesOf("mcp-20240101", aging), ["0 days", "Listed commands"]);
  assert.deepEqual(kept(), files.slice(2));
});

test("retention by size takes the oldest of all sessions first", async (t) => {
  const full = Home.for(t);
  full.configure("retention: {days: 0, megabytes: 0}");
  const reply = "x".repeat(200_000);
  const aged = (days) => linesOf(`${days} days`, Date.now() - days * DAY, { reply });
  const a = writeJournal(full, "a", [400, 300, 1].flatMap(aged));
  writeJournal(full, "b", [350, 3, 2].flatMap(aged));
  writeAged(join(a, "assets/old.jpg"), 300, reply);
  writeAged(join(a, "assets/new.jpg"), 1, reply);
  writeAged(join(a, "downloads/large.bin"), 500, reply.repeat(10));
  const pruned = async () => (await full.json("sessions", "prune")).data;
  assert.deepEqual(await pruned(), { sessions: 0, events: 0, screenshots: 0 });

  full.configure("retention: {days: 0, megabytes: 1}");
  assert.deepEqual(await pruned(), { sessions: 0, events: 3, screenshots: 1 });
  assert.deepEqual(
    [await titlesOf("a", full), await titlesOf("b", full)],
    [["1 days"], ["3 days", "2 days"]],
  );
  assert.ok(existsSync(join(a, "downloads/large.bin")) && existsSync(join(a, "assets/new.jpg")));

  full.configure("retention: {days: soon}");
  assert.match((await full.cli("sessions", "prune")).stderr, /"soon" is not a whole number/);
});
