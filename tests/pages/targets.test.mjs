// Selectors and refs, and clicks that land or say why not.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertLacks,
  assertShows,
  refOf,
  timingTest,
  useRig,
  withoutRefs,
} from "../support/rig.mjs";

const rig = await useRig();

/** Notes each real click on an element with an id, from any frame, in the top page's `clicks`. */
const RECORDER = `<script>
  window.clicks = [];
  onmessage = (event) => { clicks.push(event.data) };
  addEventListener("click", (event) => {
    const id = event.composedPath().find((step) => step.id)?.id;
    if (event.isTrusted && id) top === window ? clicks.push(id) : top.postMessage(id, "*");
  });
</script>`;
const open = (html) => rig.open(RECORDER + html);
const clicks = () => rig.value("clicks");

test("every kind of selector finds its element", async () => {
  const page =
    await open(`<button id=hidden class=b hidden>Save</button><button id=save class=b><b>Save</b></button>
    <button id=draft>Save draft</button><label>Email <input id=email></label><a id=link href=#>Help</a>
    <input id=submit type=submit value="Send it"><p id=words>Some   plain words`);
  const cases = {
    [refOf(page, 'button "Save draft"')]: "draft",
    [refOf(page, 'link "Help"').slice(1)]: "link",
    ".b": "save",
    "text=save": "save",
    'text="Save draft"': "draft",
    "text=plain words": "words",
    "text=Send it": "submit",
    "label=Email": "email",
    'role=button[name="Save"]': "save",
    "role=link": "link",
  };
  for (const selector of Object.keys(cases)) await rig.do("click", { selector });
  assert.deepEqual(await clicks(), Object.values(cases));
});

test("selectors reach into shadow roots and nested, scrolled, transformed frames", async () => {
  const nested = rig.site.page(
    `${RECORDER}<div style="height:400px"></div><button id=nested>Deep</button>`,
  );
  const cross = rig.site.crossSitePage(
    `${RECORDER}<label>Card <input id=card></label><iframe src="${nested}"></iframe>`,
  );
  await open(`<x-a><template shadowrootmode=open><button id=shadow><slot></slot></button></template>Slotted</x-a>
    <div style="height:2000px"></div>
    <iframe src="${cross}" style="width:500px;height:300px;border:9px solid;padding:7px;transform:scale(.7) rotate(8deg)"></iframe>`);
  for (const selector of [
    "#shadow",
    "role=button[name=Slotted]",
    "label=Card",
    "text=Deep",
    "#nested",
  ]) {
    await rig.do("click", { selector });
  }
  assert.deepEqual(await clicks(), ["shadow", "shadow", "card", "nested", "nested"]);
});

test("closed shadow roots are read and driven: declared, attached, nested and added later", async () => {
  const page =
    await open(`<div><template shadowrootmode=closed><button onclick="clicks.push('declared')"><slot></slot></button>
      <x-in><template shadowrootmode=closed><input aria-label=Nested oninput="clicks.push(value)"></template></x-in></template>Declared</div>
    <section id=host></section><script>
      const root = host.attachShadow({ mode: "closed" });
      root.innerHTML = "<button>Attached</button><span></span>";
      root.firstChild.onclick = () => { root.lastChild.attachShadow({ mode: "closed" }).innerHTML = "<b>Later</b>" };
    </script>`);
  await rig.do("click", { selector: refOf(page, 'button "Declared"') });
  await rig.do("fill", { selector: "label=Nested", text: "typed" });
  assertShows(await rig.do("click", { selector: "text=Attached" }), '+ "Later"');
  assert.deepEqual(await clicks(), ["declared", "typed", "host"]);
});

test("an element with only a listener has a ref; a block or framework root with one does not", async () => {
  const page =
    await open(`<div id=a>Listens</div><div id=b>Handles</div><ul id=list><li id=one>One<li>Two</ul>
    <div id=block>Holds a <button>button</button></div><div id=root>App</div><script>
      for (const element of [a, list, block, root]) element.addEventListener("click", () => {});
      root.addEventListener("compositionend", () => {});
      b.onmousedown = () => {};
    </script>`);
  assert.deepEqual(withoutRefs(page).split("\n").slice(3), [
    '@e clickable "Listens"',
    '@e clickable "Handles"',
    '@e clickable "One"',
    '@e clickable "Two"',
    '"Holds a"',
    '@e button "button"',
    '"App"',
  ]);
  await rig.do("click", { selector: refOf(page, 'clickable "One"') });
  assert.deepEqual(await clicks(), ["one"]);
});

