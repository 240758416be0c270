// A reply shows what a person would see: looks, the selection, and what ARIA leaves out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, refOf, useRig, withoutRefs } from "../support/rig.mjs";

const rig = await useRig();
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");

/** A reply, less its first line. */
async function outcome(command, args) {
  return withoutRefs(await rig.do(command, args)).replace(/^.*\n?/, "");
}
const click = (selector) => outcome("click", { selector });
const press = (key) => outcome("keypress", { key });

test("a class that changes a look is a change, and the odd one of a set is marked", async () => {
  const page =
    await rig.open(`<style>button { background: #eee; transition: background 2s } .on { background: blue }</style>
    <p><button id=like onclick="this.classList.toggle('on')">Like</button></p>
    <div id=scope><button class=on>Day</button><button>Week</button><button>Year</button></div>
    <script>scope.onclick = ({ target }) => { for (const each of scope.children) each.classList.toggle("on", each === target) }</script>`);
  assertShows(page, '"Day" (stands out: blue background)\n@e button "Week"\n@e button "Year"');
  assert.equal(await click("#like"), '~ @e button "Like" (now: blue background)');
  assert.equal(await click("#like"), '~ @e button "Like" (now: light grey background)');
  assertShows(await click("text=Year"), '"Day" (now: light grey', '"Year" (now: blue background)');
  assertShows(await rig.do("snapshot"), '"Day"\n', '"Year" (stands out: blue background)');
});

