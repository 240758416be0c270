// The unpaired extension, under a server that knows only the wire protocol.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { runCases, WIRE_CASES } from "./commands/suite.mjs";
import { startSite } from "./support/site.mjs";
import { UserBrowser } from "./support/user-browser.mjs";
import { unpairedExtension, WireServer } from "./support/wire-server.mjs";

const [site, wire] = [await startSite(), await WireServer.start()];
const extension = unpairedExtension(wire.port);
const browser = await new UserBrowser(extension.folder).start();
await wire.greeted();
after(async () => {
  site.close();
  await Promise.all([wire.close(), browser.remove()]);
  extension.remove();
});

async function send(command, params) {
  const { error, ...reply } = await wire.command(`browser_${command}`, params);
  return { ...reply, text: error };
}

runCases(WIRE_CASES, { mode: "wire", site, browser, send });

test("a click that opens a dialog says so in its data", async () => {
  await send("navigate", { url: site.page(`<button onclick="confirm('Sure?')">Go</button>`) });
  await browser.visit(site.page("The user's"), { active: true });
  const { data } = await send("click", { selector: "button" });
  assert.deepEqual(data.dialogs, [{ kind: "confirm", message: "Sure?", state: "unseen" }]);
});

test("the table has all 59 commands of the protocol", () => {
  assert.equal(Object.keys(WIRE_CASES).length, 59);
});
