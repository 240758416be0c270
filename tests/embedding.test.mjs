// The Rust API, through its example.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { assertShows, BINARY, Home } from "./support/rig.mjs";
import { startSite } from "./support/site.mjs";

test("the example drives a browser in its own process, and gets errors with their codes", async (t) => {
  const [site, home] = [await startSite(), Home.for(t)];
  t.after(() => site.close());
  const picture = join(home.path, "page.jpg");
  const program = join(dirname(BINARY), "examples/embed");
  const example = (...words) => promisify(execFile)(program, words, { env: home.env });

  const next = site.page("<title>Next</title><h1>Arrived</h1>");
  const { stdout } = await example(site.page(`<a href="${next}">Onward</a>`), "Onward", picture);
  assertShows(stdout, 'clicked @e link "Onward"', 'heading "Arrived"', `Saved "${next}"`);
  assert.equal(readFileSync(picture).toString("hex", 0, 3), "ffd8ff");
  assert.equal(existsSync(join(home.path, "hub.json")), false);

  await assert.rejects(example("file:///", "Onward", picture), /code: "bad_url"/);
});