test("a tick that a class shows is told beside other news, and marks its item", async () => {
  await rig.open(
    `<style>a:not(.checked) svg { visibility: hidden } a { display: block }</style><div>${[
      "bug",
      "docs",
      "help",
    ]
      .map(
        (name) =>
          `<a href=# onclick="this.classList.toggle('checked'); out.textContent = 'Unsaved'; return false"><svg class="svg octicon-check" width=16 height=16><path d="M0 0h9v9z"/></svg>${name}</a>`,
      )
      .join("")}</div><p id=out>Saved`,
  );
  assert.equal(await click("text=docs"), '~ "Unsaved"\n~ @e link "docs" (now: icon "check")');
  assertShows(await rig.do("snapshot"), '"bug"\n@e link "docs" (stands out: has an icon)');
  assert.equal(await click("text=docs"), '~ @e link "docs" (now: no icon "check")');
});

test("hover, focus, a class with no look and what moves by itself are no change", async () => {
  await rig.open(`<style>button:hover, .is-hovered { background: red } button:focus-visible, .css-1 { box-shadow: 0 0 0 3px blue }
    @keyframes turn { to { rotate: 1turn; background: red } }</style>
    <button id=a onclick="this.classList.toggle('tracked'); this.dataset.at = Date.now()">Dead</button>
    <button id=b onmouseenter="this.style.color = 'green'" onfocus="box.className = 'css-1'">Scripted</button>
    <p id=box>Box <input id=field aria-label=Field></p><div style="width:9px;height:9px;animation:turn 1s infinite"></div>
    <div id=bar style="height:9px;background:blue"></div>
    <script>let n = 0; setInterval(() => { bar.style.width = (++n % 90) + 9 + "px" }, 20)</script>`);
  await rig.value(
    "while (parseInt(bar.style.width) < 30) await new Promise(requestAnimationFrame)",
  );
  for (const selector of ["#a", "#b", "#field", "#a"])
    assert.equal(await click(selector), "nothing changed", selector);
  assert.equal(await press("Escape"), "nothing changed");
});

test("a change is told where a hover style hides it, and where it is off the screen", async () => {
  await rig.open(`<style>.on { color: red } #a:hover { color: green }</style>
    <button id=a onclick="this.classList.toggle('on')">Pin</button><button id=b onclick="far.className = 'on'">Far</button>
    <p id=far style="margin-top:2000px">Total`);
  await click("#a");
  assert.equal(await click("#a"), '~ @e button "Pin" (now: no class "on")');
  assert.equal(await click("#b"), '~ @e text "Total" (now: class "on")');
});

test("a move, a scroll, a theme and a drawing are changes", async () => {
  await rig.open(`<button id=move onclick="card.style.left = '40px'">Move</button>
    <button id=slide onclick="strip.scrollLeft = 50">Slide</button>
    <button id=theme onclick="document.styleSheets[0].insertRule('body { background: black; color: white }')">Theme</button>
    <style></style><p id=card style="position:relative;left:0">Card</p>
    <div id=strip style="overflow:hidden;width:50px"><p style="width:200px">Strip</div>
    <canvas id=pad onclick="getContext('2d').fillRect(9, 9, 4, 4)"></canvas><script>pad.getContext("2d").fillRect(90, 90, 9, 9)</script>`);
  assert.equal(await click("#move"), '~ @e text "Card" (now: moved 40 px right)');
  assert.equal(await click("#slide"), '~ @e text "Strip" (now: scrolled to x 50)');
  assertShows(await click("#pad"), "~ @e canvas (redrawn)");
  assert.equal(await click("#pad"), "nothing changed");
  assert.equal(await click("#theme"), "~ the page (now: black background)");
});

test("a look is a change without a mutation, within a restless block, and on a rebuilt button", async () => {
  await rig.open(`<style>:checked + b, .on { color: red } #plan:hover { opacity: .9 }</style><main id=app>
    <div id=plan onclick="box.checked ^= 1"><input id=box type=checkbox hidden><b>Team</b></div>
    <button id=pin onclick="this.className = 'on'">Pin</button></main><nav id=tabs></nav><p id=out>Day</p><script>
    (window.draw = (chosen) => { tabs.innerHTML = ["Day", "Week"].map((name) => '<button class="' + (name === chosen ? "on" : "") + '">' + name + "</button>").join("") })("Day");
    tabs.onclick = ({ target }) => draw(out.textContent = target.textContent)</script>`);
  assert.match(await click("#plan"), /^~ @e clickable "Team" \(now: .*red text/);
  assertShows(await click("role=button[name=Week]"), '~ @e button "Week" (now: red text)');
  await rig.value(`setInterval(() => { app.dataset.beat = (+app.dataset.beat || 0) + 1 }, 10);
    while (!(app.dataset.beat > 30)) await new Promise(requestAnimationFrame)`);
  assert.equal(await click("#pin"), '~ @e button "Pin" (now: red text)');
});

test("the selection and its format are told, but never a password's", async () => {
  await rig.open(
    `<div id=note contenteditable>Dear Kim</div><input id=pin type=password value=hunter22>`,
  );
  await click("#note");
  assert.equal(await press("Control+i"), "~ caret (now types italic)");
  assert.equal(await press("Control+a"), '+ selection "Dear Kim"');
  assert.equal(await press("Control+b"), '~ selection "Dear Kim" bold');
  assertShows(await rig.do("snapshot"), 'selection "Dear Kim" bold');
  assert.equal(await press("Control+b"), '~ selection "Dear Kim" plain');
  assert.equal(await press("ArrowLeft"), '- selection "Dear Kim"');
  await click("#pin");
  assert.equal(await press("Control+a"), "+ selection (in a password)");
  assertShows(await press("x"), "(now: other text)");
});

test("one nameless icon in place of another is a change", async () => {
  await rig.open(`<style>i::before { content: "\\f04b" } .fa-moon::before { content: "\\f186" }</style><button id=go onclick="for (const each of document.querySelectorAll('.a')) each.hidden ^= 1">Swap</button>
    <p><i class="a fa fa-sun"></i><i class="a fa fa-moon" hidden></i></p>
    <button id=swap onclick="for (const each of document.querySelectorAll('.b')) each.hidden ^= 1">Play</button>
    <p><a class=b href=#><i class="fa fa-play"></i></a><a class=b href=# hidden><i class="fa fa-pause"></i></a></p>`);
  assert.equal(await click("#go"), '+ img ("icon=moon")\n- img ("icon=sun")');
  assert.equal(await click("#swap"), '+ @e link ("icon=pause")\n- link ("icon=play")');
});

test("generated signs and words are read, and dividers and waiting tooltips are not", async () => {
  const page =
    await rig.open(`<style>[data-m]::before { content: attr(data-m) } .due::after { content: " (overdue)" }
    .crumb::before { content: "/" } .tip::after { content: "Hint"; opacity: 0 }</style>
    <table><tr><td data-m="-"><td>old<tr><td data-m="+"><td>new</table><p class=due>Rent<p class="crumb tip">Home`);
  assertShows(page, 'row "- | old"\n  row "+ | new"\n"Rent (overdue)"\n"Home"');
  assertShows(await rig.do("read_page"), "-\told\n+\tnew\n\nRent (overdue)\n\nHome\n");
});

test("all that can be clicked has a ref of its own", async () => {
  const page =
    await rig.open(`<div id=bar style="cursor:pointer"><span id=open>Open</span> <span id=shut>Shut</span></div>
    <div id=create role=menu tabindex=0 aria-label=Create style="width:20px;height:20px"><p role=menuitem hidden>Repository</div>
    <h2 id=more onclick="">More</h2><svg id=clear aria-hidden=true class=icon-x width=9 height=9 style="cursor:pointer"></svg>
    <div role=treegrid><div role=row id=row style="padding-right:900px;display:flex"><div role=gridcell>Ann</div><div role=gridcell id=age>42</div></div></div>
    <script>var hits = []; onclick = ({ target }) => hits.push(target.id);
      for (const part of bar.children) part.addEventListener("click", () => {})</script>`);
  assertShows(page, '@e row: @e "Ann" | @e "42"');
  for (const words of [
    'clickable "Open"',
    'clickable "Shut"',
    'menu "Create"',
    'heading "More"',
    'clickable ("icon=x',
    "row:",
    '"42"',
  ])
    await rig.do("click", { selector: refOf(page, words) });
  assert.deepEqual(await rig.value("hits"), [
    "open",
    "shut",
    "create",
    "more",
    "clear",
    "row",
    "age",
  ]);
});

