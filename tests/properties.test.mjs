// Properties that need a browser or a socket. TEST_SEED asks for other cases.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { cursorOf, fenced, Home, useRig } from "./support/rig.mjs";
import { UserBrowser } from "./support/user-browser.mjs";
import { WireClient } from "./support/wire-client.mjs";
import { unpairedExtension, WireServer } from "./support/wire-server.mjs";

const rig = await useRig();
const seed = Number(process.env.TEST_SEED ?? 23151);

const holds = (numRuns, ...parts) => fc.assert(fc.asyncProperty(...parts), { seed, numRuns });
const joined = (pieces, maxLength) =>
  fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength, size: "max" })
    .map((parts) => parts.join(""));

const AWKWARD = [..."ab \"'\\[]=<>&#.:*()한😀é", "name=", "text=", "  "];

/** Text goes in by script, so that no escaping of the test's own stands in between. */
const pageOf = (elements) =>
  `<body><script>for (const [tag, text] of ${JSON.stringify(elements).replaceAll("<", "\\u003c")})
    document.body.appendChild(document.createElement(tag)).textContent = text</script>`;

test("a name, copied from a snapshot into a selector, finds its own element", async () => {
  const names = fc
    .sample(joined(AWKWARD, 8), { seed, numRuns: 40 })
    .map((name, at) => `${name} n${at + 10} ${name}`);
  await rig.open(pageOf(names.map((name) => ["button", name])));
  const shown = (await rig.do("snapshot")).match(/(?<=^@e\d+ button )".*"$/gm);
  assert.equal(shown.length, names.length);
  for (const [at, quoted] of shown.entries()) {
    for (const selector of [`role=button[name=${quoted}]`, `text=${quoted}`]) {
      const found = await rig.do("query_selector", { selector });
      assert.deepEqual([...new Set(found.match(/\bn\d\d\b/g))], [`n${at + 10}`], found);
    }
  }
});

test("any selector finds something, finds nothing, or is called bad", async () => {
  await rig.open("<label>a <input></label><button>ab</button><button>ab</button>");
  const pieces = [...AWKWARD, "role=", "label=", "button", "[name=", "@e", "1", ",", "\n", "\0"];
  const seen = new Set();
  await holds(150, joined(pieces, 5), async (selector) => {
    const { error, text } = await rig.http("get_value", { selector });
    seen.add(error?.code);
    const isBlank = selector.trim() === "";
    const codes = [undefined, "not_found", "ambiguous", "stale_ref", "bad_selector"];
    assert.ok(isBlank ? error.code === "bad_argument" : codes.includes(error?.code), text);
  });
  for (const code of [undefined, "not_found", "bad_selector"]) assert.ok(seen.has(code), code);
});

async function inParts(command, maxChars) {
  const parts = [await rig.do(command, { maxChars })];
  for (let cursor = cursorOf(parts[0]); cursor; cursor = cursorOf(parts.at(-1))) {
    parts.push(await rig.do(command, { maxChars, cursor }));
  }
  for (const part of parts) assert.ok(part.length <= maxChars, part);
  return parts;
}

test("parts joined by cursor are the whole, and each keeps to its budget", async () => {
  const element = fc.tuple(
    fc.constantFrom("p", "h2", "button", "li"),
    joined([...AWKWARD, "kelp ", "tide "], 60),
  );
  const elements = fc.array(element, { minLength: 10, maxLength: 60, size: "max" });
  const quotedIn = (parts) =>
    parts
      .flatMap((part) => part.split("\n").filter((line) => !/^(page |not shown:)/.test(line)))
      .map((line) => JSON.parse(/".*"/.exec(line)?.[0] ?? '""'))
      .join("");
  await holds(6, elements, fc.integer({ min: 300, max: 1500 }), async (content, budget) => {
    await rig.open(pageOf(content));
    const [tree, text] = [await inParts("snapshot", 100_000), await inParts("read_page", 100_000)];
    assert.equal(quotedIn(await inParts("snapshot", budget)), quotedIn(tree));
    assert.equal((await inParts("read_page", budget)).map(fenced).join(""), fenced(text[0]));
  });
});

/** Frames that are not JSON, are cut short, or have the protocol's fields with any values. */
function junkFrames(types, fields) {
  const value = fc.jsonValue({ maxDepth: 2, stringUnit: "binary" });
  const shaped = fc.record(
    { type: fc.constantFrom(...types), ...Object.fromEntries(fields.map((name) => [name, value])) },
    { requiredKeys: [] },
  );
  const whole = fc.oneof(shaped, shaped, value).map((message) => JSON.stringify(message));
  const cut = fc.tuple(whole, fc.nat(40)).map(([frame, length]) => frame.slice(0, length));
  return fc.array(fc.oneof(whole, whole, cut, fc.string()), { minLength: 1 });
}

test("no frame from an extension costs the hub its link, or passes for an answer", async (t) => {
  const home = Home.for(t, { PILOTFISH_BROWSER: "extension" });
  home.configure("extension: {allow_unpaired: true}");
  await home.cli("commands");
  const client = await WireClient.connect(home.hub().port, { instanceId: "a", browser: "chrome" });
  const frames = junkFrames(
    [
      ...["ping", "cdp", "cdp_ended", "tab_opened", "tab_closed", "download_ended", "watch"],
      ...["get_conversations", "get_conversation_events", "extension_info", "pair_proof"],
    ],
    ["id", "success", "data", "tabId", "message", "session", "reason", "conversationId", "name"],
  );
  await holds(60, frames, fc.jsonValue({ maxDepth: 2 }), async (junk, value) => {
    client.answers.browser_juggle = () => {
      for (const frame of junk) client.send(frame);
      return { success: true, data: { wrapped: JSON.stringify(value) } };
    };
    const path = "/v1/sessions/default/commands/juggle?browser=extension";
    const { data, text } = await home.http("POST", path, {});
    assert.deepEqual(data, { wrapped: JSON.stringify(value) }, text);
  });
});

test("no frame from a server costs the extension its link, and each command is answered", async (t) => {
  const wire = await WireServer.start();
  const extension = unpairedExtension(wire.port);
  await UserBrowser.for(t, extension.folder);
  t.after(async () => {
    extension.remove();
    await wire.close();
  });
  await wire.greeted();
  const frames = junkFrames(
    ["event", "cdp", "pong", "watch"],
    ["event", "data", "tabId", "message"],
  );
  const command = fc.constantFrom("get_url", "tabs_list", "get_value", "tab_move", "cookies_get");
  const params = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.dictionary(
      fc.constantFrom("tabId", "windowId", "selector", "index", "domain"),
      fc.jsonValue({ maxDepth: 1 }),
    ),
  );
  await holds(100, frames, command, params, async (junk, name, given) => {
    for (const frame of junk) wire.send(frame);
    const { success, error } = await wire.command(`browser_${name}`, given);
    assert.ok(success || !/TypeError|Cannot read|is not (a function|iterable)/.test(error), error);
  });
  assert.equal(wire.greetings.length, 1);
});
