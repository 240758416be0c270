import { VIEWPORT } from "../pages.mjs";
import { scriptOf } from "../programs.mjs";

const PACKAGE = "chrome-devtools-mcp";

const FLAGS = [
  "--headless",
  `--viewport=${VIEWPORT.width}x${VIEWPORT.height}`,
  "--isolated",
  // Telemetry.
  "--no-usage-statistics",
  "--no-performance-crux",
  // Work that no step needs: source maps, the logs of earlier pages, a page id in every call.
  "--no-source-maps",
  "--max-navigation-saved=1",
  "--no-page-id-routing",
  ...(process.getuid?.() === 0 ? ["--chrome-arg=--no-sandbox"] : []),
];

/** @type {import("./index.mjs").Tool} */
export const chromeDevtools = {
  name: "chrome-devtools",
  title: "Chrome DevTools MCP",
  package: PACKAGE,
  refPattern: /uid=(\w+)/,
  async prepare(sandbox, { chromium }) {
    Object.assign(sandbox.env, {
      CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
      CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
      CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY: "1",
    });
    const args = [scriptOf(PACKAGE, PACKAGE), ...FLAGS, `--executable-path=${chromium}`];
    return { command: process.execPath, args };
  },
  steps: (agent) => ({
    navigate: async (url) => (await agent.call("navigate_page", { url })).text,
    snapshot: async () => (await agent.call("take_snapshot")).text,
    fill: (uid, value) => agent.call("fill", { uid, value }),
    async clickAndSee(uid) {
      // `includeSnapshot` would save a call, at twice the characters or more. Characters are where
      // this tool can be the best: its actions wait too long for it to be the quickest either way.
      await agent.call("click", { uid });
      const read = { function: "() => document.body.innerText", waitForStableDom: false };
      return (await agent.call("evaluate_script", read)).text;
    },
    async sendFormAndSee(fields, uid) {
      await agent.call("fill_form", {
        elements: fields.map(({ ref, value }) => ({ uid: ref, value })),
      });
      return (await agent.call("click", { uid, includeSnapshot: true })).text;
    },
    screenshot: () => agent.call("take_screenshot", { format: "jpeg", quality: 80 }),
  }),
};
