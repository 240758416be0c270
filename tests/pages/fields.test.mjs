// Fields that a page has built itself: what is set, and what is said when it cannot be.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, useRig } from "../support/rig.mjs";

const rig = await useRig();

const fill = (selector, text) => rig.do("fill", { selector, text });
const select = (selector, value) => rig.do("select", { selector, value });
const form = (values) => ({
  fields: Object.entries(values).map(([selector, value]) => ({ selector, value })),
});

const CURRENCY = `<script>var cur = "USD"</script>
  <input id=money role=combobox aria-controls=l value=USD oninput="l.hidden=false" onblur="value=cur">
  <ul id=l role=listbox hidden><li role=option onmousedown="cur='EUR'; l.hidden=true">EUR</ul><input id=next>`;

test("text in a search box is no choice: the option is clicked, or it is an error", async () => {
  await rig.open(CURRENCY);
  await rig.do("fill_form", form({ "#money": "EUR", "#next": "x" }));
  assert.deepEqual(await rig.value("[cur, money.value]"), ["EUR", "EUR"]);
  const reply = await rig.fails("unknown_option", "fill", { selector: "#money", text: "Yen" });
  assertShows(reply, 'It shows "EUR"', 'It has: "EUR"');
});

test("a choice that the page does not take is an error", async () => {
  for (const field of [
    "<input id=box role=combobox aria-controls=l>",
    "<div id=box role=combobox aria-controls=l tabindex=0>None</div>",
  ]) {
    await rig.open(
      `<div onclick="l.hidden = false">${field}</div><ul id=l role=listbox hidden><li role=option>Cod</ul>`,
    );
    await rig.fails("value_differs", "select", { selector: "#box", value: "Cod" });
  }
});

test("neither a refusal beside a list nor its highlight is taken for the choice", async () => {
  for (const [shown, onChoice] of [
    ["None", "note.textContent = 'Cod: sold out'"],
    ["Ling", ""],
  ]) {
    await rig.open(`<div><div id=box role=combobox tabindex=0 onclick="l.hidden = false">${shown}</div><p id=note></p></div>
      <ul id=l role=listbox hidden style="position: absolute; top: 20px" onmouseover="event.target.ariaSelected = ${shown === "Ling"}"
        onclick="hidden = true; ${onChoice}"><li role=option>Ling<li role=option>Cod</ul>`);
    await rig.fails("value_differs", "select", { selector: "#box", value: "Cod" });
  }
});

test("an amount that is dressed up only without the focus stays set", async () => {
  await rig.open(
    `<input id=sum onblur="value = '$' + Number(value).toFixed(2)" onfocus="value = value && Number(value.slice(1))">`,
  );
  assertShows(await rig.do("fill_form", form({ "#sum": "12" })), '"$12.00"');
});

test("a value is read after the field has lost the focus, and after its server has answered", async () => {
  await rig.open(`<input id=a onblur="value = ''"><input id=b onblur="kept = value" onkeydown="if (event.key === 'Enter') sent = true" oninput="">
    <input id=c value=1 onchange="fetch('/slow?ms=80').then(() => value = 1)">`);
  await rig.fails("value_differs", "fill", { selector: "#a", text: "Kim" });
  assertShows(await rig.fails("value_differs", "fill", { selector: "#c", text: "7" }), '= "1"');
  await fill("#b", "Kim");
  await rig.do("keypress", { key: "Enter" });
  assert.deepEqual(await rig.value("[kept, sent]"), ["Kim", true]);
});

test("a field that the page has opened for editing keeps the focus", async () => {
  await rig.open(`<button onclick="name1.hidden = false; name1.focus()">Rename</button>
    <input id=name1 hidden onblur="hidden = true" onkeydown="if (event.key === 'Enter') saved = value">`);
  await rig.do("click", { selector: "button" });
  await fill("#name1", "Notes");
  await rig.do("keypress", { key: "Enter" });
  assert.equal(await rig.value("saved"), "Notes");
});

