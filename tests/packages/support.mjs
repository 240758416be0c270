// A machine as a user has it, with no Rust and an empty home, and the packages in dist/.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DIST, IS_WINDOWS, python } from "../../packaging/tools.mjs";

export const LIMIT = { timeout: 600_000 };

/** The one file in dist/ whose name fits. */
export function packaged(pattern) {
  const found = readdirSync(DIST, { recursive: true }).filter((name) => pattern.test(name));
  assert.equal(found.length, 1, `${pattern} in dist/: ${found}`);
  return join(DIST, found[0]);
}

/** It keeps no file's mode. */
export function unzip(file, folder) {
  python("-m", "zipfile", "--extract", file, folder);
  return folder;
}

export async function serve(test, handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export class Machine {
  // With a space, as many users' folders have.
  folder = mkdtempSync(join(tmpdir(), "pilotfish install-"));

  constructor(test) {
    const home = this.path("home");
    mkdirSync(home);
    const outside = Object.entries(process.env).filter(
      ([name]) => !/^(PATH$|PILOTFISH_|CARGO|RUST|XDG_|NPM_|PIP_|UV_|NODE_TEST)/i.test(name),
    );
    this.env = {
      ...Object.fromEntries(outside),
      PATH: pathWithoutRust(this.folder),
      // Chrome on macOS wants the real home's keychain.
      ...(process.platform === "linux" && { HOME: home }),
      npm_config_cache: join(home, "npm"),
      npm_config_update_notifier: "false",
      UV_CACHE_DIR: join(home, "uv"),
      PILOTFISH_HOME: join(home, "pilotfish"),
      PILOTFISH_PORT: "0",
    };
    test.after(() => rmSync(this.folder, { recursive: true, maxRetries: 10 }));
  }

  path(...parts) {
    return join(this.folder, ...parts);
  }

  /** Returns the output. A failure throws, with `code`, `stdout` and `stderr`. */
  async run(program, ...words) {
    // On Windows, npm's commands are batch files.
    const shell = IS_WINDOWS && /^np[mx]$|\.cmd$/.test(program);
    const quote = (word) => (shell && !/^\w+$/.test(word) ? `"${word}"` : word);
    const options = { cwd: this.folder, env: this.env, shell };
    return (await promisify(execFile)(quote(program), words.map(quote), options)).stdout;
  }

  /** `command` is the words that stand for `pilotfish`. */
  async checkDemo(...command) {
    assert.match(await this.run(...command, "demo"), /The order went through/);
  }

  /** Starts a server from a client's entry, and has it click a button that tells our site. */
  async checkMcp(test, { command, args, env }) {
    const requests = [];
    const url = await serve(test, (request, response) => {
      requests.push(`${request.method} ${request.url}`);
      response.setHeader("content-type", "text/html");
      response.end('<form method="post" action="/order"><button>Order</button></form>');
    });
    const client = new Client({ name: "check-install", version: "0" });
    const settings = { command, args, cwd: this.folder, env: { ...this.env, ...env } };
    await client.connect(new StdioClientTransport(settings));
    try {
      const call = (name, given) => client.callTool({ name, arguments: given });
      assert.match((await call("browser_navigate", { url })).content[0].text, /button "Order"/);
      await call("browser_click", { selector: "text=Order" });
      assert.ok(requests.includes("POST /order"), String(requests));
    } finally {
      await client.close();
      const stop = args.map((word) => (word === "mcp" ? "stop" : word));
      await this.run(command, ...stop);
    }
  }
}

/** Rust may share a folder with Node.js or the browser, so links to the rest stand in for that. */
function pathWithoutRust(scratch) {
  const isRust = (name) => /^(cargo|rust)/.test(name);
  const folders = process.env.PATH.split(delimiter).flatMap((folder) => {
    if (!existsSync(join(folder, IS_WINDOWS ? "rustc.exe" : "rustc"))) return [folder];
    // Few users may make links on Windows, where Rust has a folder of its own.
    if (IS_WINDOWS) return [];
    const links = mkdtempSync(join(scratch, "path-"));
    for (const name of readdirSync(folder).filter((each) => !isRust(each))) {
      symlinkSync(join(folder, name), join(links, name));
    }
    return [links];
  });
  return folders.join(delimiter);
}
