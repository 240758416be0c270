// The real Claude Code and Codex do a job through Pilotfish. `scripts/check-clients` installs them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import WebSocket from "ws";
import { openScreen } from "../support/page-socket.mjs";
import { assertShows, BINARY, refOf, until } from "../support/rig.mjs";
import { startSite } from "../support/site.mjs";
import { startDisplay } from "../support/user-browser.mjs";
import { CLAUDE_CODE, CODEX, newUser } from "./clients.mjs";

const HAND_OVER = { steps: [{ command: "ask_user", params: '{"message": "Enter your code"}' }] };
const UPLOAD = `<input type=file aria-label=Receipt onchange="
  fetch('/receipts', { method: 'POST', body: this.files[0] }).then(() => this.after('Received'))">`;

async function startExpenses(t) {
  const site = await startSite();
  t.after(() => site.close());
  const desk = site.page(`<h1>Expenses</h1>${UPLOAD}`);
  const door = site.page(
    `<form method=post action="${desk}"><input name=code aria-label=Code autofocus>`,
  );
  const posts = () => site.requests.filter(({ method }) => method === "POST");
  return { door, desk, posted: () => posts().map(({ body }) => body) };
}

/** As a person does in the live view of a headless browser. */
async function enterCode(t, home, code) {
  const link = new URL((await home.json("transcript", "--no-open")).data.url);
  const socket = new WebSocket(`ws://${link.host}/transcript/live`, { origin: link.origin });
  t.after(() => socket.close());
  const send = (message) => socket.send(JSON.stringify(message));
  await once(socket, "open");
  send({ key: new URLSearchParams(link.hash.slice(1)).get("key"), session: "job" });
  send({ do: "take" });
  send({ do: "input", tab: 1, input: { type: "text", text: code } });
  send({ do: "input", tab: 1, input: { type: "key", key: "Enter", modifiers: [] } });
}

/** Both clients hold a server's tools back until the model looks for them. */
async function wordsForTheModel({ model }, client) {
  const found =
    client === CODEX
      ? await model.use(
          "exec",
          "text(ALL_TOOLS.filter(({name}) => name.endsWith('browser_batch')))",
        )
      : await model.use("ToolSearch", { query: "select:mcp__pilotfish__browser_batch" });
  return found.text + JSON.stringify(await model.request());
}

for (const client of [CLAUDE_CODE, CODEX]) {
  for (const isAttended of [true, false]) {
    const where = isAttended ? "in the client's forms" : "on the transcript page";
    test(`${client.name}: an image, a hand-over, an approval and an upload, answered ${where}`, async (t) => {
      const [user, site] = [await newUser(t, client), await startExpenses(t)];
      const { home, model } = user;
      writeFileSync(join(user.project, "receipt.txt"), "Tea, 3.50");
      await user.setUp("--session", "job");
      const run = user.start({ isAttended });
      assertShows(
        await wordsForTheModel(user, client),
        "Run any commands in order",
        "Drives a browser",
      );

      assertShows(
        (await model.call("browser_navigate", { url: site.door })).text,
        'textbox "Code"',
      );
      const shot = await model.call("browser_screenshot", {});
      assert.deepEqual(shot.images, [readFileSync(/^screenshot: (.+)$/m.exec(shot.text)[1])]);

      // With nobody to ask, the question stays open, and the same call takes it up again.
      if (!isAttended) {
        const { text } = await model.call("browser_batch", HAND_OVER);
        assertShows(text, "error unanswered", "still open", "pilotfish transcript --session job");
      }
      const screen = isAttended ? undefined : await openScreen(t, home);
      const question = async () =>
        isAttended
          ? run.form()
          : {
              message: JSON.stringify(await screen.question()),
              answer: (answer) => screen.answer(answer),
              decline: () => screen.answer("no"),
            };
      const handedBack = model.call("browser_batch", HAND_OVER);
      const handOver = await question();
      assertShows(handOver.message, "Enter your code");
      await enterCode(t, home, "4711");
      await until(() => site.posted().length > 0);
      await handOver.answer("done");
      assertShows((await handedBack).text, "the user is done");

      // The browser now holds a login, so an upload is asked about.
      const { text: page } = await model.call("browser_snapshot", {});
      const upload = { selector: refOf(page, 'button "Receipt"'), paths: ["receipt.txt"] };
      const refused = model.call("browser_file_upload", upload);
      await (await question()).decline();
      assertShows((await refused).text, "error denied");
      assert.deepEqual(site.posted(), ["code=4711"]);

      const allowed = model.call("browser_file_upload", upload);
      const approval = await question();
      assertShows(approval.message, "receipt.txt");
      await approval.answer("once");
      assertShows((await allowed).text, "gave 1 file", "Received");
      assert.deepEqual(site.posted(), ["code=4711", "Tea, 3.50"]);
      await run.finish();
      assert.deepEqual(model.strays, []);
    });
  }
}

