// Standalone mode does what the engine does, and tells what it cannot do.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useGuardedHome } from "./support/guarded.mjs";
import { cancelAt, newGate } from "./support/overlap.mjs";
import { assertLacks, assertShows, until } from "./support/rig.mjs";

const { site, browser, agentFor } = await useGuardedHome();

const pageOf = (html) => site.page(`<script>var log = []</script>${html}`);

/** An agent on a page in which `log` collects what it is told to. */
async function agentAt(t, mode, html) {
  const agent = await agentFor(t, mode);
  await agent.do("navigate", { url: pageOf(html) });
  return agent;
}

/** Unlike `evaluate`, this leaves the debugger off in standalone mode. */
async function read(agent, code) {
  const reply = await agent.do("execute_js", { code, world: "MAIN" });
  return JSON.parse(/^result: (.*)$/m.exec(reply)[1]);
}

async function tabOf(agent) {
  const url = await read(agent, "location.href");
  return (await browser.tabs()).find((tab) => tab.url === url).id;
}

test("every key arrives as it does through the engine", async (t) => {
  const rows = JSON.parse(readFileSync("extension/keys.json", "utf8"));
  const named = rows.filter(({ key, shifted }) => !shifted && !/^F1\d/.test(key));
  const keys = [
    ...named.flatMap(({ key, aliases = [] }) => [key, ...aliases]),
    ...["/", "!", "é", "capslock", "Control+/", "Alt+Shift+k", "Shift+Tab", "Control+K", "Alt++"],
  ];
  const text = `${rows.map(({ key, shifted }) => (shifted ? key + shifted : "")).join("")} é`;
  const html = `<input id=field><output id=shown></output><script>
    for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, (event) => {
      const held = ["ctrl", "shift", "alt", "meta"].filter((name) => event[name + "Key"]);
      log.push([type, event.key, event.code, event.keyCode, ...held].join(" "));
      shown.value = log.length;
      if (event.target !== field) event.preventDefault();
    })</script>`;
  const eventsOf = async (agent) => {
    const events = [];
    const steps = keys.map((key) => ({ command: "keypress", params: { key } }));
    while (steps.length > 0) {
      await agent.do("batch", { steps: steps.splice(0, 20) });
      events.push(...(await read(agent, "log.splice(0)")));
    }
    await agent.do("type", { selector: "#field", text });
    assert.equal(await read(agent, "field.value"), text);
    return [...events, ...(await read(agent, "log"))];
  };

  const expected = await eventsOf(await agentAt(t, "managed", html));
  for (const event of ["/ Slash 191", "CapsLock CapsLock 20", "! Digit1 49 shift", "é  0"])
    assert.ok(expected.includes(`keydown ${event}`), event);
  assert.deepEqual(await eventsOf(await agentAt(t, "standalone", html)), expected);

  const trusted = await agentAt(t, "standalone", html);
  await trusted.do("debugger_attach", { tabId: await tabOf(trusted) });
  assert.deepEqual(await eventsOf(trusted), expected);
});

const SEARCHING_COMBOBOX = `<input id=city role=combobox aria-label=City aria-controls=list value=Bergen>
  <ul id=list role=listbox></ul><script>
    let timer;
    city.onkeyup = () => {
      clearTimeout(timer);
      timer = setTimeout(async () => {
        const names = (await (await fetch("/slow?ms=100&text=Oslo,Osaka,Paris")).text()).split(",");
        const fitting = names.filter((name) => name.startsWith(city.value.slice(0, 2)));
        list.innerHTML = fitting.map((name) => "<li role=option>" + name).join("");
      }, 100);
    };
    list.onclick = ({ target }) => {
      log.push(target.textContent);
      city.value = target.textContent + " (chosen)";
      list.innerHTML = "";
    };
  </script>`;

const REPLACE = "this.replaceWith(this.cloneNode(true))";

