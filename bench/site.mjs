// Serves the benchmark's pages on loopback.

import { setTimeout as sleep } from "node:timers/promises";
import { startSite } from "../tests/support/site.mjs";
import { confirmation, FORM_FIELDS, formPage, PRODUCT_PAGE } from "./pages.mjs";
import { serveRustDocs } from "./rust-docs.mjs";

/**
 * @typedef {Awaited<ReturnType<typeof serveSite>>} Site
 * @typedef {{url: string, reached: Promise<unknown>, open: (html: string) => void}} Gate
 */

const SUBMIT_MS = 50;

export async function serveSite() {
  const site = await startSite();
  const action = site.route("/catalogue-requests", answerForm);
  /** @type {ReturnType<typeof serveRustDocs> | undefined} */
  let docs;
  return {
    product: site.page(PRODUCT_PAGE),
    form: site.page(formPage(action)),
    /** Served on first use, since only two rows need the documentation installed. */
    async vec() {
      docs ??= serveRustDocs();
      return `${(await docs).origin}/std/vec/struct.Vec.html`;
    },
    page: site.page,
    route: site.route,
    gate: /** @type {(path: string) => Gate} */ (/** @type {unknown} */ (site.gate)),
    async close() {
      site.close();
      (await docs?.catch(() => undefined))?.close();
    },
  };
}

/**
 * @param {unknown} _request @param {import("node:http").ServerResponse} response
 * @param {{body: string}} posted
 */
async function answerForm(_request, response, { body }) {
  const form = new URLSearchParams(body);
  await sleep(SUBMIT_MS);
  response.end(confirmation(FORM_FIELDS.map(({ name }) => form.get(name) ?? "")));
}
