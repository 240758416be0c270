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
  // For sizing the window, and for using the transcript page.
  "--remote-debugging-pipe",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/**
 * It runs until the sandbox is removed. Returns the way to call its one tab, or another target.
 * @param {import("./sandbox.mjs").Sandbox} sandbox
 * @param {string} chromium @param {string} [extension] Its folder.
 * @param {string[]} [flags]
 */
export async function startUserBrowser(sandbox, chromium, extension, flags = []) {
  const profile = `--user-data-dir=${join(sandbox.folder, "user-profile")}`;
  const browser = spawn(
    chromium,
    [
      ...FLAGS,
      ...flags,
      profile,
      ...(extension ? [`--load-extension=${extension}`] : []),
      "about:blank",
    ],
    { ...sandbox.admit(chromium), stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
  );
  const call = connect(browser);
  const { targetInfos } = await call("Target.getTargets", { filter: [{ type: "page" }] });
  const { targetId } = targetInfos[0];
  const { windowId } = await call("Browser.getWindowForTarget", { targetId });
  await call("Browser.setContentsSize", { windowId, ...VIEWPORT });
  /** @type {Promise<{sessionId: string}> | undefined} */
  let attached;
  return async (/** @type {string} */ method, params = {}, sessionId = "") => {
    if (sessionId) return call(method, params, sessionId);
    attached ??= call("Target.attachToTarget", { targetId, flatten: true });
    return call(method, params, (await attached).sessionId);
  };
}

/**
 * DevTools calls, one at a time.
 * @param {import("node:child_process").ChildProcess} browser
 */
function connect(browser) {
  const [input, output] = /** @type {import("node:stream").Duplex[]} */ (browser.stdio.slice(3));
  // The pipes break when the browser is killed.
  for (const pipe of [input, output]) pipe.on("error", () => {});
  const chunks = output.setEncoding("utf8")[Symbol.asyncIterator]();

  let unread = "";
  const nextReply = async () => {
    for (;;) {
      while (!unread.includes("\0")) {
        const { value, done } = await chunks.next();
        if (done) throw new Error("The user's browser ended.");
        unread += value;
      }
      const end = unread.indexOf("\0");
      const message = JSON.parse(unread.slice(0, end));
      unread = unread.slice(end + 1);
      if (message.id) return message;
    }
  };

  /** @param {string} method @param {object} params @param {string} [sessionId] */
  return async (method, params, sessionId) => {
    input.write(`${JSON.stringify({ id: 1, method, params, sessionId })}\0`);
    const { result, error } = await nextReply();
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  };
}
