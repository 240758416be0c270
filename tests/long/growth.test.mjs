// What must not stay in the hub's memory or on its disk.

import assert from "node:assert/strict";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertShows, isRunning, until, useRig } from "../support/rig.mjs";

const rig = await useRig();
const { home, site } = rig;
const downloads = join(home.path, "sessions/test/downloads");
const unfinished = () => readdirSync(downloads).filter((name) => name.endsWith(".crdownload"));

test("a large file arrives whole, and never is in the hub's memory at once", async () => {
  rig.setDeadline(120);
  await rig.open('<input id="field" type="file" multiple>');
  const contents = [randomBytes(24e6 + 1), Buffer.from("small"), Buffer.alloc(0)];
  await rig.do("download", { url: site.route("/first.bin", (_, response) => response.end("\0")) });
  const paths = contents.map((_, at) => join(downloads, `${at}.bin`));
  for (const [at, path] of paths.entries()) writeFileSync(path, contents[at]);
  const status = () => readFileSync(`/proc/${home.hub().pid}/status`, "utf8");
  const peak = () => Number(/VmHWM:\s+(\d+)/.exec(status())[1]) * 1024;

  const before = peak();
  await rig.do("file_upload", { selector: "#field", paths });
  assert.ok(peak() - before < contents[0].length / 2, `${before} became ${peak()}`);
  const digests = `Promise.all([...field.files].map(async (file) =>
    new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer())).join()))`;
  assert.deepEqual(
    await rig.value(digests),
    contents.map((content) => createHash("sha256").update(content).digest().join()),
  );
});

test("an unnamed session leaves the hub's memory when it ends, and is still listed", async () => {
  const agent = await home.mcp();
  await agent.do("navigate", { url: site.page("<p>Once") });
  const name = readdirSync(join(home.path, "sessions")).find((each) => each.startsWith("mcp-"));
  await agent.client.close();
  // Only a session that is opened anew reads its file.
  const file = join(home.path, "sessions", name, "session.json");
  const listed = async () =>
    (await home.http("GET", "/v1/sessions?details=true")).sessions.find((it) => it.name === name);
  for (const isPaused of [true, false]) {
    writeFileSync(file, JSON.stringify({ version: 1, isPaused }));
    await until(async () => (await listed()).standing === (isPaused ? "paused" : "running"));
  }
  assert.equal((await listed()).eventCount, 1);
});

async function beginEndlessDownload() {
  const url = site.route("/endless.bin", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).write(Buffer.alloc(1e5)),
  );
  assertShows(await rig.do("download", { url, timeout: 500 }), "pending: download");
  await until(() => unfinished().length > 0);
}

test("a killed browser leaves no half of a download", async () => {
  await beginEndlessDownload();
  process.kill(home.browserProcesses().find(({ type }) => !type).pid, "SIGKILL");
  await until(() => unfinished().length === 0);
});

test("the next hub removes the halves that were left, and no finished file", async () => {
  const { pid } = home.hub();
  await home.cli("stop");
  await until(() => !isRunning(pid));
  for (const name of [`${randomUUID()}.crdownload`, "named.crdownload"]) {
    writeFileSync(join(downloads, name), "");
    utimesSync(join(downloads, name), 1, 1);
  }
  await rig.open("<p>Again");
  await until(() => unfinished().length === 1);
  assert.deepEqual(unfinished(), ["named.crdownload"]);
});
