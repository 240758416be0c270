// Faults around a managed browser. Those that are found by waiting run beside the others.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { overdue, pageFaults, TIME_TO_ACT } from "./faults/pages.mjs";
import { kill, outcomes, Shop } from "./faults/shop.mjs";
import { assertLacks, assertShows, Home, isRunning, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const NEW_HUB = "hub: it had ended and was started again";
const NEW_BROWSER = "started again, without its tabs";

const site = await startSite();
after(() => site.close());
site.route("/sign-in", (_request, response) =>
  response.writeHead(200, { "set-cookie": "user=kim; Max-Age=3600" }).end("Signed in"),
);
site.route("/account", (request, response) => response.end(`Hello ${request.headers.cookie}`));

const agentIn = (home) => home.mcp("--session", "test", "--vision", "off");
const mainProcess = (home) => home.browserProcesses().find(({ type }) => !type);
const untilGone = (processes) => until(() => !processes.some(({ pid }) => isRunning(pid)));

describe("a managed browser", { concurrency: true }, () => {
  it("a frozen browser is ended, and started again", async (t) => {
    const [home, shop] = [Home.for(t), new Shop(site)];
    // The shortest silence, of 10 s, holds for a browser that starts under this setting.
    home.configure("browser: {timeout_seconds: 15}");
    const agent = await agentIn(home);
    await agent.do("navigate", { url: shop.url });
    home.configure("");
    const processes = home.browserProcesses();
    const freeze = () => {
      process.kill(mainProcess(home).pid, "SIGSTOP");
      return agent.fails("browser_gone", "get_url");
    };
    assertShows(
      await shop.orderDuring(agent, freeze),
      "error browser_gone: it may have happened. the browser did not answer for 10 s",
    );
    await untilGone(processes);
    assertShows(await agent.do("navigate", { url: shop.url }), NEW_BROWSER);
    await shop.orderAfter(1, agent);
  });

  it("a frozen hub is ended by a call or by stop, and the next call starts another", async (t) => {
    const homes = [Home.for(t), Home.for(t)];
    const pids = [];
    for (const home of homes) {
      home.configure("browser: {timeout_seconds: 15}");
      await home.cli("tabs-list");
      pids.push(home.hub().pid);
      process.kill(home.hub().pid, "SIGSTOP");
    }
    const [call, stop] = await Promise.all([homes[0].cli("tabs-list"), homes[1].cli("stop")]);
    assertShows(
      call.text,
      "error hub_unavailable: it may have happened",
      "did not answer for 10 s",
    );
    assert.equal(stop.text, "stopped the hub");
    await until(() => !pids.some(isRunning));
    assert.equal((await homes[0].cli("tabs-list")).text, "no tabs are open");
  });

  describe("in one session", { concurrency: 1 }, () => {
    const home = new Home();
    const folder = join(home.path, "sessions/test");
    const lock = (name) => join(folder, "browser-profile", `Singleton${name}`);
    let agent;
    before(async () => {
      agent = await agentIn(home);
    });
    after(() => home.remove());

    async function openShop() {
      const shop = new Shop(site);
      await agent.do("navigate", { url: shop.url });
      return shop;
    }

    pageFaults(() => ({ site, home, agent, processes: () => home.browserProcesses() }));

    it("a script that does not end is stopped at the deadline, and may have happened", async () => {
      const [shop, rig] = [await openShop(), { home, agent }];
      const stopped = ["a script kept the page busy, and was stopped", "may have happened"];
      assertShows(await overdue(rig, "click", { selector: "#hang" }, TIME_TO_ACT), ...stopped);
      assertShows(
        await overdue(rig, "evaluate", { expression: "for (;;);" }, TIME_TO_ACT),
        ...stopped,
      );
      await shop.orderAfter(1, agent);
    });

    it("commands are refused while the journal cannot be written, and no line is lost", async () => {
      const [journal, aside] = ["events.jsonl", "aside"].map((name) => join(folder, name));
      const [shop, gate] = [await openShop(), site.gate("/journal")];
      const running = agent.do("evaluate", { expression: "fetch('/journal').then(() => 1)" });
      await gate.reached;
      renameSync(journal, aside);
      mkdirSync(journal);
      gate.open("");
      assert.equal(await running, "result: 1");
      assertShows(await agent.fails("storage", "click", { selector: "#order" }), "not started");

      rmdirSync(journal);
      renameSync(aside, journal);
      await shop.orderAfter(0, agent);
      assert.deepEqual((await outcomes(home, "test")).slice(-2), ["evaluate done", "click done"]);
    });

    it("a front that is killed cancels its click, and a named session carries on", async () => {
      const shop = await openShop();
      await shop.orderDuring(agent, () => kill(agent.client.transport.pid));
      await until(async () => (await outcomes(home, "test")).at(-1) === "click cancelled");
      agent = await agentIn(home);
      assertLacks(await shop.orderAfter(1, agent), "started again");
    });

    it("a hub that is killed in a click takes its browser along, and the next says so", async () => {
      await agent.do("navigate", { url: `${site.origin}/sign-in` });
      const [shop, processes] = [await openShop(), home.browserProcesses()];
      const [draft, fresh, removed] = [".tmpA1b2C3", ".tmpD4e5F6", "../.removed-1"].map((name) =>
        join(folder, name),
      );
      for (const file of [draft, fresh]) writeFileSync(file, "half");
      utimesSync(draft, 0, 0);
      mkdirSync(removed);
      assertShows(
        await shop.orderDuring(agent, () => process.kill(home.hub().pid, "SIGKILL")),
        "error hub_unavailable: it may have happened",
      );

      const text = await agent.do("navigate", { url: `${site.origin}/account` });
      assertShows(text, NEW_HUB, NEW_BROWSER, "Hello user=kim");
      assert.deepEqual((await outcomes(home, "test")).slice(-2), [
        "click unfinished",
        "navigate done",
      ]);
      await untilGone(processes);
      await until(() => !existsSync(draft) && !existsSync(removed));
      assert.ok(existsSync(fresh));
      assert.equal(shop.orders, 1);
    });

    it("a browser that is killed in a click leaves no process or scratch folder", async () => {
      const [shop, processes] = [await openShop(), home.browserProcesses()];
      const scratch = dirname(readlinkSync(lock("Socket")));
      assertShows(
        await shop.orderDuring(agent, () => kill(mainProcess(home).pid)),
        "error browser_gone: it may have happened",
      );
      assertShows(await agent.do("tabs_list"), "browser: it has ended, and its tabs are gone");
      assertShows(await agent.do("navigate", { url: shop.url }), NEW_BROWSER);
      await shop.orderAfter(1, agent);
      await untilGone(processes);
      assert.equal(existsSync(scratch), false);
    });

    it("a stale lock that names another host or a live process costs no login", async (t) => {
      const bystander = spawn("sleep", ["300"]);
      t.after(() => bystander.kill());
      for (const owner of ["elsewhere-4242", `${hostname()}-${bystander.pid}`]) {
        await kill(mainProcess(home).pid);
        await kill(home.hub().pid);
        rmSync(lock("Lock"));
        symlinkSync(owner, lock("Lock"));
        const text = await agent.do("navigate", { url: `${site.origin}/account` });
        assertShows(text, NEW_HUB, NEW_BROWSER, "Hello user=kim");
      }
      assert.ok(isRunning(bystander.pid));
    });

    it("the call after an idle hub's end says so, and that after a stop does not", async () => {
      const { pid } = home.hub();
      home.configure("idle_seconds: 1");
      await until(() => !isRunning(pid));
      home.configure("");
      assert.equal(mainProcess(home), undefined);
      assertShows(await agent.do("get_url"), NEW_HUB, NEW_BROWSER);
      await home.cli("stop");
      assert.equal(await agent.do("tabs_list"), "no tabs are open");
    });
  });
});
