// No input is reported that the page did not get, and none that it got is called lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "../support/overlap.mjs";
import { assertShows, useRig } from "../support/rig.mjs";

const rig = await useRig();
const { site } = rig;

const BLOCK =
  "<style>i { display: inline-block; width: 30px; height: 30px; background: red }</style>";

test("a click lands on an icon that loads another picture under the pointer", async () => {
  const picture = (path, delay) =>
    site.route(path, (_request, response) => {
      const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>';
      setTimeout(() => response.setHeader("content-type", "image/svg+xml").end(svg), delay);
    });
  await rig.open(`<style>i { content: url(${picture("/a", 0)}) } i:hover { content: url(${picture("/b", 150)}) }</style>
    <p onclick="clicks.push(event.target.localName)">Star <i></i></p><script>clicks = []</script>`);
  await rig.do("click", { selector: "i" });
  assert.deepEqual(await rig.value("clicks"), ["i"]);
});

test("what shrinks under the pointer, or moves off before the release, is not called clicked", async () => {
  const script =
    "<script>clicks = []; onclick = ({ target }) => clicks.push(target.localName)</script>";
  await rig.open(`${BLOCK}<style>i:hover { width: 0 }</style><i></i>${script}`);
  await rig.fails("not_delivered", "click", { selector: "i", timeout: 200 });
  assert.deepEqual(await rig.value("clicks"), []);

  await rig.open(
    `<button onmousedown="style.marginLeft = '200px'">Send</button><input autofocus>${script}`,
  );
  assertShows(
    await rig.fails("not_delivered", "click", { selector: "button" }),
    "pressed, but not clicked",
  );
  assert.deepEqual(await rig.value("clicks"), []);
});

test("a click lands though leaving a field moves its button, or builds it anew", async () => {
  for (const onBlur of ["note.hidden = false", "bar.innerHTML += ''"]) {
    await rig.open(`<input onblur="${onBlur}"><p id=note hidden>Required</p><div id=bar><button>Send</button></div>
      <script>clicks = []; onclick = ({ target }) => clicks.push(target.localName)</script>`);
    await rig.do("focus", { selector: "input" });
    await rig.do("click", { selector: "button" });
    assert.deepEqual(await rig.value("clicks"), ["button"]);
  }
});

test("a press to hold does not click what jumps under the pointer", async () => {
  await rig.open(`<button id=trap hidden style="width: 300px" onclick="seen.push('trap')">Trap</button>
    <button id=grip onpointerover="trap.hidden = false" onmousedown="seen.push('grip')">Grip</button><script>seen = []</script>`);
  await rig.do("mouse_down", { selector: "#grip" });
  await rig.do("mouse_up");
  assert.deepEqual(await rig.value("seen"), ["grip"]);
});

test("a press that does the work itself is a click", async () => {
  for (const code of [
    "veil.hidden = false",
    "this.remove()",
    "document.body.setPointerCapture(1)",
  ]) {
    await rig.open(`<button onpointerdown="pressed = true; ${code}">Open</button>
      <div id=veil hidden style="position: fixed; inset: 0">Menu</div>`);
    await rig.do("click", { selector: "button" });
    assert.equal(await rig.value("pressed"), true);
  }
});

const POINT = { x: 60, y: 60 };
const EVERY_INPUT = [
  ["click", { selector: "textarea" }],
  ["keypress", { key: "Shift+k" }],
  ["hover", { selector: "textarea" }],
  ["mouse_move", POINT],
  ["mouse_click", POINT],
  ["mouse_down", POINT],
  ["mouse_up", {}],
];
const FIELD = '<textarea style="width: 200px; height: 100px"></textarea>';

test("behind a prompt of the browser's, input succeeds only if the page gets it", async () => {
  const tabId = await openTab(
    rig,
    `${FIELD}<a href="tel:5550100">Call</a><script>heard = 0;
    onpointermove = onmousedown = onmouseup = onkeydown = () => { heard++ }</script>`,
  );
  await rig.call("click", { selector: "a" });
  for (const [name, args] of EVERY_INPUT) {
    await rig.value("heard = 0");
    const { isError, text } = await rig.call(name, args);

    assert.equal(isError, await rig.value("heard === 0"), text);
  }
  await rig.do("tab_close", { tabId });
});

test("input is known to arrive in frames, past a page that stops it, and without scripts", async () => {
  const stopper = `<script>for (const type of ["pointerover", "pointermove", "mousemove", "pointerdown", "mousedown",
    "pointerup", "mouseup", "keydown"]) addEventListener(type, (event) => event.stopImmediatePropagation(), true)</script>`;
  const frame = (attributes) =>
    `<iframe ${attributes} style="position: fixed; inset: 0; height: 200px"></iframe>`;
  for (const html of [
    stopper + FIELD,
    frame(`src=${site.crossSitePage(stopper + FIELD)}`),
    frame(`sandbox src=${site.page(FIELD)}`),
  ]) {
    await rig.open(html);
    for (const [name, args] of EVERY_INPUT) await rig.do(name, args);
    assertShows(await rig.do("get_value", { selector: "textarea" }), "K");
  }
});

test("keys that leave the page, or that its open list takes, are no errors", async () => {
  await rig.open("<select id=size><option>S<option>L</select>");
  await rig.do("click", { selector: "select" });
  for (const key of ["ArrowDown", "Enter", "Tab", "Tab", "Shift"])
    await rig.do("keypress", { key });
  assert.equal(await rig.value("size.value"), "L");
});

test("focus says where the page has sent it", async () => {
  await rig.open(`<input id=a onfocus="seen = true; this.blur()"><input id=b onfocus="setTimeout(() => c.focus())">
    <input id=c aria-label=Code>`);
  assertShows(await rig.do("focus", { selector: "#a" }), "the page took the focus away again");
  assertShows(await rig.do("focus", { selector: "#b" }), 'moved the focus on to @e textbox "Code"');
  assert.deepEqual(await rig.value("[seen, document.activeElement.id]"), [true, "c"]);
});

test("text= finds the control that a snapshot shows under that name", async () => {
  await rig.open(`${BLOCK}<ul hidden><li role=menuitem>New</ul>
    <a href=# aria-label=New onclick="clicked = true"><i></i></a>`);
  await rig.do("click", { selector: "text=New", timeout: 0 });
  assert.equal(await rig.value("clicked"), true);
});

test("a Tab past the last control says that the focus has gone", async () => {
  await rig.open("<input>");
  await rig.do("click", { selector: "input" });
  const reply = await rig.do("keypress", { key: "Tab" });
  assert.equal(reply, "pressed Tab\nfocus: page (on none of its controls)");
});
