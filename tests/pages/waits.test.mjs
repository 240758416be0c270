// wait_for waits for something to go, and for an address.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShows, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();
const wait = (args) => rig.do("wait_for", args);
const later = (code) => rig.value(`void setTimeout(() => { ${code} }, 200)`);

test("something is gone once nothing visible matches, in any frame", async () => {
  const frame = rig.site.crossSitePage(
    "<p class=busy>Inner</p><script>onmessage = () => document.body.remove()</script>",
  );
  const page = await rig.open(
    `<button id=a class=busy>Stop</button><iframe src=${frame}></iframe>`,
  );
  await rig.value("a.hidden = true");
  assertShows(
    await wait({ selector: ".busy", gone: true, timeout: 100 }),
    "timed out",
    "did not go",
  );
  await later("frames[0].postMessage(0, '*'); window.isSent = true");
  assertShows(await wait({ selector: ".busy", gone: true }), "gone");
  assert.equal(await rig.value("isSent"), true);
  await rig.value("a.remove()");
  assertShows(await wait({ selector: refOf(page, "button"), gone: true }), "gone already");
  await rig.fails("stale_ref", "wait_for", { selector: "@e99999", gone: true });
  await rig.fails("bad_argument", "wait_for", { gone: true });
});

test("an address is waited for, and not taken from the query of a login page", async () => {
  rig.site.route("/orders/7", "<h1>Order 7</h1>");
  await rig.do("navigate", { url: `${rig.site.route("/login", "Log in")}?next=/orders/7` });
  assertShows(
    await wait({ url: "/orders/", timeout: 100 }),
    "timed out",
    "the tab is at",
    "/login",
  );
  await later("location = '/orders/7'");
  assertShows(await wait({ url: "*/orders/*" }), "/orders/7 after", 'heading "Order 7"');
  assertShows(await wait({ url: "*/orders", timeout: 0 }), "timed out");
  assertShows(
    await wait({ url: "/orders/7", selector: "text=Paid", timeout: 0 }),
    "did not appear",
  );
  await later("history.pushState(0, '', '/cart')");
  assertShows(await wait({ url: "/orders", gone: true }), "/cart after");
});
