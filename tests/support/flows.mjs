// Records flows, and runs them and their Playwright tests, in a folder of their own.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { BINARY } from "./rig.mjs";

export class Project {
  folder = mkdtempSync(join(tmpdir(), "pilotfish-flows-"));

  constructor(t, home) {
    this.home = home;
    t.after(() => rmSync(this.folder, { recursive: true }));
  }

  read = (name) => readFileSync(resolve(this.folder, name), "utf8");
  write = (name, content) => writeFileSync(join(this.folder, name), content);
  cli = (...words) => this.home.run(words, { cwd: this.folder });

  /** The text of a call that must succeed. */
  async do(...words) {
    const { status, text } = await this.cli(...words);
    if (process.env.TEST_VERBOSE) console.log(`$ ${words.join(" ")}\n${text}`);
    assert.equal(status, 0, `${words.join(" ")}\n${text}`);
    return text;
  }

  /** Exports a flow, and has Playwright run it with these inputs. */
  async playwright(flow, inputs = {}) {
    await this.do("flow", "export", flow, "--playwright");
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
    const args = ["--disable-background-networking", "--disable-component-update"];
    const use = { launchOptions: { executablePath: executablePath.trim(), args } };
    this.write(
      "playwright.config.js",
      `export default ${JSON.stringify({ use, timeout: 90_000 })}`,
    );
    rmSync(join(this.folder, "node_modules"), { force: true });
    symlinkSync(resolve("node_modules"), join(this.folder, "node_modules"));
    const named = Object.entries(inputs).map(([name, value]) => [
      `PILOTFISH_INPUT_${name.toUpperCase()}`,
      value,
    ]);
    const options = { cwd: this.folder, env: { ...process.env, ...Object.fromEntries(named) } };
    const words = ["test", flow.replace(".yaml", ".spec.js"), "--reporter=line"];
    return new Promise((done) =>
      execFile(resolve("node_modules/.bin/playwright"), words, options, (error, text, errors) =>
        done({ hasPassed: !error, text: text + errors }),
      ),
    );
  }
}

/** The demo's shop. Returns its address. */
export async function startShop(t, home) {
  const shop = spawn(BINARY, ["demo", "--serve"], { env: home.env });
  t.after(() => shop.kill());
  return /http\S+/.exec(await once(shop.stdout, "data"))[0];
}
