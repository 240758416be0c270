// Saving and running flows as an agent does: their targets, their outcomes, and mending a stop.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, assertShows, refOf, useRig } from "../support/rig.mjs";

const rig = await useRig();
await rig.open("The hub is running.");
const pathOf = (name) => join(rig.home.path, "flows", `${name}.yaml`);
const log = () => rig.value("log");
const serve = (html) =>
  rig.site.route(
    "/app",
    `<!doctype html><script>var log = [], say = (text) => out.textContent = text</script>${html}<p id=out role=status></p>`,
  );

/** Does a job on a page, and saves it as the flow "job". A later stop is not waited for long. */
async function record(html, job, inputs) {
  const { data } = await rig.http("flow_save", { name: "count", from: 1, dryRun: true });
  const from = Number.parseInt(data?.steps.at(-1) ?? "0", 10) + 1;
  await job(await rig.do("navigate", { url: serve(html) }));
  const reply = await rig.do("flow_save", { name: "job", inputs, from });
  return { reply, flow: readFileSync(pathOf("job"), "utf8") };
}

function write(steps, header = "") {
  mkdirSync(join(rig.home.path, "flows"), { recursive: true });
  const start = `version: 1\nbase_url: ${rig.site.origin}\n${header}\nsteps:\n  - navigate: /app\n`;
  writeFileSync(pathOf("job"), start + steps);
}

const run = (inputs, more) => rig.do("flow_run", { name: "job", inputs, ...more });

async function stops(code, inputs) {
  const flow = readFileSync(pathOf("job"), "utf8");
  writeFileSync(pathOf("job"), flow.replace("\nsteps:", "\ntimeout: 300$&"));
  return rig
    .fails(code, "flow_run", { name: "job", inputs })
    .finally(() => writeFileSync(pathOf("job"), flow));
}

const rows = (...names) =>
  `<table><tr><th>Name<th>Colour<th>${names
    .map(
      (name) =>
        `<tr><td>${name.replace("/", "<td>")}<td><button onclick="log.push('${name}'); this.closest('tr').remove()">Delete</button>`,
    )
    .join("")}</table>`;

test("a request that failed at one step must still succeed at the step where it did", async () => {
  let isDown = false;
  rig.site.route("/orders", (_request, response, { body }) =>
    response.writeHead(isDown ? 503 : body ? 200 : 422).end(),
  );
  const { flow } = await record(
    `<label>Item <input id=item></label>
    <button onclick="say(item.value ? 'Order placed' : 'Nothing chosen'); fetch('/orders', { method: 'POST', body: item.value })">Order</button>`,
    async () => {
      await rig.do("click", { selector: "text=Order" });
      await rig.do("fill", { selector: "#item", text: "Anchor" });
      await rig.do("click", { selector: "text=Order" });
    },
  );
  assertShows(flow, "may_fail", "request: POST /orders");
  isDown = true;
  assertShows(await stops("other_outcome"), "POST /orders");
  isDown = false;
  await run();
});

test("a row is known by its title, and a flow stops before it takes another", async () => {
  const { flow } = await record(rows("Rope/Blue", "Lamp/Red"), async (page) => {
    await rig.do("snapshot");
    await rig.fails("not_found", "click", { selector: "text=Nothing", timeout: 1 });
    await rig.do("click", { selector: refOf(page, 'button "Delete"', 1) });
  });
  assert.equal(
    flow.slice(flow.indexOf("steps:")),
    "steps:\n  - navigate: /app\n  - click: {role: button, name: Delete, row: Lamp}\n    expect: {gone: Lamp}\n",
  );
  serve(rows("Lamp oil/Red", "Shade/Lamp", "Lamp/Green"));
  assertShows(await run(), "ran job: all 2 steps went as expected");
  assert.deepEqual(await log(), ["Lamp/Green"]);

  serve(rows("Lamp oil/Red"));
  const gone = await stops("not_found");
  assertShows(gone, 'job stopped at step 2 of 2 (click button "Delete" in "Lamp"): not clicked');
  assertShows(gone, 'The page has @e button "Delete" in "Lamp oil Red"', 'row "Lamp oil | Red');
  assert.deepEqual(await log(), []);
  serve(rows("Lamp/Red", "Lamp/Blue"));
  assertShows(await stops("ambiguous"), "Its target fits 2 elements");
  assert.deepEqual(await log(), []);
});

