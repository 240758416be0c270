// fill, fill_form, type, select and keypress.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, assertShows, useRig, withoutRefs } from "../support/rig.mjs";

const rig = await useRig();

test("fill replaces the text with real input, and the page hears of it once", async () => {
  await rig.open(`<input id=a aria-label=Name value=old><input id=b><script>
    window.heard = [];
    for (const type of ["keyup", "input", "change"]) a.addEventListener(type, (event) => heard.push(type + (type === "input" ? event.isTrusted : "")));
  </script>`);
  const reply = await rig.do("fill", { selector: "#a", text: "Kim 水 😀" });
  assert.equal(withoutRefs(reply), 'filled @e textbox "Name" = "Kim 水 😀"');
  await rig.do("click", { selector: "#b" });
  assert.deepEqual(await rig.value("[a.value, heard]"), [
    "Kim 水 😀",
    ["inputtrue", "keyup", "change"],
  ]);
  await rig.do("fill", { selector: "#a", text: "" });
  assert.equal(await rig.value("a.value"), "");
});

test("fill_form sets a field of every kind, and submits", async () => {
  await rig.open(`<form action=/slow method=post><input name=text><textarea name=area>old</textarea><input name=n type=number value=7>
    <input name=date type=date><input name=range type=range max=10><input name=color type=color>
    <select name=pick><option value=1>One<option value=2>Two</select>
    <input name=on type=checkbox><input name=off type=checkbox checked><input name=stays type=checkbox checked>
    <label><input name=size type=radio value=s checked>Small</label><label><input name=size type=radio value=l>Large</label>
    <button formaction="/slow?text=Stored">Send</button></form>`);
  const values = {
    text: "a",
    area: "x\ny",
    n: 42,
    date: "2030-01-31",
    range: 3,
    color: "#00FF00",
    pick: "Two",
    on: true,
    off: false,
    stays: true,
    size: "Large",
  };
  const fields = Object.entries(values).map(([name, value]) => ({
    selector: `[name=${name}]`,
    value,
  }));
  assertShows(
    await rig.do("fill_form", { fields, submit: true }),
    'filled 11 fields, then clicked @e button "Send"',
    '"Stored"',
  );
  assert.equal(
    rig.site.requests.findLast((request) => request.method === "POST").body,
    "text=a&area=x%0D%0Ay&n=42&date=2030-01-31&range=3&color=%2300ff00&pick=2&on=on&stays=on&size=l",
  );
});

test("on a long form, the outcome is shown before all the values are", async () => {
  await rig.open(
    `<form onsubmit="note.textContent = 'Postcode is wrong'; return false">${"<input>".repeat(40)}<button>Send</button></form><p role=alert id=note>`,
  );
  const fields = Array.from({ length: 40 }, (_, at) => ({
    selector: `input:nth-child(${at + 1})`,
    value: "x".repeat(60),
  }));
  const reply = await rig.do("fill_form", { fields, submit: true });
  assert.ok(reply.length <= 2000, `${reply.length} characters`);
  assertShows(reply, 'then clicked @e button "Send"', '+ alert "Postcode is wrong"');
});

test("fill_form waits for a field that depends on an earlier one", async () => {
  await rig.open(`<select id=land onchange="fetch('/slow?ms=150').then(() => town.add(new Option('Oslo')))"><option><option>Norway</select>
    <select id=town><option></select>`);
  await rig.do("fill_form", {
    fields: [
      { selector: "#land", value: "Norway" },
      { selector: "#town", value: "Oslo" },
    ],
  });
  assert.equal(await rig.value("town.value"), "Oslo");
});

test("fill_form stops at a field that fails, says what was done, and does not submit", async () => {
  await rig.open(
    `<form onsubmit="sent = true; return false"><input id=a aria-label=A><input id=b readonly><input id=c><button>Go</button></form>`,
  );
  const fields = ["#a", "#b", "#c"].map((selector) => ({ selector, value: "x" }));
  const reply = await rig.fails("read_only", "fill_form", { fields, submit: true, timeout: 50 });
  assertShows(reply, "stopped at field 2 of 3", 'filled before it:\n  @e textbox "A" = "x"');
  assert.deepEqual(await rig.value("[a.value, b.value, c.value, window.sent]"), [
    "x",
    "",
    "",
    null,
  ]);
});

test("fill says what a field holds when the page changed or refused the text", async () => {
  await rig.open(`<input id=phone oninput="value = value.replace(/\\D/g, '').replace(/^(...)(.)/, '($1) $2')">
    <input id=digits oninput="value = value.replace(/\\D/g, '')"><input id=short maxlength=3><input id=day type=date><p id=text>Words`);
  assertShows(
    await rig.do("fill", { selector: "#phone", text: "5551234" }),
    '= "(555) 1234" (as the page formats it)',
  );
  assertShows(
    await rig.fails("value_differs", "fill", { selector: "#digits", text: "1.5" }),
    '= "15"',
  );
  assertShows(
    await rig.fails("value_differs", "fill", { selector: "#digits", text: "a1b2" }),
    '= "12"',
  );
  assertShows(
    await rig.fails("value_differs", "fill", { selector: "#short", text: "abcdef" }),
    '= "abc"',
  );
  assertShows(
    await rig.fails("bad_value", "fill", { selector: "#day", text: "31/01/2030" }),
    "YYYY-MM-DD",
  );
  assertShows(
    await rig.fails("not_a_field", "fill", { selector: "#text", text: "x" }),
    "not filled",
  );
});

