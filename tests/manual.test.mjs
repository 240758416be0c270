// The tutorial and the recipes do what their pages show.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { Person } from "./support/live-view.mjs";
import { Reader } from "./support/manual.mjs";
import { assertLacks, assertShows } from "./support/rig.mjs";
import { Screen } from "./support/screen.mjs";
import { UserBrowser } from "./support/user-browser.mjs";

const SIGNED_IN = 'signed in: "kim@example.com"';

async function savesOtherFormats(reader) {
  const save = (flags) => reader.type(`pilotfish --session stock read-table ${flags}`);
  assertShows(await save("role=table --out stock.JSON --max-chars 200"), "100 rows");
  assert.equal(JSON.parse(reader.read("stock.JSON")).at(-1).Item, "1100");

  const [files, earlier] = [reader.list("."), reader.read("stock.csv")];
  assertShows(await save("role=table --out stock.xlsx"), "must end in .csv, .md or .json");
  assertShows(await save("role=table --out stock.csv --format json"), "--format names another");
  assertShows(await save("role=table --out nowhere/stock.csv"), "its folder does not exist");
  assertShows(await save("role=grid --out stock.csv"), "error not_found");
  assert.deepEqual([reader.list("."), reader.read("stock.csv")], [files, earlier]);
}

const RECIPES = {
  async "sign-in.md"(t, reader, page) {
    const signInByHand = async (terminal) => {
      const browser = await UserBrowser.for(t);
      const person = new Person();
      person.page = await Screen.openPage(browser, await reader.openedPage());
      await person.page.imageWidth(".live img:not([hidden])");
      await person.hasControl();
      await person.click([10, 400]);
      for (const text of ["kim@example.com", "seahorse-42"]) {
        await person.press("Tab");
        await person.paste(text);
      }
      await person.press("Enter");
      await person.page.shows(".live .url", "/account");
      await person.handBack("I'm done");
      await terminal.ended;
      await browser.stop();
    };
    await reader.follow(page, {
      "ask-user": { during: signInByHand },
      "secret set": { during: (terminal) => terminal.answerUnseen("Value of", "seahorse-42") },
    });
    assert.deepEqual(await reader.shopsLog(), [SIGNED_IN, SIGNED_IN]);
  },

  async "check-your-app.md"(_t, reader, page) {
    await reader.follow(page);
    const { args } = JSON.parse(reader.read(".mcp.json")).mcpServers.pilotfish;
    assertShows(args.join(" "), "mcp", "--session", "--allow-host");
  },

  async "table-to-file.md"(_t, reader, page) {
    await reader.follow(page);
    const lines = reader.read("stock.csv").trimEnd().split("\n");
    const items = Array.from({ length: 100 }, (_, at) => String(1001 + at));
    assert.deepEqual(
      lines.map((line) => line.split(",")[0]),
      ["Item", ...items],
    );
    assert.equal(lines.at(-1), "1100,Tide clock,5");
    assert.equal(reader.read(`tables/${reader.list("tables")}`), reader.read("stock.csv"));
    await savesOtherFormats(reader);
  },

  async "repeat-in-ci.md"(_t, reader, page) {
    const report = () => reader.read("results/flows.xml");
    await reader.follow(page, {
      "PASSWORD=seahorse-42": { after: () => assertLacks(report(), "<failure") },
    });
    assertShows(report(), "<failure");
    assertLacks(reader.read("sign-in.yaml"), "seahorse");
    assert.deepEqual(await reader.shopsLog(), [SIGNED_IN, SIGNED_IN]);
  },

  async "your-own-browser.md"(t, reader, page) {
    let browser;
    const loadUnpacked = async ({ text }) => {
      browser = await UserBrowser.for(t, /\/\S+\/extension\b/.exec(text)[0]);
    };
    const shopsTabs = async () => (await browser.tabs()).filter(({ url }) => url.includes("127."));
    const isInItsGroup = async () => {
      const [tab] = await shopsTabs();
      assert.equal(await browser.groupTitleOf(tab.id), "Pilotfish: errands");
    };
    const pressStop = async () => {
      const panel = await Screen.openPanel(browser);
      await panel.press("Stop all");
      await panel.shows("main", "Stopped");
    };
    await reader.follow(page, {
      "extension install": { after: loadUnpacked },
      navigate: { after: isInItsGroup },
      "cookies-get": { during: (terminal) => terminal.answer("Allow it?", "n") },
      click: { before: pressStop },
    });
    assert.deepEqual(await shopsTabs(), []);
  },
};

describe("a reader follows", { concurrency: 2 }, () => {
  test("the tutorial", async (t) => {
    const reader = new Reader(t);
    await reader.follow("docs/tutorial.md");
    assert.deepEqual(await reader.shopsLog(), [
      'order: "Anglerfish lamp, $39" for "kim@example.com"',
      'order: "Tide clock, $25" for "kim@example.com"',
    ]);
    assert.ok(JSON.parse(reader.read("../home/.claude.json")).mcpServers.pilotfish);
  });

  for (const name of readdirSync("docs/recipes")) {
    test(name, (t) => RECIPES[name](t, new Reader(t), `docs/recipes/${name}`));
  }
});
