// The MCP client of every tool, and the only place where its calls are timed and counted.

import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/**
 * @typedef {{command: string, args: string[]}} Server
 * @typedef {{text: string, images: Buffer[]}} Reply
 * @typedef {{ms: number, characters: number, calls: number}} Cost
 * @typedef {import("@modelcontextprotocol/sdk/types.js").CallToolResult} CallToolResult
 */

/** Stands for the model's turn. It precedes each call and is not counted. */
export const PAUSE_MS = 250;

const CALL_LIMIT_MS = 120_000;
const LONGEST_LOGGED_REPLY = 10_000;

export class Agent {
  #client = new Client({ name: "bench", version: "0" });
  /** @type {Cost} */
  #spent = { ms: 0, characters: 0, calls: 0 };
  #hasCalled = false;
  #label;
  #isVerbose;
  pauseMs = PAUSE_MS;

  /** @param {string} label @param {boolean} isVerbose */
  constructor(label, isVerbose) {
    this.#label = label;
    this.#isVerbose = isVerbose;
  }

  /** Starts the server. @param {Server} server @param {import("./sandbox.mjs").Sandbox} sandbox */
  async connect(server, sandbox) {
    const transport = new StdioClientTransport({
      ...server,
      ...sandbox.admit(server.command),
      stderr: this.#isVerbose ? "inherit" : "ignore",
    });
    const started = performance.now();
    await this.#client.connect(transport);
    const ms = performance.now() - started;
    this.#spent.ms += ms;
    this.log("initialize", ms, "");
  }

  /**
   * Characters are those of the text blocks. A structured copy of them is not held against a tool.
   * @param {string} name @param {Record<string, unknown>} [args] @returns {Promise<Reply>}
   */
  async call(name, args = {}) {
    // A pause before the first call would let a tool start its browser off the clock.
    if (this.#hasCalled) await sleep(this.pauseMs);
    this.#hasCalled = true;

    const started = performance.now();
    const { content, isError } = /** @type {CallToolResult} */ (
      await this.#client.callTool({ name, arguments: args }, undefined, { timeout: CALL_LIMIT_MS })
    );
    const ms = performance.now() - started;

    const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    const images = content.flatMap((block) =>
      block.type === "image" ? [Buffer.from(block.data, "base64")] : [],
    );
    this.#spent.ms += ms;
    this.#spent.characters += text.length;
    this.#spent.calls += 1;
    this.log(`${name} ${JSON.stringify(args)}`, ms, text);
    if (isError) throw new Error(`${name} failed: ${text}`);
    return { text, images };
  }

  close() {
    return this.#client.close();
  }

  /** What the calls of a job cost. @param {() => Promise<unknown>} job @returns {Promise<Cost>} */
  async measure(job) {
    this.#spent = { ms: 0, characters: 0, calls: 0 };
    await job();
    return { ...this.#spent };
  }

  /** The parts of the tool list that a client passes to its model. */
  async listTools() {
    const listed = [];
    /** @type {string | undefined} */
    let cursor;
    do {
      const page = await this.#client.listTools({ cursor });
      listed.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return listed.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  }

  /** Prints a line if the run is verbose. @param {string} line */
  note(line) {
    if (this.#isVerbose) console.error(`[${this.#label}] ${line}`);
  }

  /**
   * Prints a call if the run is verbose.
   * @param {string} call @param {number} ms @param {string} text
   */
  log(call, ms, text) {
    if (!this.#isVerbose) return;
    this.note(`${call}: ${ms.toFixed(1)} ms, ${text.length} characters`);
    const cut = text.length > LONGEST_LOGGED_REPLY ? "…" : "";
    if (text) console.error((text.slice(0, LONGEST_LOGGED_REPLY) + cut).replace(/^/gm, "    "));
  }
}
