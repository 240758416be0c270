// Random actions on the pages of component libraries. `scripts/explore` makes a long run of it.

import { test } from "node:test";
import { Dice } from "./support/dice.mjs";
import { useRig } from "./support/rig.mjs";
import { explore } from "./widgets/explorer.mjs";
import { LIBRARIES, serve } from "./widgets/libraries.mjs";

const SEED = Number(process.env.TEST_SEED ?? 1);
const PAGES = Object.entries({ ...LIBRARIES, "AG Grid": ["ag-grid.mjs", {}] });
const actions = Math.ceil(Number(process.env.TEST_ACTIONS ?? 30) / PAGES.length);

const rig = await useRig();

for (const [at, [name, [file, selectors]]] of PAGES.entries()) {
  test(`no reply is untrue in ${actions} random actions on ${name}, with seed ${SEED}`, async (t) => {
    const [url, dice] = [await serve(rig.site, file), new Dice(SEED * 100 + at)];
    t.diagnostic(JSON.stringify(await explore(rig.agent, { url, selectors, dice, actions })));
  });
}
