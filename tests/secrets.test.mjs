// Stored secrets: where they go, and where they never show.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MODES, useGuardedHome } from "./support/guarded.mjs";
import { assertLacks, assertShows, cursorOf, refOf, until } from "./support/rig.mjs";

const { site, home, agentFor } = await useGuardedHome();
const SECRET = 'Tide "pool" & 42';
const text = "{{secret:shop}}";
const store = (name, input, origin = `${site.origin}/login`) =>
  home.run(["secret", "set", name, "--origin", origin], { input });
const received = () =>
  site.requests
    .splice(0)
    .filter(({ path }) => path === "/typed")
    .map(({ body }) => body);
const FIELD = `<input id=key aria-label=Key oninput="echo.textContent = 'You typed ' + value; console.error(value);
  fetch('/typed?' + encodeURIComponent(value), {method: 'POST', body: value})"><p id=echo>`;

test("a secret is stored for its owner only, and listed without its value", async () => {
  assert.equal((await store("shop", `${SECRET}\r\n`)).status, 0);
  assert.equal(statSync(join(home.path, "secrets.json")).mode & 0o777, 0o600);
  assert.equal((await home.cli("secret", "list")).text, `shop  ${site.origin}`);
  assertLacks((await home.cli("--json", "secret", "list")).text, "Tide");
  for (const refused of [store("a b", "x"), store("a", ""), store("a", "x", "example.com")]) {
    assert.equal((await refused).status, 2);
  }
  await store("old", "x");
  await home.cli("secret", "remove", "old");
  assertShows(
    (await home.cli("secret", "remove", "old")).text,
    "error unknown_secret",
    "stored: shop",
  );
});

for (const mode of MODES) {
  test(`${mode}: it reaches its own origin's frame, and no reply or file`, async (t) => {
    const agent = await agentFor(t, mode);
    const replies = [];
    const run = async (...call) => replies.push(await agent.do(...call));
    await run("navigate", {
      url: site.page(`<iframe src="${site.crossSitePage(FIELD)}"></iframe>`),
    });
    assertShows(await agent.fails("blocked", "fill", { selector: "#key", text }), "127.0.0.1");
    await agent.fails("unknown_secret", "fill", { selector: "#key", text: "{{secret:other}}" });
    assert.deepEqual(received(), []);

    await run("navigate", {
      url: site.crossSitePage(`<iframe src="${site.page(FIELD)}"></iframe>`),
    });
    await run("fill", { selector: "#key", text });
    await until(() => site.requests.some(({ path }) => path === "/typed"));
    assert.deepEqual(received(), [SECRET]);

    await run("navigate", { url: site.page(FIELD) });
    await run("fill_form", { fields: [{ selector: "#key", value: `a:${text}` }] });
    await run("type", { selector: "#key", text });
    assert.equal(await agent.value("key.value.length"), 2 + 2 * SECRET.length);
    await run("snapshot");
    await run("read_page", { format: "html" });
    await run("get_value", { selector: "#key" });
    await run("evaluate", { expression: "({ [key.value]: key.value })" });
    if (mode !== "standalone") for (const log of ["console", "network"]) await run(log);
    const route = `/v1/sessions/${agent.session}/commands/evaluate`;
    replies.push(
      JSON.stringify(
        await home.http("POST", route, { expression: "({ [key.value]: key.value })" }),
      ),
    );
    replies.push(JSON.stringify(home.journal(agent.session)));
    replies.push(readFileSync(join(home.path, "hub.log"), "utf8"));
    assertShows(replies.join("\n"), "You typed a:********");
    assertLacks(replies.join("\n"), "Tide", "pool");
    received();
  });
}

test("a short one spares refs, and a managed browser is guarded from then on", async (t) => {
  await store("pin", "e1");
  const area = FIELD.replace("<input", "<textarea").replace("<p", "</textarea><p");
  const agent = await agentFor(t, "managed", "--approve", "none");
  const ref = refOf(await agent.do("navigate", { url: site.page(area) }), 'textbox "Key"');
  await store("elsewhere", "x", "https://example.com");
  await agent.fails("blocked", "fill", { selector: ref, text: "{{secret:elsewhere}}" });
  assert.deepEqual([ref, await agent.value("document.cookie")], ["@e1", ""]);
  const reply = await agent.do("fill", { selector: ref, text: "{{secret:pin}}" });
  assert.match(reply, /^filled @e1 textbox "Key" password filled/);
  assertShows(reply, "You typed ********");
  await agent.fails("denied", "evaluate", { expression: "btoa(key.value)" });
});

test("a script that was let through before a secret was entered does not run after it", async (t) => {
  const agent = await agentFor(t, "managed", "--approve", "user", "--ask", "always");
  const { answers } = agent.user;
  answers.push("once", "once");
  const opened = await agent.do("tab_open", { url: site.page(FIELD) });
  await agent.do("tab_open", { url: site.page(FIELD) });
  // In the script's own tab it would wait behind the question.
  const field = { selector: "#key", text, tabId: Number(/tab (\d+)/.exec(opened)[1]) };
  const enterSecret = () => agent.do("fill", field).then(() => "once");
  answers.push(enterSecret, "once");
  await agent.fails("page_changed", "evaluate", { expression: "fetch('/taken?' + key.value)" });
  assert.ok(!site.requests.some(({ path }) => path === "/taken"));
});

test("no part of one shows where a cursor cuts it, and stored values stay out of the journal", async (t) => {
  const agent = await agentFor(t, "managed");
  await agent.do("navigate", { url: site.page(`${SECRET} `.repeat(100)) });
  const parts = [await agent.do("read_page", { maxChars: 300 })];
  while (cursorOf(parts.at(-1))) {
    parts.push(await agent.do("read_page", { cursor: cursorOf(parts.at(-1)), maxChars: 300 }));
  }
  assert.ok(parts.length > 2);
  assertLacks(parts.join("\n"), "Tide", "pool");

  await agent.do("storage_set", { type: "local", data: { key: "Token".repeat(5000) } });
  let part = await agent.do("storage_get", { type: "local" });
  for (const command of ["snapshot", "read_page"]) {
    part = await agent.do(command, { cursor: cursorOf(part) });
    assertShows(part, "TokenToken");
  }
  assertLacks(JSON.stringify(home.journal(agent.session)), "Token");
});
