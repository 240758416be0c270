// A tab can always be got out of, and an error blames only what was seen to fail.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { beforeEach, test } from "node:test";
import { kill, Shop } from "../faults/shop.mjs";
import { hitsOf, newGate, openTab } from "../support/overlap.mjs";
import { assertLacks, assertShows, isRunning, until, useRig } from "../support/rig.mjs";

const rig = await useRig();
const { site } = rig;

const ENDED = "did not answer, and was ended";
const BLAME = ["loading it was stopped", "Check the address", "server"];

let tabId;
beforeEach(async () => {
  if (tabId) await rig.do("tab_close", { tabId });
  tabId = await openTab(rig, "");
});

async function assertWorksAt(shop) {
  const reply = await rig.do("navigate", { url: shop.url });
  assertShows(reply, 'button "Order"');
  await shop.orderAfter(0, rig.agent);
  return reply;
}

for (const event of ["pagehide", "beforeunload"]) {
  test(`a page that hangs in ${event} is ended by navigate`, async () => {
    await rig.open(`<script>on${event} = () => { for (;;); }</script>`);
    const reply = await assertWorksAt(new Shop(site));
    assertShows(reply, ENDED);
    assertLacks(reply, ...BLAME);
  });
}

test("a page that hangs while its link loads is ended, and the server is not blamed", async () => {
  const [link, signal, begun] = [newGate(site), newGate(site), site.page("")];
  await rig.do("navigate", {
    waitUntil: "domcontentloaded",
    url: site.page(`<a href=${link.url}>Slow</a><script>
      // A worker's request is not ended by the navigation, as the page's own might be.
      const code = 'fetch("${signal.url}").then(() => postMessage(0))';
      new Worker(URL.createObjectURL(new Blob([code]))).onmessage = () => {
        const request = new XMLHttpRequest();
        request.open("GET", "${begun}", false);
        request.send();
        for (;;);
      };
      </script>`),
  });
  const click = rig.call("click", { selector: "a" });
  await link.reached;
  signal.open("");
  await until(() => hitsOf(site, begun) === 1);
  link.open("Arrived");
  const replies = `${(await click).text}\n${await assertWorksAt(new Shop(site))}`;
  assertShows(replies, ENDED);
  assertLacks(replies, ...BLAME);
  // In the user's browser, ending such a page gives its tab a new id.
  tabId = Number(/is now tab (\d+)/.exec(replies)?.[1] ?? tabId);
});

const LOOPS = {
  "a script": `<script>location.replace("?" + Math.random())</script>`,
  "a refresh": "<meta http-equiv=refresh content=0>",
  "reloading once it has loaded": "<body onload=location.reload()>",
};

for (const [means, html] of Object.entries(LOOPS)) {
  test(`a page that redirects for ever by ${means} is an error that says so`, async () => {
    const began = Date.now();
    const { text, isError } = await rig.call("navigate", { url: site.page(html) });
    assertShows(text, "keeps redirecting");
    assert.ok(isError, text);
    assert.ok(Date.now() - began < 25_000, "it waited out the deadline");
    assertLacks(text, ...BLAME);
    await assertWorksAt(new Shop(site));
  });
}

test("a click that leads into endless redirects says so", async () => {
  await rig.open(`<a href=${site.page(LOOPS["a script"])}>Go</a>`);
  assertShows((await rig.call("click", { selector: "a" })).text, "keeps redirecting");
  await assertWorksAt(new Shop(site));
});

test("a page's own navigation is not taken for the one that was asked for", async () => {
  const [signal, elsewhere] = [newGate(site), site.page("<p>Elsewhere")];
  let visits = 0;
  const wanted = site.route(`/wanted-${randomUUID()}`, async (_request, response) => {
    if (visits++ === 0) {
      signal.open("");
      await until(() => hitsOf(site, `${signal.url}-left`) > 0);
    }
    response.end("Wanted");
  });
  await rig.do("navigate", {
    waitUntil: "domcontentloaded",
    url: site.page(`<script>fetch("${signal.url}").then(() => {
      location = "${elsewhere}";
      navigator.sendBeacon("${signal.url}-left");
    })</script>`),
  });
  await signal.reached;
  const reply = await rig.do("navigate", { url: wanted });
  assertShows(reply, `url: ${wanted}`, "Wanted");
});

test("a chain of redirects that ends is followed to its end", async () => {
  let url = site.page("<p>Signed in");
  for (let hop = 0; hop < 6; hop++) url = site.page(`<script>location.replace("${url}")</script>`);
  assertShows(await rig.do("navigate", { url }), "Signed in");
});

function assertMayHaveHappened(reply) {
  assertShows(reply, "may have happened");
  assertLacks(reply, "nothing changed");
}

for (const [sender, html] of [
  ["a script", (url) => `<button onclick="fetch('${url}', {method: 'POST'}).catch(() => {})">Go`],
  ["a form", (url) => `<form method=post action=${url}><button>Go`],
]) {
  test(`a POST by ${sender} that is cut off with no answer may have happened`, async () => {
    const url = site.route(`/cut-${randomUUID()}`, (request) => request.socket.destroy());
    await rig.open(html(url));
    const { text } = await rig.call("click", { selector: "button" });
    assert.ok(hitsOf(site, url) > 0);
    assertMayHaveHappened(text);
  });
}

const processes = () => rig.browser?.processes() ?? rig.home.browserProcesses();

test("so may one during which the browser's network process dies", async () => {
  const shop = new Shop(site);
  await rig.do("navigate", { url: shop.url });
  const { pid } = processes().find(({ line }) => line.includes("NetworkService"));
  assertMayHaveHappened(await shop.orderDuring(rig.agent, () => kill(pid)));
});

test("so may a form during whose sending the browser freezes", async (t) => {
  const gate = newGate(site);
  await rig.open(`<form method=post action=${gate.url}><button>Go`);
  const { pid } = processes().find(({ type }) => !type);
  rig.setDeadline(10);
  const reply = rig.call("click", { selector: "button" });
  assert.equal(await Promise.race([gate.reached, reply]), undefined);
  // Once the browser has answered this, it has also told the hub of the navigation.
  await rig.do("tabs_list");
  process.kill(pid, "SIGSTOP");
  // A managed browser that stays frozen is ended by the hub.
  t.after(() => isRunning(pid) && process.kill(pid, "SIGCONT"));
  assertMayHaveHappened((await reply).text);
});