test("rows of one title are told apart by another text, and twins only by position", async () => {
  const second = (page) => rig.do("click", { selector: refOf(page, 'button "Delete"', 1) });
  assertShows((await record(rows("Lamp/Blue", "Lamp/Red"), second)).flow, "row: Lamp, with: Red}");
  const twins = await record(rows("Lamp/Red", "Lamp/Red"), second);
  assertShows(twins.flow, "nth: 2, of: 2", "# Warning: its target is known only by its position");
  assertShows(twins.reply, "warning: step 2: its target is known only by its position");
  serve(rows("Lamp/Red", "Lamp/Red", "Lamp/Red"));
  await stops("not_found");
  assert.deepEqual(await log(), []);
});

test("an input that is not a row's title chooses the row, among hundreds", async () => {
  const people = [...Array(300).keys()].map((at) => `Diver ${at}/d${at}@example.com`);
  const job = () => rig.do("click", { selector: "tr:nth-child(201) button" });
  const { flow } = await record(rows(...people), job, { email: "d199@example.com" });
  assertShows(flow, '{role: button, name: Delete, with: "{{email}}"}');
  await run({ email: "d19@example.com" });
  assert.deepEqual(await log(), ["Diver 19/d19@example.com"]);
});

test("a field is known by its section, dialog, frame or caption", async () => {
  const field = (name) =>
    `<label>Street <input onchange="top.postMessage('${name} ' + this.value, '*')"></label>`;
  const frame = (title) =>
    `<iframe title=${title} src="${rig.site.crossSitePage(field(title))}"></iframe>`;
  const parts = [
    `<fieldset><legend>Billing</legend>${field("billing")}</fieldset>`,
    `<fieldset><legend>Shipping</legend>${field("shipping")}</fieldset>`,
    `<div role=dialog aria-label=Office>${field("office")}</div>`,
    frame("Home"),
    frame("Boat"),
    `<div><span>Floor</span><input onchange="log.push('floor ' + this.value)"></div>`,
    `<div><span>Door</span><input onchange="log.push('door ' + this.value)"></div>`,
  ];
  const listen = "<script>onmessage = ({ data }) => log.push(data)</script>";
  const { flow } = await record(listen + parts.join(""), async (page) => {
    for (const nth of [1, 2, 4])
      await rig.do("fill", { selector: refOf(page, 'textbox "Street"', nth), text: `Quay ${nth}` });
    await rig.do("fill", { selector: "div:last-of-type > input", text: "7" });
  });
  assertShows(flow, "section: Shipping}", "dialog: Office}", "frame: Boat}", "after: Door}");
  serve(listen + parts.toReversed().join(""));
  await run();
  assert.deepEqual(await log(), ["shipping Quay 1", "office Quay 2", "Boat Quay 4", "door 7"]);
});

test("a row whose first text is not its name keeps the rest of that name", async () => {
  const button = `<button onclick="log.push(1); say('Done')">Remove</button>`;
  const table = (...rows) =>
    `<table>${rows.map((row) => `<tr><td>${row.replaceAll("|", "<td>")}<td>${button}`).join("")}</table>`;
  const list = (...names) =>
    names.map((name) => `<li><div>BR</div><div>${name}</div>${button}</li>`).join("");
  const icons = (...shapes) =>
    `<li>Beta ${shapes.map((d) => button.replace("Remove", `<svg width=9 height=9><path d="${d}"/></svg>`)).join("")}</li>`;
  for (const [recorded, same, other] of [
    [
      table("Light|Lamp|Open", "Gear|Rope|Paid"),
      table("Light|Lamp|Paid"),
      table("Light|Lamp oil|Open"),
    ],
    [
      table("1002|Bob Ray", "1003|Kim Lee"),
      table("1077|Bob Ray", "1002|Bob Ray"),
      table("1077|Bob Ray"),
    ],
    [list("Bob Ray"), list("Bea Roth", "Bob Ray"), list("Bea Roth")],
    [icons("M0 0h9", "M0 0v9"), icons("M0 0v9", "M0 0h9"), icons("M0 0v9")],
    [
      button.replace("Remove", "Pay $10"),
      button.replace("Remove", "Pay $10"),
      button.replace("Remove", "Pay $500"),
    ],
  ]) {
    const { flow } = await record(recorded, () => rig.do("click", { selector: "button" }));
    assertLacks(flow, "Warning");
    serve(same);
    await run();
    serve(other);
    await stops("not_found");
    assert.deepEqual(await log(), [], flow);
  }
});

