// Usage: node scripts/compare-names.mjs URL...
// Prints how far the roles and names in a snapshot agree with Chromium's accessibility tree.

import { compareControls } from "../tests/support/accessibility.mjs";
import { Home } from "../tests/support/rig.mjs";
import { install, UserBrowser } from "../tests/support/user-browser.mjs";

const home = new Home();
const browser = await new UserBrowser(await install(home)).start();
try {
  const agent = await home.mcp("--browser", "extension", "--vision", "off");
  for (const url of process.argv.slice(2)) {
    await agent.do("navigate", { url });
    const { compared, differing, unlisted } = await compareControls(browser, agent);
    console.log(
      `${url}: ${differing.length} of ${compared.length} differ, ${unlisted.length} are not in the snapshot`,
    );
    for (const control of [...differing, ...unlisted]) console.log(`  ${JSON.stringify(control)}`);
  }
} finally {
  await home.remove();
  await browser.remove();
}