test("a click scrolls to its target: far down, in a scroller, from under a sticky bar", async () => {
  await open(`<header style="position:sticky;top:0;height:420px;background:#eee">Bar</header>
    <button id=under>Under</button>
    <div style="height:100px;overflow:auto"><div style="height:900px"></div><button id=inner>Inner</button></div>
    <div style="height:3000px"></div><button id=far>Far</button><div style="height:3000px"></div>`);
  for (const selector of ["#far", "#inner", "#far", "#under"]) await rig.do("click", { selector });
  assert.deepEqual(await clicks(), ["far", "inner", "far", "under"]);
});

test("a click lands on a wrapped link, a partly covered button and a hidden box's label", async () => {
  await open(`<p style="width:90px;line-height:60px">xxxxxx <a id=wrapped href=#>aa bbb</a></p>
    <div style="position:relative"><button id=part style="width:200px">Part</button>
      <div style="position:absolute;inset:0;width:150px;background:red"></div></div>
    <label><input id=box type=checkbox style="display:none"> Agree</label>`);
  for (const selector of ["#wrapped", "#part"]) await rig.do("click", { selector });
  assertShows(await rig.do("click", { selector: "label=Agree" }), '~ @e checkbox "Agree" checked');
  assert.deepEqual(await clicks(), ["wrapped", "part", "box"]);
});

timingTest(
  "a click waits for a target that is not yet there, enabled, uncovered and still",
  async () => {
    await open(`<script>
    window.start = () => setTimeout(() => {
      document.body.innerHTML = '<button id=late disabled>Late</button><div id=veil style="position:fixed;inset:0"></div>';
      setTimeout(() => { late.disabled = false }, 150);
      setTimeout(() => { veil.remove(); late.animate({ marginLeft: ["0px", "600px"] }, { duration: 300, fill: "forwards" }) }, 300);
    }, 200);
    onclick = () => { window.moving = late.getAnimations().some((each) => each.playState === "running") };
  </script><body>`);
    await rig.value("start()");
    await rig.do("click", { selector: "#late" });
    assert.deepEqual(await rig.value("[clicks, moving]"), [["late"], false]);
  },
);

timingTest("a click does not hit what jumps under the pointer", async () => {
  await open(`<button id=target onpointerover="if (!window.moved) { moved = true; trap.hidden = false }">Target</button>
    <script>document.body.insertAdjacentHTML("afterbegin", '<button id=trap hidden style="width:300px">Trap</button>')</script>`);
  await rig.do("click", { selector: "#target" });
  assert.deepEqual(await clicks(), ["target"]);
});

test("a target that cannot be clicked is an error that says why, and nothing is clicked", async () => {
  await open(`<button id=off disabled>Off</button><button id=gone hidden>Gone</button><select><option>Tea<option>Coffee</select>
    <ul><li>Alice <button id=a>Delete</button><li>Bob <button id=b>Delete</button></ul>
    <div style="position:relative"><button id=pay>Pay</button>
      <div role=dialog aria-label=Cookies style="position:absolute;inset:0;background:#fff">
        <button>Accept</button><button>Reject</button></div></div>`);
  const refusal = async (code, selector) =>
    withoutRefs(await rig.fails(code, "click", { selector, timeout: 50 }));

  assert.equal(
    await refusal("covered", "#pay"),
    'error covered: not clicked. @e button "Pay" is behind dialog "Cookies": @e button "Accept", @e button "Reject"',
  );
  assertShows(await refusal("disabled", "#off"), 'not clicked. @e button "Off" is disabled');
  assertShows(await refusal("hidden", "#gone"), "is not visible");
  assertShows(await refusal("hidden", "text=Coffee"), '@e option "Coffee"', "browser_select");
  assertShows(await refusal("not_found", "#nope"), "element not found: #nope", "browser_find");
  assertShows(
    await refusal("ambiguous", "text=Delete"),
    '@e button "Delete" in "Alice", @e button "Delete" in "Bob"',
  );
  assertShows(
    await refusal("bad_selector", "button:has-words('Pay')"),
    "is not valid CSS",
    "text=Save",
  );
  assertShows(await refusal("bad_selector", "role=button[Pay"), "role=button[name=");
  assertShows(await refusal("stale_ref", "@e99999"), "was never given out");
  assert.deepEqual(await clicks(), []);
});

