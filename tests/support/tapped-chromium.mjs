// Stands in for a managed browser's program. It starts Chromium, and leads the hub's DevTools pipe
// to one side of the tap and the browser's to the other.

import { spawn } from "node:child_process";
import { connect, Socket } from "node:net";

const [hubAddress, browserAddress, ...flags] = process.argv.slice(2);

const browser = spawn("chromium", flags, {
  stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"],
});
browser.on("exit", (status) => process.exit(status ?? 1));

function lead(from, address, to) {
  const tap = connect(address);
  from.pipe(tap).pipe(to);
  for (const socket of [from, tap, to]) socket.on("error", () => to.destroy());
}

lead(new Socket({ fd: 3, writable: false }), hubAddress, new Socket({ fd: 4, readable: false }));
lead(browser.stdio[4], browserAddress, browser.stdio[3]);
