// Browsers that Pilotfish did not start, and the servers that stand in front of them.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocket } from "ws";
import { until } from "./rig.mjs";
import { QUIET_FLAGS } from "./user-browser.mjs";

/** Runs a program in a home of its own, until it prints its port. */
async function startServer(program, flagsIn, portPattern) {
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-elsewhere-"));
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder };
  const child = spawn(program, flagsIn(folder), { env, detached: true });
  const ended = once(child, "close");
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  await until(() => portPattern.test(printed));
  return {
    folder,
    port: Number(portPattern.exec(printed)[1]),
    async remove() {
      process.kill(-child.pid, "SIGKILL");
      await ended;
      rmSync(folder, { recursive: true, maxRetries: 10 });
    },
  };
}

/** A Chromium with a debugging port, in which someone has this page open. */
export async function startRemoteBrowser(page) {
  const browser = await startServer(
    "chromium",
    (folder) => [
      ...QUIET_FLAGS,
      "--headless",
      "--hide-scrollbars",
      "--remote-debugging-port=0",
      `--user-data-dir=${folder}/profile`,
      page,
    ],
    /ws:\/\/127\.0\.0\.1:(\d+)\//,
  );
  const url = `http://127.0.0.1:${browser.port}`;
  const ask = async (route, method) => fetch(`${url}/json/${route}`, { method });
  const pages = async () =>
    (await (await ask("list")).json()).filter(({ type }) => type === "page");
  await until(async () => (await pages()).some((each) => each.url === page));
  const { webSocketDebuggerUrl: socketUrl } = await (await ask("version")).json();
  return {
    ...browser,
    url,
    socketUrl,
    ask,
    pages,
    async cdp(method) {
      const socket = new WebSocket(socketUrl);
      await once(socket, "open");
      socket.send(JSON.stringify({ id: 1, method }));
      const [answer] = await once(socket, "message");
      socket.terminate();
      return JSON.parse(answer).result;
    },
    urls: async () => (await pages()).map((each) => each.url).sort(),
  };
}

export function startChromeDriver() {
  return startServer("chromedriver", () => ["--port=0"], /successfully on port (\d+)/);
}

/** An authority, and the key and certificate that it gives 127.0.0.1. */
export function makeCertificate(folder) {
  const openssl = (words) =>
    execFileSync("openssl", words.split(" "), { cwd: folder, stdio: "pipe" });
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
  writeFileSync(join(folder, "names"), "subjectAltName=IP:127.0.0.1");
  openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=Authority`);
  openssl(`req ${newKey} -keyout key.pem -out request.pem -subj /CN=Gateway`);
  openssl(
    "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out cert.pem",
  );
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  return { key, cert };
}

/**
 * A server that notes each request. `answer` gives `[status, json]`, and `tunnel` the ws:// address
 * to which a WebSocket is passed on, or a status.
 */
export async function startGateway(test, { answer, tunnel, tls }) {
  const [seen, links] = [[], new Set()];
  const note = ({ method, url, headers }, more) => {
    seen.push({ method, url, headers, ...more });
    return seen.at(-1);
  };
  const serve = async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const [status, json] = await answer(note(request, { body }));
    response.writeHead(status).end(JSON.stringify(json));
  };
  const server = tls ? createSecureServer(tls, serve) : createServer(serve);
  server.on("upgrade", (request, near) => {
    near.on("error", () => {});
    const target = tunnel(note(request, { method: "WEBSOCKET" }));
    if (typeof target === "number") return near.end(`HTTP/1.1 ${target} No\r\n\r\n`);
    const { port, pathname } = new URL(target);
    const far = connect(port, "127.0.0.1").on("error", () => {});
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${pathname} HTTP/1.1\r\n${headers.join("")}\r\n`);
    const link = { near, far };
    links.add(link);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.setNoDelay(true).pipe(to);
      from.on("close", () => links.delete(link) && to.destroy());
    }
  });
  server.listen(0, "127.0.0.1");
  await once(server, "listening");
  const gateway = {
    host: `127.0.0.1:${server.address().port}`,
    seen,
    links,
    sockets: () => seen.filter(({ method }) => method === "WEBSOCKET"),
    cut() {
      for (const { near } of links) near.destroy();
    },
    /** The links stay open, and nothing more reaches the browser. */
    silence() {
      for (const { near, far } of links) near.unpipe(far).resume();
    },
  };
  test.after(() => {
    gateway.cut();
    server.closeAllConnections();
    server.close();
  });
  return gateway;
}
