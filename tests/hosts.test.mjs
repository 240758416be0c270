// --allow-host and --block-host, by every route and in every mode.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { MODES, useGuardedHome } from "./support/guarded.mjs";
import { assertLacks, assertShows, Home, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";
import { WireClient } from "./support/wire-client.mjs";

const { site, home, browser, agentFor } = await useGuardedHome();
const other = await startSite();
after(() => other.close());
const [allowed, forbidden] = [site, other].map(({ port }) => `localhost:${port}`);
const reached = () =>
  other.requests
    .splice(0)
    .map(({ path }) => path)
    .filter((path) => path !== "/favicon.ico");

site.route("/away", (_request, response) =>
  response.writeHead(302, { location: `${other.origin}/redirect` }).end(),
);
site.route("/worker.js", (_request, response) =>
  response.writeHead(200, { "content-type": "text/javascript" }).end(`
    onmessage = ({ data, ports }) =>
      fetch(data, { mode: "no-cors" }).catch(() => {}).then(() => ports[0].postMessage(1));`),
);
/** `reach(host)` ends when each way of asking has had its answer or its error. */
const page = site.page(`<h1>Start</h1>
  <a id=link href="${other.origin}/link">Link</a>
  <a id=userinfo href="http://localhost@${forbidden}/userinfo">Disguised</a>
  <a id=popup target=_blank href="${other.origin}/popup">Popup</a>
  <a id=relay target=_blank href="/away">Popup that redirects</a>
  <button id=script onclick="window.open('${other.origin}/opened')">Popup by script</button>
  <form method=post action="${other.origin}/form"><button id=form>Send</button></form>
  <script>
    const ended = (thing) => new Promise((end) => { thing.onload = thing.onerror = thing.onclose = end; });
    const shown = (tag, src) => document.body.appendChild(Object.assign(document.createElement(tag), { src }));
    const through = (worker, url) => new Promise((end) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = end;
      worker.postMessage(url, [port2]);
    });
    async function reach(host) {
      navigator.serviceWorker.register("/worker.js");
      await Promise.allSettled([
        fetch("//" + host + "/fetch", { mode: "no-cors" }),
        ended(shown("img", "//" + host + "/image")),
        ended(shown("iframe", "//" + host + "/frame")),
        ended(new WebSocket("ws://" + host + "/socket")),
        through(new Worker("/worker.js"), "//" + host + "/worker"),
        through((await navigator.serviceWorker.ready).active, "//" + host + "/service-worker"),
      ]);
    }
  </script>`);
const WAYS = ["/fetch", "/frame", "/image", "/service-worker", "/socket", "/worker"];
const reach = (agent, host) => agent.value(`reach("${host}").then(() => 1)`);

for (const mode of MODES) {
  test(`${mode}: --allow-host holds for links, redirects, popups, frames, fetches and sockets`, async (t) => {
    const agent = await agentFor(t, mode, "--allow-host", allowed);
    const prefetch = JSON.stringify({ prefetch: [{ urls: [`${other.origin}/prefetch`] }] });
    await agent.do("navigate", {
      url: site.page(`<script type=speculationrules>${prefetch}</script>`),
    });
    await agent.do("navigate", { url: page });
    site.requests.length = 0;
    await reach(agent, allowed);
    assert.deepEqual(
      WAYS.filter((way) => site.requests.some(({ path }) => path === way)),
      WAYS,
    );
    await reach(agent, forbidden);

    for (const [command, params] of [
      ["navigate", { url: `${other.origin}/direct` }],
      ["tab_open", { url: other.origin }],
      ["window_open", { url: other.origin }],
      ["download", { url: other.origin }],
      ["cookies_set", { url: other.origin, name: "a", value: "b" }],
      ["cookies_get", { domain: "127.0.0.1" }],
      ["notify", { title: "T", message: "M", iconUrl: other.origin }],
    ]) {
      assertShows(await agent.fails("blocked", command, params), `allows only ${allowed}`);
    }
    assert.equal((await agent.call("download", { url: `${site.origin}/away` })).isError, true);
    assertShows(await agent.do("download", { url: site.page("File") }), "download: ");

    if (mode === "standalone") {
      assert.equal((await agent.call("navigate", { url: `${site.origin}/away` })).isError, true);
      await agent.do("navigate", { url: page });
      await agent.call("click", { selector: "#link" });
      await until(async () => (await agent.call("get_url")).text.includes("error blocked"));
    } else {
      await agent.fails("blocked", "navigate", { url: `${site.origin}/away` });
      for (const selector of ["#link", "#userinfo", "#form", "#popup", "#relay", "#script"]) {
        await agent.do("navigate", { url: page });
        const refusal = await agent.fails("blocked", "click", { selector });
        assertShows(refusal, "clicked", `forbid ${forbidden}`);
      }
    }
    assert.deepEqual(reached(), []);
  });
}

for (const mode of ["managed", "extension"]) {
  test(`${mode}: a later flag replaces the rules in an open tab, and they are stored`, async (t) => {
    const agent = await agentFor(t, mode);
    const cli = (...words) => home.cli("--session", agent.session, ...words);
    await agent.do("navigate", { url: page });
    assertShows((await cli("--block-host", `*.localhost:${other.port}`, "get-url")).text, page);
    await reach(agent, forbidden);
    await reach(agent, `sub.${forbidden}`);
    await home.cli("stop");
    const refused = await cli("navigate", other.origin);
    assert.deepEqual([refused.status, reached()], [3, []]);
    await cli("--block-host", "", "navigate", page);
    await reach(agent, forbidden);
    assert.deepEqual(reached().sort(), WAYS);
  });
}

test("a managed browser holds them in an incognito window", async (t) => {
  const agent = await agentFor(t, "managed", "--block-host", forbidden);
  const tabId = Number(
    /with tab (\d+)/.exec(await agent.do("window_open", { url: page, incognito: true }))[1],
  );
  await agent.value(`reach("${forbidden}").then(() => 1)`, tabId);
  assert.deepEqual(reached(), []);
});

test("the user's own tabs go anywhere, except while the session uses one", async (t) => {
  const agent = await agentFor(t, "extension", "--allow-host", allowed);
  await agent.do("navigate", { url: page });
  const theirs = await browser.visit(`${page}?theirs`);
  const inTheirs = (job) => browser.within("?theirs", job, forbidden);
  await inTheirs((host) => globalThis.reach(host));
  assert.deepEqual(reached().sort(), WAYS);
  await inTheirs(() => document.querySelector("#popup").click());
  await until(() => other.requests.some(({ path }) => path === "/popup"));
  const elsewhere = await browser.visit(other.page("Private words"));
  assertLacks(await agent.fails("blocked", "read_page", { tabId: elsewhere.id }), "Private");
  reached();

  await agent.value(`fetch("//${forbidden}/lent").catch(() => 1)`, theirs.id);
  assert.deepEqual(reached(), []);
  await agent.do("close");
  await inTheirs((host) => fetch(`//${host}/returned`, { mode: "no-cors" }).then(() => 1));
  assert.deepEqual(reached(), ["/returned"]);
});

test("no route leads a session to the hub's own pages", async (t) => {
  const hub = `http://127.0.0.1:${home.hub().port}/v1/sessions`;
  const agent = await agentFor(t, "managed");
  await agent.do("navigate", { url: site.page(`<a href="${hub}">Hub</a>`) });
  assertLacks(await agent.fails("bad_url", "click", { selector: "a" }), "token");
  assertLacks((await agent.call("read_page")).text, "token");

  const inTheirs = await agentFor(t, "extension");
  const { id } = await browser.visit(`${hub}#key`);
  for (const command of ["read_page", "screenshot", "tab_duplicate", "back"]) {
    await inTheirs.fails("bad_url", command, { tabId: id });
  }
  assertLacks(await inTheirs.do("tabs_list"), "#key");
});

test("the stock extension cannot hold them, so its session does not run", async (t) => {
  const stockHome = Home.for(t);
  stockHome.configure("extension: {allow_unpaired: true}");
  await stockHome.cli("commands");
  const stock = await WireClient.connect(stockHome.hub().port, {});
  const refused = await stockHome.cli(
    "--browser",
    "extension",
    "--allow-host",
    allowed,
    "navigate",
    page,
  );
  assert.equal(refused.status, 3);
  assertShows(refused.text, "error host_rules_unsupported");
  assert.deepEqual(
    [stock.commands("browser_navigate"), stock.commands("browser_tab_open")],
    [[], []],
  );
});

test("what is no host is refused, and so are flags that would replace each other", async () => {
  for (const words of [
    ["--allow-host", "https://example.com", "get-url"],
    ["--block-host", "a.test", "get-url", "--block-host", "b.test"],
  ]) {
    assert.equal((await home.cli(...words)).status, 2);
  }
});