test("a form is not sent when a later field has changed an earlier one", async () => {
  await rig.open(`<form onsubmit="sent = true; return false"><input id=town aria-label=Town>
    <select id=land onchange="fetch('/slow?ms=50').then(() => town.value = '')"><option><option>Peru</select><button>Go`);
  const args = { ...form({ "#town": "Lima", "#land": "Peru" }), submit: true };
  assertShows(await rig.fails("value_differs", "fill_form", args), "not submitted", '"Town"');
  assert.equal(await rig.value("window.sent"), null);
});

test("a label comes before a value, except under Wolffish's name", async () => {
  await rig.open("<select id=n><option><option value=2>1<option value=3>2</select>");
  await select("#n", "2");
  assert.equal(await rig.value("n.value"), "3");
  await rig.do("ext_select", { selector: "#n", value: "2" });
  assert.equal(await rig.value("n.value"), "2");
});

const dropdown = (
  id,
  rows,
) => `<div id=${id} style="position: relative; cursor: pointer; width: 200px"
    onclick="const row = event.target.closest('.row'); lastElementChild.hidden = !lastElementChild.hidden;
      if (row) { chosen[id] = row.dataset.n; firstElementChild.textContent = row.firstChild.textContent }"><span>Choose</span>
    <div hidden style="position: absolute; z-index: 1; background: white; max-height: 90px; overflow: auto">${rows.map((row, at) => `<div class=row data-n=${at}>${row}</div>`).join("")}</div>
  </div><script>var chosen = {}</script>`;

test("a list with no roles is known by what appears, and its twin is left alone", async () => {
  const rows = ["Lamp oil", "Lamp", "Rope", "Net", "Hook", "Float", "Wick"];
  await rig.open(dropdown("first", rows) + dropdown("second", rows));
  await select("#second", "Lamp");
  await fill("#first", "wick");
  assert.deepEqual(await rig.value("chosen"), { first: "6", second: "1" });
  await rig.do("click", { selector: "#second span" });
  await select("#second", "Rope");
  assertShows(
    await rig.fails("unknown_option", "select", { selector: "#second", value: "oil" }),
    '"Lamp oil"',
  );
  assert.deepEqual(await rig.value("[chosen.second, second.lastElementChild.hidden]"), ["2", true]);
});

test("a name that fits several options is an error that tells them apart", async () => {
  await rig.open(`${dropdown("town", ["Paris, France", "Paris, Texas", "Lyon, France"])}
    <select id=native><optgroup label=Cats><option value=a>Tom</optgroup><optgroup label=Men><option value=b>Tom</select>`);
  assertShows(
    await rig.fails("ambiguous", "select", { selector: "#town", value: "Paris" }),
    '"Paris, France", "Paris, Texas"',
  );
  assertShows(
    await rig.fails("ambiguous", "select", { selector: "#native", value: "Tom" }),
    '"Cats > Tom", "Men > Tom"',
  );
  assert.deepEqual(await rig.value("chosen"), {});
  await select("#town", "Lyon");
  await select("#native", "Men > Tom");
  assert.deepEqual(await rig.value("[chosen.town, native.value]"), ["2", "b"]);
});

test("a list opens through what lies over its input, and may be a grid in a shadow root", async () => {
  await rig.open(`<div id=host></div><script>
    const root = host.attachShadow({ mode: "open" });
    root.innerHTML = \`<div style="position: relative; width: 200px; border: 1px solid"><input id=port role=combobox aria-haspopup=grid readonly aria-label=Port>
      <span style="position: absolute; inset: 0">▾</span></div>
      <div role=grid hidden style="position: absolute"><div role=row><span role=gridcell>Oslo</span> <small role=gridcell>NO</small></div>
      <div role=row><span role=gridcell>Riga</span> <small role=gridcell>LV</small></div></div>\`;
    const grid = root.lastElementChild;
    root.firstChild.onclick = () => grid.hidden = false;
    grid.onclick = ({ target }) => { window.port = root.getElementById("port").value = target.closest("[role=row]").firstChild.textContent; grid.hidden = true };
    </script>`);
  await select("label=Port", "Riga");
  assert.equal(await rig.value("port"), "Riga");
});

