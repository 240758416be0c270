// The protocol's commands that give a page input.

import assert from "node:assert/strict";

const OK = { success: true };
const at = (left, top) =>
  `style="position:absolute;left:${left}px;top:${top}px;width:100px;height:100px;margin:0"`;
const logging = (...types) =>
  `<script>for (const type of ${JSON.stringify(types)}) addEventListener(type, (event) => {
    log.push([type, event.button, event.clientX, event.clientY].join(" "));
    if (type === "contextmenu") event.preventDefault();
  })</script>`;

const NATIVE_DRAG = `
  <p id="card" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card 7')" ${at(0, 0)}>Card</p>
  <p id="bin" ondragover="event.preventDefault()" ondrop="event.preventDefault(); log.push(event.dataTransfer.getData('text/plain'))" ${at(300, 1500)}>Bin</p>`;
const POINTER_DRAG = `<body style="user-select:none"><p id="from" ${at(0, 0)}>From</p><p id="to" ${at(300, 200)}>To</p><script>
  onpointerdown = (event) => { log = [event.target.id] };
  onpointermove = (event) => { if (event.buttons === 1) log[1] = "moved" };
  onpointerup = (event) => log.push(event.target.id, event.clientX, event.clientY);
</script>`;

async function clickIsTrusted(t) {
  await t.run("click", { selector: "button" });
  return t.value("log.pop()");
}

