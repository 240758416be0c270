// Stands in for an older browser's program. It starts Chromium, and takes out of the DevTools
// protocol what that version did not have. Its first argument is the major version.

import { spawn } from "node:child_process";
import { Socket } from "node:net";

const [version, ...flags] = process.argv.slice(2);
const isBefore = (introduced) => Number(version) < introduced;

const browser = spawn("chromium", flags, {
  stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"],
});
browser.on("exit", (status) => process.exit(status ?? 1));

/** `edit` may change a message, and returns whether it is passed on. */
function lead(from, to, edit) {
  let unread = "";
  from.setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((each) => JSON.parse(each)))
      if (edit(message)) to.write(`${JSON.stringify(message)}\0`);
  });
  from.on("end", () => to.end());
  for (const socket of [from, to]) socket.on("error", () => to.destroy());
}

lead(new Socket({ fd: 3, writable: false }), browser.stdio[3], ({ params }) => {
  if (isBefore(146)) delete params?.enableInIncognito;
  return true;
});
lead(browser.stdio[4], new Socket({ fd: 4, readable: false }), ({ method, result }) => {
  if (result?.product) result.product = `Chrome/${version}.0.0.0`;
  return !(isBefore(134) && method === "Page.frameStartedNavigating");
});
