// Other machines, imitated by mounts that only one process and its children see: one without a
// browser, one with a policy, a container, and one whose browser is a snap.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { assertShows, BINARY, Home, processesUnder, until } from "../support/rig.mjs";
import { startSite } from "../support/site.mjs";

const CHROMIUM = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const INSTALLED = [
  "/opt/google/chrome/chrome",
  "/usr/bin/chromium",
  "/usr/bin/chromium-browser",
  "/opt/brave.com/brave/brave-browser",
  "/opt/microsoft/msedge/msedge",
].filter(existsSync);

const site = await startSite();
after(() => site.close());
const page = site.page("<h1>Shown</h1>");

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

/** The words that run a program after these shell commands, in a namespace of its own. */
const confined = (mounts) => ["unshare", "-rm", "sh", "-ec", `${mounts}; exec "$@"`, "sh"];

/** A program that is Chromium after these commands. */
function confinedChromium(path, mounts) {
  const words = [...confined(mounts), CHROMIUM, "--no-sandbox"].map((word) => `'${word}'`);
  return write(path, `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`);
}

/** One command, which starts the hub, and so gives it and its browsers the namespace. */
function runConfined(home, mounts, ...words) {
  const [program, ...rest] = [...confined(mounts), BINARY, ...words];
  const { stdout, stderr } = spawnSync(program, rest, { env: home.env, encoding: "utf8" });
  return stdout + stderr;
}

for (const [release, command] of [
  ["ID=debian", "apt-get update && apt-get install -y chromium"],
  ['ID=nobara\nID_LIKE="fedora"', "dnf install -y chromium"],
  ["ID=unheard-of", undefined],
]) {
  test(`without a browser, the error says how to install one: ${command}`, (t) => {
    const home = Home.for(t);
    const bin = join(home.path, "bin");
    // Ubuntu has this one even without the snap.
    write(join(bin, "chromium-browser"), `#!/bin/sh\nexec ${home.path}/snap/bin/chromium "$@"\n`);
    const mounts = [
      `mount --bind ${write(join(home.path, "os-release"), release)} /etc/os-release`,
      ...INSTALLED.map((path) => `mount --bind /dev/null ${realpathSync(path)}`),
      `PATH=${bin}`,
    ].join("; ");
    const advice = command ? `Install one with \`${command}\`, or set` : "Install one, or set";
    assertShows(runConfined(home, mounts, "navigate", page), "error no_browser: found no", advice);
    assertShows(runConfined(home, mounts, "doctor"), advice);
  });
}

test("a policy against remote debugging is named", async (t) => {
  const home = Home.for(t);
  const policy = JSON.stringify({ RemoteDebuggingAllowed: false });
  write(join(home.path, "etc/policies/managed/policy.json"), policy);
  const mounts = `mount --bind ${home.path}/etc /etc/chromium`;
  const program = confinedChromium(join(home.path, "browser"), mounts);
  // Waiting out this limit would hang the test.
  home.configure(`browser: {executable_path: "${program}", timeout_seconds: 600}`);
  const { text } = await home.cli("navigate", page);
  assertShows(text, "error launch_failed", "policy RemoteDebuggingAllowed", "administrator");
});

test("a container's small shared memory is not used", (t) => {
  for (const [size, expected] of [
    ["64m", true],
    ["8g", false],
  ]) {
    const home = Home.for(t);
    // Debian's script would add the switch itself.
    const program = write(join(home.path, "browser"), '#!/bin/sh\necho "$@" >"$0.words"\n');
    home.configure(`browser: {executable_path: "${program}"}`);
    runConfined(home, `mount -t tmpfs -o size=${size} none /dev/shm`, "navigate", page);
    const words = readFileSync(`${program}.words`, "utf8");
    assert.equal(words.includes("--disable-dev-shm-usage"), expected, words);
  }
});

test("a snap that cannot open the home has its logins, downloads and rules", async (t) => {
  const [user, other] = [mkdtempSync(join(tmpdir(), "pilotfish-user-")), await startSite()];
  const home = new Home({ HOME: user, PILOTFISH_VISION: "off" });
  const hidden = join(user, ".hidden/pilotfish");
  mkdirSync(dirname(hidden));
  renameSync(home.path, hidden);
  home.path = home.env.PILOTFISH_HOME = hidden;
  t.after(async () => {
    other.close();
    await home.remove();
    await until(() => processesUnder(user).length === 0);
    rmSync(user, { recursive: true });
  });
  const kept = () => readdirSync(join(user, "snap/chromium/common/pilotfish"));
  const agent = await home.mcp("--session", "kim", "--block-host", `localhost:${other.port}`);
  const url = site.page(`<a download=note.txt href="data:,saved">Save</a>
    <script src="${other.origin}/script"></script>`);

  await agent.do("navigate", { url });
  await agent.value('document.cookie = "login=kim; max-age=600"');
  await agent.do("close");

  const mounts = `mount -t tmpfs -o ro none ${dirname(hidden)}`;
  const snap = confinedChromium(join(user, "snap/bin/chromium"), `cd /; ${mounts}`);
  const program = write(join(user, "chromium-browser"), `#!/bin/sh\nexec ${snap} "$@"\n`);
  home.configure(`browser: {executable_path: "${program}"}`);
  await agent.do("navigate", { url });
  assert.equal(await agent.value("document.cookie"), "login=kim");
  const saved = join(hidden, "sessions/kim/downloads/note.txt");
  assertShows(await agent.do("click", { selector: "a" }), saved);
  assert.equal(readFileSync(saved, "utf8"), "saved");
  assert.deepEqual(other.requests, []);
  await agent.do("close");

  assertShows((await home.cli("--session", "once", "--ephemeral", "navigate", page)).text, "Shown");
  assert.equal(kept().length, 2);
  await home.cli("--session", "once", "close");
  assertShows((await home.cli("doctor")).text, "nothing is broken");
  assert.equal(kept().length, 1);
  assertShows((await home.cli("sessions", "remove", "kim")).text, "removed");
  assert.deepEqual(kept(), []);
});