test("fill spreads a code over boxes that pass the focus on", async () => {
  await rig.open('<input maxlength=1 oninput="if (value) nextElementSibling?.focus()">'.repeat(4));
  await rig.do("fill", { selector: "input", text: "4711" });
  assert.deepEqual(
    await rig.value("[...document.querySelectorAll('input')].map((box) => box.value)"),
    ["4", "7", "1", "1"],
  );
});

test("fill replaces the content of an editor, also in a cross-site frame", async () => {
  const frame = rig.site.crossSitePage(
    `<div id=note contenteditable oninput="top.postMessage(innerText, '*')"><p>Old <b>text</b></div>`,
  );
  await rig.open(
    `<iframe src="${frame}"></iframe><script>onmessage = (event) => { window.held = event.data }</script>`,
  );
  await rig.do("fill", { selector: "#note", text: "New text" });
  assert.equal(await rig.value("held.trim()"), "New text");
});

test("fill with submit presses Enter, and the browser's own validation is reported", async () => {
  await rig.open(`<form action=/slow><input name=text type=email aria-label=Email></form>`);
  assertShows(
    await rig.do("fill", { selector: "input", text: "kim", submit: true }),
    `invalid: @e textbox "Email" "Please include an '@'`,
  );
  assertShows(
    await rig.do("fill", { selector: "input", text: "a@b.c", submit: true }),
    "\npressed Enter",
    "/slow?text=a%40b.c",
  );
});

test("a password is in no reply and not in the journal, even once it is shown", async () => {
  await rig.open(
    `<input id=p type=password aria-label=Password><button onclick="p.type = 'text'">Show</button>`,
  );
  const replies = [
    await rig.do("fill", { selector: "#p", text: "hunter2" }),
    await rig.do("batch", {
      steps: [{ command: "type", params: { selector: "#p", text: "hunter2" } }],
    }),
    await rig.do("click", { selector: "text=Show" }),
    await rig.do("snapshot"),
    await rig.do("read_page"),
    readFileSync(join(rig.home.path, "sessions/test/events.jsonl"), "utf8"),
  ];
  assertLacks(replies.join(), "hunter2");
  assert.equal(await rig.value("p.value"), "hunter2hunter2");
});

test("type appends real keys, or replaces with clearFirst", async () => {
  await rig.open(
    `<input id=a type=email value=k onkeydown="keys.push(event.code + (event.shiftKey ? '^' : ''))"><script>keys = []</script>`,
  );
  await rig.do("type", { selector: "#a", text: "Ié@m" });
  assert.deepEqual(await rig.value("[a.value, keys]"), ["kIé@m", ["KeyI^", "", "Digit2^", "KeyM"]]);
  await rig.do("type", { selector: "#a", text: "z", clearFirst: true, humanize: true });
  assert.equal(await rig.value("a.value"), "z");
});

test("keys that a field refuses, and an amount that it misreads, are errors", async () => {
  await rig.open("<input id=full maxlength=3 value=abc><input id=amount type=number>");
  assertShows(
    await rig.fails("value_differs", "type", { selector: "#full", text: "zz" }),
    '= "abc"',
  );
  await rig.fails("value_differs", "type", { selector: "#amount", text: "abc" });
  assertShows(
    await rig.fails("value_differs", "fill", { selector: "#amount", text: "12,50" }),
    '= "1250"',
  );
});

test("select takes a value or a label, and lists the options when it has neither", async () => {
  await rig.open(
    `<select id=s aria-label=Size onchange="out.textContent = value"><option value=s>Small<option value=m>Medium<option disabled>Huge</select><p id=out>`,
  );
  assertShows(
    await rig.do("select", { selector: "#s", value: "m" }),
    'selected @e combobox "Size" = "Medium"\n+ "m"',
  );
  await rig.do("select", { selector: "#s", value: "small" });
  assertShows(
    await rig.fails("unknown_option", "select", { selector: "#s", value: "XL" }),
    'It has: "Small", "Medium", "Huge"',
  );
  await rig.fails("disabled", "select", { selector: "#s", value: "Huge" });
  assert.equal(await rig.value("out.textContent"), "s");
});

test("select works a combobox that the page built itself", async () => {
  await rig.open(`<div id=box role=combobox aria-label=Fish aria-controls=list onclick="list.hidden = false">None</div>
    <ul id=list role=listbox hidden onclick="box.textContent = event.target.textContent; hidden = true"><li role=option>Cod<li role=option>Ling</ul>`);
  assertShows(await rig.do("select", { selector: "label=Fish", value: "Ling" }), '= "Ling"');
  assert.equal(await rig.value("box.textContent"), "Ling");
});

test("keypress has the key's real effect, and says where the focus went", async () => {
  await rig.open(
    `<input id=a value=abc><input id=b aria-label=Next onkeydown="if (event.ctrlKey && event.key === 'k') this.after('Palette')">`,
  );
  await rig.do("click", { selector: "#a" });
  await rig.do("keypress", { key: "a", modifiers: ["meta"] });
  await rig.do("keypress", { key: "Backspace" });
  assert.equal(await rig.value("a.value"), "");
  assert.equal(
    withoutRefs(await rig.do("keypress", { key: "tab" })),
    'pressed Tab\nfocus: @e textbox "Next"',
  );
  assert.equal(await rig.do("keypress", { key: "Ctrl+K" }), 'pressed Control+k\n+ "Palette"');
  assertShows(await rig.fails("bad_argument", "keypress", { key: "hello" }), "browser_type");
});
