import { VIEWPORT } from "../pages.mjs";
import { scriptOf } from "../programs.mjs";

const PACKAGE = "@playwright/mcp";

const FLAGS = [
  "--headless",
  `--viewport-size=${VIEWPORT.width}x${VIEWPORT.height}`,
  // A profile in memory needs no writing.
  "--isolated",
  // By default each action waits 500 ms. The pause between calls gives the page its time for free.
  "--timeout-settle=0",
  // By default each action takes a snapshot and saves it to a file, which the agent must then read.
  "--snapshot-mode=none",
  // Leaves the equivalent Playwright code out of each reply.
  "--codegen=none",
  // Spares it looking for tools in the page.
  "--no-webmcp",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** @type {import("./index.mjs").Tool} */
export const playwright = {
  name: "playwright",
  title: "Playwright MCP",
  package: PACKAGE,
  refPattern: /\[ref=(\w+)\]/,
  prepare: async (_sandbox, { chromium }) => ({
    command: process.execPath,
    args: [scriptOf(PACKAGE, "playwright-mcp"), ...FLAGS, `--executable-path=${chromium}`],
  }),
  steps: (agent) => ({
    navigate: async (url) => (await agent.call("browser_navigate", { url })).text,
    snapshot: async () => (await agent.call("browser_snapshot")).text,
    fill: (target, text) => agent.call("browser_type", { target, text }),
    async clickAndSee(target) {
      await agent.call("browser_click", { target });
      // The page's text is both quicker and shorter than a snapshot.
      const read = { function: "() => document.body.innerText" };
      return (await agent.call("browser_evaluate", read)).text;
    },
    async sendFormAndSee(given, button) {
      const fields = given.map(({ ref, label, value }) => ({
        target: ref,
        name: label,
        type: "textbox",
        value,
      }));
      await agent.call("browser_fill_form", { fields });
      return this.clickAndSee(button);
    },
    screenshot: () => agent.call("browser_take_screenshot", { type: "jpeg" }),
  }),
};
