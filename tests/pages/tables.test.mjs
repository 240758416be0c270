// read_table gives every row of a table once, however the page draws it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bundledPage } from "../support/bundle.mjs";
import { cancelAt, newGate } from "../support/overlap.mjs";
import { assertLacks, assertShows, cursorOf, fenced, useRig } from "../support/rig.mjs";

const rig = await useRig();

const read = (selector, more) => rig.do("read_table", { selector, maxChars: 500_000, ...more });
const csvOf = async (selector) => fenced(await read(selector));
const range = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const openBundle = async (html, code) =>
  rig.do("navigate", { url: await bundledPage(rig.site, html, code) });

async function assertReadsWhole(selector, lines) {
  const reply = await read(selector);
  assert.deepEqual(fenced(reply).split("\n"), lines);
  assertLacks(reply, "not read:");
}

test("headers and spans are resolved, in each format", async () => {
  await rig.open(`<table><caption>Sales</caption>
    <thead><tr><th rowspan=2>Town<th colspan=2>2030<tr><th>Q1<th>Q2</thead>
    <tbody><tr><th scope=row rowspan=9>Oslo<td>1,5<td>a "b"<tr><td colspan=40>x|y<br>z<tr hidden><td>no<td>no
    <tbody><tr><td>Lima<span hidden>unseen</span><td><input type=checkbox checked><td><input value=typed>`);
  const reply = await read("text=Lima");
  assertShows(reply, '3 rows and 3 columns of @e table "Sales"');
  assert.equal(
    fenced(reply),
    'Town,2030 / Q1,2030 / Q2\nOslo,"1,5","a ""b"""\nOslo,"x|y\nz","x|y\nz"\nLima,true,typed',
  );
  assert.deepEqual(JSON.parse(fenced(await read("table", { format: "json" })))[0], {
    Town: "Oslo",
    "2030 / Q1": "1,5",
    "2030 / Q2": 'a "b"',
  });
  assertShows(await read("table", { format: "markdown" }), "| --- | --- |", "| x\\|y<br>z |");
});

test("an empty row keeps its place, under a span and in a single column", async () => {
  await rig.open(`<table id=a><tr><td rowspan=2>A<td>1<tr><td><tr><td>B<td>2</table>
    <table id=b><tr><td>x<tr><td><tr><td>y</table>`);
  assert.equal(await csvOf("#a"), "A,1\nA,\nB,2");
  assert.equal(await csvOf("#b"), 'x\n""\ny');
});

test("a saved cell is no formula, a number stays one, and a password is masked", async () => {
  const cells = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "-12.5", "-$3", 'p"ss-w0rd'];
  await rig.open(`<input type=password><table><tr><th>=A<th>B</tr>
    ${cells.map((cell) => `<tr><td>${cell}<td>b`).join("")}</table>`);
  await rig.do("fill", { selector: "input", text: cells.at(-1) });
  const reply = await read("table", { save: true });
  const saved = readFileSync(/^saved: (.*)$/m.exec(reply)[1], "utf8");
  const firsts = saved.split("\n").map((line) => line.split(",")[0]);
  assert.deepEqual(firsts.slice(0, 7), [
    "'=A",
    "'=1+1",
    "'@SUM(A1)",
    "'-2+3",
    "'+cmd|x",
    "-12.5",
    "-$3",
  ]);
  assertShows(fenced(reply), "\n=1+1,b");
  assertLacks(saved + reply, "ss-w0rd");
});

test("a long table comes in parts, and past the limit it says that it stopped", async () => {
  await rig.open(`<pre><table><tr><th>N${range(10_050, (at) => `<tr><td>${at}`).join("")}</table>`);
  const first = await rig.do("read_table", { selector: "table", maxChars: 400 });
  assert.ok(first.length <= 400, first);
  assertShows(first, "10000 rows", "stopped at the limit of 10000 rows");
  const rest = await rig.do("read_table", { cursor: cursorOf(first), maxChars: 100_000 });
  assert.equal(fenced(first) + fenced(rest), ["N", ...range(10_000, String)].join("\n"));
});

