// Controls and pages that are built to be awkward.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, refOf, useRig, withoutRefs } from "../support/rig.mjs";

const rig = await useRig();

test("a hidden control is worked through what is drawn in its place", async () => {
  await rig.open(`<p><input id="box" type="checkbox" hidden><span style="cursor:pointer" onclick="box.click()">Agree</span></p>
    <p><select id="size" style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0);overflow:hidden" onchange="shown.textContent = this.value">
      <option>S<option>M</select><span id="shown" class="select2" role="combobox">S</span></p>`);
  await rig.do("click", { selector: "#box" });
  await rig.do("select", { selector: "#size", value: "M" });
  assert.deepEqual(await rig.value("[box.checked, shown.textContent]"), [true, "M"]);
});

test("a click lands on any shape", async () => {
  await rig.open(`<script>var hits = []; onclick = ({ target }) => hits.push(target.id)</script>
    <svg width="200" height="200"><circle id="ring" cx="100" cy="100" r="80" fill="none" stroke="red" stroke-width="4"/>
      <path id="curve" d="M5 5 Q5 60 60 60" fill="none" stroke="blue" stroke-width="2"/></svg>
    <div id="corner" style="width:200px;height:200px;background:red;clip-path:polygon(0 0, 4% 0, 0 4%)"></div>
    <button id="turned" style="transform:rotate(45deg) scale(.5);width:200px">Turned</button>
    <a id="empty" href="#"><b id="float" style="float:right">Floated</b></a>
    <img usemap="#map" width="100" height="100" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name="map"><area id="area" shape="rect" coords="70,70,90,90" href="#area" alt="South"></map>`);
  for (const id of ["ring", "curve", "corner", "turned", "empty", "area"])
    await rig.do("click", { selector: `#${id}` });
  assert.deepEqual(await rig.value("hits"), ["ring", "curve", "corner", "turned", "float", "area"]);
  assertShows(await rig.do("snapshot"), '@e link "South"');
});

test("a virtual list is scrolled through, and a ref to a recycled row is refused", async () => {
  const page =
    await rig.open(`<div id="list" style="height:200px;overflow:auto"><div id="rows" style="height:40000px;position:relative"></div></div><script>
    var picked; rows.innerHTML = '<div style="position:absolute;height:40px"><span></span> <button onclick="picked = this.previousElementSibling.textContent">Pick</button></div>'.repeat(6);
    (list.onscroll = () => requestAnimationFrame(() => [...rows.children].forEach((row, at) => {
      const index = Math.floor(list.scrollTop / 40) + at;
      row.style.top = index * 40 + "px"; row.firstChild.textContent = "Item " + index;
    })))()</script>`);
  const selector = refOf(page, "group scrollable");
  let reply;
  for (const first of [100, 200, 300, 400, 500]) {
    reply = await rig.do("scroll", { selector, direction: "down", amount: 4000 });
    assertShows(reply, `"Item ${first}"`, `"Item ${first + 4}"`);
  }
  await rig.fails("stale_ref", "click", { selector: refOf(page, 'button "Pick"') });

  await rig.do("click", {
    selector: refOf(reply.slice(reply.indexOf("Item 502")), 'button "Pick"'),
  });
  assert.equal(await rig.value("picked"), "Item 502");
});

test("a combobox that fetches its options as one types is chosen in with one call", async () => {
  await rig.open(`<input id="city" role="combobox" aria-controls="options" aria-expanded="false" aria-label="City"><ul id="options" role="listbox"></ul><script>
    var chosen, timer;
    city.oninput = () => { clearTimeout(timer); timer = setTimeout(async () => {
      const typed = await (await fetch("/slow?ms=80&text=" + city.value)).text();
      options.innerHTML = ["Oslo", "Osaka", "Lima"].filter((name) => typed && name.startsWith(typed)).map((name) => "<li role=option>" + name).join("");
    }, 200) };
    options.onclick = ({ target }) => { chosen = city.value = target.textContent; options.innerHTML = "" }</script>`);
  assertShows(await rig.do("select", { selector: "label=City", value: "Osaka" }), '= "Osaka"');
  assert.equal(await rig.value("chosen"), "Osaka");
  await rig.fails("unknown_option", "select", { selector: "label=City", value: "Atlantis" });
  assert.equal(await rig.value("city.value"), "Osaka");
});

test("several options of a list are chosen at once", async () => {
  await rig.open('<select id="tags" multiple><option selected>a<option>b<option>c, d</select>');
  assertShows(await rig.do("select", { selector: "#tags", value: '["b", "c, d"]' }), '= "b, c, d"');
  assert.deepEqual(
    await rig.value("[...tags.selectedOptions].map((option) => option.index)"),
    [1, 2],
  );
  await rig.fails("unknown_option", "select", { selector: "#tags", value: ["a", "z"] });
  assert.equal(await rig.value("tags.selectedOptions.length"), 2);
});

