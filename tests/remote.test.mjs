// Browsers elsewhere: by their DevTools address, and on lease from a WebDriver endpoint.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  makeCertificate,
  startChromeDriver,
  startGateway,
  startRemoteBrowser,
} from "./support/elsewhere.mjs";
import { assertLacks, assertShows, Home, isRunning, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { QUIET_FLAGS } from "./support/user-browser.mjs";

const site = await startSite();
const theirs = site.page("<title>Theirs</title><script>document.cookie = 'login=kim'</script>");
const [remote, driver] = await Promise.all([startRemoteBrowser(theirs), startChromeDriver()]);
after(async () => {
  site.close();
  await Promise.all([remote.remove(), driver.remove()]);
});

const page = site.page("<title>Ours</title><h1>Arrived</h1>");
const onlyTheirsIsOpen = () => until(async () => `${await remote.urls()}` === theirs);
const notes = (home) => readdirSync(join(home.path, "sessions/.leftovers"));
const downloaded = (text) => /^download: (\/.*)$/m.exec(text)?.[1] ?? assert.fail(text);

function homeFor(t, env) {
  return Home.for(t, { PILOTFISH_VISION: "off", ...env });
}

async function does(home, ...words) {
  const { status, text } = await home.cli(...words);
  assert.equal(status, 0, text);
  return text;
}

async function fails(code, home, ...words) {
  const { error, text } = await home.json(...words);
  assert.equal(error?.code, code, text);
  return text;
}

async function killHub(home) {
  const { pid } = home.hub();
  process.kill(pid, "SIGKILL");
  await until(() => !isRunning(pid));
}

/** In front of the browser. As the browser does, it names a socket on its own machine. */
function gatewayFor(t, options) {
  return startGateway(t, {
    answer: () => [200, { webSocketDebuggerUrl: "ws://localhost:1/devtools/browser/Id" }],
    tunnel: () => remote.socketUrl,
    ...options,
  });
}

test("sessions on one browser have only their own tabs, and leave the rest as it was", async (t) => {
  const home = homeFor(t);
  const [one, two] = [
    await home.mcp("--browser", remote.url),
    await home.mcp("--browser", remote.url),
  ];
  const popup = site.page("<title>Popup</title>");
  const first = site.page(`<title>First</title><a href="${popup}" target="_blank">Open</a>`);
  await Promise.all([one.do("navigate", { url: first }), two.do("navigate", { url: page })]);
  assertShows(await one.do("click", { selector: "text=Open" }), "tab: 2 opened");

  // Someone else's new tab loads, and is nobody's.
  const later = await (await remote.ask(`new?${site.page("<title>Later</title>")}`, "PUT")).json();
  await until(async () => (await remote.pages()).some(({ title }) => title === "Later"));
  const titles = async (agent) => (await agent.do("tabs_list")).match(/"\w+"/g).join(" ");
  assert.deepEqual([await titles(one), await titles(two)], ['"First" "Popup"', '"Ours"']);
  const windowOf = async (agent) => Number(/window (\d+)/.exec(await agent.do("windows_list"))[1]);
  await two.fails("unknown_window", "window_close", { windowId: await windowOf(one) });
  await two.fails("unknown_command", "no_such_thing");

  assert.equal(await one.do("close"), "closed this session's tabs; the browser stays open");
  assert.deepEqual(await remote.urls(), [theirs, page, later.url].sort());
  assertShows(await two.do("cookies_get", { domain: "localhost" }), "kim");
  await home.cli("stop");
  assert.deepEqual([await remote.urls(), notes(home)], [[theirs, later.url].sort(), []]);
  await remote.ask(`close/${later.id}`);
  await onlyTheirsIsOpen();
});

test("it is guarded as a browser with logins, and refuses host rules before it connects", async (t) => {
  const [home, gateway] = [homeFor(t, { PILOTFISH_APPROVE: "none" }), await gatewayFor(t)];
  for (const kind of ["ws://", "webdriver:http://"]) {
    const flags = ["--browser", kind + gateway.host, "--allow-host", "localhost"];
    await fails("host_rules_unsupported", home, "navigate", page, ...flags);
  }
  assert.deepEqual(gateway.seen, []);
  await does(home, "navigate", page, "--browser", remote.socketUrl, "--allow-host", "*");
  await fails("denied", home, "evaluate", "1");
  await fails("host_rules_unsupported", home, "reload", "--block-host", "example.com");
});

test("TLS, headers and the address are used as given, and their tokens show nowhere", async (t) => {
  const home = homeFor(t);
  const isKnown = ({ headers }) => headers.authorization === "Bearer SECRET-a, b";
  const gateway = await gatewayFor(t, {
    tls: makeCertificate(home.path),
    tunnel: (request) => (isKnown(request) ? remote.socketUrl : 401),
  });
  const address = `https://${gateway.host}/SECRET-Path?Token=SECRET%2Fb`;
  const headers = ["Authorization: Bearer SECRET-a, b", "X-Team: Fish"];
  const shown = [await fails("not_connected", home, "navigate", page, "--browser", address)];
  assert.match(shown[0], /UnknownIssuer.*remote\.ca_file/);
  home.configure("remote: {ca_file: ca.pem}");
  shown.push(await fails("not_connected", home, "navigate", page));
  assertShows(shown[1], `wss://${gateway.host}: it answered HTTP 401`, "--browser-header");

  const flags = headers.flatMap((line) => ["--browser-header", line]);
  shown.push(await does(home, "navigate", page, ...flags));
  assert.deepEqual(
    gateway.seen.slice(-2).map(({ url, headers }) => [url, headers["x-team"]]),
    [
      ["/SECRET-Path/json/version?Token=SECRET%2Fb", "Fish"],
      ["/SECRET-Path/devtools/browser/Id?Token=SECRET%2Fb", "Fish"],
    ],
  );
  shown.push(
    await fails("bad_argument", home, "get-url", "--browser", "managed"),
    await fails("bad_argument", home, "get-url", "--browser", "wws://a/SECRET"),
    await fails("bad_argument", home, "get-url", "--browser", "wss://a:SECRET/"),
    await fails("bad_argument", home, "get-url", "--browser-header", "Bearer SECRET"),
    (await home.run(["get-url"], { env: { ...home.env, PILOTFISH_BROWSER: "a/SECRET" } })).text,
    JSON.stringify(await home.http("PUT", "/v1/sessions/default", {})),
    await does(home, "sessions", "--json"),
    JSON.stringify(home.journal("default")),
    readFileSync(join(home.path, "hub.log"), "utf8"),
  );
  assertLacks(shown.join("\n"), "SECRET");

  await home.cli("stop");
  home.configure("");
  const env = {
    ...home.env,
    SSL_CERT_FILE: join(home.path, "ca.pem"),
    PILOTFISH_BROWSER: `wss://${gateway.host}/Direct`,
    PILOTFISH_BROWSER_HEADER: headers.join("\n"),
  };
  assertShows((await home.run(["navigate", page, "--session", "env"], { env })).text, "Arrived");
  assert.equal(gateway.seen.at(-1).url, "/Direct");
});

test("credentials go to no other server", async (t) => {
  const [home, other] = [homeFor(t), await gatewayFor(t)];
  const first = await gatewayFor(t, {
    answer: () => [200, { webSocketDebuggerUrl: `ws://${other.host}/named` }],
    tunnel: () => 404,
  });
  const address = `http://kim:SECRET@${first.host}/?key=SECRET`;
  home.configure(`defaults: {browser: "${address}", browser_headers: {X-Key: SECRET}}`);
  await does(home, "tabs-list");
  const { authorization, "x-key": key } = first.seen[0].headers;
  assert.deepEqual([authorization, key], [`Basic ${btoa("kim:SECRET")}`, "SECRET"]);

  // Neither the settings' headers nor a session's follow it to a new address.
  await does(home, "tabs-list", "--browser", address, "--browser-header", "X-Key: SECRET");
  await does(home, "tabs-list", "--browser", `ws://${other.host}/chosen`);
  assert.deepEqual([other.seen[0].url, other.seen.at(-1).url], ["/named", "/chosen"]);
  assertLacks(JSON.stringify(other.seen), "SECRET", "authorization");
  await fails("bad_argument", home, "tabs-list", "--session", "s", "--browser-header", "X-Key: 1");
  home.configure("defaults: {browser_headers: {X-Key: SECRET}}");
  assertShows(await fails("bad_config", home, "tabs-list"), "defaults.browser");
});

test("a browser that refuses its host name is reached, and a wrong address is explained", async (t) => {
  const home = homeFor(t);
  const named = await gatewayFor(t, {
    answer: ({ headers }) =>
      headers.host === "localhost" ? [200, { webSocketDebuggerUrl: "ws://localhost/a" }] : [500],
  });
  await does(home, "tabs-list", "--browser", `http://${named.host}`);
  for (const [address, words] of [
    [`ws://127.0.0.1:${await closedPort()}`, "refused"],
    [site.origin, "HTTP 404"],
    [(await remote.pages())[0].webSocketDebuggerUrl, "one tab"],
    [`webdriver:${site.origin}`, "no WebDriver endpoint"],
  ]) {
    assertShows(await fails("not_connected", home, "tabs-list", "--browser", address), words);
  }
});

test("clients that come and go share one link, which `close` ends", async (t) => {
  const [home, gateway] = [homeFor(t), await gatewayFor(t)];
  const start = () => home.mcp("--browser", `ws://${gateway.host}`);
  for (let restarts = 0; restarts < 2; restarts++) {
    const agent = await start();
    await agent.do("navigate", { url: page });
    await agent.client.close();
    await onlyTheirsIsOpen();
  }
  const last = await start();
  await last.do("tabs_list");
  assert.equal(gateway.sockets().length, 1);
  await last.do("close");
  await until(() => gateway.links.size === 0);
});

test("a broken or silent link is noticed, and the tabs that it left are closed", async (t) => {
  const [home, gateway] = [homeFor(t), await gatewayFor(t)];
  const failsUnder = async (fault) => {
    const gate = site.gate("/held");
    const flag = `--browser=ws://${gateway.host}`;
    const loading = fails("browser_gone", home, "navigate", gate.url, flag);
    await Promise.race([gate.reached, loading]);
    fault();
    return loading;
  };
  assertShows(
    await failsUnder(gateway.cut),
    `the link to the browser at ws://${gateway.host} broke`,
  );
  home.configure("remote: {heartbeat_seconds: 1}");
  assertShows(await failsUnder(gateway.silence), "fell silent");

  home.configure("");
  assertShows(await does(home, "navigate", page), "it was lost and was connected again");
  await killHub(home);
  await does(home, "close");
  await onlyTheirsIsOpen();
});

test("incognito windows that have closed do not pile up in the browser", async (t) => {
  const agent = await homeFor(t).mcp("--browser", remote.url);
  for (let round = 0; round < 3; round++) {
    const opened = await agent.do("window_open", { incognito: true });
    await agent.do("window_close", { windowId: Number(/window (\d+)/.exec(opened)[1]) });
  }
  assert.equal((await remote.cdp("Target.getBrowserContexts")).browserContextIds.length, 1);
});

test("files and large pictures travel over the link", async (t) => {
  const home = homeFor(t);
  home.configure(`upload: {folders: [${home.path}]}`);
  const agent = await home.mcp("--browser", remote.url, "--session", "files");
  const bytes = randomBytes(2_500_000);
  const file = site.route("/big.bin", (_request, response) => response.end(bytes));
  const link = (name) => `<a download="${name}" href="data:text/plain,${name}">${name}</a>`;
  const frame = site.page(link("framed.txt"));
  await agent.do("navigate", {
    url: site.page(`<input type="file">${link("made.txt")}<iframe src="${frame}"></iframe>`),
  });

  const path = downloaded(await agent.do("download", { url: file }));
  assert.equal(path, join(home.path, "sessions/files/downloads/big.bin"));
  assert.ok(readFileSync(path).equals(bytes));
  for (const name of ["made.txt", "framed.txt"]) {
    const clicked = await agent.do("click", { selector: `text=${name}` });
    assert.equal(readFileSync(downloaded(clicked), "utf8"), name);
  }
  // The browser was given no folder of ours.
  assert.equal(readdirSync(join(remote.folder, "Downloads")).length, 3);

  writeFileSync(join(home.path, "note.txt"), "from here");
  await agent.do("file_upload", { selector: "input", paths: [join(home.path, "note.txt")] });
  assert.equal(await agent.value("document.querySelector('input').files[0].text()"), "from here");

  // Noise does not compress, so this is more than the 16 MiB that WebSocket libraries allow a frame.
  await agent.do("navigate", {
    url: site.page(`<canvas width="1200" height="4000"></canvas><script>
      const noise = new ImageData(1200, 4000);
      for (let at = 0; at < noise.data.length; at++) noise.data[at] = at % 4 < 3 ? Math.random() * 256 : 255;
      document.querySelector("canvas").getContext("2d").putImageData(noise, 0, 0);
    </script>`),
  });
  const route = "/v1/sessions/files/commands/screenshot";
  const { data, text } = await home.http("POST", route, { fullPage: true, format: "png" });
  assert.ok(readFileSync(data?.path ?? assert.fail(text)).length > 0.75 * 2 ** 24, text);
});

test("an ephemeral session there has none of the browser's logins, and goes with its hub", async (t) => {
  const home = homeFor(t);
  await does(home, "navigate", page, "--browser", remote.url, "--ephemeral");
  assertLacks(await does(home, "cookies-get", "localhost"), "kim");
  const { browserContextIds } = await remote.cdp("Target.getBrowserContexts");
  t.after(() => rmSync(`/tmp/pilotfish-downloads-${browserContextIds[0]}`, { recursive: true }));
  const path = downloaded(await does(home, "download", site.route("/own.txt", "own")));
  assert.equal(readFileSync(path, "utf8"), "own");
  await killHub(home);
  await onlyTheirsIsOpen();
});

/**
 * ChromeDriver, behind a server that offers `se:cdp` in place of the debugger address, as Selenium
 * Grid does. `leases` has those that are out.
 */
async function gridFor(t, { beforeGrant, tunnel, offersCdp = true } = {}) {
  const leases = new Map();
  const grid = await startGateway(t, {
    tunnel: tunnel ?? (({ url }) => leases.get(/\/session\/(\w+)\/se\/cdp/.exec(url)[1])),
    async answer({ method, url, body }) {
      const route = `http://127.0.0.1:${driver.port}${url.replace("/wd/hub", "").split("?")[0]}`;
      const response = await fetch(route, { method, body: body || undefined });
      const { value } = await response.json();
      if (method === "DELETE") leases.delete(route.split("/").at(-1));
      if (value?.sessionId) {
        const options = value.capabilities["goog:chromeOptions"];
        const debugging = `http://${options.debuggerAddress.replace("localhost", "127.0.0.1")}`;
        const version = await (await fetch(`${debugging}/json/version`)).json();
        leases.set(value.sessionId, version.webSocketDebuggerUrl);
        if (offersCdp) {
          value.capabilities = { "se:cdp": `ws://localhost:1/session/${value.sessionId}/se/cdp` };
        }
        await beforeGrant?.();
      }
      return [response.status, { value }];
    },
  });
  const home = homeFor(t, {
    PILOTFISH_BROWSER: `webdriver:http://${grid.host}/wd/hub`,
    PILOTFISH_BROWSER_HEADER: "X-Key: SECRET",
  });
  const capabilities = {
    "goog:chromeOptions": { args: ["--headless", "--user-agent=Lent", ...QUIET_FLAGS] },
  };
  const configure = (settings, more) =>
    home.configure(JSON.stringify({ ...settings, remote: { capabilities, ...more } }));
  configure();
  return { ...grid, leases, home, configure };
}

test("ChromeDriver lends a browser through its debugger address, until `close`", async (t) => {
  const { home, leases, seen, configure } = await gridFor(t, { offersCdp: false });
  configure({}, { heartbeat_seconds: 2 });
  assertShows(await does(home, "navigate", page), "Arrived");
  assertShows(await does(home, "evaluate", "navigator.userAgent"), "Lent");
  const [id] = leases.keys();
  await until(() => seen.some(({ url }) => url === `/wd/hub/session/${id}/timeouts`));
  assert.equal(await does(home, "close"), "browser closed and given back");
  assert.deepEqual([leases.size, notes(home)], [0, []]);

  configure({}, { capabilities: { "goog:chromeOptions": { binary: "/no/SECRET" } } });
  assert.match(
    await fails("launch_failed", home, "navigate", page),
    /gave no browser: .*\/no\/\*+/,
  );
});

test("a grid lends one through se:cdp, until the hub stops", async (t) => {
  const { home, leases, sockets } = await gridFor(t);
  assertShows(await does(home, "navigate", page), "Arrived");
  assert.equal(sockets()[0].headers["x-key"], "SECRET");
  assert.equal((await home.json("tabs-list")).data.tabs.length, 1);
  await home.cli("stop");
  assert.equal(leases.size, 0);
});

const ENDINGS = {
  "the hub gets SIGTERM": ({ home }) => process.kill(home.hub().pid, "SIGTERM"),
  "its link breaks": ({ cut }) => cut(),
  "the hub is killed, by the next hub": async ({ home, leases }) => {
    await killHub(home);
    assert.equal(leases.size, 1);
    await home.cli("commands");
  },
};

for (const [name, end] of Object.entries(ENDINGS)) {
  test(`a lease is given back when ${name}`, async (t) => {
    const grid = await gridFor(t);
    await does(grid.home, "tabs-list");
    assert.equal(grid.leases.size, 1);
    await end(grid);
    await until(() => grid.leases.size === 0 && notes(grid.home).length === 0);
  });
}

test("a lease is given back when its session is idle", async (t) => {
  const { home, leases, seen, configure } = await gridFor(t);
  configure({ idle_seconds: 1 });
  await does(home, "tabs-list");
  await until(() => leases.size === 0 && seen.at(-1).method === "DELETE");
});

test("a lease is given back when its browser cannot be reached", async (t) => {
  const { home, leases, seen } = await gridFor(t, { tunnel: () => 502 });
  assertShows(await fails("not_connected", home, "navigate", page), "HTTP 502");
  await until(() => leases.size === 0 && seen.at(-1).method === "DELETE");
});

test("a lease is given back when it comes after its call was cancelled", async (t) => {
  const cancelling = new AbortController();
  const { home, leases, seen, sockets } = await gridFor(t, {
    async beforeGrant() {
      cancelling.abort();
      await until(() => home.journal("slow").at(-1).outcome === "cancelled");
    },
  });
  const agent = await home.mcp("--session", "slow");
  await assert.rejects(agent.call("navigate", { url: page }, { signal: cancelling.signal }));
  await until(() => leases.size === 0 && seen.at(-1).method === "DELETE");
  assert.deepEqual(sockets(), []);
});