for (const mode of ["managed", "standalone"]) {
  test(`${mode}: select searches a combobox, and reads it back`, async (t) => {
    const agent = await agentAt(t, mode, SEARCHING_COMBOBOX);
    assertShows(
      await agent.do("select", { selector: "#city", value: "Osaka" }),
      'selected @e combobox "City" = "Osaka (chosen)"',
    );
    assertShows(
      await agent.fails("unknown_option", "select", { selector: "#city", value: "Ostia" }),
      '"Oslo", "Osaka"',
    );
    assert.deepEqual(await read(agent, "[city.value, log]"), ["Osaka (chosen)", ["Osaka"]]);
  });

  test(`${mode}: select chooses from the options that are there after the focus`, async (t) => {
    const select = (id, onFocus) =>
      `<select id=${id} aria-label=${id} onfocus="${onFocus}" onchange="log.push(this.value)"><option>S<option>L</select>`;
    const agent = await agentAt(
      t,
      mode,
      select("emptied", "this.innerHTML = '<option>Loading'") +
        select("later", "queueMicrotask(() => this.innerHTML = '<option>Loading<option>XL')") +
        select("replaced", REPLACE) +
        select("reordered", "this.innerHTML = '<option>XS<option>S<option>M<option>L'"),
    );
    for (const [id, held] of Object.entries({
      emptied: "Loading",
      later: "Loading",
      replaced: "S",
    })) {
      const reply = await agent.fails("value_differs", "select", {
        selector: `#${id}`,
        value: "L",
      });
      assertShows(reply, `"${held}"`);
    }
    await agent.do("select", { selector: "#reordered", value: "L" });
    assert.deepEqual(await read(agent, "log"), ["L"]);
  });

  test(`${mode}: no value is set in a field that the page changes on focus`, async (t) => {
    const agent = await agentAt(
      t,
      mode,
      `<input id=text aria-label=Text value=old onfocus="${REPLACE}">
      <input id=later aria-label=Later value=old onfocus="queueMicrotask(() => ${REPLACE})">
      <input id=date aria-label=Date type=date value=2020-01-01 onfocus="${REPLACE}">
      <input id=range aria-label=Range type=range value=5 onfocus="this.max = 10">
      <input id=box aria-label=Box type=checkbox onfocus="this.remove()">
      <input id=passing aria-label=Passing onfocus="queueMicrotask(() => other.focus())"><input id=other>`,
    );
    for (const [command, id, text, shown] of [
      ["fill", "text", "new", '"old"'],
      ["type", "text", "new", '"old"'],
      ["fill", "later", "new", '"old"'],
      ["fill", "date", "2030-01-31", '"2020-01-01"'],
      ["fill", "range", "50", '"5"'],
      ["fill", "box", "true", '"Box"'],
    ]) {
      assertShows(await agent.fails("value_differs", command, { selector: `#${id}`, text }), shown);
    }
    await agent.fails("not_delivered", "fill", { selector: "#passing", text: "new" });
    assert.deepEqual(await read(agent, "[text, later, date, range, other].map((f) => f.value)"), [
      "old",
      "old",
      "2020-01-01",
      "5",
      "",
    ]);
  });

  test(`${mode}: a field that leaves once it has its value has taken it`, async (t) => {
    const take = `oninput="log.push(this.value); this.remove()"`;
    const agent = await agentAt(
      t,
      mode,
      `<input id=text ${take}><input id=box type=checkbox ${take}>`,
    );
    await agent.do("fill", { selector: "#text", text: "new" });
    await agent.do("fill", { selector: "#box", text: "true" });
    assert.deepEqual(await read(agent, "log"), ["new", "on"]);
  });

  test(`${mode}: typing into a field that refuses every key is an error`, async (t) => {
    const agent = await agentAt(t, mode, '<input value=old onkeydown="return false">');
    const reply = await agent.fails("value_differs", "type", { selector: "input", text: "new" });
    assertShows(reply, '"old"');
  });

  test(`${mode}: an upload that ended half-way leaves nothing for the next`, async (t) => {
    const agent = await agentAt(t, mode, "<input id=files type=file multiple>");
    const file = (name, content = btoa(name)) => ({ name, content });
    await agent.fails("bad_argument", "file_upload", {
      selector: "#files",
      files: [file("staged"), file("broken", "not base64!")],
    });
    await agent.do("file_upload", { selector: "#files", files: [file("next")] });
    const held =
      "Promise.all([...files.files].map(async (file) => [file.name, await file.text()]))";
    assert.deepEqual(await read(agent, held), [["next", "next"]]);
  });
}

test("a script of ours that throws is an error, not a page that left", async (t) => {
  const agent = await agentAt(t, "standalone", "<button onclick='log.push(1)'>Go</button>");
  await agent.do("snapshot");
  await browser.within(
    "/worker/main.js",
    async (tabId) => {
      const func = () => {
        globalThis.fireMouse = () => JSON.parse("broken");
      };
      await chrome.scripting.executeScript({ target: { tabId }, func });
    },
    await tabOf(agent),
  );
  assertShows(await agent.fails("browser_error", "click", { selector: "button" }), "SyntaxError");
  assert.deepEqual(await read(agent, "log"), []);
});

test("a dialog that makes a command fail is named in the error", async (t) => {
  const agent = await agentAt(
    t,
    "standalone",
    `<input type=checkbox onclick="return confirm('Sure?')">`,
  );
  assertShows(
    await agent.fails("value_differs", "fill", { selector: "input", text: "true" }),
    'confirm "Sure?" was dismissed by the browser',
  );
});

test("typing stops at a dialog that waits for the user, and so does the next command", async (t) => {
  const agent = await agentFor(t, "standalone");
  const url = pageOf(`<input oninput="navigator.sendBeacon('/typed'); alert('No ' + value)">`);
  await agent.do("tab_open", { url, active: true });
  const told = 'alert "No a" is open, and only the user can answer it';
  assertShows(await agent.fails("dialog_open", "type", { selector: "input", text: "abc" }), told);
  assertShows(await agent.fails("dialog_open", "snapshot"), told);
  await agent.do("navigate", { url: pageOf("<p>Free") });
  assertShows(await agent.do("snapshot"), "Free");
  assert.ok(site.requests.filter(({ path }) => path === "/typed").length <= 1);
});

