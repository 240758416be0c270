// One home for tests of policy in every mode, with a user's browser beside it.

import { after } from "node:test";
import { Home } from "./rig.mjs";
import { startSite } from "./site.mjs";
import { install, UserBrowser } from "./user-browser.mjs";

export const MODES = ["managed", "extension", "standalone"];

export async function useGuardedHome(env) {
  const [site, home] = [await startSite(), new Home({ PILOTFISH_VISION: "off", ...env })];
  const browser = await new UserBrowser(await install(home)).start();
  after(async () => {
    site.close();
    await home.remove();
    await browser.remove();
  });
  let sessions = 0;
  /** An agent with a user behind it, in a new session that is closed when the test ends. */
  const agentFor = async (t, mode, ...flags) => {
    home.configure(`extension: {debugger: ${mode !== "standalone"}}`);
    const session = `${mode}-${++sessions}`;
    const choice = mode === "managed" ? "managed" : "extension";
    const agent = await home.mcpWithUser("--session", session, "--browser", choice, ...flags);
    t.after(() => agent.do("close"));
    return Object.assign(agent, { session });
  };
  return { site, home, browser, agentFor };
}