test("a person who takes over a minute with a client's form is waited for in the one call", async (t) => {
  const slowly = async (client) => {
    const [user, site] = [await newUser(t, client), await startExpenses(t)];
    await user.setUp();
    const run = user.start({ isAttended: true });
    await user.model.call("browser_navigate", { url: site.door });
    const answered = run.form().then((form) => pause(65_000).then(() => form.answer("done")));
    const handedBack = user.model.call("browser_batch", HAND_OVER, answered);
    assertShows((await handedBack).text, "the user is done");
    await run.finish();
  };
  await Promise.all([CLAUDE_CODE, CODEX].map(slowly));
});

test("claude-code: a folder that the user adds can be uploaded from, unless it is their home", async (t) => {
  const [user, site] = [await newUser(t, CLAUDE_CODE), await startExpenses(t)];
  const scans = join(user.own, "scans");
  mkdirSync(scans);
  writeFileSync(join(scans, "receipt.txt"), "Ink, 9.00");
  writeFileSync(join(user.own, "diary.txt"), "Private");
  await user.setUp();
  const run = user.start({ flags: ["--add-dir", scans, user.own] });
  assertShows(
    JSON.stringify(await user.model.request()),
    "with browser_batch, by the command ask_user",
  );
  await user.model.call("browser_navigate", { url: site.desk });
  const upload = (path) =>
    user.model.call("browser_file_upload", { selector: "input", paths: [path] });
  assertShows((await upload(join(user.own, "diary.txt"))).text, "error blocked");
  assertShows((await upload(join(scans, "receipt.txt"))).text, "Received");
  assert.deepEqual(site.posted(), ["Ink, 9.00"]);
  await run.finish();
});

test("codex: a browser with a window finds the user's display", async (t) => {
  const screen = await startDisplay();
  const [user, site] = [
    await newUser(t, CODEX, { DISPLAY: screen.display }),
    await startExpenses(t),
  ];
  t.after(() => screen.close());
  await user.setUp("--headed");
  const run = user.start();
  assertShows((await user.model.call("browser_navigate", { url: site.desk })).text, "Expenses");
  const { text } = await user.model.call("browser_execute_js", {
    code: "outerHeight > innerHeight",
  });
  assertShows(text, "result: true");
  await run.finish();
});

test("codex: inside its sandbox, the command line says that the sandbox is in the way", async (t) => {
  const user = await newUser(t, CODEX);
  const inSandbox = async (mode) => {
    const started = user.run([
      "sandbox",
      "-c",
      `sandbox_mode="${mode}"`,
      "--",
      BINARY,
      "tabs-list",
    ]);
    assert.deepEqual((await started.ended)[0], 1, started.printed);
    assertShows(started.printed, "a sandbox that forbids local ports", "pilotfish setup codex");
  };
  // The home cannot be made, then it can, and then a hub runs outside.
  await inSandbox("read-only");
  user.home.env.PILOTFISH_HOME = join(user.project, "home");
  await inSandbox("workspace-write");
  assert.equal((await user.home.cli("commands")).status, 0);
  await inSandbox("workspace-write");
  await inSandbox("read-only");
});
