// Runs one table of cases, a case for each command, in any mode.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home } from "../support/rig.mjs";
import { startSite } from "../support/site.mjs";
import { install, UserBrowser } from "../support/user-browser.mjs";
import { browserCases } from "./browser.mjs";
import { inputCases } from "./input.mjs";
import { ownCases } from "./own.mjs";
import { pageCases } from "./page.mjs";

export const WIRE_CASES = { ...pageCases, ...inputCases, ...browserCases };
export const ALL_CASES = { ...WIRE_CASES, ...ownCases };

/** `send(command, params)` gives `{success, data, text}`. */
export function runCases(cases, { send, site, ...setting }) {
  for (const [name, check] of Object.entries(cases)) {
    test(`${setting.mode}: ${name}`, { timeout: 60_000 }, async () => {
      const succeeded = new Set();
      const reply = async (command, params) => {
        const answer = await send(command, params);
        assert.equal(answer.success, true, `${command}: ${answer.text}`);
        succeeded.add(command);
        return answer;
      };
      const run = async (command, params) => (await reply(command, params)).data;
      const value = async (code, tabId) =>
        (await run("execute_js", { code, world: "MAIN", tabId })).result;
      await check({
        ...setting,
        site,
        reply,
        run,
        value,
        isTrusted: setting.mode === "managed" || setting.mode === "extension",
        /** Loads a page in which `log` collects what it is told to. */
        open: (html) => run("navigate", { url: site.page(`<script>var log = []</script>${html}`) }),
        async fails(pattern, command, params) {
          const { success, text } = await send(command, params);
          assert.equal(success, false, text);
          assert.match(text, pattern);
        },
        /** For a command that this mode cannot do, and says so. */
        excuse: (command) => succeeded.add(command),
      });
      assert.ok(succeeded.has(name), "the case does not run its command");
    });
  }
}

/** The mode is managed, extension or standalone. */
export async function runThroughHub(mode) {
  const [site, home] = [await startSite(), new Home()];
  const choice = mode === "managed" ? "managed" : "extension";
  home.configure(
    `defaults: {browser: ${choice}, vision: "off"}\nextension: {debugger: ${mode !== "standalone"}}`,
  );
  const browser =
    mode === "managed" ? undefined : await new UserBrowser(await install(home)).start();
  await home.cli("commands");
  after(async () => {
    site.close();
    await home.remove();
    await browser?.remove();
  });
  const send = (command, params) =>
    home.http("POST", `/v1/sessions/test/commands/${command}`, params);
  runCases(ALL_CASES, { mode, site, home, browser, send });
  return home;
}
