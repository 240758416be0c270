// A TCP proxy that a test can cut, as a forwarded port is.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startCable(toPort) {
  const sockets = new Set();
  let isSilent = false;
  const server = createServer((near) => {
    if (isSilent) return near.destroy();
    const far = connect(toPort, "127.0.0.1");
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.pipe(other);
      socket.on("error", () => other.destroy()).on("close", () => sockets.delete(socket));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    /** For a browser, so that it reaches that port through the cable. */
    flag: `--host-resolver-rules=MAP 127.0.0.1:${toPort} 127.0.0.1:${server.address().port}`,
    cut,
    /** The connections that it has stay open and carry nothing. New ones work after `job`. */
    async silence(job) {
      isSilent = true;
      for (const socket of sockets) socket.unpipe().pause();
      await job();
      isSilent = false;
    },
    close() {
      cut();
      server.close();
    },
  };
}