test("plain elements, a tree grid, a split header and a frame are tables too", async () => {
  const cells = (tag, ...texts) => texts.map((text) => `<${tag}>${text}</${tag}>`).join("");
  const row = (attributes, role, ...texts) =>
    `<div role=row ${attributes}>${texts.map((text) => `<span role=${role}>${text}</span>`).join("")}</div>`;
  await rig.open(`<style>.line { display: flex } .line > * { width: 90px } td, th { width: 90px }</style>
    <div id=flex><h2>People</h2><div class=line>${cells("b", "Name", "Age")}</div>
      <div><div class=line>${cells("i", "Ann", "3")}</div><div class=line>${cells("i", "Bob", "")}</div></div></div>
    <div id=flat style="display: grid; grid-template-columns: 1fr 1fr">${cells("b", "K", "V")}${cells("div", "a", "1", "b", "2")}</div>
    <ul><li>Tea with <b>milk</b><li>Coffee</ul>
    <div role=treegrid>${row("", "columnheader", "File", "Size")}${row("aria-level=1", "gridcell", "src", "9")}
      ${row("aria-level=2 aria-expanded=false", "gridcell", "lib", "4")}</div>
    <div id=split><div><table><tr><th>X<th>Y</table></div><div><table><tr><td>1<td>2</table></div></div>
    <iframe src="${rig.site.crossSitePage("<table><tr><td>in<td>frame</table>")}"></iframe><p>Prose</p>`);
  assert.equal(await csvOf("#flex"), "Name,Age\nAnn,3\nBob,");
  assert.equal(await csvOf("#flat"), "K,V\na,1\nb,2");
  for (const selector of ["ul", "text=Coffee"])
    assert.equal(await csvOf(selector), "Tea with milk\nCoffee");
  assertShows(await read("role=treegrid"), "File,Size,level\nsrc,9,1\nlib,4,2", "1 collapsed row");
  for (const selector of ["#split", "#split table"])
    assert.equal(await csvOf(selector), "X,Y\n1,2");
  assert.equal(await csvOf("iframe"), "in,frame");
  await rig.fails("not_found", "read_table", { selector: "p" });
  await rig.fails("ambiguous", "read_table", { selector: "body" });
  await rig.fails("bad_argument", "read_table", {});
});

/** A list that draws only what is in view, with no role or number on its rows. */
const virtualList = ({ count, text, onScroll = "draw()" }) => `
  <div id=list style="height: 300px; overflow: auto"><div id=room style="position: relative; height: ${count * 20}px"></div></div>
  <script>
    function draw() {
      const first = Math.floor(list.scrollTop / 20);
      room.innerHTML = Array.from({ length: Math.min(16, ${count} - first) }, (_, nth) => first + nth)
        .map((at) => '<div style="position: absolute; height: 20px; top: ' + at * 20 + 'px">' + (${text}) + "</div>").join("");
    }
    list.scrollTop = 410;
    draw();
    list.onscroll = () => { ${onScroll} };
  </script>`;

test("rows that read alike are each read once, and the list is put back", async () => {
  await rig.open(virtualList({ count: 120, text: `at % 50 ? "same" : at` }));
  await assertReadsWhole(
    "#list",
    range(120, (at) => (at % 50 ? "same" : `${at}`)),
  );
  assert.deepEqual(await rig.value("[list.scrollTop, room.firstChild.offsetTop]"), [410, 400]);
});

test("rows that come late, or by loading more, are waited for", async () => {
  const onScroll = "fetch('/slow?ms=40').then(draw)";
  await rig.open(virtualList({ count: 45, text: "at", onScroll }));
  await assertReadsWhole("#list", range(45, String));

  await rig.open(`<table><tbody id=rows></table><p id=more style="height: 9px"><script>
    const add = () => { for (let n = 0; n < 40; n++) rows.insertRow().insertCell().append(rows.rows.length) };
    add();
    new IntersectionObserver(([{ isIntersecting }]) =>
      isIntersecting && rows.rows.length < 120 && fetch("/slow?ms=60").then(add)).observe(more);</script>`);
  await assertReadsWhole(
    "table",
    range(120, (at) => `${at + 1}`),
  );
  assert.equal(await rig.value("scrollY"), 0);
});

test("rows that cannot be had are not passed over in silence", async () => {
  await rig.open(`<table aria-rowcount=501><tr><th>N<tr><td>1</table>`);
  assertShows(await read("table"), "not read: the rest of its 500 rows");
  const paged = (state) =>
    `<table><tr><td>1</table><nav class=pagination><button ${state}>Next</button></nav>`;
  await rig.open(paged(""));
  assertShows(await read("table"), "it has other pages");
  await rig.open(paged("disabled"));
  await assertReadsWhole("table", ["1"]);
  await rig.open(
    virtualList({ count: 500, text: "at", onScroll: "list.scrollTop < 420 && draw()" }),
  );
  assertShows(await read("#list"), "not read: any further rows; the page did not draw them");
});

