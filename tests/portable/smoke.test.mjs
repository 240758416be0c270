// What must work on every system. It needs Node.js and a browser, but no packages and no Unix tools.
// TEST_BINARY names another binary than the debug build.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";

const BINARY = resolve(
  process.env.TEST_BINARY ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/pilotfish"),
);
const LIMIT = { timeout: 120_000 };

const home = mkdtempSync(join(tmpdir(), "pilotfish-smoke-"));
const env = { ...process.env, PILOTFISH_HOME: home, PILOTFISH_PORT: "0" };
const site = createServer((_, response) => {
  response.setHeader("content-type", "text/html");
  response.end(`<title>Smoke</title><button onclick="document.title = 'Clicked'">Go</button>`);
});
await once(site.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${site.address().port}/`;

after(async () => {
  site.close();
  site.closeAllConnections();
  await cli("stop");
  rmSync(home, { recursive: true, maxRetries: 10 });
});

/** Reads both pipes to their end, which never comes if the hub has inherited one. */
async function cli(...words) {
  const child = spawn(BINARY, words, { env, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const hub = () => JSON.parse(readFileSync(join(home, "hub.json"), "utf8"));

test("the first call with piped output ends, and its hub and browser live on", LIMIT, async () => {
  assert.match(await cli("navigate", url), /button "Go"/);
  const { pid } = hub();
  await cli("click", "text=Go");
  assert.match(await cli("evaluate", "document.title"), /Clicked/);
  assert.equal(hub().pid, pid);
});

test("the entry that setup writes starts an MCP server that drives a browser", LIMIT, async () => {
  const file = join(home, "client", "mcp.json");
  await cli("setup", "cursor", "--to", file);
  const entry = JSON.parse(readFileSync(file, "utf8")).mcpServers.pilotfish;
  const server = spawn(entry.command, entry.args, { env: { ...process.env, ...entry.env } });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "smoke", version: "0" };
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
  });
  await replies.next();
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/call", params: { name: "browser_navigate", arguments: { url } } });
  const { value } = await replies.next();
  server.stdin.end();
  await once(server, "close");
  assert.match(JSON.parse(value).result.content[0].text, /button "Go"/);
});

test("doctor finds nothing broken", LIMIT, async () => {
  assert.match(await cli("doctor"), /^ok +browser /m);
});

test("the extension is written and paired", LIMIT, async () => {
  const { data } = JSON.parse(await cli("--json", "extension", "install"));
  const pairing = JSON.parse(readFileSync(join(data.path, "pairing.json"), "utf8"));
  assert.equal(pairing.port, hub().port);
});

test("stop ends the hub", LIMIT, async () => {
  assert.match(await cli("stop"), /stopped the hub/);
  assert.match(await cli("stop"), /no hub is running/);
});

test("the demo orders its lamp", LIMIT, async () => {
  assert.match(await cli("demo"), /The order went through/);
});
