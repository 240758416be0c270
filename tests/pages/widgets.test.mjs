// Every kind of field in component libraries from npm, held against each library's own model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useRig } from "../support/rig.mjs";
import { LIBRARIES, modelOf, serve, VALUES } from "../widgets/libraries.mjs";

const rig = await useRig();

for (const [name, [file, selectors]] of Object.entries(LIBRARIES)) {
  test(`one call sets every field of ${name}`, async () => {
    await rig.do("navigate", { url: await serve(rig.site, file) });
    const keys = Object.keys(selectors);
    const fields = keys.map((key) => ({ selector: selectors[key], value: VALUES[key][0][0] }));
    rig.setDeadline(120);
    await rig.do("fill_form", { fields });
    const held = Object.fromEntries(keys.map((key) => [key, VALUES[key][0][1]]));
    assert.deepEqual(await modelOf(rig), held);

    if (!selectors.town) return;
    await rig.fails("ambiguous", "select", { selector: selectors.town, value: "Paris" });
    await rig.fails("unknown_option", "select", { selector: selectors.fruit, value: "Lem" });
    await rig.do("fill", { selector: selectors.colours, text: "" });
    assert.deepEqual(await modelOf(rig), { ...held, colours: [] });
  });
}