test("a box in the only row keeps that row, and a suggestion is chosen for any input", async () => {
  const page = (
    name,
  ) => `<table><tr><td><label><input type=checkbox aria-label=Select onchange="log.push('${name}')"></label><td>${name}</table>
    <input id=town role=combobox aria-label=Town oninput="towns.innerHTML = ['Rome, Italy', 'Oslo, Norway'].filter((it) => it.startsWith(value)).map((it) => '<li role=option>' + it)">
    <ul id=towns role=listbox onclick="log.push(town.value = event.target.textContent); this.innerHTML = ''"></ul>`;
  const job = async () => {
    await rig.do("type", { selector: "#town", text: "Rom" });
    await rig.do("click", { selector: "li" });
    await rig.do("click", { selector: "[type=checkbox]" });
  };
  await record(page("Lamp"), job, { town: "Rome, Italy" });
  serve(page("Lamp oil"));
  assertShows(await stops("not_found", { town: "Oslo, Norway" }), "step 4 of 4");
  assert.deepEqual(await log(), ["Oslo, Norway"]);
});

test("an input is not read into a fixed label, and is searched for in place of its part", async () => {
  const button = (name) =>
    `<button onclick="log.push('${name}', who.value, search.value); say('Done')">${name}</button>`;
  const page = `<h1>New user</h1><input id=who aria-label=Name><input id=search type=search aria-label=Town>
    ${button("Create user")}${button("Create admin")}${button("Rome, Italy")}${button("Oslo, Norway")}`;
  const job = async () => {
    await rig.do("fill", { selector: "#who", text: "user" });
    await rig.do("fill", { selector: "#search", text: "Rom" });
    await rig.do("click", { selector: "text=Create user" });
  };
  await record(page, job, { name: "user", town: "Rome, Italy" });
  await run({ name: "admin", town: "Oslo, Norway" });
  assert.deepEqual(await log(), ["Create user", "admin", "Oslo, Norway"]);
});

test("a key works the control that it worked, and a toggle is not switched back", async () => {
  const page = (isOn, ...names) =>
    `${names.map((name) => `<button onclick="log.push('${name}'); say('Done')">${name}</button>`).join("")}
    <button aria-pressed=${isOn} onclick="log.push(this.ariaPressed = this.ariaPressed === 'false')">Star</button>`;
  await record(page(false, "Archive"), async () => {
    for (const key of ["Tab", "Enter"]) await rig.do("keypress", { key });
    await rig.do("click", { selector: "text=Star" });
  });
  serve(page(true, "Delete", "Archive"));
  assertShows(await run(), "its target is in that state already");
  assert.deepEqual(await log(), ["Archive"]);
});

test("a new outcome is saved only after going on, and a failure never", async () => {
  const page = (words) =>
    `<button onclick="fetch('/slow', { method: 'POST' }); note.textContent = '${words}'">Save</button><p id=note></p>`;
  const save = async () => {
    await run(undefined, { from: 3 });
    await rig.do("flow_save", { name: "job" });
    return readFileSync(pathOf("job"), "utf8");
  };
  assertShows(
    (await record(page(""), () => rig.do("click", { selector: "button" }))).flow,
    "request: POST /slow",
  );
  serve(page("Could not save: no room"));
  assertShows(await stops("other_outcome"), 'the page shows "Could not save: no room"');
  assertShows(await save(), "request: POST /slow", "still expects the earlier one");
  await record(page("Kept"), () => rig.do("click", { selector: "button" }));
  serve(page("Stored"));
  await stops("other_outcome");
  assertShows(await save(), "expect: {text: Stored}");
});

