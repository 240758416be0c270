// An MCP client's roots are folders to upload from, within the limits of a working folder.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { assertShows, BINARY, useRig } from "./support/rig.mjs";

const rig = await useRig();
const [own, shop, notes] = ["kim", "kim/shop, é", "kim/notes"].map((name) => {
  const folder = join(rig.home.path, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "a.txt"), name);
  return folder;
});
symlinkSync(own, join(shop, "up"));
const listOf = (folders) => ({ roots: folders.map((it) => ({ uri: pathToFileURL(it).href })) });
/** As an editor starts it: in the user's home. */
const SERVER = {
  args: ["mcp", "--session", "test"],
  env: { ...rig.home.env, HOME: own },
  cwd: own,
};
const given = () => rig.value("document.querySelector('input').files[0]?.text() ?? null");

/** `upload` returns what the page then has, or the error's code. */
async function clientWith(t, transport, list) {
  const capabilities = { roots: { listChanged: true } };
  const client = new Client({ name: "test", version: "0" }, { capabilities });
  client.setRequestHandler(ListRootsRequestSchema, list);
  await client.connect(transport);
  t.after(() => client.close());
  const upload = async (path) => {
    const call = { name: "browser_file_upload", arguments: { selector: "input", paths: [path] } };
    const { isError, content } = await client.callTool(call);
    return isError ? /^error (\w+)/m.exec(content[0].text)[1] : given();
  };
  return { client, upload };
}

test("uploads follow the roots, but never to the whole home or to Pilotfish's own files", async (t) => {
  await rig.open("<input type=file>");
  let roots = [shop, notes];
  const transport = new StdioClientTransport({ command: BINARY, ...SERVER });
  const { client, upload } = await clientWith(t, transport, () => listOf(roots));
  const change = (...folders) => {
    roots = folders;
    return client.sendRootsListChanged();
  };
  assert.equal(await upload("a.txt"), "kim/shop, é");
  assert.equal(await upload(join(notes, "a.txt")), "kim/notes");
  assert.deepEqual([await upload("../a.txt"), await upload("up/a.txt")], ["blocked", "blocked"]);

  await change(notes, shop);
  assert.equal(await upload(join(shop, "a.txt")), "kim/shop, é");
  await change(notes);
  assert.equal(await upload(join(shop, "a.txt")), "blocked");
  await change(own, rig.home.path, "/", join(shop, "up"), join(own, "gone"));
  assert.equal(await upload(join(own, "a.txt")), "blocked");
  await change(join(rig.home.path, "sessions"));
  assert.equal(await upload("test/session.json"), "bad_file");
  // The client now fails to list them.
  await change(null);
  assert.equal(await upload(join(notes, "a.txt")), "blocked");
  assert.equal(await given(), "kim/shop, é");
});

test("roots count for nothing over HTTP, where the caller could be the agent", async (t) => {
  await rig.open("<input type=file>");
  const { port, token } = rig.home.hub();
  const transport = new StreamableHTTPClientTransport(
    new URL(`http://127.0.0.1:${port}/mcp?session=test`),
    { requestInit: { headers: { authorization: `Bearer ${token}` } } },
  );
  const { upload } = await clientWith(t, transport, () => listOf([shop]));
  assert.deepEqual([await upload(join(shop, "a.txt")), await given()], ["blocked", null]);
});

test("a client of revision 2026-07-28 is asked for them, and no later call overtakes", async (t) => {
  await rig.open("<input type=file>");
  const server = spawn(BINARY, SERVER.args, SERVER);
  t.after(() => server.stdin.end());
  const waiting = [];
  createInterface(server.stdout).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    waiting[id](result);
  });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "0" },
    "io.modelcontextprotocol/clientCapabilities": { roots: {} },
  };
  const call = (params) =>
    new Promise((resolve) => {
      const request = { id: waiting.push(resolve) - 1, params: { _meta, ...params } };
      server.stdin.write(
        `${JSON.stringify({ jsonrpc: "2.0", method: "tools/call", ...request })}\n`,
      );
    });
  const upload = {
    name: "browser_file_upload",
    arguments: { selector: "input", paths: ["a.txt"] },
  };
  const repeat = ({ requestState }, folders) =>
    call({ ...upload, requestState, inputResponses: { roots: listOf(folders) } });

  const code = "document.querySelector('input').files[0].text()";
  const [asked, later] = [call(upload), call({ name: "browser_execute_js", arguments: { code } })];
  assert.equal((await asked).inputRequests.roots.method, "roots/list");
  assert.equal((await repeat(await asked, [notes])).isError, false);
  assertShows((await later).content[0].text, "kim/notes");
  assertShows((await repeat(await call(upload), [own])).content[0].text, "error blocked");
});
