import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_CASES, runThroughHub } from "./commands/suite.mjs";

const home = await runThroughHub("managed");

test("the table has every command of the catalog", async () => {
  const { tools } = await (await home.mcp("--tools", "all")).client.listTools();
  const cases = Object.keys(ALL_CASES).map((name) => `browser_${name}`);
  assert.deepEqual(cases.sort(), tools.map((tool) => tool.name).sort());
});
