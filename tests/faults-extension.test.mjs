// Faults around the user's own browser. Those that are found by waiting run beside the others.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { startCable } from "./faults/cable.mjs";
import { ENDED, hangLater, overdue, pageFaults, RELOADED, TIME_TO_ACT } from "./faults/pages.mjs";
import { kill, killRenderers, outcomes, Shop } from "./faults/shop.mjs";
import { assertLacks, assertShows, Home, isRunning, until } from "./support/rig.mjs";
import { closedPort, startSite } from "./support/site.mjs";
import { install, UserBrowser } from "./support/user-browser.mjs";

const RECONNECTED = "extension: it had disconnected and is back";
const NEW_HUB = "hub: it had ended and was started again";
const DISMISSED = "dialog: one was open when the session lost the tab, and was dismissed";

const site = await startSite();
after(() => site.close());

async function startRig() {
  const port = await closedPort();
  const home = new Home({ PILOTFISH_BROWSER: "extension", PILOTFISH_PORT: String(port) });
  const cable = await startCable(port);
  const browser = await new UserBrowser(await install(home), { flags: [cable.flag] }).start();
  const agent = await home.mcp("--session", "test", "--vision", "off");
  const connectedAt = async () => (await home.json("browsers")).data?.browsers[0]?.connectedAt;
  await until(connectedAt);
  return {
    site,
    home,
    cable,
    browser,
    agent,
    connectedAt,
    processes: () => browser.processes(),
    async openShop() {
      const shop = new Shop(site);
      await agent.do("navigate", { url: shop.url });
      return shop;
    },
    async reconnectAfter(fault) {
      const earlier = await connectedAt();
      await fault();
      await until(async () => ![undefined, earlier].includes(await connectedAt()));
    },
    async untilDetached() {
      home.configure("extension: {detach_seconds: 0}");
      await agent.do("tabs_list");
      await until(async () => (await browser.debugged()).length === 0);
      home.configure("");
    },
    async remove() {
      await home.remove();
      await browser.remove();
      cable.close();
    },
  };
}

