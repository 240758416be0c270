// PDFs, in a tab or a frame.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertShows, fenced, MODE, useRig } from "../support/rig.mjs";

const rig = await useRig();

async function printed(html) {
  await rig.open(html);
  return Buffer.from((await rig.http("pdf")).data.data, "base64");
}
const serve = (path, bytes) =>
  rig.site.route(path, (_request, response) =>
    response.writeHead(200, { "content-type": "application/pdf" }).end(bytes),
  );

const INVOICE = await printed(
  '<meta charset=utf-8><h1>Invoice 42</h1><p style="break-before: page">Total due: 17 € for Zoë</p>',
);
const TEXT = "[page 1 of 2]\nInvoice 42\n\n[page 2 of 2]\nTotal due: 17 € for Zoë";

test("a PDF in a tab is announced, read page by page, searched and saved as it is", async () => {
  assertShows(await rig.do("navigate", { url: serve("/invoice", INVOICE) }), "document: a PDF");
  assert.equal(fenced(await rig.do("read_page")), TEXT);
  assertShows(await rig.do("find", { text: "total due" }), 'page 2 of the PDF: "Total due: 17');
  assert.deepEqual(readFileSync((await rig.http("pdf")).data.path), INVOICE);
});

test("so is one in a frame, and one that the page has made", async () => {
  const url = serve("/framed", INVOICE);
  for (const html of [
    `<iframe src="${url.replace("localhost", "127.0.0.1")}"></iframe>`,
    `<iframe></iframe><script>fetch("${url}").then((response) => response.blob()).then((blob) => document.querySelector("iframe").src = URL.createObjectURL(blob))</script>`,
  ]) {
    await rig.open(html);
    assert.equal(fenced(await rig.do("read_page", { selector: "iframe" })), TEXT);
    assertShows(await rig.do("find", { text: "Zoë" }), "page 2 of the PDF");
  }
});

test("the answer to a form is read without sending it again, unless the browser is the user's", async () => {
  // Padding after the end makes a file of several parts.
  const large = Buffer.concat([
    INVOICE,
    Buffer.alloc(17_000_000, "\n"),
    INVOICE.subarray(INVOICE.lastIndexOf("startxref")),
  ]);
  await rig.open(
    `<form method=post action="${serve("/statement", large)}"><button>Get</button></form>`,
  );
  await rig.do("click", { selector: "button" });
  if (MODE === "extension") {
    assertShows(await rig.fails("bad_file", "read_page"), "the answer to a form");
  } else {
    assert.equal(fenced(await rig.do("read_page")), TEXT);
    assert.ok(readFileSync((await rig.http("pdf")).data.path).equals(large));
  }
  assert.equal(rig.site.requests.filter(({ path }) => path === "/statement").length, 1);
});

test("kerning and fonts of one width put no spaces into a PDF's words", async () => {
  const words = "The rent is due monthly. To leave, give three months' notice: 1,100,234.";
  const fonts = ["serif", "sans-serif", "monospace"];
  const terms = await printed(
    fonts.map((font) => `<p style="font-family: ${font}">${words}`).join(""),
  );
  await rig.do("navigate", { url: serve("/terms", terms) });
  assert.deepEqual(
    fenced(await rig.do("read_page"))
      .split("\n")
      .slice(1),
    [words, words, words],
  );
});

test("one that is scanned or damaged says so", async () => {
  const cases = [
    [await printed('<svg><circle r="50"/></svg>'), "probably scanned"],
    [INVOICE.subarray(0, 200), "damaged"],
  ];
  for (const [at, [bytes, words]] of cases.entries()) {
    await rig.do("navigate", { url: serve(`/odd-${at}`, bytes) });
    assertShows(await rig.fails("bad_file", "read_page"), words);
  }
});
