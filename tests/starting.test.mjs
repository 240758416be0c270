// The options that shape a browser and its requests, and what moves between Pilotfish and Playwright.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { makeCertificate } from "./support/elsewhere.mjs";
import { assertLacks, assertShows, Home } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { install, QUIET_FLAGS, UserBrowser } from "./support/user-browser.mjs";

const [site, home] = [await startSite(), new Home({ PILOTFISH_VISION: "off" })];
after(async () => {
  site.close();
  await home.remove();
});

/** The commands of a session that has these flags, and is closed when the test ends. */
function sessionFor(t, name, ...flags) {
  const run = async (...words) => (await home.cli("--session", name, ...flags, ...words)).text;
  t.after(() => home.cli("--session", name, "close"));
  return run;
}

async function listening(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections?.());
  return server.address().port;
}

async function playwrightFor(t) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET_FLAGS });
  t.after(() => browser.close());
  return browser;
}

test("requests go through an HTTP proxy with its login, or a SOCKS proxy", async (t) => {
  const [url, passed] = [site.page("Through"), []];
  const port = await listening(
    t,
    createServer((request, response) => {
      if (request.headers["proxy-authorization"] !== `Basic ${btoa("kim:tide@pool")}`) {
        return response.writeHead(407, { "proxy-authenticate": 'Basic realm="Office"' }).end();
      }
      if (!request.url.startsWith(site.origin)) return response.writeHead(502).end();
      passed.push(request.url);
      request.pipe(
        forward(request.url, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    }),
  );
  const given = sessionFor(t, "given", "--proxy", `http://kim:tide%40pool@127.0.0.1:${port}`);
  assertShows(await given("navigate", url), "Through");
  assertShows(
    (await home.cli("--session", "given", "--proxy", "", "get-url")).text,
    "Run `close` first",
  );
  const asked = sessionFor(t, "asked", "--ephemeral", "--proxy", `127.0.0.1:${port}`);
  assertShows(await asked("navigate", url), 'dialog: login for the proxy "Office"');
  assertShows(await asked("dialog", "--username", "kim", "--password", "tide@pool"), "Through");
  assert.equal(passed.filter((each) => each === url).length, 2);

  let tunnels = 0;
  const socks = await listening(
    t,
    createTcpServer(async (client) => {
      client.on("error", () => {});
      await once(client, "data");
      client.write(Buffer.from([5, 0]));
      const [request] = await once(client, "data");
      if (request.readUInt16BE(request.length - 2) !== site.port) return client.end();
      tunnels++;
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      client.pipe(connect(site.port, "127.0.0.1").on("error", () => {})).pipe(client);
    }),
  );
  assertShows(
    await sessionFor(t, "socks", "--proxy", `socks5://127.0.0.1:${socks}`)("navigate", url),
    "Through",
  );
  assert.ok(tunnels > 0);
});

test("a certificate is refused with the way on, and accepted only for the host that is named", async (t) => {
  makeCertificate(home.path);
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => readFileSync(join(home.path, file)));
  const port = await listening(
    t,
    createTlsServer({ key, cert }, (_request, response) => response.end("Secured")),
  );
  const run = sessionFor(t, "tls");
  assertShows(await run("navigate", `https://127.0.0.1:${port}/`), "ERR_CERT_", "--insecure-host");
  assertShows(
    await run("--insecure-host", `127.0.0.1:${port}`, "navigate", `https://127.0.0.1:${port}/`),
    "Secured",
  );
  assertShows(await run("navigate", `https://localhost:${port}/`), "ERR_CERT_");
});

test("a header goes to its origin alone, and the viewport and switches are the given ones", async (t) => {
  home.configure("browser: {args: [--user-agent=Tester]}\nscreenshot: {format: PNG}");
  t.after(() => home.configure(""));
  const seen = [];
  const echo = site.route("/echo", (request, response) => {
    seen.push([request.headers.host.split(":")[0], request.headers["x-api-key"]]);
    response.end(`${request.headers["user-agent"]} ${request.headers["x-api-key"]}`);
  });
  const hop = site.route("/hop", (_request, response) =>
    response.writeHead(302, { location: echo.replace("localhost", "127.0.0.1") }).end(),
  );
  const run = sessionFor(
    t,
    "header",
    "--header",
    `${site.origin} X-Api-Key: kelp-forest`,
    "--viewport",
    "800x600",
  );
  assertShows(await run("navigate", echo), "Tester ********");
  await run("navigate", hop);
  assert.deepEqual(seen, [
    ["localhost", "kelp-forest"],
    ["127.0.0.1", undefined],
  ]);
  assertShows(await run("evaluate", "[innerWidth, innerHeight]"), "[800,600]");
});

test("files open only when allowed, and only inside the upload folders", async (t) => {
  const [folder, outside] = [join(home.path, "shared"), join(home.path, "outside.txt")];
  mkdirSync(folder);
  writeFileSync(outside, "Private words");
  writeFileSync(
    join(folder, "page.html"),
    `<h1>Local</h1><iframe src="file://${outside}"></iframe>
    <a href="file://${outside}">Same</a> <a href="file://${outside}" target=_blank>New</a>`,
  );
  home.configure(`upload: {folders: [${folder}]}`);
  t.after(() => home.configure(""));
  const [run, url] = [sessionFor(t, "files"), `file://${folder}/page.html`];
  assertShows(await run("navigate", url), "error bad_url", "--allow-files");
  const replies = [await run("--allow-files", "navigate", url), await run("find", "Private")];
  assertShows(replies[0], 'heading "Local"');
  assertShows(await run("navigate", `file://${outside}`), "error blocked");
  for (const link of ["Same", "New"]) {
    await run("navigate", url);
    replies.push(await run("click", `text=${link}`), await run("read-page"));
  }
  assertLacks(replies.join("\n"), "Private words");
});

test("a login moves to Playwright and back, and out of the user's browser", async (t) => {
  const signIn = site.route("/sign-in", (_request, response) =>
    response
      .writeHead(200, {
        "content-type": "text/html",
        "set-cookie": "login=kim; HttpOnly; SameSite=Strict",
      })
      .end("<script>localStorage.theme = 'dark'</script>"),
  );
  const who = site.route("/who", (request, response) =>
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(`${request.headers.cookie} <script>document.write(localStorage.theme)</script>`),
  );
  const [ours, theirs] = ["ours.json", "theirs.json"].map((file) => join(home.path, file));
  const first = sessionFor(t, "first");
  await first("navigate", signIn);
  await first("navigate", site.crossSitePage("Elsewhere"));
  assertShows(await first("state", "save", ours), "saved 1 cookie and the storage of 1 origin");
  assert.equal(statSync(ours).mode & 0o077, 0);

  const context = await (await playwrightFor(t)).newContext({ storageState: ours });
  const page = await context.newPage();
  await page.goto(who);
  assert.equal(await page.innerText("body"), "login=kim dark");
  assert.equal((await context.storageState({ path: theirs })).cookies[0].sameSite, "Strict");

  await UserBrowser.for(t, await install(home));
  for (const flags of [["--ephemeral"], ["--browser", "extension"]]) {
    const run = sessionFor(t, `into${flags.length}`, ...flags);
    assertShows(await run("state", "load", theirs), "loaded 1 cookie");
    assertShows(await run("navigate", who), "login=kim dark");
    await run("state", "save", ours);
    assert.deepEqual(JSON.parse(readFileSync(ours)), JSON.parse(readFileSync(theirs)));
    await run("close");
  }
  assert.equal((await home.http("POST", "/v1/sessions/first/state")).status, 403);
});

test("Playwright replays a HAR, which has no credentials", async (t) => {
  const own = await startSite();
  own.route("/data", (_request, response) =>
    response
      .writeHead(200, { "content-type": "application/json", "set-cookie": "id=cookie-value" })
      .end('{"tide":"high","access_token":"token-value"}'),
  );
  own.route("/app.js", (request, response) =>
    response
      .writeHead(request.headers["if-none-match"] ? 304 : 200, {
        etag: '"1"',
        "cache-control": "no-cache",
      })
      .end(
        `fetch("/data", { headers: { authorization: "Bearer header-value" } }).then((response) => response.json()).then(({ tide }) => document.body.append(tide))`,
      ),
  );
  const url = own.page("<body><script src=/app.js></script>");
  const run = sessionFor(t, "har");
  await run("navigate", url);
  await run("reload");
  const path = /saved: (.*)/.exec(await run("network", "--har"))[1];
  own.close();
  assertLacks(readFileSync(path, "utf8"), "cookie-value", "token-value", "header-value");

  const page = await (await playwrightFor(t)).newPage();
  await page.routeFromHAR(path);
  await page.goto(url);
  await page.getByText("high").waitFor();
});
