import { chmodSync } from "node:fs";
import { join } from "node:path";
import { VIEWPORT } from "../pages.mjs";
import { PACKAGES } from "../programs.mjs";

const PACKAGE = "agent-browser";

/** Its npm command is a Node.js wrapper around this, which would cost it time and memory. */
const BINARY = join(PACKAGES, PACKAGE, `bin/agent-browser-linux-${process.arch}`);

/** Makes an action reply "✓ Done", in place of over 400 characters of JSON. */
const PLAIN_REPLY = { extraArgs: ["--json", "false"] };

/** @type {import("./index.mjs").Tool} */
export const agentBrowser = {
  name: "agent-browser",
  title: "agent-browser",
  package: PACKAGE,
  batchFlags: ["--tools", "core,debug"],
  refPattern: /ref=(e\d+)/,
  async prepare(sandbox, { chromium }) {
    // Its install script, which is not run, would do this.
    chmodSync(BINARY, 0o755);
    Object.assign(sandbox.env, {
      AGENT_BROWSER_EXECUTABLE_PATH: chromium,
      // It has no telemetry, but would ask the web whether the browser is out of date.
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
      // Spares it looking for tools in the page.
      AGENT_BROWSER_NO_WEBMCP: "1",
    });
    return { command: BINARY, args: ["mcp"] };
  },
  // No option sets the viewport, and the default tools do not include this command.
  afterStart: (sandbox) =>
    sandbox.run(BINARY, "set", "viewport", String(VIEWPORT.width), String(VIEWPORT.height)),
  steps: (agent) => ({
    navigate: async (url) => (await agent.call("agent_browser_open", { url })).text,
    async snapshot(need) {
      // Its default lists only controls and headings, which is enough for filling in a form.
      const options = need === "controls" ? {} : { interactive: false, compact: true };
      return (await agent.call("agent_browser_snapshot", options)).text;
    },
    fill: (ref, text) =>
      agent.call("agent_browser_fill", { selector: `@${ref}`, text, ...PLAIN_REPLY }),
    async clickAndSee(ref) {
      await agent.call("agent_browser_click", { selector: `@${ref}`, ...PLAIN_REPLY });
      // The page's text is shorter than a snapshot, and than a `delta` one, which comes as JSON.
      return (await agent.call("agent_browser_get_text", { selector: "body" })).text;
    },
    openAndSee: (url) => batch(agent, ["open", url], ["snapshot", "-i"]),
    // Within one call the page gets no pause, so it has to be waited for.
    sendFormAndSee: (fields, button) =>
      batch(
        agent,
        ...fields.map(({ ref, value }) => ["fill", `@${ref}`, value]),
        ["click", `@${button}`],
        ["wait", "--load", "networkidle"],
        ["get", "text", "body"],
      ),
    screenshot: () => agent.call("agent_browser_screenshot", { format: "jpeg", quality: 80 }),
  }),
};

/** @param {import("../agent.mjs").Agent} agent @param {string[][]} commands */
async function batch(agent, ...commands) {
  return (await agent.call("agent_browser_batch", { commands, bail: true, ...PLAIN_REPLY })).text;
}