test("a count in a name may change, and a number that names a thing may not", async () => {
  const link = (html) =>
    `<a href="#" onclick="log.push(this.innerText); say(log.length + ' seen')">${html}</a>`;
  const page = (badge, ...names) =>
    `<nav>${link("Issues")}</nav><main>${link(`Issues ${badge}`)} ${names.map(link).join(" ")}</main>`;
  await record(page("<b class=badge>3</b>", "Cart (1)", "Copy (1)", "Copy (2)"), async () => {
    for (const name of ["Issues 3", "Cart (1)", "Copy (2)"])
      await rig.do("click", { selector: `text=${name}` });
  });
  serve(page("", "Cart (12)", "Copy (3)"));
  assertShows(await stops("not_found"), 'step 4 of 4 (click link "Copy (2)")');
  assert.deepEqual(await rig.value("log.map((it) => it.trim())"), ["Issues", "Cart (12)"]);
});

test("a box is set and not toggled, and an option is taken only by its whole label", async () => {
  const form = (ticked, ...options) =>
    `<label><input id=gift type=checkbox ${ticked}> Gift</label><select id=item aria-label=Item><option>${options.join("<option>")}</select>`;
  await record(form("", "Rope", "Lamp"), async () => {
    await rig.do("click", { selector: "#gift" });
    await rig.do("select", { selector: "#item", value: "Lamp" });
  });
  serve(form("checked", "Rope", "Lamp (old)"));
  await stops("unknown_option");
  assert.deepEqual(await rig.value("[gift.checked, item.value]"), [true, "Rope"]);
});

test("an outcome is expected without its ids and clocks, and another one stops the flow", async () => {
  const page = (script) => `<button onclick="${script}">Pay</button>`;
  const pay = () => rig.do("click", { selector: "button" });
  const { flow } = await record(page("say('Order A81F3 placed at 10:15, 2 items')"), pay);
  assertShows(flow, 'expect: {text: "Order {{#}} placed at {{#}}, {{#}} items"}');
  serve(page("setTimeout(say, 2500, 'Order 77 placed at 9:01, 1 item')"));
  await run();

  const good = "say('Order 7 placed at 9:01, 3 items')";
  for (const [html, words] of [
    [page("say('Order not placed at 9:01, 3 items')"), '"Order not placed at 9:01, 3 items"'],
    [`${page("")}<p>Order 7 placed at 9:01, 3 items</p>`, "but nothing changed"],
    [page(`${good}; fetch('/slow?status=500', { method: 'POST' })`), "POST /slow got 500"],
    [page(`${good}; alert('Card declined')`), 'the page opened alert "Card declined"'],
  ]) {
    serve(html);
    assertShows(
      await stops("other_outcome"),
      "step 2 of 2",
      "it was done, with another outcome",
      words,
    );
  }
  await rig.do("dialog", { accept: true });
});

test("a wait keeps no id, and a script with a password is not saved", async () => {
  const page = (id) =>
    `<input type=password aria-label=Word><button onclick="setTimeout(say, 1500, 'Job ${id} is ready')">Go</button>`;
  const { flow, reply } = await record(page(17), async () => {
    await rig.do("fill", { selector: "input", text: "sesame" });
    await rig.do("evaluate", { expression: "log.push('sesame')" });
    await rig.do("click", { selector: "button" });
    await rig.do("wait_for", { selector: "text=Job 17 is" });
  });
  assertLacks(flow, "sesame");
  assertShows(reply, "(evaluate) is left out: it has a password in it");
  serve(page(18));
  await run({ word: "other" });
  assert.equal(await rig.value("out.textContent"), "Job 18 is ready");
});

test("a confirm is answered only if it asks what it asked", async () => {
  const page = (name) =>
    `<button onclick="confirm('Delete ${name}?') && (log.push(1), say('Deleted'))">Delete</button>`;
  const { flow } = await record(page("Lamp"), async () => {
    await rig.do("click", { selector: "button" });
    await rig.do("dialog", { accept: true });
  });
  assertShows(
    flow,
    'expect: {asks: "Delete Lamp?"}\n  - dialog: true\n    expect: {text: Deleted}',
  );
  await run();
  assert.deepEqual(await log(), [1]);
  serve(page("everything"));
  assertShows(await stops("other_outcome"), 'confirm "Delete everything?"');
  await rig.do("dialog", { accept: false });
  assert.deepEqual(await log(), []);
});

