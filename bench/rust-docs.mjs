// Serves the installed Rust documentation: a large real page with its scripts, styles and fonts.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { PROJECT } from "./programs.mjs";

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

export async function serveRustDocs() {
  const root = findRustDocs();
  const server = createServer(async (request, response) => {
    // Parsing resolves every `..`, so the path stays under the root.
    const { pathname } = new URL(request.url ?? "/", "http://docs");
    const file = await readFile(join(root, pathname)).catch(() => undefined);
    const type = CONTENT_TYPES[extname(pathname)] ?? "application/octet-stream";
    response.writeHead(file ? 200 : 404, { "content-type": type }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    origin: `http://localhost:${port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function findRustDocs() {
  const sysroot = execFileSync("rustc", ["--print", "sysroot"], { cwd: PROJECT, encoding: "utf8" });
  const root = join(sysroot.trim(), "share/doc/rust/html");
  if (existsSync(join(root, "std"))) return root;
  throw new Error("Rust's documentation is missing. Run `rustup component add rust-docs`.");
}
