// Frameworks' fields and rich editors, from npm. Each page gives its own model as `model()`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bundledPage } from "../support/bundle.mjs";
import { assertShows, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();

const PASSAGE =
  'function go(a, [b]) {\n    if (a < b) { return "한글 漢字 😀"; }\n\n\tx  = `<i>&amp;</i>`; // (open\n}';
const LONG_TEXT = Array.from({ length: 32 }, (_, at) => `${at}. ${PASSAGE}`).join("\n");

const EDITORS = {
  "CodeMirror 5": `
    import CodeMirror from "codemirror5";
    import "codemirror5/lib/codemirror.css";
    import "codemirror5/mode/javascript/javascript.js";
    import "codemirror5/addon/edit/closebrackets.js";
    const editor = CodeMirror(host, { value: "old\\ntext", lineNumbers: true, autoCloseBrackets: true });
    window.model = () => editor.getValue();`,
  "CodeMirror 6": `
    import { basicSetup, EditorView } from "codemirror";
    import { javascript } from "@codemirror/lang-javascript";
    const view = new EditorView({ doc: "old\\ntext", parent: host, extensions: [basicSetup, javascript(), EditorView.theme({ "&": { height: "300px" } })] });
    window.model = () => view.state.doc.toString();`,
  ...Object.fromEntries(
    [true, false].map((editContext) => [
      `Monaco, ${editContext ? "on an edit context" : "on a textarea"}`,
      `
    import { editor } from "monaco-editor";
    self.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
    const view = editor.create(host, { value: "old\\ntext", language: "python", editContext: ${editContext} });
    window.model = () => view.getValue();`,
    ]),
  ),
  Quill: `
    import Quill from "quill";
    import "quill/dist/quill.snow.css";
    const quill = new Quill(host, { theme: "snow" });
    quill.setText("old\\ntext");
    window.model = () => quill.getText().slice(0, -1);`,
  ProseMirror: `
    import { baseKeymap } from "prosemirror-commands";
    import { keymap } from "prosemirror-keymap";
    import { schema } from "prosemirror-schema-basic";
    import { EditorState } from "prosemirror-state";
    import { EditorView } from "prosemirror-view";
    import "prosemirror-view/style/prosemirror.css";
    const doc = schema.node("doc", null, ["old", "text"].map((text) => schema.node("paragraph", null, schema.text(text))));
    const view = new EditorView(host, { state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }) });
    window.model = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\\n", "\\n");`,
  ...Object.fromEntries(
    ["Rich", "Plain"].map((kind) => [
      `Lexical, ${kind.toLowerCase()}`,
      `
    import { register${kind}Text } from "@lexical/${kind.toLowerCase()}-text";
    import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
    const editor = createEditor({ onError: console.error });
    host.contentEditable = true;
    editor.setRootElement(host);
    register${kind}Text(editor);
    editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("old text"))));
    window.model = () => editor.read(() => $getRoot().getChildren().map((block) => block.getTextContent()).join("\\n"));`,
    ]),
  ),
};

for (const [name, code] of Object.entries(EDITORS)) {
  test(`fill leaves exactly its text in ${name}`, async () => {
    const url = await bundledPage(rig.site, '<div id="host" style="height:300px"></div>', code);
    const page = await rig.do("navigate", { url });
    assert.match(page, /^@e\d+ textbox.* = "old(\\n| )text"/m);
    assert.equal(page.match(/"old/g).length, 1, page);
    const selector = refOf(page, "textbox");
    for (const text of [LONG_TEXT, "(", "", "  a\n"]) {
      const reply = await rig.do("fill", { selector: text === "(" ? "#host" : selector, text });
      assert.ok(reply.split("\n").length < 4, reply);
      assert.equal(await rig.value("model()"), text);
      assert.match(reply, /^filled @e\d+ textbox/);
    }
    await rig.do("fill", { selector, text: "한" });
    await rig.do("type", { selector, text: "글 ok" });
    assert.equal(await rig.value("model()"), "한글 ok");
  });
}

const FORMS = {
  React: `
    import { useState } from "react";
    import { createRoot } from "react-dom/client";
    function Form() {
      const [state, setState] = useState({ name: "old", digits: "", day: "", level: "0", tint: "#000000", size: "s", agreed: false });
      window.model = () => state;
      const bind = (key, clean = (text) => text) => ({
        "aria-label": key, value: state[key], onChange: ({ target }) => setState({ ...state, [key]: clean(target.value) }),
      });
      return <>
        <input {...bind("name")} /><input {...bind("digits", (text) => text.replace(/\\D/g, ""))} />
        <input type="date" {...bind("day")} /><input type="range" {...bind("level")} /><input type="color" {...bind("tint")} />
        <select {...bind("size")}><option>s</option><option>m</option></select>
        <input type="checkbox" aria-label="agreed" checked={state.agreed} onChange={() => setState({ ...state, agreed: !state.agreed })} />
      </>;
    }
    createRoot(host).render(<Form />);`,
  Vue: `
    import { createApp, reactive, watch } from "vue/dist/vue.esm-bundler.js";
    const state = reactive({ name: "old", digits: "", day: "", level: "0", tint: "#000000", size: "s", agreed: false });
    watch(() => state.digits, (text) => { state.digits = text.replace(/\\D/g, "") });
    window.model = () => state;
    createApp({ setup: () => ({ state }), template: \`
      <input aria-label="name" v-model.lazy="state.name"><input aria-label="digits" v-model="state.digits">
      <input type="date" aria-label="day" v-model="state.day"><input type="range" aria-label="level" v-model="state.level">
      <input type="color" aria-label="tint" v-model="state.tint"><select aria-label="size" v-model="state.size"><option>s</option><option>m</option></select>
      <input type="checkbox" aria-label="agreed" v-model="state.agreed">\` }).mount(host);`,
};

for (const [name, code] of Object.entries(FORMS)) {
  test(`${name}'s state follows each field, and what it refuses is told`, async () => {
    await rig.do("navigate", { url: await bundledPage(rig.site, '<div id="host"></div>', code) });
    const values = {
      name: "Kim 김",
      digits: "42",
      day: "2030-01-31",
      level: "70",
      tint: "#00ff00",
      size: "m",
      agreed: true,
    };
    const fields = Object.entries(values).map(([label, value]) => ({
      selector: `label=${label}`,
      value: String(value),
    }));
    await rig.do("fill_form", { fields });
    assert.deepEqual(await rig.value("model()"), values);
    assertShows(
      await rig.fails("value_differs", "fill", { selector: "label=digits", text: "1a2" }),
      '= "12"',
    );
  });
}

test("a mask gets its digits, and its dressing is shown", async () => {
  const code = `import IMask from "imask"; const mask = IMask(phone, { mask: "+{1} (000) 000-0000", lazy: false }); window.model = () => mask.unmaskedValue;`;
  await rig.do("navigate", { url: await bundledPage(rig.site, '<input id="phone">', code) });
  for (const text of ["5551234567", "2025550100"]) {
    assertShows(
      await rig.do("fill", { selector: "#phone", text }),
      `"+1 (${text.slice(0, 3)}) `,
      "as the page formats it",
    );
    assert.equal(await rig.value("model()"), `1${text}`);
  }
});

for (const forceFallback of [false, true]) {
  test(`a sortable list is reordered by ${forceFallback ? "the pointer" : "a native drag"}`, async () => {
    const code = `import Sortable from "sortablejs"; Sortable.create(list, { forceFallback: ${forceFallback}, fallbackTolerance: 8, animation: 150 });`;
    const items = ["Ant", "Bee", "Cat", "Dog"].map(
      (name) => `<li style="padding:12px">${name}</li>`,
    );
    await rig.do("navigate", {
      url: await bundledPage(rig.site, `<ul id="list">${items.join("")}</ul>`, code),
    });
    const order = () => rig.value("[...list.children].map((item) => item.textContent[0]).join('')");
    assertShows(
      await rig.do("drag_drop", { sourceSelector: "text=Ant", targetSelector: "text=Cat" }),
      "in a new order",
    );
    assert.equal(await order(), "BCAD");
    await rig.do("drag_drop", { sourceSelector: "text=Dog", targetSelector: "text=Bee" });
    assert.equal(await order(), "DBCA");
  });
}
