// What models write after they have learnt other browser tools.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShows, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();

const PAGE = `<script>var log = []; onclick = ({ target }) => log.push(target.id); onkeydown = ({ code }) => log.push(code)</script>
  <div><div><h2>Lamp oil</h2></div><button id=oil>Add</button></div>
  <div><div><h2>Rope</h2></div><button id=rope>Add</button></div>
  <button id=save data-testid="save it">Save</button><button id=draft>Save draft</button>
  <label>Name <input id=name placeholder="Your name"></label>`;

test("each spelling of a ref or a selector reaches its element", async () => {
  const ref = refOf(await rig.open(PAGE), 'button "Save"').slice(1);
  const cases = [
    ...[`ref=${ref}`, `[ref=${ref}]`, `aria-ref=${ref}`].map((each) => [each, "save"]),
    ["button:has-text('Save')", "save"],
    [':text-is("Save draft")', "draft"],
    ['div:has-text("Rope") button', "rope"],
    ["#save:has-text('Save') + button", "draft"],
    ["//button[text()='Save draft']", "draft"],
    ["xpath=(//button)[1]", "oil"],
    ["css=#rope:visible", "rope"],
    ['button "Save"', "save"],
    ["getByRole('button', { name: 'Save draft' })", "draft"],
    ["page.getByTestId('save it')", "save"],
    ["placeholder=Your name", "name"],
  ];
  for (const [selector] of cases) await rig.do("click", { selector });
  assert.deepEqual(
    await rig.value("log"),
    cases.map(([, id]) => id),
  );
  await rig.fails("ambiguous", "click", { selector: "button:has-text('Add')" });
  await rig.fails("bad_selector", "click", { selector: "//button[" });
  assertShows(await rig.fails("not_found", "click", { selector: "Save", timeout: 1 }), "text=Save");
});

test("other names of parameters and keys work, and an address needs no scheme", async () => {
  const page = await rig.do("navigate", { url: rig.site.page(PAGE).replace("http://", "") });
  await rig.do("fill", { element: "The name", ref: refOf(page, 'textbox "Name"'), value: "Kim" });
  await rig.value("log.length = 0");
  for (const key of ["PgDn", "page_up", "KeyA"]) await rig.do("keypress", { key });
  assert.deepEqual(await rig.value("[log, document.querySelector('input').value.length]"), [
    ["PageDown", "PageUp", "KeyA"],
    4,
  ]);
  assertShows(await rig.fails("bad_argument", "wait", { time: 1 }), "ms: 1000");
  assert.equal((await rig.home.cli("--session", "test", "navigate", "cart")).status, 2);
  assertShows((await rig.call("snapshot", null)).text, 'button "Save"');
});
