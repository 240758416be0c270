// `pilotfish doctor`, with one link broken at a time.

import assert from "node:assert/strict";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { assertShows, BINARY, Home, until } from "./support/rig.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const LINKS = ["home", "config", "browser", "sandbox", "hub", "port", "pairing", "versions"];
const EXTENSION = ["--browser", "extension"];

/** A home that starts no browser of its own, so that only the link under test takes time. */
function homeWithoutBrowser(t, env) {
  const home = Home.for(t, env);
  home.configure("browser: {enabled: false}\ndefaults: {browser: extension}");
  return home;
}

/** Checks that just these links are broken. Returns each link's `status: detail fix`. */
async function examine(home, broken, flags = [], env = {}) {
  const { status, stdout } = await home.run(["doctor", "--json", ...flags], {
    env: { ...home.env, ...env },
  });
  const { success, data, text } = JSON.parse(stdout);
  const links = (wanted) => data.checks.filter(wanted).map(({ link }) => link);
  assert.deepEqual(links(Boolean), LINKS);
  assert.deepEqual(
    links((check) => check.status === "broken"),
    broken,
    text,
  );
  assert.deepEqual(
    links((check) => ["broken", "warning"].includes(check.status) && !check.fix),
    [],
  );
  assert.deepEqual([status, success], broken.length ? [1, false] : [0, true]);
  return Object.fromEntries(
    data.checks.map(({ link, status, detail, fix }) => [link, `${status}: ${detail} ${fix ?? ""}`]),
  );
}

async function listen(t, handler) {
  const server = createServer(handler);
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

function editJson(path, changes) {
  const before = readFileSync(path, "utf8");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(before), ...changes }));
  return () => writeFileSync(path, before);
}

function useProgram(home, script) {
  const program = join(home.path, "browser");
  writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  home.configure(`browser: {executable_path: ${program}}`);
}

const status = async (home) => (await home.http("GET", "/v1/status")).data;
const isConnected = async (home) => (await status(home)).extensions.length > 0;

