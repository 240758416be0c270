// Loading and reading, while the browser refuses one DevTools method after another.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agentWithLogin, hitsOf } from "../support/overlap.mjs";
import { assertShows } from "../support/rig.mjs";
import { onPage, PROBE, rig, sweep, tap } from "../sweep/sweep.mjs";

const { site } = rig;

const isAt = (url) => async () => ({ isDone: (await rig.value("location.href")) === url });

sweep("navigating", "navigate", async () => {
  await rig.open(`${PROBE}First`);
  const url = site.page(`${PROBE}Second`);
  return { args: { url }, observe: isAt(url) };
});

sweep("going back", "back", async () => {
  const url = site.page(`${PROBE}First`);
  await rig.do("navigate", { url });
  await rig.open(`${PROBE}Second`);
  return { observe: isAt(url) };
});

sweep(
  "reloading",
  "reload",
  onPage("Page", {}, "performance.getEntriesByType('navigation')[0].type === 'reload'"),
);

sweep("reading", "read_page", onPage("<p>Outer apple"), { shows: ["Outer apple"] });
sweep("a screenshot", "screenshot", onPage("<p>Page"), { hasImage: true });
sweep("waiting", "wait_for", onPage("<p>Ready", { selector: "text=Ready", timeout: 1000 }), {
  shows: ["Ready"],
});

sweep(
  "a script",
  "evaluate",
  onPage("<script>runs = 0</script>", { expression: "++runs + 41" }, "runs === 1", "runs"),
  { shows: ["result: 42"] },
);

const EMULATED = `[innerWidth === 375, matchMedia("(prefers-color-scheme: dark)").matches,
  navigator.language === "ko-KR", Intl.DateTimeFormat().resolvedOptions().locale === "ko-KR",
  !navigator.onLine]`;

sweep("emulating", "emulate", async () => {
  await rig.do("emulate", { reset: true });
  const args = { width: 375, colorScheme: "dark", locale: "ko-KR", offline: true };
  return onPage("Page", args, `${EMULATED}.every(Boolean)`, `${EMULATED}.some(Boolean)`)();
});

// From here on the session holds a login, so that its loads are watched.

sweep(
  "following a link with a login",
  "click",
  async () => {
    const url = site.page(`${PROBE}Second`);
    await rig.open(`${PROBE}<a href=${url}>Go</a>`);
    return { args: { selector: "a" }, observe: isAt(url) };
  },
  { agent: () => agentWithLogin(rig), isCoarse: true },
);

test("a payment page is not loaded unasked when loads cannot be intercepted", async (t) => {
  const [agent, checkout] = [await agentWithLogin(rig), site.route("/checkout", "Pay now")];
  // A popup's first page comes without a command, so no interception is on from an earlier one.
  const shop = site.page(`<a href=${checkout}>Buy</a>`);
  await rig.open(`<a href=${shop} target=_blank>Shop</a>`);
  assertShows(await agent.do("click", { selector: "a" }), "is now current");
  const start = tap.calls.length;
  t.after(() => tap.mend());
  tap.fail("Fetch.enable");
  const { isError, text } = await agent.call("click", { selector: "a" });
  assert.ok(tap.calls.slice(start).some(({ wasFailed }) => wasFailed));
  assert.equal(hitsOf(site, checkout), 0, text);
  assert.ok(isError, text);
});

test("nor is one that the user has refused, when its load cannot be called off", async (t) => {
  const [agent, checkout] = [await agentWithLogin(rig), site.route("/payment", "Pay now")];
  await rig.open(`<a href=${checkout}>Buy</a>`);
  rig.setDeadline(6);
  t.after(() => rig.setDeadline(30));
  tap.fail("Fetch.failRequest");
  const { isError, text } = await agent.call("click", { selector: "a" }).finally(() => tap.mend());
  // A read waits for a load that is under way, such as one let go when interception ended.
  await rig.call("read_page");
  assert.equal(agent.user.asked.length, 1);
  assert.equal(hitsOf(site, checkout), 0, text);
  assert.ok(isError, text);
});
