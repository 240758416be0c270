// Follows a page of the manual as its reader would: at a terminal, on an empty home.
//
// A `console` block is a transcript. A line that starts with "$ " is run, and must print the lines
// below it, in which "…" stands for any text. It must fail exactly if they show a failure.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { BINARY, processesUnder, until } from "./rig.mjs";

const PORT = ":23180";
const SERVE = "pilotfish demo --serve";
const FAILURE = /^error \w+: |^FAILED /m;

function commandsIn(markdown) {
  const blocks = [...markdown.matchAll(/^```console\n(.*?)^```$/gms)];
  return blocks
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((entry) => {
      const [, command, output] = /^(.*?[^\\])\n(.*)$/s.exec(entry);
      return { command, output: output.trimEnd() };
    });
}

function fits(shown, printed) {
  const parts = shown.split("…").map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  // Only an ellipsis on a line of its own reaches over lines.
  const pattern = parts.join("…").replace(/^…$/gm, "[^]*").replaceAll("…", ".*");
  return new RegExp(`^${pattern}$`).test(printed);
}

/** One command in a terminal of its own. */
class Terminal {
  #printed = "";
  #process;

  constructor(command, options) {
    this.#process = spawn("script", ["-qec", command, "/dev/null"], options);
    this.#process.stdout.setEncoding("utf8").on("data", (text) => (this.#printed += text));
    this.ended = once(this.#process, "close").then(([status]) => status);
  }

  get text() {
    return this.#printed.replace(/ *\r+\n/g, "\n").trimEnd();
  }

  async shows(words) {
    const isThere = () => this.text.includes(words);
    await until(() => isThere() || this.#process.stdout.closed);
    assert.ok(isThere(), `no ${words} in:\n${this.text}`);
  }

  async answer(prompt, line) {
    await this.shows(prompt);
    this.#process.stdin.write(`${line}\n`);
  }

  /** A terminal echoes what arrives before the program has turned that off. */
  async answerUnseen(prompt, line) {
    await this.answer(prompt, line);
    await this.ended;
    this.#printed = this.#printed.replace(`${line}\r\n`, "");
  }

  pressCtrlC() {
    if (this.#process.exitCode === null) this.#process.stdin.write("\x03");
    return this.ended;
  }
}

export class Reader {
  #root = realpathSync(mkdtempSync(join(tmpdir(), "pilotfish-reader-")));
  #port = PORT;
  #options;
  /** The terminal in which the shop runs. */
  shop;

  constructor(test) {
    const [bin, home, work] = ["bin", "home", "work"].map((name) => join(this.#root, name));
    for (const folder of [bin, home, work]) mkdirSync(folder);
    symlinkSync(BINARY, join(bin, "pilotfish"));
    writeFileSync(join(this.#root, "opened"), "");
    const opener = `#!/bin/sh\necho "$1" > "$(dirname "$0")/../opened"\n`;
    writeFileSync(join(bin, "open-page"), opener, { mode: 0o755 });
    const env = {
      HOME: home,
      PATH: `${bin}:${process.env.PATH}`,
      SHELL: "/bin/sh",
      BROWSER: "open-page",
      // It draws no spinner.
      TERM: "dumb",
      PILOTFISH_PORT: "0",
    };
    this.#options = { cwd: work, env };
    test.after(() => this.#remove());
  }

  /** A file in the folder where the commands run. */
  read(name) {
    return readFileSync(join(this.#options.cwd, name), "utf8");
  }

  list(folder) {
    return readdirSync(join(this.#options.cwd, folder));
  }

  /** What a command prints that is on no page. */
  async type(command) {
    const terminal = new Terminal(command, this.#options);
    await terminal.ended;
    return terminal.text;
  }

  /** The address that Pilotfish has opened in the reader's browser. */
  async openedPage() {
    await until(() => this.read("../opened").endsWith("\n"));
    return this.read("../opened").trim();
  }

  /** The lines that the shop has printed for orders and sign-ins, after which it is ended. */
  async shopsLog() {
    await this.shop.pressCtrlC();
    return this.shop.text.match(/^(order|signed in): .*/gm) ?? [];
  }

  /**
   * `steps` has what the page's prose asks of the reader, under a part of the command that it
   * belongs to. `before` precedes the command; `during` and `after` get its terminal.
   */
  async follow(page, steps = {}) {
    const unused = new Map(Object.entries(steps));
    for (const { command, output } of commandsIn(readFileSync(page, "utf8"))) {
      const [words, step] = [...unused].find(([part]) => command.includes(part)) ?? [];
      unused.delete(words);
      if (command === SERVE) await this.#serve(page, output);
      else await this.#run(page, command, output, step);
    }
    assert.deepEqual([...unused.keys()], [], `${page} lacks these commands`);
  }

  /** Several readers run at once, and only the first gets the manual's port. */
  async #serve(page, output) {
    this.shop = new Terminal(SERVE, this.#options);
    await this.shop.shows("Ctrl+C");
    const isMoved = /^Port 23180 is in use.*\n/m;
    if (isMoved.test(this.shop.text)) this.#port = /:\d+/.exec(this.shop.text)[0];
    this.#compare(page, SERVE, output, this.shop.text.replace(isMoved, ""));
  }

  async #run(page, command, output, { before, during, after } = {}) {
    await before?.();
    const terminal = new Terminal(command.replaceAll(PORT, this.#port), this.#options);
    try {
      await during?.(terminal);
    } catch (error) {
      await terminal.pressCtrlC();
      throw error;
    }
    const status = await terminal.ended;
    this.#compare(page, command, output, terminal.text);
    assert.equal(status !== 0, FAILURE.test(output), `${command} ended with ${status}`);
    await after?.(terminal);
  }

  #compare(page, command, output, text) {
    const printed = text.replaceAll(this.#port, PORT);
    if (process.env.TEST_VERBOSE) console.log(`$ ${command}\n${printed}`);
    const difference = `${page}\n$ ${command}\nshows:\n${output}\nbut it printed:\n${printed}`;
    assert.ok(fits(output, printed), difference);
  }

  async #remove() {
    await this.shop?.pressCtrlC();
    await promisify(execFile)(BINARY, ["stop"], this.#options);
    await until(() => processesUnder(this.#root).length === 0);
    rmSync(this.#root, { recursive: true, maxRetries: 10 });
  }
}
