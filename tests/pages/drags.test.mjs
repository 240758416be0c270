// A drag goes where it was asked to, and the reply says where the thing ended.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bundledPage } from "../support/bundle.mjs";
import { assertShows, useRig } from "../support/rig.mjs";

const rig = await useRig();

const drag = (sourceSelector, targetSelector, offsetX, offsetY) =>
  rig.do("drag_drop", { sourceSelector, targetSelector, offsetX, offsetY });
const openBundle = async (html, code) =>
  rig.do("navigate", { url: await bundledPage(rig.site, html, code) });
const rows = (names) => [...names].map((name) => `<li>${name}</li>`).join("");
const orderOf = (list) =>
  rig.value(`[...${list}.children].map((item) => item.textContent).join("")`);
const SMALL_ROWS = "<style>li { height: 14px; font-size: 11px } ul { min-height: 30px }</style>";

const withJqueryUi = (code) => `import jQuery from "jquery";
  window.$ = window.jQuery = jQuery;
  require("jquery-ui/dist/jquery-ui.js");
  require("jquery-ui/themes/base/resizable.css");
  ${code}`;

test("jQuery UI: a box is dropped on the centre, moved by an offset and resized", async () => {
  await openBundle(
    `<div id=box style="width: 40px; height: 40px; background: red">Box</div>
    <div id=zone style="margin: 50px 300px; width: 300px; height: 200px; border: solid">Zone</div>
    <div id=pane style="width: 200px; height: 100px; border: solid">Pane</div>`,
    withJqueryUi(`$(box).draggable(); $(pane).resizable();
      $(zone).droppable({ drop: () => { window.drops = (window.drops ?? 0) + 1 } });
      const centre = (element) => { const { x, y, width, height } = element.getBoundingClientRect(); return [x + width / 2, y + height / 2] };
      window.apart = () => centre(box).map((side, axis) => side - centre(zone)[axis]);`),
  );
  assertShows(await drag("#box", "#zone"), "it moved by 433,173, and is on the target");
  assert.deepEqual(await rig.value("[apart(), drops]"), [[0, 0], 1]);
  assertShows(await drag("#box", undefined, -3, 2), "by -3,2; it moved by -3,2");
  assert.deepEqual(await rig.value("apart()"), [-3, 2]);
  await drag("#box", "#zone", 100, -50);
  assert.deepEqual(await rig.value("apart()"), [100, -50]);
  assertShows(await drag(".ui-resizable-se", undefined, 50, 30), "is now 256x136, and was 206x106");
  assert.deepEqual(await rig.value("[$(pane).width(), $(pane).height()]"), [250, 130]);
  await rig.fails("unreachable", "drag_drop", { sourceSelector: "#box", offsetX: 5000 });
  await rig.fails("bad_argument", "drag_drop", { sourceSelector: "#box" });
});

const sortable = (options) =>
  `import Sortable from "sortablejs"; for (const each of [list, other]) Sortable.create(each, { group: "all", ${options} });`;
for (const [library, code] of Object.entries({
  "jQuery UI": withJqueryUi(`$("ul").sortable({ connectWith: "ul" })`),
  SortableJS: sortable(""),
  "SortableJS by the pointer, after a delay": sortable("forceFallback: true, delay: 100"),
})) {
  test(`${library}: a small row takes its target's place, down, up and in another list`, async () => {
    await openBundle(
      `${SMALL_ROWS}<ul id=list>${rows("ABCDE")}</ul><ul id=other aria-label=Done></ul>`,
      code,
    );
    assertShows(await drag("li:nth-child(1)", "li:nth-child(3)"), 'it is now 3 of 5, after "C"');
    assert.equal(await orderOf("list"), "BCADE");
    await drag("text=E", "text=C");
    assert.equal(await orderOf("list"), "BECAD");
    await drag("text=B", "text=E");
    assert.equal(await orderOf("list"), "EBCAD");
    assertShows(await drag("text=C", "#other"), 'it is now 1 of 1 in @e list "Done"');
    const reply = await drag("text=E", "text=C");
    assertShows(reply, `it is now ${(await orderOf("other")).indexOf("E") + 1} of 2`);
    assert.equal(await orderOf("list"), "BAD");
  });
}

test("a native drag says whether it was taken, and finds an item that is built anew", async () => {
  await rig.open(`<ul id=list></ul><p id=wall>Wall</p><p id=bin style="margin-top: 2000px">Bin</p><script>
    names = ["A", "B", "C"];
    const draw = () => { list.innerHTML = names.map((name) => "<li draggable=true>" + name).join("") };
    draw();
    ondragstart = ({ target }) => { held = target.textContent };
    list.ondragover = bin.ondragover = (event) => event.preventDefault();
    bin.ondrop = () => { binned = held };
    list.ondrop = ({ target }) => {
      const at = names.indexOf(target.textContent);
      names = names.filter((name) => name !== held).toSpliced(at, 0, held);
      draw();
    };</script>`);
  assertShows(await drag("text=A", "text=C"), 'it is now 3 of 3, after "C"');
  const refused = { sourceSelector: "text=B", targetSelector: "#wall" };
  assertShows(await rig.fails("not_delivered", "drag_drop", refused), "did not take the drop");
  assertShows(await drag("text=C", "#bin"), "the page took the drop");
  assert.deepEqual(await rig.value("[names.join(''), binned]"), ["BCA", "C"]);
});

test("React Aria takes a drag for the mouse's, and sorts by it", async () => {
  await openBundle(
    "<div id=root></div>",
    `import { ListBox, ListBoxItem, useDragAndDrop, useListData } from "react-aria-components";
    import { createRoot } from "react-dom/client";
    function List() {
      const list = useListData({ initialItems: [..."ABCD"].map((id) => ({ id })) });
      window.order = list.items.map(({ id }) => id).join("");
      const { dragAndDropHooks } = useDragAndDrop({
        getItems: (keys) => [...keys].map((key) => ({ "text/plain": key })),
        onReorder: ({ target, keys }) => list[target.dropPosition === "before" ? "moveBefore" : "moveAfter"](target.key, keys),
      });
      return <ListBox aria-label="List" items={list.items} dragAndDropHooks={dragAndDropHooks}>{({ id }) => <ListBoxItem>{id}</ListBoxItem>}</ListBox>;
    }
    createRoot(root).render(<List />);`,
  );
  assertShows(await drag("text=A", "text=C"), "it is now 3 of 4");
  await drag("text=D", "text=B");
  assert.equal(await rig.value("order"), "DBCA");
});

test("a thing that starts to follow late still arrives, and one that springs back is said to", async () => {
  await rig.open(`<p id=card style="position: relative; width: 60px; height: 60px; user-select: none">Card</p><script>
    let press, start;
    card.onpointerdown = (event) => { press = event; card.setPointerCapture(event.pointerId) };
    card.onpointermove = (event) => {
      if (press && Math.abs(event.x - press.x) > 5) start ??= event.x - (parseFloat(card.style.left) || 0);
      if (start) card.style.left = event.x - start + "px";
    };
    card.onpointerup = () => { press = start = undefined; if (card.offsetLeft > 300) card.style.left = "100px" };</script>`);
  await drag("#card", undefined, 100);
  assert.equal(await rig.value("card.style.left"), "100px");
  assertShows(await drag("#card", undefined, 400), "it stayed where it was");
  const { status, text } = await rig.home.cli(
    "--session",
    "test",
    "drag-drop",
    "#card",
    "#card",
    "--offset-x",
    "-20",
  );
  assert.deepEqual([status, await rig.value("card.style.left")], [0, "80px"], text);
});
