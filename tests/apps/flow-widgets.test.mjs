// A flow that sets every field of a component library leaves its model as the recording did.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useRig } from "../support/rig.mjs";
import { LIBRARIES, modelOf, serve, VALUES } from "../widgets/libraries.mjs";

const rig = await useRig();
rig.setDeadline(120);

for (const [name, [file, selectors]] of Object.entries(LIBRARIES)) {
  test(`a flow sets every field of ${name}`, async (t) => {
    await rig.do("navigate", { url: await serve(rig.site, file) });
    const keys = Object.keys(selectors);
    const fields = keys.map((key) => ({ selector: selectors[key], value: VALUES[key][0][0] }));
    await rig.do("fill_form", { fields });
    const all = await rig.http("flow_save", { name: "all", from: 1, dryRun: true });
    const from = Number.parseInt(all.data.steps.at(-2), 10);
    const { data } = await rig.http("flow_save", { name: "fields", from });
    for (const warning of data.warnings) t.diagnostic(warning);
    const { isError, text } = await rig.call("flow_run", { name: "fields" });
    assert.equal(isError, false, `${data.source}\n${text}`);
    const held = Object.fromEntries(keys.map((key) => [key, VALUES[key][0][1]]));
    assert.deepEqual(await modelOf(rig), held);
  });
}