describe("the user's browser", { concurrency: true }, () => {
  it("a link that falls silent ends calls at their deadline, and is made anew", async (t) => {
    const rig = await startRig();
    t.after(rig.remove);
    const shop = await rig.openShop();
    const callInVain = async () => {
      const silent = "the browser does not answer";
      assertShows(await overdue(rig, "click", { selector: "#order" }), silent, "Nothing was done");
      const agent = await rig.home.mcp();
      assertShows(await overdue({ ...rig, agent }, "tab_open"), silent, "not started");
    };
    await rig.reconnectAfter(() => rig.cable.silence(callInVain));
    assertShows(await shop.orderAfter(0, rig.agent), RECONNECTED);
  });

  describe("its pages", { concurrency: 1 }, () => {
    let rig;
    before(async () => {
      rig = await startRig();
    });
    after(() => rig.remove());

    pageFaults(() => rig);

    it("an answer to a form that crashes while the debugger is away can be left", async () => {
      const { agent } = rig;
      const action = site.route("/posted", (_request, response) =>
        response.writeHead(200, { "cache-control": "no-store" }).end("Thank you"),
      );
      const url = site.page(`<form method=post action=${action}><button>Send</button></form>`);
      await agent.do("navigate", { url });
      await agent.do("click", { selector: "button" });
      await rig.untilDetached();
      await killRenderers(rig.processes());
      await (await rig.openShop()).orderAfter(0, agent);
      const posts = site.requests.filter(
        (each) => each.path === "/posted" && each.method === "POST",
      );
      assert.equal(posts.length, 1);
    });

    it("a page that crashes or hangs while the debugger is away is got back", async () => {
      const { agent } = rig;
      const shop = await rig.openShop();
      await rig.untilDetached();
      await killRenderers(rig.processes());
      assertShows(await shop.orderAfter(0, agent), RELOADED);

      const hang = await hangLater(rig);
      await rig.untilDetached();
      await hang();
      const click = agent.fails("timeout", "click", { selector: "#order", timeout: 1 });
      assertShows(await click, "not started", "does not answer", "reload");
      assertShows(await agent.do("reload"), ENDED);
      await shop.orderAfter(1, agent);
    });
  });

  describe("its tabs and its link", { concurrency: 1 }, () => {
    let rig;
    before(async () => {
      rig = await startRig();
    });
    after(() => rig.remove());

    it("a page in an endless loop is reloaded for the next call, unless it is the user's", async () => {
      const { agent, browser } = rig;
      const shop = await rig.openShop();
      const busy = ["the page is busy, and cannot be stopped", "may have happened"];
      assertShows(await overdue(rig, "click", { selector: "#hang" }, TIME_TO_ACT), ...busy);
      assertShows(await shop.orderAfter(1, agent), "did not answer, so it was reloaded");

      const url = site.crossSitePage("Draft");
      const { id: tabId } = await browser.visit(url, { active: false });
      await agent.do("snapshot", { tabId });
      assertShows(
        await overdue(rig, "evaluate", { expression: "for (;;);", tabId }, TIME_TO_ACT),
        ...busy,
      );
      assertShows(await agent.fails("timeout", "snapshot", { tabId }), "reload, leave or close");
      assert.equal(site.requests.filter(({ path }) => url.endsWith(path)).length, 1);
      await agent.do("tab_close", { tabId });
    });

    it("the session's own tab is reloaded after it was discarded", async () => {
      const { agent, browser } = rig;
      const shop = await rig.openShop();
      for (const [earlier, prepare] of [rig.untilDetached, () => {}].entries()) {
        await prepare();
        const [{ id }] = await browser.tabs({ url: shop.url });
        await browser.observe((given) => chrome.tabs.discard(given), id);
        assertShows(await shop.orderAfter(earlier, agent), "so it was reloaded");
      }
    });

    it("a click that a cut socket or a killed hub interrupts is not repeated", async () => {
      const { agent, cable, home } = rig;
      const shop = await rig.openShop();
      assertShows(
        await shop.orderDuring(agent, cable.cut),
        "error link_lost: it may have happened",
      );
      assertShows(await shop.orderAfter(1, agent), RECONNECTED);

      assertShows(
        await shop.orderDuring(agent, () => kill(home.hub().pid)),
        "error hub_unavailable: it may have happened",
      );
      const text = await shop.orderAfter(3, agent);
      assertShows(text, NEW_HUB);
      assertLacks(text, "browser:");
      assert.deepEqual((await outcomes(home, "test")).slice(-4), [
        "click link_lost",
        "click done",
        "click unfinished",
        "click done",
      ]);
    });

    it("a dialog that the hub or the worker leaves open is dismissed, never accepted", async () => {
      const { agent, browser, home } = rig;
      for (const fault of [
        () => kill(home.hub().pid),
        () => home.cli("stop"),
        () => rig.reconnectAfter(() => browser.stopWorker()),
      ]) {
        const shop = await rig.openShop();
        assertShows(await agent.do("click", { selector: "#ask" }), 'confirm "Sure?"');
        await fault();
        assertShows(await agent.do("snapshot"), DISMISSED, "Called off");
        assert.equal(shop.orders, 0);
      }
    });

    it("a dialog that the user answers blocks no later call", async () => {
      const { agent, browser } = rig;
      const shop = await rig.openShop();
      const { targetId } = await browser.target(shop.url);
      const { sessionId } = await browser.cdp("Target.attachToTarget", { targetId, flatten: true });
      await browser.cdp("Page.enable", {}, sessionId);
      assertShows(await agent.do("click", { selector: "#ask" }), 'confirm "Sure?"');
      await browser.cdp("Page.handleJavaScriptDialog", { accept: true }, sessionId);
      await browser.cdp("Target.detachFromTarget", { sessionId });
      await until(() => shop.orders === 1);
      await shop.orderAfter(1, agent);
    });

    it("a front that is killed in a click leaves its tab to the user", async () => {
      const [agent, shop] = [await rig.home.mcp(), new Shop(site)];
      const connectedAt = await rig.connectedAt();
      await agent.do("navigate", { url: shop.url });
      await shop.orderDuring(agent, () => kill(agent.client.transport.pid));
      const [{ id }] = await rig.browser.tabs({ url: shop.url });
      await until(async () => (await rig.browser.groupTitleOf(id)) === undefined);
      assert.equal((await rig.browser.debugged()).includes(id), false);
      assert.equal(shop.orders, 1);
      assert.equal(await rig.connectedAt(), connectedAt, "the link outlasts a front");
    });

    it("so does one that goes after its session has gone idle, or after its hub", async () => {
      const { browser, home } = rig;
      for (const loseHold of [untilRetired, () => home.cli("stop")]) {
        const [agent, url] = [await home.mcp(), site.page("Left")];
        await agent.do("navigate", { url });
        const [{ id }] = await browser.tabs({ url });
        await loseHold();
        await agent.client.close();
        await home.cli("commands");
        await until(async () => (await browser.groupTitleOf(id)) === undefined);
      }

      async function untilRetired() {
        home.configure("idle_seconds: 1");
        // These calls keep the hub itself from going idle.
        await until(async () => {
          await home.http("POST", "/v1/sessions/busy/commands/commands");
          const { sessions } = await home.http("GET", "/v1/sessions");
          return !sessions.some(({ running }) => running);
        });
        home.configure("");
      }
    });

    it("a download whose end is missed holds up no later action", async () => {
      const { agent, browser } = rig;
      let finish;
      const url = site.route("/large.bin", (_request, response) => {
        response.writeHead(200, { "content-disposition": "attachment" }).write("x".repeat(2000));
        finish = () => response.end();
      });
      const shop = await rig.openShop();
      assertShows(await agent.do("navigate", { url }), "pending: download");
      await rig.reconnectAfter(() => browser.stopWorker());
      finish();
      assertLacks(await shop.orderAfter(0, agent), "pending");
    });

    it("a frozen browser is left alone, and so is one whose hub goes idle", async () => {
      const { agent, browser, home } = rig;
      const shop = await rig.openShop();
      process.kill(browser.pid, "SIGSTOP");
      const text = await overdue(rig, "click", { selector: "#order" }).finally(() =>
        process.kill(browser.pid, "SIGCONT"),
      );
      assertShows(text, "the browser does not answer", "Nothing was done");
      await shop.orderAfter(0, agent);

      const { pid } = home.hub();
      home.configure("idle_seconds: 1");
      await until(() => !isRunning(pid));
      home.configure("");
      assert.deepEqual(await browser.debugged(), []);
      assertShows(await shop.orderAfter(1, agent), NEW_HUB);
    });

    it("a browser that is killed in a click is found again when the user starts it", async () => {
      const { agent, browser } = rig;
      const shop = await rig.openShop();
      assertShows(
        await shop.orderDuring(agent, () => kill(browser.pid)),
        "error link_lost: it may have happened",
      );
      await browser.start();
      assertShows(await agent.do("navigate", { url: shop.url }), RECONNECTED, "closed; no tabs");
      await shop.orderAfter(1, agent);
    });
  });
});
