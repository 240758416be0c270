// One agent at work with one tool: the steps that the parts share, each with its check.

import { Agent } from "./agent.mjs";
import { expectShown, refOf } from "./checks.mjs";
import { BASKET_BUTTON, basketText, PRODUCT_NAME } from "./pages.mjs";

/**
 * @typedef {import("./main.mjs").Setup} Setup
 * @typedef {import("./sandbox.mjs").Sandbox} Sandbox
 * @typedef {import("./tools/index.mjs").Tool} Tool
 */

export class Visitor {
  /** @type {string | undefined} */
  url;
  #basketButton = "";
  #clicks = 0;
  /** @type {import("./agent.mjs").Server | undefined} */
  #server;
  #setup;

  /** @param {Tool} tool @param {Sandbox} sandbox @param {Setup} setup @param {string} [label] */
  constructor(tool, sandbox, setup, label = tool.name) {
    this.tool = tool;
    this.sandbox = sandbox;
    this.#setup = setup;
    this.site = setup.site;
    this.agent = new Agent(label, setup.verbose);
    this.steps = tool.steps(this.agent);
  }

  /**
   * Starts the server and loads a first page, whose title shows that it is there.
   * @param {import("./agent.mjs").Server} server
   */
  start(server) {
    this.#server = server;
    return this.agent.measure(async () => {
      await this.agent.connect(server, this.sandbox);
      expectShown(await this.steps.navigate(this.site.product), PRODUCT_NAME);
    });
  }

  /**
   * Runs a job as a client that is shown the tool's form and batch tools. Where its default list
   * lacks them, that is a second client of the same browser.
   * @template Result
   * @param {(visitor: Visitor) => Promise<Result>} job
   */
  async withBatchTools(job) {
    const [flags, server] = [this.tool.batchFlags, this.#server];
    if (!flags || !server) return job(this);
    const second = new Visitor(this.tool, this.sandbox, this.#setup);
    await second.start({ ...server, args: [...server.args, ...flags] });
    this.url = undefined;
    return job(second).finally(() => second.agent.close());
  }

  /**
   * Goes to a page and returns the view of it, with refs.
   * @param {string} url @param {import("./tools/index.mjs").Need} need
   */
  async open(url, need) {
    this.url = undefined;
    const reply = await this.steps.navigate(url);
    const view = this.tool.showsNewPage ? reply : await this.steps.snapshot(need);
    this.url = url;
    return view;
  }

  /** Opens a page that has a basket. @param {string} url */
  async openShop(url) {
    const view = await this.open(url, "controls");
    this.#basketButton = refOf(this.tool, view, "button", BASKET_BUTTON);
    this.#clicks = 0;
  }

  /** Each click has an outcome of its own, so a stale view cannot pass. */
  addToBasket() {
    return this.agent.measure(async () => {
      const shown = await this.steps.clickAndSee(this.#basketButton);
      expectShown(shown, basketText(++this.#clicks));
    });
  }
}
