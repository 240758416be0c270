// A web server that a test fills with its own pages.

import { once } from "node:events";
import { createServer } from "node:http";

export async function startSite() {
  const routes = new Map();
  const requests = [];
  let lastPage = 0;

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://site");
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ method: request.method, path: url.pathname, query: url.search, body });
    const route = routes.get(url.pathname);
    if (typeof route === "function") return route(request, response, { url, body });
    response.writeHead(route === undefined ? 404 : 200, {
      "content-type": "text/html; charset=utf-8",
    });
    response.end(route ?? "<h1>No such page</h1>");
  });
  server.on("upgrade", (request, socket) => {
    requests.push({ method: "WEBSOCKET", path: request.url });
    socket.destroy();
  });
  server.listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();

  const site = {
    port,
    origin: `http://localhost:${port}`,
    requests,
    /** Serves HTML, or a handler, at a path. Returns its URL. */
    route(path, content) {
      routes.set(path, content);
      return site.origin + path;
    },
    page: (html) => site.route(`/page-${++lastPage}`, `<!doctype html>${html}`),
    /** The same server under another site's name, so that a frame gets its own process. */
    crossSitePage: (html) => site.page(html).replace("localhost", "127.0.0.1"),
    /** A route that answers only when the test says so. */
    gate(path) {
      const [reached, opened] = [deferred(), deferred()];
      const url = site.route(path, async (_request, response) => {
        reached.resolve();
        response.end(await opened.promise);
      });
      return { url, reached: reached.promise, open: opened.resolve };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };

  // `/slow?ms=300&text=Done&status=200` is a server that takes its time.
  site.route("/slow", (_request, response, { url }) => {
    const { ms = 0, text = "", status = 200 } = Object.fromEntries(url.searchParams);
    setTimeout(() => response.writeHead(Number(status)).end(text), Number(ms));
  });
  site.route("/never", () => {});
  site.route("/favicon.ico", "");
  return site;
}

function deferred() {
  let resolve;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

/** A loopback port on which nothing listens. */
export async function closedPort() {
  const site = await startSite();
  site.close();
  return site.port;
}
