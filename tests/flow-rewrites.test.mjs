// Flows on pages that are rewritten at random. scripts/check-flows makes 1,000 replays of it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Dice } from "./support/dice.mjs";
import { LAYOUTS, PRODUCTS, shop } from "./support/rewritten-shop.mjs";
import { refOf, useRig } from "./support/rig.mjs";

const REPLAYS = Number(process.env.TEST_REPLAYS ?? 25);
const SEED = Number(process.env.TEST_SEED ?? 1);
const rig = await useRig();
rig.site.route("/did", "");

function takeActions() {
  const told = rig.site.requests.splice(0).filter(({ path }) => path === "/did");
  return told.map(({ body }) => JSON.parse(body).join(": "));
}

async function record(layout, from) {
  const url = rig.site.route("/shop", shop(layout, "Coral hook").html);
  const page = await rig.do("navigate", { url });
  await rig.do("fill", { selector: refOf(page, 'spinbutton "Quantity"', 2), text: "3" });
  const asked = await rig.do("click", { selector: refOf(page, 'button "Order"', 2) });
  await rig.do("click", { selector: refOf(asked.slice(asked.indexOf("+")), 'button "Order"') });
  await rig.do("flow_save", { name: layout, inputs: { product: "Coral hook", count: "3" }, from });
  // A missing row is not waited for. These pages have all their rows at once.
  const path = join(rig.home.path, "flows", `${layout}.yaml`);
  const flow = readFileSync(path, "utf8").replace('    text: "{{count}}"\n', "$&    timeout: 1\n");
  writeFileSync(path, flow);
  assert.doesNotMatch(flow, /Warning/);
}

test(`no wrong action in ${REPLAYS} replays, and 95% finished where possible (seed ${SEED})`, async (t) => {
  for (const [at, layout] of LAYOUTS.entries()) await record(layout, at * 4 + 1);
  const dice = new Dice(SEED);
  const [wrong, unfinished] = [[], []];
  let possible = 0;
  for (let replay = 0; replay < REPLAYS; replay++) {
    const [name, product, seed] = [dice.pick(LAYOUTS), dice.pick(PRODUCTS), dice.below(1e9)];
    // One page in four has had a redesign too.
    const layout = dice.oneIn(4) ? dice.pick(LAYOUTS) : name;
    const { html, isPossible } = shop(layout, product, seed);
    rig.site.route("/shop", html);
    takeActions();
    const { isError, text } = await rig.call("flow_run", { name, inputs: { product, count: "7" } });
    const actions = takeActions();
    const job = ["count 7", "ask", "order"].map((action) => `${action}: ${product}`);
    const allowed = isPossible ? job.slice(0, isError ? actions.length : 3) : [];
    const label = `shop("${layout}", "${product}", ${seed}), recorded as ${name}: ${actions}\n${text}`;
    if (String(actions) !== String(allowed) || !(isPossible || isError)) wrong.push(label);
    if (isPossible && isError) unfinished.push(label);
    possible += Number(isPossible);
  }
  t.diagnostic(
    `${wrong.length} wrong; ${possible - unfinished.length} of ${possible} possible finished`,
  );
  assert.equal(wrong.length, 0, wrong.slice(0, 3).join("\n\n"));
  assert.ok(possible > 0 && possible < REPLAYS);
  assert.ok(unfinished.length <= possible * 0.05, unfinished.slice(0, 3).join("\n\n"));
});