test("a menu that ticks its links and shows them elsewhere takes several", async () => {
  await rig.open(`<section><div id=labels class=dropdown style="position: relative; cursor: pointer"><b onclick="menu.hidden = !menu.hidden">Labels</b>
    <div id=menu hidden style="position: absolute; background: white" onclick="event.target.classList.toggle('checked'); return false">
      ${["bug", "docs", "help"].map((name) => `<a href=# style="display: block" class="item ${name === "help" ? "checked" : ""}">${name}</a>`).join("")}</div></div>
    <p id=shown>help</p></section><script>
    onmousedown = ({ target }) => { if (!labels.contains(target)) { menu.hidden = true; shown.innerHTML = [...menu.querySelectorAll(".checked")].map((a) => "<div>" + a.text + "</div>").join("") } }</script>`);
  await select("#labels", '["bug", "docs"]');
  assert.deepEqual(await rig.value("[shown.textContent, menu.hidden]"), ["bugdocs", true]);
});

const SUGGESTING = (
  attributes,
) => `<div style="position: relative"><input id=q ${attributes}><ul id=hints style="position: absolute; margin: 0; cursor: pointer"></ul></div><script>
  var picked = null;
  q.oninput = () => setTimeout(() => hints.innerHTML = ["Oslo", "Osaka"].filter((name) => q.value && name.startsWith(q.value)).map((name) => "<li>" + name).join(""), 60);
  hints.onmousedown = ({ target }) => { picked = q.value = target.textContent };
  q.onblur = () => hints.innerHTML = "";</script>`;

test("a plain field's suggestion is taken if it is the text, and else stays on offer", async () => {
  await rig.open(SUGGESTING(""));
  assertShows(await fill("#q", "Os"), "no option was chosen", "Osaka");
  assert.equal(await rig.value("picked"), null);
  await fill("#q", "Oslo");
  assert.equal(await rig.value("picked"), "Oslo");
  await rig.open(SUGGESTING("name=q"));
  await fill("#q", "Oslo");
  assert.equal(await rig.value("picked"), null);
});

test("tags are entered and removed, and an ordinary field gets an array as text", async () => {
  await rig.open(`<form onsubmit="sent = true; return false"><div id=box style="display: flex; flex-wrap: wrap; border: 1px solid">
    <input id=entry style="border: 0"></div><input id=plain><button>Go</button></form><script>
    var tags = ["old"];
    const draw = () => { box.querySelectorAll("p").forEach((p) => p.remove());
      for (const tag of tags) entry.insertAdjacentHTML("beforebegin", "<p><span>" + tag + "</span><button type=button>×</button>") };
    box.onclick = ({ target }) => { if (target.type === "button") { tags = tags.filter((tag) => tag !== target.previousSibling.textContent); draw() } };
    entry.onkeydown = (event) => { if (event.key === "Enter") { if (entry.value.length < 9) tags.push(entry.value); entry.value = ""; draw() } };
    draw()</script>`);
  await fill("#entry", '["red", "sea"]');
  await fill("#entry", "blue");
  await fill("#plain", '["a"]');
  await rig.fails("value_differs", "fill", { selector: "#entry", text: "far too long" });
  assert.deepEqual(await rig.value("[tags, plain.value, window.sent]"), [
    ["red", "sea", "blue"],
    '["a"]',
    null,
  ]);
});

const keyed = (
  role,
  attributes,
  step,
  shown = "n",
) => `<div id=it role=${role} tabindex=0 ${attributes} style="width: 20px; height: 20px"></div><script>
  var n = Number(it.ariaValueNow);
  it.onkeydown = ({ key }) => { n += ${step} * (/Up|Right/.test(key) - /Down|Left/.test(key));
    it.ariaValueNow = n = Math.min(Math.max(n, it.ariaValueMin), it.ariaValueMax); it.ariaValueText = ${shown} }</script>`;

test("a slider goes to its value, or says that it is at the nearest", async () => {
  for (const role of ["slider", "spinbutton"]) {
    await rig.open(keyed(role, "aria-valuemin=0 aria-valuemax=100 aria-valuenow=100", 10));
    assertLacks(await fill("#it", "30"), "nearest");
    assertShows(await fill("#it", "67"), '= "70" (the nearest that it takes)');
    assertShows(await rig.fails("bad_value", "fill", { selector: "#it", text: "120" }), "0 to 100");
    assert.equal(await rig.value("n"), 70);
  }
  await rig.open(keyed("slider", "aria-valuemin=0 aria-valuemax=9 aria-valuenow=5", 0));
  await rig.fails("value_differs", "fill", { selector: "#it", text: "6" });
});

test("a slider with words takes a word", async () => {
  await rig.open(
    keyed(
      "slider",
      "aria-valuemin=0 aria-valuemax=2 aria-valuenow=1 aria-valuetext=Warm",
      1,
      '["Cold", "Warm", "Hot"][n]',
    ),
  );
  await fill("#it", "cold");
  assertShows(
    await rig.fails("unknown_option", "fill", { selector: "#it", text: "Mild" }),
    '"Hot"',
  );
  assert.equal(await rig.value("n"), 0);
});

test("a stepper, stars and a strip of buttons need no roles", async () => {
  await rig.open(`<style>i { cursor: pointer } i.lit, .on { color: red }</style><script>var guests = 2, stars = 0, view = "Day"</script>
    <p id=party><button onclick="n.textContent = --guests">−</button> <span id=n>2</span> <button onclick="n.textContent = ++guests">+</button></p>
    <p id=rate onclick="stars = [...children].indexOf(event.target) + 1; [...children].forEach((star, at) => star.className = at < stars ? 'lit' : '')">${"<i>★</i>".repeat(5)}</p>
    <p id=views onclick="view = event.target.textContent; for (const it of children) it.className = it === event.target ? 'on' : ''"><button class=on>Day</button><button>Week</button></p>`);
  await rig.do("fill_form", form({ "#party": "5", "#rate": "5", "#views": "Week" }));
  assert.deepEqual(await rig.value("[guests, stars, view]"), [5, 5, "Week"]);
});

test("a date is picked in a calendar that has to be turned, or written as the field asks", async () => {
  await rig.open(`<label>From</label><input id=from readonly style="cursor: pointer" onclick="draw(0)"><div id=cal hidden style="position: absolute; width: 210px; background: white"></div>
    <input id=to placeholder=DD.MM.YYYY><script>
    const at = new Date(2030, 10);
    function draw(turn) { at.setMonth(at.getMonth() + turn); cal.hidden = false;
      const days = Array.from({ length: 28 }, (_, day) => "<button style='width: 30px'" + (day ? "" : " disabled") + ">" + (day + 1) + "</button>");
      cal.innerHTML = "<div><button onclick='draw(-1)'>‹</button>" + at.toLocaleString("en", { month: "long", year: "numeric" }) + "<button onclick='draw(1)'>›</button></div>" + days.join("") }
    cal.onclick = ({ target }) => { if (target.textContent > 0) { from.value = [at.getMonth() + 1, target.textContent, at.getFullYear()].join("/"); cal.hidden = true } };
    </script>`);
  await rig.do("click", { selector: "#from" });
  await rig.do("fill_form", form({ "label=From": "2031-02-09", "#to": "2031-03-04" }));
  await rig.fails("disabled", "fill", { selector: "#from", text: "2031-02-01" });
  assert.deepEqual(await rig.value("[from.value, to.value]"), ["2/9/2031", "04.03.2031"]);
});

test("a page that builds its own line from keys gets keys", async () => {
  await rig.open(
    `<script>var line = ""</script><input id=a onkeydown="if (event.key.length === 1) line += event.key">`,
  );
  await fill("#a", "ls -l");
  assert.equal(await rig.value("line"), "ls -l");
});

test("a button that does something else is not pressed to see if it is a field", async () => {
  await rig.open(`<button onclick="gone = true">Delete</button>`);
  await rig.fails("not_a_field", "fill", { selector: "button", text: "x" });
  assert.equal(await rig.value("window.gone"), null);
});

test("a text that the page drops some frames after the focus has left is an error", async () => {
  await rig.open(
    `<input aria-label=Day onblur="const later = (frames) => frames ? requestAnimationFrame(() => later(frames - 1)) : this.value = ''; later(3)">`,
  );
  await rig.fails("value_differs", "fill", { selector: "input", text: "Paris" });
});
