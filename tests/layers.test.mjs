// What each folder of src/ may import. docs/architecture.md explains the layers.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

/** A folder may import from any row below its own, and from no other. */
const LAYERS = [
  ["properties"],
  ["fronts"],
  ["hub"],
  ["commands"],
  ["dispatch"],
  ["command"],
  ["approval"],
  ["session"],
  ["engine", "standalone", "flow"],
  ["driver"],
  ["browser"],
  ["link"],
  ["cdp", "policy", "report", "journal", "picture", "documents"],
  ["base"],
];

function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return filesUnder(path);
    return path.endsWith(".rs") ? [path] : [];
  });
}

const moduleOf = (file) => file.replace(/^src\/|(\/mod)?\.rs$/g, "").split("/");

/** `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`. */
function flatten(tree) {
  const group = /([\w:]*)\{([^{}]*)\}/;
  let text = tree.replace(/\s+as\s+\w+|\s/g, "");
  while (group.test(text)) {
    text = text.replace(group, (_, start, items) =>
      items.split(",").flatMap((item) => (item ? start + item : [])),
    );
  }
  return text.split(",");
}

/** Every path into the crate that a file names, in a `use` or in its code. */
function pathsIn(file) {
  const [code] = readFileSync(file, "utf8")
    .replace(/^\s*\/\/.*$|pub\(in [\w:]+\)/gm, "")
    .split(/^#\[cfg\((?:all\()?test.*\nmod \w+ \{/m);
  const used = [...code.matchAll(/\buse ((?:crate|super|self)::[^;]+);/g)];
  const inline = code.replace(/\buse [^;]+;/g, "").match(/\b(?:crate|super)(?:::\w+)+/g) ?? [];
  return [...used.flatMap(([, tree]) => flatten(tree)), ...inline].map((path) => {
    const absolute = path.startsWith("crate") ? [] : moduleOf(file);
    for (const part of path.split("::")) {
      if (part === "super") absolute.pop();
      else if (part !== "crate" && part !== "self") absolute.push(part);
    }
    return absolute;
  });
}

const FILES = filesUnder("src").filter((file) => !/^src\/(lib|main)\.rs$/.test(file));

test("each folder imports only from the layers below it", () => {
  const rowOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));
  const folders = new Set(FILES.map((file) => moduleOf(file)[0]));
  assert.deepEqual([...folders].sort(), LAYERS.flat().sort());
  const upward = FILES.flatMap((file) => {
    const [own] = moduleOf(file);
    const others = pathsIn(file).filter(([folder]) => folder !== own && folders.has(folder));
    return others
      .filter(([folder]) => rowOf(folder) <= rowOf(own))
      .map((path) => `${file} imports ${path.join("::")}`);
  });
  assert.deepEqual(upward, []);
});

test("the protocol's types stay out of the layers between the engine and the fronts", () => {
  const between = ["hub", "commands", "dispatch", "command", "approval", "session", "standalone"];
  const knowing = FILES.filter(
    (file) =>
      between.includes(moduleOf(file)[0]) &&
      pathsIn(file).some((path) => path[0] === "cdp" && path[1] !== "browser_gone" && path[1]),
  );
  assert.deepEqual(knowing, []);
});

test("the engine's files import each other in no circle", () => {
  const files = FILES.filter((file) => file.startsWith("src/engine/"));
  const modules = files.map((file) => moduleOf(file).join("::"));
  const holderOf = (path) =>
    modules.includes(path.join("::")) ? path.join("::") : holderOf(path.slice(0, -1));
  const imports = new Map(
    files.map((file, at) => {
      const inEngine = pathsIn(file).filter(([folder]) => folder === "engine");
      return [modules[at], new Set(inEngine.map(holderOf).filter((it) => it !== modules[at]))];
    }),
  );
  assert.ok(imports.get("engine::page").has("engine::tab"));
  // The folder's own file names all the others, so importing from it would hide a circle.
  imports.set("engine", new Set(modules));
  const cleared = new Set();
  const visit = (module, trail) => {
    assert.ok(!trail.includes(module), [...trail, module].join(" imports "));
    if (cleared.has(module)) return;
    for (const next of imports.get(module)) visit(next, [...trail, module]);
    cleared.add(module);
  };
  for (const module of modules) if (module !== "engine") visit(module, []);
});

// The files share one scope, in which a second function of a name silently replaces the first.
for (const folder of ["extension/page/", "extension/page/hook/"]) {
  test(`no name is declared twice in ${folder}`, () => {
    const read = (name) => readFileSync(folder + name, "utf8");
    const source = JSON.parse(read("files.json")).map(read).join("\n");
    const names = source.match(/(?<=^(?:async )?(?:function\*?|const|let|class) )\w+/gm);
    assert.deepEqual(
      names.filter((name, at) => names.indexOf(name) !== at),
      [],
    );
  });
}