test("a page that listens only for keys notices fill, and type sends keys in any script", async () => {
  await rig.open(
    '<input id="q" onkeyup="out.textContent = this.value" onkeydown="keys.push(event.key)"><p id="out"></p><script>var keys = []</script>',
  );
  assertShows(await rig.do("fill", { selector: "#q", text: "kelp" }), '+ "kelp"');
  await rig.value("keys = []");
  await rig.do("type", { selector: "#q", text: "ßي한😀" });
  assert.deepEqual(await rig.value("[keys, q.value]"), [["ß", "ي", "한", "😀"], "kelpßي한😀"]);
});

test("select-all works under either platform's name", async () => {
  for (const key of ["Control+a", "Meta+a", "Mod+a"]) {
    await rig.open("<textarea id='t'>old</textarea>");
    await rig.do("click", { selector: "#t" });
    for (const each of [key, "x"]) await rig.do("keypress", { key: each });
    assert.equal(await rig.value("t.value"), "x");
  }
});

test("keys for a field that gives the focus away are an error", async () => {
  await rig.open("<input id='q' onfocus='this.blur()'>");
  await rig.fails("not_delivered", "type", { selector: "#q", text: "x" });
});

test("a drag crosses into a frame, and an upload reaches one", async () => {
  const inner = rig.site.page(`<input type="file" onchange="this.after(this.files[0].name)">
    <p ondragover="event.preventDefault()" ondrop="this.after(event.dataTransfer.getData('text'))">Bin</p>`);
  await rig.open(
    `<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'Card 7')">Card</p><iframe src="${inner}"></iframe>`,
  );
  assertShows(
    await rig.do("drag_drop", { sourceSelector: "text=Card", targetSelector: "text=Bin" }),
    '+ "Card 7"',
  );
  assertShows(
    await rig.do("file_upload", { selector: "input", files: [{ name: "a.txt", content: "" }] }),
    '+ "a.txt"',
  );
});

test("a header and menu that are as they were fold to one line each, which opens by its ref", async () => {
  const links = (word) =>
    [1, 2, 3, 4].map((at) => `<a href="/${word}-${at}">${word} ${at}</a>`).join(" ");
  const pageWith = (cart) =>
    `<header><p>Cart: ${cart}</p>${links("Top")}</header><nav aria-label="Main">${links("Menu")}</nav><main>Page ${cart}</main>`;
  for (const at of [1, 2]) rig.site.route(`/Menu-${at}`, pageWith(at));
  assertShows(await rig.open(pageWith(1)), 'link "Top 1"', 'link "Menu 4"');
  const same = await rig.do("click", { selector: "text=Menu 1" });
  assertShows(
    same,
    'page ""\n@e banner (as on the last page)\n@e navigation "Main" (as on the last page)\nmain\n  "Page 1"',
  );
  assertShows(await rig.do("snapshot", { selector: refOf(same, "navigation") }), 'link "Menu 4"');
  const changed = await rig.do("click", { selector: "text=Menu 2" });
  assertShows(changed, '"Cart: 2"', 'link "Top 1"');
  assertLacks(changed, "Menu 4");
  assertShows(await rig.do("reload"), 'link "Menu 4"');
});

test("a script's own check of a field is no validation message", async () => {
  await rig.open(
    `<input id="note" required><button onclick="this.after(note.checkValidity() ? 'Full' : 'Empty')">Look</button>`,
  );
  assert.equal(
    withoutRefs(await rig.do("click", { selector: "button" })),
    'clicked @e button "Look"\n+ "Empty"',
  );
});

test("a toast in a mount point with no height is shown, and a component's button is one", async () => {
  const page =
    await rig.open(`<div style="height:0;overflow:hidden"><div><p style="position:fixed;bottom:0">Saved</p></div></div>
    <div style="height:0;overflow:hidden"><p>Folded</p></div><ul><li role="presentation" style="cursor:pointer;height:9px"></ul>
    <x-button tabindex="0" title="Run" onclick="ran = true"><template shadowrootmode="open"><button>&nbsp;</button></template></x-button>`);
  assert.match(withoutRefs(page), /\n"Saved"\n@e button "Run"$/);
  await rig.do("click", { selector: refOf(page, 'button "Run"') });
  assert.equal(await rig.value("ran"), true);
});

test("a menu that a batch opens and closes is not in its report", async () => {
  await rig.open(`<button onclick="menu.hidden = false">Open</button>
    <div id="menu" role="menu" hidden><p role="menuitem" onclick="menu.hidden = true; menu.after('Copied')">Copy</p></div>`);
  const steps = ["text=Open", "text=Copy"].map((selector) => ({
    command: "click",
    params: { selector },
  }));
  assert.match(await rig.do("batch", { steps }), /menuitem "Copy"\n\+ "Copied"$/);
});

test("select works a button that opens a list", async () => {
  await rig.open(`<button id="size" aria-haspopup="listbox" onclick="sizes.hidden = false">Small</button>
    <ul id="sizes" role="listbox" hidden><li role="option" onclick="size.textContent = 'Large'; sizes.hidden = true">Large</ul>`);
  assertShows(await rig.do("select", { selector: "#size", value: "Large" }), 'button "Large"');
  assert.deepEqual(await rig.value("[size.textContent, sizes.hidden]"), ["Large", true]);
});
