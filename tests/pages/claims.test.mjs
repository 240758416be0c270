// A command that says that it has set something has set it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { openTab } from "../support/overlap.mjs";
import { useRig } from "../support/rig.mjs";

const rig = await useRig();

const LOCALE = "[Intl.DateTimeFormat().resolvedOptions().locale, navigator.language]";

/** Tabs that share a process share one locale, so the browser may refuse a second. */
async function assertHoldsOrFails(locale, tabId) {
  const { isError, text } = await rig.call("emulate", { locale, tabId });
  if (!isError) assert.deepEqual(await rig.value(LOCALE, tabId), [locale, locale], text);
}

test("a locale holds or is an error, in a popup and in the tab that opened it", async () => {
  const opener = await openTab(
    rig,
    `<button onclick="window.open('${rig.site.page("Popup")}')">Open`,
  );
  await rig.do("emulate", { locale: "de-DE" });
  assert.deepEqual(await rig.value(LOCALE), ["de-DE", "de-DE"]);
  const popup = Number(/tab: (\d+) opened/.exec(await rig.do("click", { selector: "button" }))[1]);
  await assertHoldsOrFails("ko-KR", popup);
  await assertHoldsOrFails("fr-FR", opener);
  await rig.do("tab_close", { tabId: opener });
  await assertHoldsOrFails("ko-KR", popup);
  await rig.do("tab_close", { tabId: popup });
});

const OPTIONS = "<option>S<option>L";
const FIELDS_THAT_CHANGE = {
  "lose their options": `<select onfocus="this.innerHTML = '<option>Loading'">${OPTIONS}</select>`,
  "get other options": `<select onfocus="this.innerHTML = '<option>M<option>XL'">${OPTIONS}</select>`,
  "are replaced": `<select onfocus="this.outerHTML = '<select><option>S</select>'">${OPTIONS}</select>`,
};

for (const [change, html] of Object.entries(FIELDS_THAT_CHANGE)) {
  test(`choosing is an error in selects that ${change} when they get the focus`, async () => {
    for (const [name, args] of [
      ["select", { selector: "select", value: "L" }],
      ["fill", { selector: "select", text: "L" }],
      ["fill_form", { fields: [{ selector: "select", value: "L" }], submit: true }],
    ]) {
      await rig.open(`<form onsubmit="window.isSent = true; return false">${html}<button>Send`);
      const { isError, text } = await rig.call(name, args);
      const [value, isSent] = await rig.value("[document.forms[0][0].value, window.isSent]");
      assert.ok(isError, `the field holds "${value}", and the reply is:\n${text}`);
      assert.ok(!isSent, text);
    }
  });
}

test("a field that turns into another kind on focus holds its value, or that is an error", async () => {
  for (const [html, text] of [
    [`<input type=date onfocus="this.type = 'file'">`, "2030-01-31"],
    [`<input type=range onfocus="this.type = 'file'">`, "70"],
    [`<input onfocus="this.outerHTML = '<input>'">`, "Kim"],
  ]) {
    await rig.open(html);
    const reply = await rig.call("fill", { selector: "input", text });
    const value = await rig.value("document.querySelector('input').value");
    assert.equal(reply.isError, value !== text, `${html} holds "${value}":\n${reply.text}`);
  }
});

test("a relative path to upload starts at the working folder, in a batch as outside one", async (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "pilotfish-work-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "note.txt"), "Hello");
  const params = { selector: "input", paths: ["note.txt"] };
  const batch = (given) => ["batch", JSON.stringify([{ command: "file_upload", params: given }])];
  for (const words of [
    ["file-upload", "input", "note.txt"],
    batch(params),
    batch(JSON.stringify(params)),
    batch({ ...params, paths: "note.txt" }),
  ]) {
    await rig.open("<input type=file>");
    const { status, text } = await rig.home.run(["--session", "test", ...words], { cwd });
    assert.equal(status, 0, `${words}: ${text}`);
    assert.equal(await rig.value("document.querySelector('input').files[0].text()"), "Hello");
  }
});
