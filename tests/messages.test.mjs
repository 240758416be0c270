// Every language has every message, and the code asks for none that is missing.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(path, "utf8");
const catalogOf = (language) => JSON.parse(read(`extension/_locales/${language}/messages.json`));
const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.includes("."))
    .map((file) => read(`${folder}/${file}`));
const english = catalogOf("en");

test("Arabic and Korean have each key, translated, with the same values and commands in it", () => {
  assert.deepEqual(readdirSync("extension/_locales"), ["ar", "en", "ko"]);
  const fixedParts = (message) => (message.match(/\$\d|`.*?`/g) ?? []).sort();
  for (const [language, script] of [
    ["ar", /\p{Script=Arabic}/u],
    ["ko", /\p{Script=Hangul}/u],
  ]) {
    const catalog = catalogOf(language);
    assert.deepEqual(Object.keys(catalog), Object.keys(english), language);
    for (const [key, { message }] of Object.entries(catalog)) {
      assert.deepEqual(fixedParts(message), fixedParts(english[key].message), `${language} ${key}`);
      if (!["language", "direction", "name"].includes(key)) assert.match(message, script, key);
    }
  }
});

test("the code and the catalog have the same keys", () => {
  const folders = ["view", "panel", "transcript", "worker/watch"];
  const code = [
    ...folders.flatMap((folder) => sourcesIn(`extension/${folder}`)),
    read("extension/manifest.json"),
  ].join("\n");
  for (const [, argument] of code.matchAll(/\b(?:say|sayWithCode|getMessage)\(([^,()]*)/g)) {
    for (const [, key] of argument.matchAll(/(?<!=== )"(\w+)"/g)) assert.ok(english[key], key);
  }
  // A key with an underscore is put together from its family and a value.
  for (const key of Object.keys(english)) {
    assert.match(code, new RegExp(`"${key}"|__MSG_${key}__|[\`"]${key.split("_")[0]}_`), key);
  }
});

test("every command and event type has its words", () => {
  const commands = sourcesIn("src/commands").join("\n");
  const specs = [
    ...commands.matchAll(/\(\s*"([a-z_]+)",\s*(?:EventType::(\w+),\s*)?"([A-Z][^"]*)",?\s*\)/g),
  ];
  const documented = [...read("docs/commands.md").matchAll(/^### browser_(\w+)/gm)];
  for (const [, name] of documented) {
    const [, , type = "unknown", title] = specs.find((spec) => spec[1] === name);
    assert.equal(english[`command_${name}`]?.message, title, `command_${name}`);
    assert.ok(english[`attempt_${name}`], `attempt_${name}`);
    assert.ok(english[`type_${type.toLowerCase()}`], type);
  }
  assert.ok(documented.length > 70);
});