export const inputCases = {
  async click(t) {
    const inner = t.site.crossSitePage(
      `<button onclick="this.textContent = 'Done'">Framed</button>`,
    );
    await t.open(`<div style="height:2000px"></div><button id="far" onclick="log.push(event.isTrusted)">Far</button>
      <iframe src="${inner}"></iframe><div id="host"></div><button id="off" disabled>Off</button>
      <p style="position:relative"><button id="under">Under</button><i style="position:absolute;inset:0">Veil</i></p>
      <script>host.attachShadow({ mode: "closed" }).innerHTML = "<button onclick='log.push(2)'>Shadow</button>"</script>`);
    assert.deepEqual(await t.run("click", { selector: "#far" }), {
      success: true,
      elementFound: true,
    });
    await t.run("click", { selector: "text=Shadow" });
    await t.value(
      `void setTimeout(() => { off.disabled = false; off.onclick = () => log.push(3) }, 1200)`,
    );
    await t.run("click", { selector: "#off" });
    assert.deepEqual(await t.value("log"), [t.isTrusted, 2, 3]);
    await t.run("click", { selector: "text=Framed" });
    assert.equal((await t.run("wait_for", { selector: "text=Done" })).found, true);
    await t.fails(/is behind text "Veil"/, "click", { selector: "#under", timeout: 50 });
    await t.fails(/element not found: #none/i, "click", { selector: "#none", timeout: 50 });
  },

  async type(t) {
    await t.open(
      '<input value="a" onkeydown="log.push(event.key)"><div contenteditable>x</div><p>No</p>',
    );
    assert.deepEqual(await t.run("type", { selector: "input", text: "B한" }), OK);
    assert.deepEqual(await t.value("[document.querySelector('input').value, log]"), [
      "aB한",
      ["B", "한"],
    ]);
    await t.run("type", { selector: "div", text: "new", clearFirst: true, humanize: true });
    assert.equal(await t.value("document.querySelector('div').textContent"), "new");
    await Promise.all(
      ["input", "div"].map((selector) =>
        t.run("type", { selector, text: selector, clearFirst: true }),
      ),
    );
    assert.deepEqual(
      await t.value(
        "[document.querySelector('input').value, document.querySelector('div').textContent]",
      ),
      ["input", "div"],
    );
    await t.fails(/is not a field|is not an input/, "type", { selector: "p", text: "x" });
  },

  async select(t) {
    await t.open(
      '<select onchange="log.push(this.value)"><option value="a">Post<option value="b">Courier</select>',
    );
    assert.deepEqual(await t.run("select", { selector: "select", value: "b" }), OK);
    await t.run("select", { selector: "select", value: "Post" });
    await t.fails(/"Post", "Courier"/, "select", { selector: "select", value: "Drone" });
    assert.deepEqual(await t.value("log"), ["b", "a"]);
  },

  async set_value(t) {
    await t.open(
      '<textarea oninput="log.push(`input`)" onchange="log.push(this.value)">old</textarea><input type="date">',
    );
    assert.deepEqual(await t.run("set_value", { selector: "textarea", value: "new" }), {
      success: true,
      value: "new",
    });
    assert.deepEqual(await t.value("log"), ["input", "new"]);
    await t.run("set_value", { selector: "textarea" });
    await t.run("set_value", { selector: "input", value: "2030-01-31" });
    assert.deepEqual(
      await t.value("[...document.querySelectorAll('textarea,input')].map((field) => field.value)"),
      ["", "2030-01-31"],
    );
  },

  async hover(t) {
    await t.open(
      `<p onmouseenter="log.push('enter')" onmouseover="log.push('over')" ${at(500, 1500)}>Menu</p>`,
    );
    assert.deepEqual(await t.run("hover", { selector: "p" }), OK);
    assert.deepEqual(await t.value("log"), ["over", "enter"]);
  },

  async scroll(t) {
    await t.open(`<div id="pane" style="height:100px;overflow:auto"><p style="height:900px">Long</p></div>
      <div style="width:4000px;height:4000px"></div><p id="end">End</p>`);
    assert.equal((await t.run("scroll", { direction: "down" })).success, true);
    await t.run("scroll", { direction: "right", amount: 50 });
    await t.run("scroll", { direction: "down", amount: 70, selector: "#pane" });
    assert.deepEqual(
      await t.value("[scrollX, scrollY, pane.scrollTop].map(Math.round)"),
      [50, 300, 70],
    );
    await t.run("scroll", { selector: "#end" });
    assert.equal(await t.value("end.getBoundingClientRect().bottom <= innerHeight"), true);
  },

  async focus(t) {
    await t.open('<input><input id="b" onfocus="log.push(1)"><p>Text</p>');
    assert.deepEqual(await t.run("focus", { selector: "#b" }), OK);
    assert.deepEqual(await t.value("[document.activeElement.id, log]"), ["b", [1]]);
    await t.fails(/does not take the focus/, "focus", { selector: "p" });
  },

  async keypress(t) {
    await t.open(
      `<form onsubmit="log.push('sent'); return false"><input value="abc" onkeydown="if (event.key === 'k') { log.push(event.altKey); return false }"><button onclick="log.push('clicked')">Go</button></form>`,
    );
    await t.run("type", { selector: "input", text: "d" });
    assert.deepEqual(await t.run("keypress", { key: "k", modifiers: '["alt"]' }), OK);
    for (const key of ["Backspace", "Backspace", "Enter"]) await t.run("keypress", { key });
    assert.deepEqual(await t.value("[document.activeElement.value, log]"), [
      "ab",
      [true, "clicked", "sent"],
    ]);
  },

  async drag_drop(t) {
    await t.open(NATIVE_DRAG);
    assert.deepEqual(
      await t.run("drag_drop", { sourceSelector: "#card", targetSelector: "#bin" }),
      OK,
    );
    await t.fails(/element not found/i, "drag_drop", {
      sourceSelector: "#card",
      targetSelector: "#no",
      timeout: 50,
    });
    assert.deepEqual(await t.value("log"), ["card 7"]);
  },

  async file_upload(t) {
    await t.open(`<script>const take = (files) => { log = Promise.all([...files].map(async (file) => [file.name, file.type, await file.text()])) }</script>
      <input id="shown" type="file" multiple onchange="take(this.files)"><input id="unseen" type="file" hidden onchange="take(this.files)">
      <button onclick="unseen.click()">Choose</button><p>Text</p>
      <div ondragover="event.preventDefault()" ondrop="event.preventDefault(); take(event.dataTransfer.files)">Drop here</div>`);
    const file = (name) => ({
      name,
      content: Buffer.from(`é ${name}`).toString("base64"),
      mimeType: "text/plain",
    });
    for (const selector of ["#shown", "#unseen", "button", "div"]) {
      assert.deepEqual(
        await t.run("file_upload", { selector, files: JSON.stringify([file(selector)]) }),
        OK,
      );
      assert.deepEqual(await t.value("log"), [[selector, "text/plain", `é ${selector}`]]);
    }
    await t.run("file_upload", { selector: "#shown", files: [file("a"), file("b")] });
    assert.equal((await t.value("log")).length, 2);
    await t.fails(/takes one file, not 2/, "file_upload", {
      selector: "#unseen",
      files: [file("a"), file("b")],
    });
    await t.fails(/is not a file input/, "file_upload", { selector: "p", files: [file("a")] });
    await t.fails(/base64/, "file_upload", {
      selector: "#shown",
      files: [{ name: "a", content: "data:,%" }],
    });
  },

  async mouse_move(t) {
    await t.open(`Page${logging("mousemove")}`);
    assert.deepEqual(await t.run("mouse_move", { x: 121, y: 82 }), OK);
    assert.equal(await t.value("log.at(-1)"), "mousemove 0 121 82");
  },

  async mouse_click(t) {
    await t.open(`<p ${at(100, 100)}>Box</p>${logging("click", "dblclick", "contextmenu")}`);
    assert.deepEqual(await t.run("mouse_click", { x: 30, y: 40 }), {
      success: true,
      x: 30,
      y: 40,
      trusted: t.isTrusted,
    });
    assert.deepEqual(await t.run("mouse_click", { selector: "p", double: true }), {
      success: true,
      x: 150,
      y: 150,
      trusted: t.isTrusted,
    });
    await t.run("mouse_click", { x: 5, y: 6, button: "right" });
    assert.deepEqual(await t.value("log"), [
      "click 0 30 40",
      "click 0 150 150",
      "click 0 150 150",
      "dblclick 0 150 150",
      "contextmenu 2 5 6",
    ]);
    await t.fails(/Provide either a selector or x\/y coordinates/, "mouse_click", { x: 1 });
    await t.fails(/outside the viewport/, "mouse_click", { x: 1, y: 9000 });
  },

  async mouse_down(t) {
    await t.open(`<p ${at(100, 100)}>Box</p>${logging("mousedown", "mouseup")}`);
    assert.deepEqual(await t.run("mouse_down", { selector: "p" }), {
      success: true,
      x: 150,
      y: 150,
      trusted: t.isTrusted,
    });
    assert.deepEqual(await t.value("log"), ["mousedown 0 150 150"]);
    await t.run("mouse_up", { selector: "p" });
  },

  async mouse_up(t) {
    await t.open(POINTER_DRAG);
    await t.run("mouse_down", { x: 50, y: 50 });
    await t.run("mouse_move", { x: 200, y: 100 });
    assert.deepEqual(await t.run("mouse_up", { x: 310, y: 220 }), {
      success: true,
      x: 310,
      y: 220,
      trusted: t.isTrusted,
    });
    assert.deepEqual(await t.value("log"), ["from", "moved", "to", 310, 220]);
    await t.run("mouse_down", { x: 20, y: 30 });
    await t.run("mouse_up");
    assert.deepEqual(await t.value("log"), ["from", "from", 20, 30]);
  },

  async mouse_drag(t) {
    await t.open(POINTER_DRAG);
    assert.deepEqual(await t.run("mouse_drag", { startX: 10, startY: 10, targetSelector: "#to" }), {
      success: true,
      x: 350,
      y: 250,
      trusted: t.isTrusted,
    });
    assert.deepEqual(await t.value("log"), ["from", "moved", "to", 350, 250]);
    await t.run("mouse_drag", { sourceSelector: "#to", endX: 20, endY: 30 });
    assert.deepEqual(await t.value("log"), ["to", "moved", "from", 20, 30]);
    await t.fails(/Drag requires/, "mouse_drag", { startX: 1, startY: 1 });
  },

  async debugger_attach(t) {
    const { tabId } = await t.open(
      `<button onclick="log.push(event.isTrusted)" ${at(150, 0)}>Go</button><input onkeydown="log.push(event.isTrusted)" ${at(300, 0)}>${NATIVE_DRAG}`,
    );
    for (const _again of [false, true])
      assert.deepEqual(await t.run("debugger_attach", { tabId }), { success: true, tabId });
    assert.equal(await clickIsTrusted(t), true);
    await t.run("type", { selector: "input", text: "a" });
    await t.run("drag_drop", { sourceSelector: "#card", targetSelector: "#bin" });
    assert.deepEqual(await t.value("log"), [true, "card 7"]);
    assert.ok((await t.run("pdf")).data);
    await t.run("debugger_detach");
    await t.fails(/no tab with id/i, "debugger_attach", { tabId: 7654321 });
  },

  async debugger_detach(t) {
    const { tabId } = await t.open('<button onclick="log.push(event.isTrusted)">Go</button>');
    await t.run("debugger_attach", { tabId });
    assert.deepEqual([await t.run("debugger_detach"), await t.run("debugger_detach")], [OK, OK]);
    assert.deepEqual((await t.browser?.debugged()) ?? [], []);
    assert.equal(await clickIsTrusted(t), t.isTrusted);
  },

  async debugger_status(t) {
    const { tabId } = await t.open("Page");
    await t.run("debugger_attach", { tabId });
    assert.deepEqual(await t.run("debugger_status"), { attached: true, tabId });
    await t.run("debugger_detach");
    assert.deepEqual(await t.run("debugger_status"), { attached: false, tabId: null });
  },
};
