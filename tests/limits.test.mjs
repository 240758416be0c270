// What docs/limits.md says of requests. Pages and scripts are in pages/limits.test.mjs.

import assert from "node:assert/strict";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertShows, useRig } from "./support/rig.mjs";

const rig = await useRig();
const MEBIBYTE = 2 ** 20;

test("a request, a text, an upload and a batch past their limits do nothing", async () => {
  await rig.open("<textarea></textarea><input type=file>");
  const fill = (mebibytes) => ({
    selector: "textarea",
    text: "x".repeat(mebibytes * MEBIBYTE + 1),
  });
  assertShows(await rig.fails("over_limit", "fill", fill(100)), "not run", "limit of 100 MiB");
  assertShows(
    await rig.fails("bad_argument", "fill", fill(16)),
    "text is over the limit of 16 MiB",
  );

  const file = join(rig.home.path, "sessions/test/downloads/large.bin");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, "");
  truncateSync(file, 64 * MEBIBYTE + 1);
  const upload = { selector: "input", paths: [file] };
  assertShows(await rig.fails("bad_file", "file_upload", upload), "may have 64 MiB");

  const steps = Array(101).fill({ command: "fill", params: { selector: "textarea", text: "x" } });
  assertShows(await rig.fails("bad_argument", "batch", { steps }), "1 to 100 items", "not 101");
  const fields = "[...document.body.children].map((field) => field.value)";
  assert.deepEqual(await rig.value(fields), ["", ""]);
});

test("a session at its limit of tabs opens no more by any command, until it closes one", async () => {
  rig.home.configure("max_tabs: 2");
  await rig.open("<p>Calm");
  const { tabId } = (await rig.http("tab_open", {})).data;
  const url = rig.site.route("/third", "<p>Third");
  for (const [command, params] of [
    ["tab_open", { url }],
    ["navigate", { url, newTab: true }],
    ["window_open", { url }],
    ["tab_duplicate", { tabId }],
  ]) {
    assertShows(await rig.fails("over_limit", command, params), "limit of 2 tabs", "max_tabs");
  }
  assert.equal((await rig.http("tabs_list", {})).data.tabs.length, 2);
  await rig.do("tab_close", { tabId });
  const together = await Promise.all([1, 2, 3].map(() => rig.call("tab_open", { url })));
  assert.deepEqual(together.map(({ isError }) => isError).sort(), [false, true, true]);
});
