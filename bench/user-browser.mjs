// The user's browser, for extension mode. That of the tests would bring their runner, their time
// limit and a second extension with it.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { VIEWPORT } from "./pages.mjs";

/** None makes the browser faster to drive: a user's browser has no such flags. */
const FLAGS = [
  "--headless",
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-features=WebUIOmniboxAimPopup,WebUIOmniboxPopup",
  // No scroll bar, banner or small screen may take from the viewport.
  "--hide-scrollbars",
  "--silent-debugger-extension-api",
  "--test-type",
  "--screen-info={1920x1080}",
  // Only for sizing the window.
  "--remote-debugging-pipe",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/**
 * It runs until the sandbox is removed.
 * @param {import("./sandbox.mjs").Sandbox} sandbox
 * @param {string} chromium @param {string} extension Its folder.
 */
export async function startUserBrowser(sandbox, chromium, extension) {
  const profile = `--user-data-dir=${join(sandbox.folder, "user-profile")}`;
  const browser = spawn(
    chromium,
    [...FLAGS, profile, `--load-extension=${extension}`, "about:blank"],
    { ...sandbox.admit(chromium), stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
  );
  const call = connect(browser);
  const { targetInfos } = await call("Target.getTargets", { filter: [{ type: "page" }] });
  const { targetId } = targetInfos[0];
  const { windowId } = await call("Browser.getWindowForTarget", { targetId });
  await call("Browser.setContentsSize", { windowId, ...VIEWPORT });
}

/**
 * DevTools calls, one at a time. No domain is enabled, so each message is the last call's reply.
 * @param {import("node:child_process").ChildProcess} browser
 */
function connect(browser) {
  const [input, output] = /** @type {import("node:stream").Duplex[]} */ (browser.stdio.slice(3));
  // The pipes break when the browser is killed.
  for (const pipe of [input, output]) pipe.on("error", () => {});
  const chunks = output.setEncoding("utf8")[Symbol.asyncIterator]();

  /** @param {string} method @param {object} params */
  return async (method, params) => {
    input.write(`${JSON.stringify({ id: 1, method, params })}\0`);
    let message = "";
    while (!message.endsWith("\0")) {
      const { value, done } = await chunks.next();
      if (done) throw new Error("The user's browser ended.");
      message += value;
    }
    const { result, error } = JSON.parse(message.slice(0, -1));
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  };
}
