// select_text selects what the page, or its editor, then takes to be selected.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bundledPage } from "../support/bundle.mjs";
import { assertLacks, assertShows, useRig } from "../support/rig.mjs";

const rig = await useRig();
const select = (selector, text) => rig.do("select_text", { selector, text });

test("words are selected across elements, whole ones first, and in a frame", async () => {
  const inner = rig.site.crossSitePage(`<p>Framed words</p><script>
    onkeydown = () => document.body.append("got " + getSelection())</script>`);
  await rig.open(`<p id=a>Concatenate the <b>cat</b>
    and (the) cat<span hidden>dog</span></p><p id=b style="user-select: none">Fixed</p><iframe src=${inner}></iframe>`);
  assertShows(await select("#a", "cat"), 'selected "cat", the first of 2 in');
  assert.equal(await rig.value("getSelection().anchorNode.parentNode.localName"), "b");
  assertLacks(await select("#a", "THE cat and (the)"), "nothing changed");
  assert.equal(await rig.value("String(getSelection())"), "the cat and (the)");
  await select("#a");
  assert.equal(await rig.value("String(getSelection())"), "Concatenate the cat and (the) cat");
  await rig.fails("not_found", "select_text", { selector: "#a", text: "dog" });
  await rig.fails("not_delivered", "select_text", { selector: "#b" });
  await select("text=Framed", "words");
  assertShows(await rig.do("keypress", { key: "Shift" }), "got words");
});

test("the next key replaces what is selected in a field, and a password is not shown", async () => {
  await rig.open(`<textarea id=a>one two</textarea><input id=b type=email value=kim@example.com>
    <input id=c type=password value=hunter><input id=d value=shy onselect="this.selectionEnd = 0">`);
  for (const [selector, text] of [["#a", "two"], ["#b", "example"], ["#c"]]) {
    assertLacks(await select(selector, text), "hunter");
    await rig.do("keypress", { key: "x" });
  }
  assert.deepEqual(await rig.value("[a.value, b.value, c.value]"), ["one x", "kim@x.com", "x"]);
  await rig.fails("bad_argument", "select_text", { selector: "#c", text: "x" });
  await rig.fails("value_differs", "select_text", { selector: "#d" });
});

test("editors take the selection into their own models", async () => {
  const code = `import { ContentState, Editor, EditorState } from "draft-js";
    import CodeMirror from "codemirror5";
    import "codemirror5/lib/codemirror.css";
    import { basicSetup, EditorView } from "codemirror";
    import Quill from "quill";
    import { useState } from "react";
    import { createRoot } from "react-dom/client";
    const text = "quick brown\\nfox jumps";
    const old = CodeMirror(five, { value: text });
    const view = new EditorView({ doc: text, extensions: basicSetup, parent: six });
    const rich = new Quill(quill);
    rich.setText(text);
    window.models = { five: () => old.getValue(), six: () => String(view.state.doc), quill: () => rich.getText().trim() };
    function Draft() {
      const [state, setState] = useState(() => EditorState.createWithContent(ContentState.createFromText(text)));
      models.draft = () => state.getCurrentContent().getPlainText();
      return <Editor editorState={state} onChange={setState} />;
    }
    createRoot(draft).render(<Draft />);`;
  const html =
    "<script>global = window</script><div id=draft></div><div id=quill></div><div id=six></div><div id=five></div>";
  await rig.do("navigate", { url: await bundledPage(rig.site, html, code) });
  for (const name of ["draft", "quill", "six", "five"]) {
    await select(`#${name}`, "brown fox");
    await rig.do("keypress", { key: "x" });
    assert.equal(await rig.value(`models.${name}()`), "quick x jumps", name);
    await select(`#${name}`);
    await rig.do("keypress", { key: "y" });
    assert.equal(await rig.value(`models.${name}()`), "y", name);
  }
});