test("a nameless thing is known by its icon, colour or shape", async () => {
  const page =
    await rig.open(`<a href=#><i class="fa fa-fw fa-plus"></i></a><button><svg width=9 height=9><use href="#icon-trash"/></svg></button>
    <div style="cursor:pointer;width:9px;height:9px;background:#d22"></div>
    <svg><circle r=9 cx=9 cy=9 fill=green style="cursor:pointer"/></svg>
    <button aria-haspopup=true>File</button><div role=menu><p role=menuitem aria-haspopup=menu>Export</div>
    <img src=/chart.png width=400 height=300><img src=/dot.png width=9 height=9>`);
  assert.deepEqual(withoutRefs(page).split("\n").slice(3), [
    '@e link ("icon=plus")',
    '@e button ("icon=trash")',
    '@e clickable ("colour=red")',
    '@e clickable ("shape=green circle")',
    '@e button "File" has menu',
    "menu",
    '  @e menuitem "Export" has submenu',
    '@e img ("src=chart.png") (400x300)',
  ]);
});

test("a grid or list that draws only some rows says so in every read", async () => {
  const page =
    await rig.open(`<div role=grid aria-rowcount=501><div role=row><b role=columnheader>Name</b></div>
    ${times(19, (at) => `<div role=row><b role=gridcell>Fish ${at}</b></div>`)}</div>
    <div style="height:90px;overflow:auto"><div style="height:9000px">${times(4, (at) => `<div style="height:30px">Boat ${at}</div>`)}</div></div>
    <div style="height:90px;overflow:auto">${times(30, (at) => `<p>Net ${at}`)}</div>`);
  const found = await rig.do("find", { text: "Fish 400" });
  for (const reply of [page, found, await rig.do("read_page")]) {
    assertShows(
      reply,
      "@e grid (19 of 500 rows; browser_read_table gives all)",
      "(4 of about 300 rows;",
    );
    assert.equal(reply.match(/browser_read_table/g).length, 2);
  }
  assertShows(found, 'no hits for "Fish 400"\nnot searched: the rest of @e grid');
});

test("what is seen though aria-hidden, and a canvas's content, are read", async () => {
  const page =
    await rig.open(`<div aria-hidden=true>$ ls notes.txt</div><span aria-hidden=true class=material-icons>home</span>
    <div style="overflow:hidden;width:99px"><p aria-hidden=true style="margin-left:99px;width:99px">Next slide</div>
    <canvas><table role=grid aria-rowcount=9><tr><td>Cod<td>20</table></canvas><canvas>Your browser does not support canvas.</canvas>`);
  assertShows(
    page,
    '"$ ls notes.txt"\n@e canvas\n  @e grid (1 of 9 rows; ',
    '\n    row "Cod | 20"',
  );
  const text = await rig.do("read_page");
  assertShows(text, "$ ls notes.txt\nCod | 20\n");
  for (const reply of [page, text]) assertLacks(reply, "home", "Next slide", "Your browser");
});

test("the page behind an open menu stays out of a snapshot, which says so", async () => {
  const page = await rig.open(`<div aria-hidden=true><button>Behind</button></div>
    <div style="position:fixed;inset:0"><div role=menu><p role=menuitem>Copy</div></div>`);
  assertShows(page, 'menuitem "Copy"\nnot shown: the page behind');
  assertLacks(page, "Behind");
});

test("a Flutter page is asked to describe what it draws", async () => {
  const page =
    await rig.open(`<canvas></canvas><flt-semantics-placeholder role=button aria-label="Enable accessibility"
    style="position:absolute;left:-1px;top:-1px;width:1px;height:1px" onclick="setTimeout(() => { this.outerHTML = '<p role=button style=color:transparent>Increment' }, 300)">`);
  assertShows(page, '@e button "Increment"');
});

test("a blank page is waited for while it starts, and is pending if it stays blank", async () => {
  const late = (delay) =>
    rig.open(`<body><script>setTimeout(() => document.body.append("Ready"), ${delay})</script>`);
  assertShows(await late(1800), '"Ready"');
  assertShows(await late(9500), "pending: the page, which shows nothing yet");
});