test("a page that replaces built-ins and forbids scripts is driven all the same", async () => {
  const url = rig.site.route("/strict", (_request, response) =>
    response
      .setHeader("content-type", "text/html")
      .setHeader(
        "content-security-policy",
        "script-src 'nonce-a'; require-trusted-types-for 'script'",
      )
      .end(`<form id=pilotfish><input name=children><input name=id><button type=button>Go</button></form><script nonce=a>
        const button = document.querySelector("button");
        button.onclick = () => setTimeout(() => button.after("Went"), 50);
        Element.prototype.getBoundingClientRect = Document.prototype.querySelectorAll = JSON.stringify = () => { throw 1 };
      </script>`),
  );
  await rig.do("navigate", { url });
  assertShows(await rig.do("click", { selector: "button" }), '+ "Went"');
});

test("a ref outlives looking, new siblings and a rebuild", async () => {
  const page = await open(`<ul id=list></ul><script>
    window.show = (names) => { list.innerHTML = names.map((name) => "<li>" + name + " <button id=" + name + ">Delete</button>").join("") };
    show(["Alice", "Bob"]);</script>`);
  const bob = refOf(page, 'button "Delete"', 1);
  assert.equal(refOf(await rig.do("snapshot"), 'button "Delete"', 1), bob);
  await rig.value("show(['Zoe', 'Bob', 'Alice'])");
  assert.ok((await rig.do("click", { selector: bob })).includes(`clicked ${bob} `));
  await rig.value("show(['Zoe', 'Alice'])");
  assertShows(
    await rig.fails("stale_ref", "click", { selector: bob }),
    'was button "Delete" in "Bob", which is no longer',
  );
  assert.deepEqual(await clicks(), ["Bob"]);
});

test("a ref retires when its element shows other data, even by its own click", async () => {
  const page =
    await open(`<table><tr><td>1<td id=who>Alice<td><button id=x onclick="who.textContent = 'Bob'">Delete</button></table>
    <button id=y>Archive</button>`);
  const remove = refOf(page, 'button "Delete"');
  await rig.do("click", { selector: remove });
  const refusal = await rig.fails("stale_ref", "click", { selector: remove });
  assertShows(refusal, 'in "1 Alice", and that element is now @e button "Delete" in "1 Bob"');

  await rig.value("y.textContent = 'Destroy'");
  await rig.fails("stale_ref", "click", { selector: refOf(page, 'button "Archive"') });
  assert.deepEqual(await clicks(), ["x"]);
});

test("a ref retires when its own click moves other data into its row", async () => {
  for (const row of [
    "'<span>Customer</span><span>' + name + '</span>'",
    "'<span>Invoice</span><span>' + name.length + '</span>'",
    "'<input value=' + name + '>'",
  ]) {
    const page = await open(`<div id=list></div><script>
      const names = ["Ann", "Bobby", "Cy"];
      list.innerHTML = names.map(() => "<div><b></b><button id=x>Delete</button></div>").join("");
      const show = () => names.forEach((name, at) => { list.children[at].firstChild.innerHTML = ${row} });
      list.onclick = () => { names.shift(); list.lastChild.remove(); show() };
      show();</script>`);
    const selector = refOf(page, 'button "Delete"');
    await rig.do("click", { selector });
    await rig.fails("stale_ref", "click", { selector });
    assert.deepEqual(await clicks(), ["x"], row);
  }
});

test("a row of fields keeps its refs when they are filled", async () => {
  const page = await open("<div><input><input><button id=x>Save</button></div>".repeat(2));
  const [first, second, save] = page.match(/@e\d+/g);
  await rig.do("fill_form", {
    fields: [first, second, first].map((selector, at) => ({
      selector,
      value: `Word${"s".repeat(at)}`,
    })),
  });
  await rig.do("click", { selector: save });
  assert.deepEqual(await clicks(), ["x"]);
});

test("a ref does not follow to a button that was rebuilt for another record", async () => {
  const page = await open("<main><h1>Invoice 1</h1><button id=x>Delete</button></main>");
  await rig.value(
    "document.querySelector('main').innerHTML = '<h1>Invoice 2</h1><button id=x>Delete</button>'",
  );
  await rig.fails("stale_ref", "click", { selector: refOf(page, 'button "Delete"') });
  assert.deepEqual(await clicks(), []);
});

test("a ref never follows to a lookalike that stood beside it", async () => {
  const page = await open("<button id=a>Go</button><button id=b>Go</button>");
  await rig.value("a.remove()");
  await rig.fails("stale_ref", "click", { selector: refOf(page, 'button "Go"') });
  assert.deepEqual(await clicks(), []);
});