test("a step that is done by hand after a stop is in the mended flow", async () => {
  const page = (name) =>
    `<input aria-label=Name id=who><button onclick="say('Hello, ' + who.value)">${name}</button>
    <button onclick="log.push(who.value); say('Sent to ' + who.value)">Send</button>`;
  const job = async () => {
    await rig.do("fill", { selector: "input", text: "Kim" });
    for (const name of ["Greet", "Send"]) await rig.do("click", { selector: `text=${name}` });
  };
  await record(page("Greet"), job, { name: "Kim" });
  serve(page("Say hello"));
  const stop = await stops("not_found", { name: "Lee" });
  assertShows(stop, "step 3 of 4", "call browser_flow_run with from: 4");
  await rig.do("click", { selector: refOf(stop, 'button "Say hello"') });
  assertShows(await run(undefined, { from: 4 }), "1 step from step 4 went as expected");
  assertShows(await rig.do("flow_save", { name: "job" }), "saved 4 steps", "job.yaml.old");
  assertShows(
    readFileSync(pathOf("job"), "utf8"),
    "name: Kim",
    'name: Say hello}\n    expect: {text: "Hello, {{name}}"}',
  );
  await run({ name: "Ama" });
  assert.deepEqual(await log(), ["Ama"]);
  assertShows(await rig.do("flows"), `job: 4 steps (inputs: name = "Kim") on ${rig.site.origin}`);
});

test("reads and downloads are outputs, and a popup is followed and left", async () => {
  rig.site.route("/report", (_request, response) =>
    response
      .writeHead(200, { "content-disposition": `attachment; filename=report-${Date.now()}.csv` })
      .end("a,b"),
  );
  rig.site.route(
    "/terms",
    `<h1>Terms</h1><button onclick="opener.say('Agreed'); self.close()">Agree</button>`,
  );
  const page = (total, tag) =>
    `<${tag}><p>Total: $${total}</p><dl><dt>State<dd>Sent ${total}</dl>${rows(`Lamp/${total}`)}</${tag}>
    <a href=/report>Report</a><button onclick="window.open('/terms')">Terms</button>`;
  const { flow } = await record(page(39, "div"), async () => {
    for (const selector of ["div > p", "dd", undefined]) await rig.do("read_page", { selector });
    await rig.do("read_table", { selector: "table", format: "json" });
    for (const name of ["Report", "Terms", "Agree"])
      await rig.do("click", { selector: `text=${name}` });
  });
  assertLacks(flow, "Warning");
  serve(page(52, "section"));
  const { data, text } = await rig.http("flow_run", { name: "job" });
  const { download, table, ...texts } = data.outputs;
  assert.deepEqual(texts, { text: "Total: $52", text_2: "Sent 52" }, text);
  assert.equal(table[0].Colour, "52");
  assert.equal(readFileSync(download, "utf8"), "a,b");
  assert.equal(await rig.value("out.textContent"), "Agreed");
});

test("an input stays text in a target, CSS, an address and a script", async () => {
  const odd = `"]); log.push('broken') // {{x}} \\ .* \${1} &a=b#`;
  serve(`<button data-name=other>Other</button><button onclick="log.push('clicked')"></button>
    <script>const last = document.querySelectorAll("button")[1]; last.dataset.name = last.textContent = new URLSearchParams(location.search).get("q")</script>`);
  write(
    `  - navigate: /app?q={{odd}}
  - click: {role: button, name: "{{odd}}"}
  - click: {css: '[data-name="{{odd}}"]'}
  - evaluate: log.push('{{odd}}', \`{{odd}}\`)`,
    "inputs: {odd: }",
  );
  await run({ odd });
  assert.deepEqual(await log(), ["clicked", "clicked", odd, odd]);
  assertShows(await stops("bad_argument", { odd: "{{secret:bank}}" }), "names a stored secret");
  write('  - evaluate: "{{odd}}"', "inputs: {odd: }");
  await stops("script_error", { odd: "log.push(1)" });
});

test("an optional step is passed over, and a check by itself looks at the whole page", async () => {
  serve("<h1>Shop</h1><p>Open today</p>");
  const steps = (text) =>
    `  - click: {role: button, name: Accept}\n    optional: true\n    timeout: 1\n  - expect: {heading: Shop, text: ${text}, gone: Closed}\n`;
  write(steps("Open today"));
  assertShows(await run(), "skipped step 2: it is optional");
  write(steps("Open"));
  assertShows(await stops("other_outcome"), 'step 3 of 3 (expect). Expected the text "Open"');
});
