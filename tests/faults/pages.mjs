// What goes wrong with a page, in either kind of browser.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";
import { assertLacks, assertShows, until } from "../support/rig.mjs";
import { killRenderers, Shop } from "./shop.mjs";

export const RELOADED = "tab: its page had crashed, so it was reloaded";
export const ENDED = "tab: its page did not answer, and was ended";

/** A deadline before which a busy machine has got as far as the action. */
export const TIME_TO_ACT = 5;

/** A call with a short deadline, in seconds. Returns its error. */
export async function overdue({ home, agent }, name, args, deadline = 1) {
  home.configure(`browser: {timeout_seconds: ${deadline}}`);
  return agent.fails("timeout", name, args).finally(() => home.configure(""));
}

/** Has the page go into a loop by itself, and into another whenever that is stopped. */
export async function hangLater({ site, agent }) {
  const path = `/hang-${randomUUID()}`;
  const gate = site.gate(path);
  const code = `const signal = new EventSource("${path}");
    signal.onerror = () => setInterval(() => {
      const request = new XMLHttpRequest();
      request.open("GET", "${path}-begun", false);
      request.send();
      for (;;);
    }); 0`;
  await agent.do("evaluate", { expression: code });
  return async () => {
    gate.open("");
    await until(() => site.requests.some((request) => request.path === `${path}-begun`));
  };
}

/** `rig()` gives the site, home and agent, and `processes()` of their browser. */
export function pageFaults(rig) {
  it("a renderer that is killed, in a click or between calls, is reloaded for the next", async () => {
    const { site, agent, processes } = rig();
    const shop = new Shop(site);
    await agent.do("navigate", { url: shop.url });
    assertShows(
      await shop.orderDuring(agent, () => killRenderers(processes())),
      "error tab_crashed: it may have happened",
    );
    assertShows(await shop.orderAfter(1, agent), RELOADED);

    await crash(rig());
    assertShows(await agent.do("snapshot"), RELOADED, 'button "Order"');
    assertLacks(await shop.orderAfter(2, agent), RELOADED);
  });

  it("a crashed answer to a form is not sent again unasked", async () => {
    const { site, agent } = rig();
    const action = site.route(`/form-${randomUUID()}`, (_request, response) =>
      response.writeHead(200, { "cache-control": "no-store" }).end("Thank you"),
    );
    const posts = () => site.requests.filter(({ path }) => action.endsWith(path)).length;
    await agent.do("navigate", {
      url: site.page(`<form method=post action=${action}><button>Send</button></form>`),
    });
    await agent.do("click", { selector: "button" });
    await crash(rig());
    assertShows(
      await agent.fails("tab_crashed", "snapshot"),
      "not started",
      "sends that form again",
    );
    assert.equal(posts(), 1);
  });

  it("a page that hangs again and again can be left, reloaded or closed", async () => {
    const { site, agent } = rig();
    const shop = new Shop(site);
    const url = site.page("<title>Hanging</title><script>onbeforeunload = () => {}</script>");
    const tabId = Number(/opened tab (\d+)/.exec(await agent.do("tab_open", { url }))[1]);
    await (await hangLater(rig()))();
    assertShows(await agent.do("navigate", { url: shop.url }), ENDED, 'button "Order"');
    await shop.orderAfter(0, agent);
    await agent.do("navigate", { url });

    await (await hangLater(rig()))();
    assertShows(await agent.do("reload"), ENDED, 'page "Hanging"');

    await (await hangLater(rig()))();
    await agent.do("tab_close", { tabId });
    assertLacks(await agent.do("tabs_list"), "Hanging");
  });
}

/** Returns once the hub knows of it. A wait leaves a crashed page as it is. */
async function crash({ agent, processes }) {
  await killRenderers(processes());
  const waited = await agent.fails("tab_crashed", "wait_for", { selector: "#never" });
  assertShows(waited, "nothing was done");
}
