// Long texts and large pages. Their speed is in the benchmark; here is what makes it, and what must
// stay the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, useRig, withoutRefs } from "../support/rig.mjs";
import { QUERIES, searchedPage } from "../support/searched-page.mjs";

const rig = await useRig();

const linesOf = (count) =>
  Array.from({ length: count }, (_, at) => (at % 7 ? `  ${at}  <b>&amp;\t한😀 ` : "")).join("\n");
const EVENT_LOG = `<script>
  const events = [];
  for (const type of ["beforeinput", "input", "change"])
    field.addEventListener(type, (event) => events.push(event.isTrusted ? type : "untrusted"));
  const held = () => field.value ?? (field.children.length ? [...field.children] : [field])
    .map((line) => line.textContent.replaceAll("\\u00a0", " ")).join("\\n");
</script>`;

for (const [field, events] of [
  ['<textarea id="field">old</textarea>', ["untrusted", "input", "input", "change"]],
  ['<div id="field" contenteditable>old</div>', ["input", "input"]],
  ['<div id="field" contenteditable="plaintext-only">old</div>', ["input", "input"]],
]) {
  test(`many lines go in at once in ${field}, also under Trusted Types`, async () => {
    const policy = `<meta http-equiv="content-security-policy" content="require-trusted-types-for 'script'; trusted-types 'none'">`;
    await rig.open(policy + field + EVENT_LOG);
    const text = linesOf(201);
    await rig.do("fill", { selector: "#field", text });
    assert.deepEqual(await rig.value("[events, held()]"), [["beforeinput", ...events], text]);
    for (const next of ["short", text, ""]) {
      await rig.do("fill", { selector: "#field", text: next });
      assert.equal(await rig.value("held()"), next);
    }
  });
}

test("a page can still refuse or cut a text of many lines, and that is told", async () => {
  await rig.open(`<textarea id="short" maxlength="50"></textarea><textarea id="shut">old</textarea>
    <script>shut.onbeforeinput = (event) => event.preventDefault()</script>`);
  for (const selector of ["#short", "#shut"])
    await rig.fails("value_differs", "fill", { selector, text: linesOf(200) });
  assert.deepEqual(await rig.value("[short.value.length <= 50, shut.value]"), [true, "old"]);
});

test("a text for one paragraph leaves the editor's pictures, though it has no other text", async () => {
  const pictures = '<p><img alt="" width="9" height="9"></p>'.repeat(25);
  for (const text of ["New caption", "line\n".repeat(30).trim()]) {
    for (const [before, after] of [
      [pictures, ""],
      ["<div>", `${pictures}</div>`],
    ]) {
      await rig.open(`<div contenteditable>${before}<p id="caption">Caption</p>${after}</div>`);
      const reply = await rig.do("fill", { selector: "#caption", text });
      assert.equal(reply.includes("in the next paragraphs"), text.includes("\n"), reply);
      assert.equal(await rig.value("document.images.length"), 25);
      const held = await rig.value("document.querySelector('[contenteditable]').innerText");
      assert.deepEqual(held.trim().split(/\n+/), text.split("\n"));
    }
  }
});

test("lines that an editor cuts from one paragraph are not taken for the next paragraph's", async () => {
  await rig.open(`<div contenteditable><p id="first">Old</p><p>two and more</p></div>
    <script>document.onbeforeinput = document.onpaste = (event) => {
      event.preventDefault();
      first.textContent = "one";
    }</script>`);
  await rig.fails("value_differs", "fill", { selector: "#first", text: "one\ntwo" });
});

test("a page that follows a textarea by its events' data gets all the lines", async () => {
  await rig.open(
    `<textarea oninput="window.got = (window.got ?? '') + (event.data ?? '\\n')"></textarea>`,
  );
  await rig.do("fill", { selector: "textarea", text: linesOf(30) });
  assert.equal(await rig.value("got"), linesOf(30));
});

test("a page that listens only for keys finds many lines there when the key comes up", async () => {
  await rig.open(`<textarea onkeyup="window.seen = this.value"></textarea>`);
  await rig.do("fill", { selector: "textarea", text: linesOf(30) });
  assert.equal(await rig.value("seen"), linesOf(30));
});

test("a long text is typed at its ends, and the reply says that its middle was not", async () => {
  await rig.open(`<textarea id="field">Dear </textarea>${EVENT_LOG}`);
  const text = "one of many lines\n".repeat(500);
  assertShows(await rig.do("type", { selector: "#field", text }), "its middle went in at once");
  assert.ok(await rig.value(`held() === ${JSON.stringify(`Dear ${text}`)}`));
  assert.ok((await rig.value("events.length")) < 500);
});

test("a long text that is typed into an editable element gets no extra line", async () => {
  await rig.open('<div id="field" contenteditable></div>');
  const text = Array(150).fill("one-of-many-lines").join("\n");
  await rig.do("type", { selector: "#field", text });
  assert.ok(await rig.value(`field.innerText === ${JSON.stringify(text)}`));
});

test("find shows the same on a page so large that it walks only parts", async () => {
  const replies = [];
  for (const entries of [100, 400]) {
    await rig.open(searchedPage(entries));
    const found = [];
    for (const text of QUERIES) found.push(withoutRefs(await rig.do("find", { text })));
    replies.push(found.map((reply) => reply.replace(/page-\d+|page-text \w+|Log #!*/g, "")));
  }
  assert.deepEqual(replies[1], replies[0]);
  assertShows(replies[1][0], "A lighthouse stands");
  assertLacks(replies[1][QUERIES.indexOf("reef")], "Hidden reef");
});
