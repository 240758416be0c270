// Pilotfish with its default settings, in both modes.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startUserBrowser } from "../user-browser.mjs";

/**
 * @typedef {import("./index.mjs").Tool} Tool
 * @typedef {import("../sandbox.mjs").Sandbox} Sandbox
 */

/** `pilotfish browsers` itself waits some seconds for the extension. */
const CONNECTION_ATTEMPTS = 6;

/** @type {Pick<Tool, "showsNewPage" | "refPattern" | "steps">} */
const BOTH_MODES = {
  showsNewPage: true,
  refPattern: /(@e\d+)/,
  steps: (agent) => ({
    navigate: async (url) => (await agent.call("browser_navigate", { url })).text,
    snapshot: async () => (await agent.call("browser_snapshot")).text,
    fill: (selector, text) => agent.call("browser_fill", { selector, text }),
    clickAndSee: async (selector) => (await agent.call("browser_click", { selector })).text,
    async sendFormAndSee(given) {
      const fields = given.map(({ ref, value }) => ({ selector: ref, value }));
      return (await agent.call("browser_fill_form", { fields, submit: true })).text;
    },
    screenshot: () => agent.call("browser_screenshot", { format: "jpeg" }),
  }),
};

/** @type {Tool} */
export const managed = {
  ...BOTH_MODES,
  name: "managed",
  title: "Pilotfish, managed",
  async prepare(sandbox, { binary, chromium }) {
    makeHome(sandbox, chromium);
    return { command: binary, args: ["mcp"] };
  },
};

/** @type {Tool} */
export const extension = {
  ...BOTH_MODES,
  name: "extension",
  title: "Pilotfish, extension",
  usesRunningBrowser: true,
  async prepare(sandbox, { binary, chromium }) {
    makeHome(sandbox, chromium);
    const { data } = JSON.parse(await sandbox.run(binary, "--json", "extension", "install"));
    sandbox.callUserBrowser = await startUserBrowser(sandbox, chromium, data.path);
    await waitForExtension(sandbox, binary);
    return { command: binary, args: ["mcp", "--browser", "extension"] };
  },
};

/**
 * A browser that is reached by its debugging port, as one on another machine is.
 * @type {Tool}
 */
export const remote = {
  ...BOTH_MODES,
  name: "remote",
  title: "Pilotfish, remote",
  usesRunningBrowser: true,
  async prepare(sandbox, { binary, chromium }) {
    makeHome(sandbox, chromium);
    await startUserBrowser(sandbox, chromium, undefined, ["--remote-debugging-port=0"]);
    const address = readFileSync(join(sandbox.folder, "user-profile/DevToolsActivePort"), "utf8");
    const url = `http://127.0.0.1:${Number.parseInt(address, 10)}`;
    return { command: binary, args: ["mcp", "--browser", url] };
  },
};

/** @param {Sandbox} sandbox @param {string} chromium */
function makeHome(sandbox, chromium) {
  const home = join(sandbox.folder, "pilotfish");
  mkdirSync(home, { mode: 0o700 });
  const config = `browser:\n  executable_path: ${JSON.stringify(chromium)}\n`;
  writeFileSync(join(home, "config.yaml"), config);
  Object.assign(sandbox.env, { PILOTFISH_HOME: home, PILOTFISH_PORT: "0" });
}

/** @param {Sandbox} sandbox @param {string} binary */
async function waitForExtension(sandbox, binary) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await sandbox.run(binary, "browsers");
    } catch (error) {
      if (attempt === CONNECTION_ATTEMPTS) throw error;
    }
  }
}
