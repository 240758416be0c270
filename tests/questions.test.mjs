// A question reaches a person, outlasts its call, and takes no answer from a program.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { openScreen } from "./support/page-socket.mjs";
import { assertLacks, assertShows, Home, refOf, until } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

const ASKING = { PILOTFISH_APPROVE: "" };
const site = await startSite();
after(() => site.close());
const loadsOf = (url) => site.requests.filter(({ path }) => url.endsWith(path)).length;

// The first spends its time waiting.
describe("questions", { concurrency: 2 }, () => {
  test("over MCP a wait for the user ends its call within 50 s, and the next call takes it up", async (t) => {
    const home = Home.for(t, ASKING);
    home.configure("approvals: {timeout_seconds: 600}");
    const agentIn = (...flags) => home.mcp("--vision", "off", "--session", ...flags);
    const [slow, asks, paused] = [
      await agentIn("slow"),
      await agentIn("asks", "--ask", "always"),
      await agentIn("paused"),
    ];
    await slow.do("navigate", { url: site.page("Sign in") });
    await paused.do("commands");
    const screen = await openScreen(t, home);
    await screen.ask("standing", { session: "paused", standing: "paused" });
    const steps = [{ command: "ask_user", params: { message: "Sign in", timeout: 300_000 } }];
    const url = site.page("Approved");
    const [handover, approval, held] = await Promise.all([
      slow.call("batch", { steps }, { timeout: 50_000 }),
      asks.call("navigate", { url }, { timeout: 50_000 }),
      paused.call("navigate", { url }, { timeout: 50_000 }),
    ]);
    for (const { text } of [handover, approval]) {
      assertShows(text, "error unanswered", "question is still open", "call this again");
    }
    assertShows(held.text, "error paused", "Call it again");
    const ids = () => screen.questions.map(({ id }) => id).sort();
    const open = ids();
    assert.deepEqual([open.length, loadsOf(url)], [2, 0]);

    const resumed = slow.do("batch", { steps });
    const underWay = () => screen.sessions.flatMap((session) => session.underWay);
    await until(() => underWay().some(({ waitsFor }) => waitsFor === "person"));
    assert.deepEqual(ids(), open);
    await screen.answer("done", "handover");
    assertShows(await resumed, "the user is done");
    await screen.answer("once", "approval");
    await asks.do("navigate", { url });
    assert.equal(loadsOf(url), 1);
  });

  test("what a client answers by itself is not the user's answer", async (t) => {
    const home = Home.for(t, ASKING);
    const agent = await home.mcpWithUser("--session", "auto", "--ask", "always", "--vision", "off");
    const url = site.page("Approved");
    const automatic = [
      { action: "accept" },
      { action: "accept", content: {} },
      { action: "decline" },
      { action: "cancel" },
    ];
    for (const answer of automatic) {
      agent.user.answers.push(answer);
      const reply = await agent.fails("unanswered", "navigate", { url });
      assertShows(reply, "still open", "`pilotfish transcript --session auto`");
      assertLacks(reply, "Denied");
      agent.user.answers.push(answer);
      assertLacks(
        await agent.fails("unanswered", "ask_user", { message: "Sign in", timeout: 300 }),
        "declined",
      );
    }
    assert.equal(loadsOf(url), 0);
    for (const { required, properties } of agent.user.forms) {
      assert.deepEqual([required, properties.answer.default], [["answer"], undefined]);
    }

    // The answer to a question that has outlasted its call holds for the same call, once.
    const screen = await openScreen(t, home);
    await screen.answer("once", "approval");
    await agent.do("navigate", { url });
    agent.user.answers.push({ action: "decline" });
    const again = agent.do("navigate", { url });
    await until(() => agent.user.answers.length === 0);
    await screen.answer("once", "approval");
    await again;
    assert.equal(loadsOf(url), 2);

    // A person takes a moment over it.
    agent.user.answers.push(() => pause(1100, { action: "decline" }));
    assertShows(await agent.fails("denied", "navigate", { url }), "Denied by user");
  });

  test("a batch or a flow that has to wait for the user says from which step to go on", async (t) => {
    const home = Home.for(t, ASKING);
    const agent = await home.mcp("--session", "steps", "--vision", "off");
    const [first, second] = [site.page("First"), site.page("Second")];
    const steps = [first, second].map((url) => ({ command: "navigate", params: { url } }));
    await agent.do("batch", { steps });
    const press = { command: "keypress", params: { key: "Escape" } };
    await agent.do("batch", { steps: [press] });
    await agent.do("flow_save", { name: "both" });
    const asks = "confirm_patterns: [{pattern: keypress, reason: To be sure}]";
    writeFileSync(join(home.path, "SKILL.md"), `---\n${asks}\n---\n`);

    const inBatch = await agent.fails("unanswered", "batch", { steps: [...steps, press] });
    assertShows(inBatch, "still open", "repeat only from step 3");
    const inFlow = await agent.fails("unanswered", "flow_run", { name: "both" });
    const from = Number(/to go on, call browser_flow_run with from: (\d)/.exec(inFlow)?.[1]);
    assertShows(inFlow, `stopped at step ${from} `);
    const loads = loadsOf(second);
    await (await openScreen(t, home)).answer("once");
    assertShows(await agent.do("flow_run", { name: "both", from }), "went as expected");
    assert.equal(loadsOf(second), loads);
  });

  test("an action that led to a held page is not to be repeated", async (t) => {
    const home = Home.for(t, ASKING);
    const agent = await home.mcpWithUser("--session", "order", "--vision", "off");
    const till = site.route("/checkout", "<h1>Pay here</h1>");
    const order = site.route("/place-order", (_request, response) =>
      response.writeHead(303, { location: till }).end(),
    );
    const url = site.page(`<form method=post action="${order}"><button>Order</button></form>`);
    // A hand-over turns the rule for payment pages on.
    agent.user.answers.push("done", { action: "cancel" });
    await agent.do("navigate", { url });
    await agent.do("ask_user", { message: "Sign in" });
    const steps = [
      { command: "navigate", params: { url } },
      { command: "click", params: { selector: "button" } },
    ];
    const reply = await agent.fails("unanswered", "batch", { steps });
    assertShows(reply, `navigate to ${till}`, "Step 2 and those before it have run");
    assertLacks(reply, "again to wait", "call it again", "repeat only");
    assert.deepEqual([loadsOf(order), loadsOf(till)], [1, 0]);
  });

  test("a kept answer holds for no other call, and a hand-over ends with its tab", async (t) => {
    const home = Home.for(t, ASKING);
    const run = (...words) => home.cli("--vision", "off", ...words);
    const [asked, other] = [site.page("Asked"), site.page("Other")];
    assert.equal((await run("--ask", "always", "navigate", asked)).status, 3);
    const screen = await openScreen(t, home);
    await screen.answer("once");
    const next = run("navigate", other);
    await screen.answer("no");
    assert.deepEqual([(await next).status, loadsOf(other)], [3, 0]);

    const closing = site.gate("/closing");
    const popup = site.page(`<script>fetch("/closing").then(() => close())</script>`);
    await run(
      "--approve",
      "all",
      "navigate",
      site.page(`<a href="${popup}" target=_blank>Open</a>`),
    );
    await run("--approve", "all", "click", "a");
    await run("--approve", "all", "tab-close", "1");
    const handover = run("ask-user", "One\nTwo");
    assert.equal((await screen.question()).message, "One\nTwo");
    closing.open("");
    assertShows((await handover).text, "error tab_closed", "closed before the user was done");
    await until(() => screen.questions.length === 0);
  });

  test("with no screen open, the transcript page is opened where there is a desktop", async (t) => {
    const home = Home.for(t, ASKING);
    const [program, opened] = ["browser", "opened"].map((name) => join(home.path, name));
    writeFileSync(
      program,
      `#!/bin/sh\necho "$1" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`,
    );
    chmodSync(program, 0o755);
    home.env.BROWSER = program;
    const handover = home.cli("--session", "desk", "--vision", "off", "ask-user", "Sign in");
    await until(() => existsSync(opened));
    const link = readFileSync(opened, "utf8").trim();
    assert.match(link, /&session=desk$/);
    const screen = await openScreen(t, home, link);
    assert.equal((await screen.question()).needsLiveView, true);
    await screen.answer("done");
    assertShows((await handover).text, "the user is done");
  });

  test("a question names its element and says that a secret turned the rules on", async (t) => {
    const home = Home.for(t, ASKING);
    await home.run(["secret", "set", "key", "--origin", site.origin], { input: "tide-pool-77" });
    const agent = await home.mcpWithUser("--session", "why", "--vision", "off");
    const page = await agent.do("navigate", {
      url: site.page(`<input aria-label=Key><input type=file aria-label=Receipt>
        <button onclick="this.textContent = 'Basic ' + btoa('kim:' + document.querySelector('input').value)">Show</button>`),
    });
    await agent.do("fill", { selector: "label=Key", text: "{{secret:key}}" });
    assertShows(await agent.do("click", { selector: "text=Show" }), '"Basic a2ltO********');

    agent.user.answers.push({ action: "cancel" });
    const files = [{ name: "a.txt", content: "YQ==", mimeType: "text/plain" }];
    const selector = refOf(page, 'button "Receipt"');
    assertShows(
      await agent.fails("unanswered", "file_upload", { selector, files }),
      "since a secret was entered",
    );
    assertShows(
      agent.user.asked[0],
      'Element: button "Receipt"',
      "one of your secrets was entered",
    );
  });
});
