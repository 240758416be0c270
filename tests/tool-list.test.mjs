// What an MCP client passes on to its model: schemas that every API takes, and names that it can call.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertLacks, assertShows, Home } from "./support/rig.mjs";

const home = new Home();
after(() => home.remove());
const agents = {};
for (const toolset of ["core", "all", "wolffish", "foxxycode"]) {
  agents[toolset] = await home.mcp("--tools", toolset, "--session", "test", "--vision", "off");
  agents[toolset].tools = (await agents[toolset].client.listTools()).tools;
}

/** Gemini's `Schema` has these, and refuses a key that it lacks. OpenAI's API takes them all. */
const KEYS = {
  object: ["properties", "required"],
  array: ["items"],
  string: ["enum"],
  integer: [],
  number: [],
  boolean: [],
};

/** Either API refuses a whole request for one such fault, in any tool. */
function faultsOf(schema, path, isRoot = false) {
  if (typeof schema?.type !== "string" || !KEYS[schema.type]) return [`${path}: no single type`];
  const allowed = ["type", "description", "default", ...KEYS[schema.type]];
  const fields = Object.entries(schema.properties ?? {});
  const rules = {
    "a key that its type lacks": Object.keys(schema).some((key) => !allowed.includes(key)),
    "a root without properties (OpenAI)": isRoot && !schema.properties,
    "an inner object without fields (Gemini)":
      !isRoot && schema.type === "object" && !fields.length,
    "a required field that is not declared (Gemini)": schema.required?.some(
      (name) => !schema.properties?.[name],
    ),
    "a choice that is empty or no text (Gemini)": schema.enum?.some(
      (choice) => typeof choice !== "string" || !choice,
    ),
    "a field's name (Gemini)": fields.some(([name]) => !/^[A-Za-z_]\w{0,63}$/.test(name)),
  };
  return [
    ...Object.keys(rules).flatMap((rule) => (rules[rule] ? `${path}: ${rule}` : [])),
    ...(schema.type === "array" ? faultsOf(schema.items, `${path}[]`) : []),
    ...fields.flatMap(([name, field]) => faultsOf(field, `${path}.${name}`)),
  ];
}

test("every toolset keeps to what OpenAI's and Gemini's APIs accept", () => {
  for (const [toolset, { tools }] of Object.entries(agents)) {
    assert.ok(tools.length > 0 && tools.length <= 128, toolset);
    for (const { name, description } of tools) {
      // A client puts the server's name before a tool's.
      assert.match(`mcp__pilotfish__${name}`, /^[\w-]{1,64}$/);
      assert.ok(description.length > 0 && description.length <= 1024, name);
    }
    assert.deepEqual(
      tools.flatMap(({ name, inputSchema }) => faultsOf(inputSchema, name, true)),
      [],
    );
  }
});

test("instructions and descriptions name only tools that are listed", () => {
  for (const [toolset, { tools, client }] of Object.entries(agents)) {
    const words = JSON.stringify([client.getInstructions(), tools]);
    const named = words.match(/\b(foxxycode_browser|browser|ext)_\w+/g);
    assert.deepEqual(
      named.filter((name) => !tools.some((tool) => tool.name === name)),
      [],
      toolset,
    );
  }
  assertShows(agents.core.client.getInstructions(), "browser_batch, by the command ask_user");
  assertShows(agents.all.client.getInstructions(), "with browser_ask_user");
  assertShows(agents.wolffish.client.getInstructions(), "with ext_ask_user");
  assertLacks(agents.foxxycode.client.getInstructions(), "ask_user");
});

test("a reply that names a tool which is not listed says how to run it", async () => {
  const sleep = { time: 1 };
  assert.match(
    await agents.core.fails("bad_argument", "wait_for", sleep),
    /call browser_wait with.*\nnote: browser_wait is not listed; call browser_batch with the command wait$/,
  );
  assertLacks(await agents.all.fails("bad_argument", "wait_for", sleep), "note:");
  assertShows(
    await agents.wolffish.fails("bad_argument", "ext_wait_for", sleep),
    "browser_wait is ext_wait",
  );
  assertShows(
    (await agents.foxxycode.call("foxxycode_browser_click", { selector: "a", ...sleep })).text,
    "browser_wait is not among your tools",
  );
  // A name within quotes is not our advice.
  assertLacks(await agents.core.fails("bad_argument", "back", { "a browser_pdf": 1 }), "note:");
});