test("text that is scrolled away or cannot be made out is not shown", async () => {
  const page =
    await rig.open(`<div id=pane style="height:40px;overflow:auto">${times(20, (at) => `<div style="height:20px">Row ${at}</div>`)}</div>
    <p style="color:#fff">Ghost<p style="font-size:1px">Speck<p style="color:#fff;background:#000">Chalk`);
  assertShows(page, "Chalk");
  assertLacks(page, "Ghost", "Speck");
  const view = await rig.do("scroll", { selector: "#pane", direction: "down", amount: 100 });
  assert.deepEqual(view.match(/Row \d+/g), ["Row 5", "Row 6"]);
});

test("refs stay when a layer opens, when a pane's text changes, and when a button is rebuilt", async () => {
  const page = await rig.open(
    `<div><div>Draft</div><div><button id=open onclick="document.body.insertAdjacentHTML('beforeend', '<div><div>Pick</div><div><a href=#>One</a></div></div>')">Open</button></div></div>`,
  );
  const opener = refOf(page, 'button "Open"');
  await rig.do("click", { selector: opener });
  assert.equal(refOf(await rig.do("snapshot"), 'button "Open"'), opener);

  const pane = (name) =>
    `<div class=pane><b id=${name}>Idle</b>${times(50, () => "<p><i></i>")}<button>${name} tool</button></div>`;
  const panes = await rig.open(`${pane("left")}${pane("right")}<nav id=bar></nav><script>
    (window.draw = () => { bar.innerHTML = "<button>Save</button><button>Close</button>" })()</script>`);
  await rig.value("left.textContent = 'Busy'; draw()");
  const refs = (reply) => reply.match(/@e\d+ button.*/g);
  assert.deepEqual(refs(await rig.do("snapshot")), refs(panes));
});

test("repeats are counted, and a field comes before a long toolbar and logs", async () => {
  await rig.open(`<button id=login onclick="for (const lock of document.querySelectorAll('.lock')) lock.textContent = 'Locked'">Log in</button>
    <button id=edit onclick="editor.hidden = false; console.log('Opened')">Edit</button>
    <div id=editor hidden>${times(60, (at) => `<button>Apply the format number ${at}</button>`)}<textarea aria-label=Body></textarea></div>
    ${times(36, (at) => `<p>GET /path/${at} </p><button class=lock>Open</button>`)}`);
  assertShows(await click("#login"), '@e button "Locked" (and 35 more like it)');
  const opened = await click("#edit");
  assert.match(opened, /^\+ @e textbox "Body"\n/);
  assertShows(opened, "console: 1 line in browser_console");
});

test("beside the option that was chosen the others are counted, and suggestions are not", async () => {
  await rig.open(`<input aria-label=Town oninput="towns.hidden = false; for (const town of towns.children) town.ariaSelected = town.textContent === value">
    <div id=towns role=listbox hidden>${times(20, (at) => `<div role=option>Town ${at}</div>`)}</div>`);
  assertShows(await rig.do("type", { selector: "input", text: "Town" }), 'option "Town 19"');
  await rig.do("reload");
  assertShows(
    await rig.do("type", { selector: "input", text: "Town 9" }),
    'option "Town 2" (and 16 more options in browser_snapshot)',
    'option "Town 9" selected',
  );
});

test("a new page's reply has its own console entries, and not those of the page that was left", async () => {
  await rig.open(`<p>Noisy<script>setInterval(() => console.error("Old noise"), 5)</script>`);
  const reply = await rig.open(`<p>Quiet<script>console.error("New fault")</script>`);
  assertShows(reply, "New fault");
  assertLacks(reply, "Old noise");
  assertShows(await rig.do("console"), "Old noise");
});

test("the shapes of a diagram are told apart by where they lie to their caption", async () => {
  const port = (x) => `<rect x=${x} y=10 width=10 height=10 fill=grey onclick="" />`;
  const reply = await rig.open(
    `<svg><g>${port(0)}<text x=20 y=20>Pump</text>${port(80)}</g></svg>`,
  );
  assertShows(reply, 'rectangle, left of Pump")', 'rectangle, right of Pump")');
});

test("a look is told where the body has no height, and a disabled class is no look", async () => {
  const reply =
    await rig.open(`<style>body { overflow: hidden } .on { background: blue } .disabled { color: grey }</style>
    <p style="position: absolute" onclick="for (const it of children) it.classList.toggle('on', it === event.target)">
    <button class=disabled>None</button><button class=on>One</button><button id=all>All</button>`);
  assert.match(reply, /button "One" \(stands out: blue/);
  assert.match(await rig.do("click", { selector: "#all" }), /~ @e\d+ button "All" \(now: blue/);
});