test("a frame that may run no scripts takes a click", async (t) => {
  const inner = site.page("<a href=/followed>Follow</a>");
  const agent = await agentAt(
    t,
    "standalone",
    `<iframe sandbox="allow-same-origin" src="${inner}"></iframe>`,
  );
  await agent.do("click", { selector: "text=Follow" });
  await until(() => site.requests.some(({ path }) => path === "/followed"));
});

const DISMISSED = "was dismissed by the browser, since the tab is in the background";
const OPEN = "is open, and only the user can answer it";

test("a dialog that the browser dismisses is told, whatever input opened it", async (t) => {
  const framed = site.crossSitePage(`<button onclick="confirm('Framed?')">Inner</button>`);
  const agent = await agentAt(
    t,
    "standalone",
    `<button id=remove onclick="log.push(confirm('Delete it?'))">Delete</button>
    <button id=later onclick="setTimeout(() => alert('Saved'))">Save</button>
    <input id=first onchange="alert('First')"><input id=second onkeyup="event.key === 'F2' && log.push(prompt('Name?'))">
    <select onchange="confirm('Change?')"><option>S<option>L</select><iframe src="${framed}"></iframe>`,
  );
  const fields = ["#first", "#second"].map((selector) => ({ selector, value: "x" }));
  for (const [command, params, dialog] of [
    ["click", { selector: "#remove" }, 'confirm "Delete it?"'],
    ["click", { selector: "#later" }, 'alert "Saved"'],
    ["click", { selector: "text=Inner" }, 'confirm "Framed?"'],
    ["select", { selector: "select", value: "L" }, 'confirm "Change?"'],
    ["fill_form", { fields }, 'alert "First"'],
    ["keypress", { key: "F2" }, 'prompt "Name?"'],
  ]) {
    const told = (await agent.do(command, params)).match(/^dialog: .*/gm);
    assert.deepEqual(told, [`dialog: ${dialog} ${DISMISSED}`]);
  }
  assert.deepEqual(await read(agent, "log"), [false, null]);
});

test("a dialog that opens after the reply is told in the next", async (t) => {
  const gate = site.gate("/checked");
  const html = `<button onclick="fetch('/checked').then(() => log.push(confirm('Still?')))">Go</button>`;
  const agent = await agentAt(t, "standalone", html);
  assertLacks(await agent.do("click", { selector: "button" }), "dialog:");
  gate.open();
  await until(async () => (await read(agent, "log")).length > 0);
  assertShows(await agent.do("snapshot"), `dialog: confirm "Still?" ${DISMISSED}`);
  assertLacks(await agent.do("snapshot"), "dialog:");
});

test("a dialog that waits for the user is told, after synthetic and trusted input", async (t) => {
  const html = `<button onclick="confirm('Delete it?')">Delete</button>`;
  const trusted = await agentAt(t, "standalone", html);
  await trusted.do("debugger_attach", { tabId: await tabOf(trusted) });
  const shown = await agentFor(t, "standalone");
  await shown.do("tab_open", { url: pageOf(html), active: true });
  for (const agent of [trusted, shown]) {
    const reply = await agent.do("click", { selector: "button" });
    assertShows(reply, `dialog: confirm "Delete it?" ${OPEN}`);
    assertLacks(reply, "it may show a dialog");
    await agent.do("navigate", { url: pageOf("<p>Free") });
  }
});

test("a frame that does not answer is left out, and the reply says so", async (t) => {
  const hung = site.crossSitePage(`<script>onmessage = () => {
    navigator.sendBeacon("/hanging");
    for (;;);
  }</script>`);
  const agent = await agentAt(t, "standalone", `<p>Outer</p><iframe src="${hung}"></iframe>`);
  await agent.do("snapshot");
  await read(agent, "frames[0].postMessage('', '*'), 1");
  await until(() => site.requests.some(({ path }) => path === "/hanging"));
  assertShows(await agent.do("snapshot"), "Outer", "(does not answer)");
  assertShows(await agent.do("find", { text: "Inner" }), "a frame of the page did not answer");
});

test("a cancelled click that still waits for its target does not land on the next page", async (t) => {
  const aimed = newGate(site);
  const covered = `<button style="margin-top: 3000px">Pay</button><div style="position: fixed; inset: 0">
    <script>setInterval(() => scrollY && fetch("${aimed.url}"), 50)</script>`;
  const agent = await agentAt(t, "standalone", covered);
  await cancelAt({ agent }, aimed.reached, "click", { selector: "button" });
  await agent.do("navigate", { url: pageOf(`<button onclick="log.push('click')">Pay</button>`) });
  // Input takes turns in the extension, so the click is over by the end of this.
  await agent.do("hover", { selector: "button" });
  assert.deepEqual(await read(agent, "log"), []);
});