// At once, since the hub waits five seconds for an extension that does not come.
describe("doctor", { concurrency: true }, () => {
  test("a new home has nothing broken, and keeps no browser or profile", async (t) => {
    const home = Home.for(t);
    const { status, stdout } = await home.cli("doctor");
    assert.equal(status, 0, stdout);
    assert.match(stdout, /^ok +browser +\S+ starts \(Chrome\/\d+/m);
    assert.match(stdout, process.getuid() === 0 ? /^warning +sandbox .*root/m : /^ok +sandbox/m);
    assert.match(stdout, /^warning +pairing .*\n +fix: .*pilotfish extension install/m);
    assertShows(stdout, `process ${home.hub().pid}`, `127.0.0.1:${home.hub().port}`);
    await until(() => home.browserProcesses().length === 0);
    assert.deepEqual(
      readdirSync(home.path).filter((name) => /doctor|tmp|sessions/.test(name)),
      [],
    );
  });

  test("the home: it cannot be made, or a file in it is damaged", async (t) => {
    const home = Home.for(t);
    writeFileSync(join(home.path, "approvals.json"), "{");
    const PILOTFISH_HOME = join(home.path, "approvals.json", "home");
    const found = await examine(home, ["home"], [], { PILOTFISH_HOME });
    assertShows(found.home, PILOTFISH_HOME, "set PILOTFISH_HOME");
    assertShows(found.hub, "skipped");
    assertShows((await examine(home, ["home"])).home, "approvals.json", "delete the file");
  });

  test("the config: config.yaml, SKILL.md and a variable are each named", async (t) => {
    const home = Home.for(t);
    writeFileSync(join(home.path, "SKILL.md"), "---\nname: a\ntols: []\n---\n");
    const found = await examine(home, ["config"]);
    assertShows(found.config, "SKILL.md", "line 3");
    assertShows(found.hub, "ok");
    home.configure("port: 0\nprot: 1");
    const { config } = await examine(home, ["config"], [], { PILOTFISH_VISION: "maybe" });
    assertShows(config, "config.yaml", "line 2", "PILOTFISH_VISION", "SKILL.md");
    const { status, stdout, stderr } = await home.cli("doctor");
    assert.deepEqual([status, stderr], [1, "error bad_config: broken: config\n"]);
    assert.match(stdout, /^broken +config .*config\.yaml/m);
  });

  test("the browser: it is missing, turned off, or ends at once", async (t) => {
    const home = Home.for(t);
    home.configure("browser: {executable_path: /no/such/browser}");
    assertShows((await examine(home, ["browser"])).browser, "/no/such/browser", "config.yaml");
    home.configure("browser: {enabled: false}");
    assertShows((await examine(home, ["browser"])).browser, "browser.enabled");
    useProgram(home, "echo libnss3.so is missing >&2; exit 127");
    assertShows((await examine(home, ["browser"])).browser, "libnss3.so is missing");
  });

  test("the sandbox: Chromium can set up none", async (t) => {
    const home = Home.for(t);
    const keepSandbox =
      'for flag; do shift; [ "$flag" = --no-sandbox ] || set -- "$@" "$flag"; done';
    useProgram(
      home,
      `${keepSandbox}\nexec chromium --disable-namespace-sandbox --disable-setuid-sandbox "$@"`,
    );
    assertShows(
      (await examine(home, ["sandbox"])).sandbox,
      "cannot set up its sandbox",
      "user namespaces",
    );
  });

  test("the hub: it does not start, or hub.json is not its own", async (t) => {
    const home = homeWithoutBrowser(t);
    writeFileSync(join(home.path, "browsers.json"), "{");
    assertShows(
      (await examine(home, ["hub"])).hub,
      "did not start",
      "browsers.json",
      "delete the file",
    );
    writeFileSync(join(home.path, "browsers.json"), '{"version": 1, "browsers": []}');
    await home.cli("sessions");
    const restore = editJson(join(home.path, "hub.json"), { token: "another" });
    const { hub } = await examine(home, ["hub"]).finally(restore);
    assertShows(hub, `process ${home.hub().pid}`, "refuses the token");
  });

  test("the port: another program has it, which matters only to the extension", async (t) => {
    const port = await listen(t, (_, response) => response.end("Still here"));
    const home = Home.for(t, { PILOTFISH_PORT: String(port) });
    const [managed, extension] = await Promise.all([
      examine(home, []),
      examine(home, ["port", "pairing"], EXTENSION),
    ]);
    assertShows(managed.port, `warning: another program has taken port ${port}`);
    assertShows(extension.port, `taken port ${port}`, "another port in config.yaml");
    assert.equal(await (await fetch(`http://127.0.0.1:${port}`)).text(), "Still here");
  });

  test("pairing: no browser is open, which is a warning until a session uses it", async (t) => {
    const home = Home.for(t);
    await install(home);
    await home.http("PUT", "/v1/sessions/mine", { browser: "extension" });
    const [unused, used] = await Promise.all([
      examine(home, []),
      examine(home, ["pairing"], ["--session", "mine"]),
    ]);
    assertShows(unused.pairing, "warning", "not connected to port");
    assertShows(used.pairing, "not connected to port", "Open the browser");
  });

  test("pairing: the extension has another home's secret", async (t) => {
    const home = homeWithoutBrowser(t);
    await home.cli("sessions");
    await UserBrowser.for(
      t,
      await install(Home.for(t, { PILOTFISH_PORT: String(home.hub().port) })),
    );
    // A hub makes its secret when an extension first asks for a proof.
    await until(() => existsSync(join(home.path, "pairing.json")));
    const { pairing } = await examine(home, ["pairing"]);
    assertShows(pairing, "paired with another home", "pilotfish extension install");
  });

  test("pairing: the home's secret is damaged", async (t) => {
    const home = homeWithoutBrowser(t);
    writeFileSync(join(home.path, "pairing.json"), "{");
    assertShows((await examine(home, ["pairing"])).pairing, "pairing.json", "delete the file");
  });

  test("versions: an old extension is named, and its fix mends it", async (t) => {
    const home = homeWithoutBrowser(t);
    const folder = await install(home, "--to", join(home.path, "copy"));
    editJson(join(folder, "manifest.json"), { version: "0.0.1" });
    await UserBrowser.for(t, folder);
    await until(() => isConnected(home));
    const old = await examine(home, ["versions"]);
    assertShows(old.versions, "[chromium] is 0.0.1", "extension install", "extension reload");
    await install(home, "--to", folder);
    await home.cli("extension", "reload");
    const mended = await examine(home, []);
    assertShows(mended.pairing, "ok", "[chromium] is paired");
    assertShows(mended.versions, "ok", "[chromium] has the hub's extension");
    assertShows(mended.browser, "warning");
  });

  test("versions: the copy that setup made for the clients has been left behind", async (t) => {
    const home = homeWithoutBrowser(t);
    const copy = join(home.path, "bin/pilotfish");
    mkdirSync(dirname(copy));
    writeFileSync(copy, "#!/bin/sh\necho pilotfish 0.0.1\n", { mode: 0o755 });
    const versions = async () =>
      (await examine(home, ["browser"], ["--browser", "managed"])).versions;
    assertShows(await versions(), "warning: ", `${copy}, is 0.0.1`, "Run setup again");
    rmSync(copy);
    symlinkSync(BINARY, copy);
    assertShows(await versions(), "ok: ");
  });

  test("versions: the hub is another build, another version, or too old to say", async (t) => {
    const home = Home.for(t);
    useProgram(home, "exit 1");
    await home.cli("sessions");
    const data = await status(home);
    let reply;
    const port = await listen(t, (_, response) =>
      response.end(JSON.stringify({ success: true, text: "", ...reply })),
    );
    const restore = editJson(join(home.path, "hub.json"), { port });
    try {
      reply = { data: { ...data, build: "0" } };
      assertShows(
        (await examine(home, ["browser"])).versions,
        "warning: the hub is build 0",
        "pilotfish stop",
      );
      reply = { data: { ...data, version: "0.0.1" } };
      assertShows((await examine(home, ["browser", "versions"])).versions, "the hub is 0.0.1");
      reply = { success: false, data: null, error: { code: "unknown_command", message: "" } };
      assertShows((await examine(home, ["browser", "versions"])).versions, "another version");
    } finally {
      restore();
    }
  });
});
