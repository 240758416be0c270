// The links between the Markdown files lead somewhere.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import Slugger from "github-slugger";
import { marked } from "marked";

const isMarkdown = (name) => name.endsWith(".md");

function markdownIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (/^(\.git|node_modules|target|dist)$/.test(entry.name)) return [];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? markdownIn(path) : [path].filter(isMarkdown);
  });
}

/** A file's anchors, as GitHub makes them, and its relative links. */
function read(file) {
  const [anchors, targets, slugger] = [[], [], new Slugger()];
  const words = (token) => token.tokens?.map(words).join("") ?? token.raw.replaceAll("`", "");
  marked.walkTokens(marked.lexer(readFileSync(file, "utf8")), (token) => {
    if (token.type === "heading") anchors.push(slugger.slug(words(token)));
    if (token.type === "link" || token.type === "image") targets.push(token.href);
    if (token.type !== "html") return;
    targets.push(...Array.from(token.raw.matchAll(/\b(?:src|href)="(.*?)"/g), ([, to]) => to));
  });
  const links = targets
    .filter((target) => !/^\w+:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#").map(decodeURIComponent);
      return { target, anchor, path: path ? join(dirname(file), path) : file };
    });
  return { anchors, links };
}

const pages = new Map(markdownIn(".").map((file) => [file, read(file)]));

test("every relative link and anchor resolves", () => {
  const resolves = ({ path, anchor }) =>
    anchor === undefined ? existsSync(path) : pages.get(path)?.anchors.includes(anchor);
  const broken = [...pages].flatMap(([file, { links }]) =>
    links.filter((link) => !resolves(link)).map(({ target }) => `${file}: ${target}`),
  );
  assert.deepEqual(broken, []);
});

test("the README leads to every page of the manual", () => {
  const linked = pages.get("README.md").links.map(({ path }) => path);
  assert.deepEqual(
    markdownIn("docs").filter((page) => !linked.includes(page)),
    [],
  );
});
