// The tools under test. Each takes its cheapest way to an outcome, under three rules:
//
// - It acts through its own click and fill commands, on refs that it was shown.
// - It sees a page as a tree with refs, since an agent looks at a page in order to act on it. It
//   cuts no tree at a depth: a level too few hides the content, and only looking tells how many.
// - It does not know beforehand where an action will change the page, or to what. So it may read
//   the page's bare text to learn that, but not one element, and it may not wait for the words.

import { agentBrowser } from "./agent-browser.mjs";
import { chromeDevtools } from "./chrome-devtools.mjs";
import { extension, managed } from "./pilotfish.mjs";
import { playwright } from "./playwright.mjs";

/**
 * @typedef {import("../sandbox.mjs").Sandbox} Sandbox
 * @typedef {"controls" | "content"} Need What the agent has to see of a page.
 */

/**
 * Where a step returns text, it is what the agent was shown.
 * @typedef {object} Steps
 * @property {(url: string) => Promise<string>} navigate
 * @property {(need: Need) => Promise<string>} snapshot
 * @property {(ref: string, text: string) => Promise<unknown>} fill
 * @property {(ref: string) => Promise<string>} clickAndSee
 * @property {(url: string) => Promise<string>} [openAndSee] Where a batch can do both.
 * @property {(fields: {ref: string, label: string, value: string}[], button: string) =>
 *   Promise<string>} sendFormAndSee In as few calls as the tool allows.
 * @property {() => Promise<import("../agent.mjs").Reply>} screenshot
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} title
 * @property {string} [package] A peer's name on npm.
 * @property {boolean} [showsNewPage] Whether a navigation's reply has the page in it.
 * @property {boolean} [usesRunningBrowser]
 * @property {string[]} [batchFlags] What makes its server list a batch tool.
 * @property {RegExp} refPattern Captures the ref on a line of a snapshot.
 * @property {(sandbox: Sandbox, setup: import("../main.mjs").Setup) =>
 *   Promise<import("../agent.mjs").Server>} prepare Is not timed.
 * @property {(sandbox: Sandbox) => Promise<unknown>} [afterStart] Is not timed.
 * @property {(agent: import("../agent.mjs").Agent) => Steps} steps
 */

/** @type {Tool[]} */
export const TOOLS = [managed, extension, playwright, chromeDevtools, agentBrowser];

/** @param {Tool} tool */
export const isPeer = (tool) => tool.package !== undefined;