test("a list that only the wheel moves is read, and put back", async () => {
  await rig.open(`<div id=list style="height: 200px; overflow: hidden"></div><script>
    offset = 100;
    const draw = () => { list.innerHTML = Array.from({ length: 10 }, (_, nth) => '<div style="height: 20px">' + (offset / 20 + nth) + "</div>").join("") };
    list.onwheel = ({ deltaY }) => { offset = Math.max(0, Math.min(540, offset + deltaY)); draw() };
    draw();</script>`);
  await assertReadsWhole("#list", range(37, String));
  assert.equal(await rig.value("offset"), 100);
});

test("a reading that is cancelled puts the list back", async () => {
  const gate = newGate(rig.site);
  gate.open("");
  const onScroll = `draw(); if (list.scrollTop > 900) fetch("${gate.url}")`;
  await rig.open(virtualList({ count: 9000, text: "at", onScroll }));
  await cancelAt(rig, gate.reached, "read_table", { selector: "#list" });
  assert.equal(await rig.value("list.scrollTop"), 410);
});

test("a canvas's table for screen readers is read, by scrolling the layer over it", async () => {
  await rig.open(`<div id=grid style="position: relative; width: 300px; height: 200px">
    <div><canvas width=300 height=200></canvas></div>
    <div id=layer style="position: absolute; inset: 0; overflow: auto"><div style="height: 820px"></div></div></div><script>
    function draw() {
      const first = Math.floor(layer.scrollTop / 20);
      const rows = Array.from({ length: Math.min(10, 40 - first) }, (_, nth) =>
        '<tr aria-rowindex=' + (first + nth + 2) + '><td role=gridcell aria-colindex=1>r' + (first + nth));
      document.querySelector("canvas").innerHTML =
        '<table role=grid aria-rowcount=41><thead><tr aria-rowindex=1><th aria-colindex=1>Id<tbody>' + rows.join("");
    }
    draw();
    // An animation's end is a delay that no timer or request gives away.
    layer.onscroll = () => { layer.title = layer.scrollTop; window.later?.cancel(); later = layer.animate([], 80); later.onfinish = draw };</script>`);
  await assertReadsWhole("canvas", ["Id", ...range(40, (at) => `r${at}`)]);
  await assertReadsWhole("table", ["Id", ...range(40, (at) => `r${at}`)]);
});

test("AG Grid is read with its pinned and its virtual columns", async () => {
  await openBundle(
    `<div id=grid style="height: 600px; width: 900px"></div>`,
    `import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
    ModuleRegistry.registerModules([AllCommunityModule]);
    const fields = Array.from({ length: 9 }, (_, at) => "c" + at);
    window.api = createGrid(grid, {
      columnDefs: fields.map((field, at) => ({ field, headerName: field, pinned: at === 0 ? "left" : at === 8 ? "right" : null })),
      rowData: Array.from({ length: 50 }, (_, row) => Object.fromEntries(fields.map((field) => [field, field + "r" + (row >> 1)]))),
    });`,
  );
  await rig.value("api.ensureIndexVisible(20, 'top')");
  const place = "[api.getVerticalPixelRange().top, api.getHorizontalPixelRange().left]";
  const [before, csv] = await rig.value(`[${place}, api.getDataAsCsv({ suppressQuotes: true })]`);
  await assertReadsWhole("#grid", csv.split("\r\n"));
  assert.deepEqual(await rig.value(place), before);
});

test("Ant Design's and React Aria's virtual tables are read", async () => {
  await openBundle(
    "<div id=root></div>",
    `import { Table as AntTable } from "antd";
    import { Cell, Column, Row, Table, TableBody, TableHeader, TableLayout, Virtualizer } from "react-aria-components";
    import { createRoot } from "react-dom/client";
    const rows = Array.from({ length: 50 }, (_, id) => ({ id, key: id, a: "a" + (id >> 2), b: "b" }));
    createRoot(root).render(<>
      <div id="ant"><AntTable virtual pagination={false} scroll={{ y: 400, x: 600 }} dataSource={rows}
        columns={["a", "b"].map((title) => ({ title, dataIndex: title, width: 300 }))} /></div>
      <Virtualizer layout={TableLayout} layoutOptions={{ rowHeight: 25, headingHeight: 25 }}>
        <Table id="aria" aria-label="Aria" style={{ height: 200, width: 400, overflow: "auto" }}>
          <TableHeader><Column isRowHeader>a</Column><Column>b</Column></TableHeader>
          <TableBody items={rows}>{(row) => <Row><Cell>{row.a}</Cell><Cell>{row.b}</Cell></Row>}</TableBody>
        </Table></Virtualizer></>);`,
  );
  for (const selector of ["#ant", "role=grid"])
    await assertReadsWhole(selector, ["a,b", ...range(50, (at) => `a${at >> 2},b`)]);
});