test("a control keeps its ref when its own click renames it or counts up in its row", async () => {
  const page =
    await open(`<button id=play onclick="this.textContent = this.textContent === 'Play' ? 'Pause' : 'Play'">Play</button>
    <ul><li>Rope <span id=n>1</span> <button id=more onclick="n.textContent++">More</button></ul>`);
  const [play, more] = [refOf(page, 'button "Play"'), refOf(page, 'button "More"')];
  assert.equal(
    await rig.do("click", { selector: play }),
    `clicked ${play} button "Play"\n~ ${play} button "Pause"`,
  );
  for (const selector of [play, more, more]) await rig.do("click", { selector });
  assert.deepEqual(await rig.value("[play.textContent, n.textContent]"), ["Play", "3"]);
});

test("fields keep their refs when errors appear beside them", async () => {
  const group = (name) =>
    `<div class="form-row"><label for=${name}>${name}</label><input id=${name}><p></p></div>`;
  const page =
    await open(`${group("First")}${group("Last")}<div class=item><input id=Town placeholder=Town><p></p></div>
    <button onclick="for (const p of document.querySelectorAll('p')) p.textContent = 'Required'">Send</button>`);
  await rig.do("click", { selector: "text=Send" });
  await rig.do("fill", { selector: refOf(page, 'textbox "Last"'), text: "Lee" });
  await rig.do("fill", { selector: refOf(page, 'textbox "Town"'), text: "Oslo" });
  assert.deepEqual(await rig.value("[Last.value, Town.value]"), ["Lee", "Oslo"]);
});

test("a ref from an earlier page is refused, and never given out again", async () => {
  const old = refOf(await open("<button id=a>Go</button>"), 'button "Go"');
  assertLacks((await open("<button id=a>Go</button>")).replaceAll("@", "#"), `#${old.slice(1)} `);
  assertShows(
    await rig.fails("stale_ref", "click", { selector: old }),
    "is from a page that is no longer open",
  );
  assert.deepEqual(await clicks(), []);
});

test("hover opens a CSS menu, and its items can be clicked", async () => {
  await open(`<style>.menu ul { display:none } .menu:hover ul { display:block }</style>
    <div class=menu><a href=#>Products</a><ul><li><a id=item href=#>Lamps</a></ul></div>`);
  const reply = await rig.do("hover", { selector: "text=Products" });
  assert.equal(withoutRefs(reply), 'hovered @e link "Products"\n+ @e link "Lamps"');
  await rig.do("click", { selector: refOf(reply, 'link "Lamps"') });
  assert.deepEqual(await clicks(), ["item"]);
});

test("scroll moves the page, a pane or to an element, and shows what came into view", async () => {
  const rows = (name) =>
    Array.from(
      { length: 100 },
      (_, at) => `<p id=${name}${at} style="height:50px;margin:0">${name} ${at}`,
    ).join("");
  await open(
    `<body style="margin:0"><div id=pane style="height:100px;overflow:auto">${rows("Cell")}</div>${rows("Row")}`,
  );
  const inside = await rig.do("scroll", { selector: "#pane", direction: "down", amount: 500 });
  assertShows(inside, "scrolled @e group to y 500 of 4900", '"Cell 10"');

  const down = await rig.do("scroll", { direction: "down", amount: 1100 });
  assertShows(down, "scrolled the page to y 1100 of ", '"Row 20"');
  assertLacks(down, '"Row 19"', '"Row 40"');
  await rig.do("scroll", { direction: "up" });
  assert.deepEqual(await rig.value("[pane.scrollTop, scrollY]"), [500, 800]);

  assertShows(await rig.do("scroll", { selector: "#Row99" }), 'scrolled to @e text "Row 99"');
  assertShows(await rig.do("scroll", { direction: "down" }), "not scrolled", "nothing changed");
});

test("where the page stands still, scroll moves its main pane and shows what that loads", async () => {
  await open(`<body style="margin:0"><main style="height:100vh;overflow:auto"
    onscroll="fetch('/slow?ms=100&text=Loaded more').then((r) => r.text()).then((text) => this.append(text))">
    <div style="height:1000px">Top</div></main>`);
  assertShows(
    await rig.do("scroll", { direction: "down" }),
    "scrolled @e main to y 280",
    '+ "Loaded more"',
  );
});

test("a list that ignores the pointer after each scroll is left still until it takes the click", async () => {
  const rows = Array.from(
    { length: 40 },
    (_, at) => `<button id=b${at} style="display: block">Row ${at}</button>`,
  );
  await open(`<div id=list style="height: 200px; overflow: auto"><div id=rows>${rows.join("")}</div></div><script>
    let timer;
    const ignore = () => {
      rows.style.pointerEvents = "none";
      clearTimeout(timer);
      timer = setTimeout(() => rows.style.pointerEvents = "", 300);
    };
    list.onscroll = ignore;
  </script>`);
  await rig.do("click", { selector: "#b20" });
  assert.deepEqual(await clicks(), ["b20"]);
});
