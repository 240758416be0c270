// An action's reply holds its outcome.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import {
  assertLacks,
  assertShows,
  cursorOf,
  refOf,
  timingTest,
  useRig,
  withoutRefs,
} from "../support/rig.mjs";
import { closedPort } from "../support/site.mjs";

const rig = await useRig();

const HELPERS = `<script>
  window.say = (text) => { out.textContent = text };
  window.ask = (ms, text) => fetch("/slow?ms=" + ms + "&text=" + text).then((response) => response.text());
  window.sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
</script>`;

/** The reply to a click on a button with this handler, less its first line. */
async function outcomeOf(handler, rest = "") {
  await rig.open(`${HELPERS}<button id=go>Go</button><p id=out>Idle</p>${rest}
    <script>go.onclick = async () => { ${handler} }</script>`);
  return withoutRefs(await rig.do("click", { selector: "#go" }))
    .split("\n")
    .slice(1)
    .join("\n");
}

for (const [cause, handler] of Object.entries({
  "a change at once": "say('Done')",
  "a request": "say('Loading'); say(await ask(400, 'Done'))",
  "a request, a timer and a request":
    "await ask(150, ''); await sleep(120); say(await ask(150, 'Done'))",
  "a long chain of requests to one address":
    "for (const n of [1, 2, 3, 4]) await ask(700, n); say('Done')",
  "a long debounce": "setTimeout(async () => say(await ask(30, 'Done')), 800)",
  "an XMLHttpRequest":
    "const x = new XMLHttpRequest(); x.open('GET', '/slow?ms=300&text=Done'); x.onload = () => setTimeout(say, 100, x.responseText); x.send()",
  "a script loaded on demand":
    "document.head.append(Object.assign(document.createElement('script'), { src: '/slow?ms=300&text=say(`Done`)' }))",
  "a worker":
    "const w = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 250, `Done`)']))); w.onmessage = (e) => say(e.data); w.postMessage(0)",
  "a file that is read and sent":
    "const r = new FileReader(); r.onload = async () => say(await ask(50, 'Done')); r.readAsArrayBuffer(new Blob([new Uint8Array(4e7)]))",
  "an animation": "await out.animate({ opacity: [1, 0.5] }, 300).finished; say('Done')",
  "a progress count":
    "let n = 0; const count = setInterval(() => { say(++n < 20 ? n : 'Done'); if (n === 20) clearInterval(count) }, 50)",
  "a short poll":
    "let n = 0; const poll = setInterval(() => { if (++n === 4) { clearInterval(poll); say('Done') } }, 80)",
})) {
  timingTest(`the reply has the result of ${cause}`, async () => {
    assert.equal(await outcomeOf(handler), '~ "Done"');
  });
}

timingTest("the reply has the end of an answer that a socket gives in parts", async (t) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  t.after(() => server.close());
  await once(server, "listening");
  server.on("connection", (socket) => {
    t.after(() => socket.terminate());
    socket.on("message", () => {
      socket.send("Running");
      // The server's work, which takes a few frames.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 70);
      socket.send("Done");
    });
  });
  const page = `<script>var socket = new WebSocket("ws://127.0.0.1:${server.address().port}");
    socket.onmessage = ({ data }) => data === "Done" && say(data)</script>`;
  const send = "socket.readyState ? socket.send(1) : socket.onopen = () => socket.send(1)";
  assert.equal(await outcomeOf(send, page), '~ "Done"');
});

for (const [cause, handlers] of Object.entries({
  "two frames after its input":
    'oninput="requestAnimationFrame(() => requestAnimationFrame(() => say(`Done`)))"',
  "a frame after its change": 'onchange="requestAnimationFrame(() => say(`Done`))"',
  "a resize after its change":
    'onchange="new ResizeObserver(() => say(`Done`)).observe(out); out.style.width = `50px`"',
})) {
  timingTest(`a fill's reply has what is drawn ${cause}`, async () => {
    await rig.open(`${HELPERS}<input aria-label=Name ${handlers}><p id=out>Idle</p>`);
    assertShows(await rig.do("fill", { selector: "input", text: "Kim" }), '~ "Done"');
  });
}

test("service workers, shared workers and worklets run", async () => {
  const script = (path, code) =>
    rig.site.route(path, (_request, response) =>
      response.setHeader("content-type", "text/javascript").end(code),
    );
  script("/sw/worker.js", "onmessage = (event) => event.source.postMessage('service')");
  script("/shared.js", "onconnect = (event) => event.ports[0].postMessage('shared')");
  script("/worklet.js", "");
  await rig.do("navigate", { url: rig.site.route("/sw/", "<p>Workers") });
  const answers =
    await rig.value(`const heard = (port) => new Promise((resolve) => { port.onmessage = (event) => resolve(event.data) });
    await navigator.serviceWorker.register("/sw/worker.js");
    (await navigator.serviceWorker.ready).active.postMessage(0);
    await Promise.all([heard(navigator.serviceWorker), heard(new SharedWorker("/shared.js").port),
      CSS.paintWorklet.addModule("/worklet.js"), new AudioContext().audioWorklet.addModule("/worklet.js")])`);
  assert.deepEqual(answers, ["service", "shared", null, null]);
});

test("a click that does nothing says so", async () => {
  assert.equal(await outcomeOf(""), "nothing changed");
  assert.equal(
    await outcomeOf("fetch('/slow', { method: 'POST' })"),
    "nothing changed\nrequest: POST /slow 200",
  );
});

test("a long timer is pending while the page has no outcome to show", async () => {
  assert.match(
    await outcomeOf("say('Saving…'); setTimeout(say, 9000, 'Saved')"),
    /^~ "Saving…"\npending: timer in \d s$/,
  );
  assert.equal(await outcomeOf("say('Saved'); setTimeout(say, 9000, '')"), '~ "Saved"');
});

timingTest("a toast that has gone again is in the reply", async () => {
  const toast =
    "const p = document.createElement('p'); p.role = 'status'; p.append('Saved'); out.after(p); await sleep(400); p.remove()";
  assert.equal(await outcomeOf(toast), '+ status "Saved" (gone again)');
});

test("failed requests, console lines and exceptions are in the reply", async () => {
  const handler =
    "await fetch('/slow?status=422', { method: 'POST' }); console.error('Not saved', { id: 7 }); null.x";
  assert.deepEqual((await outcomeOf(handler)).replace(/page-[\d:]+/, "page").split("\n"), [
    "nothing changed",
    "request: POST /slow 422",
    "console:",
    '  [error] "Not saved {id: 7}"',
    `  [exception] "TypeError: Cannot read properties of null (reading 'x')"`,
    '    at "go.onclick (/page)"',
  ]);
  const noisy = await outcomeOf("for (let n = 0; n < 50; n++) console.log(n); say('Done')");
  assert.equal(noisy, '~ "Done"\nconsole: 50 lines in browser_console');
});

timingTest("a clock, a poll and an open request are neither waited for nor reported", async () => {
  await rig.open(`${HELPERS}<button onclick="ask(100, 'Done').then(say)">Go</button><p id=out>Idle<p>Time: <b id=clock>0</b><ul id=feed></ul>
    <script>
      setInterval(() => clock.textContent++, 30);
      window.polls = 0;
      (async () => { for (;;) { await fetch("/slow?status=500"); feed.innerHTML = "<li>Poll " + ++polls; await sleep(40) } })();
    </script>`);
  await rig.value("void fetch('/never')");
  await rig.do("wait_for", { selector: "li" });
  await rig.value("(async () => { while (polls < 6) await sleep(20) })()");
  await rig.do("snapshot");
  assert.equal(
    withoutRefs(await rig.do("click", { selector: "button" })),
    'clicked @e button "Go"\n~ "Done"',
  );
});

test("a counter that each click raises is never taken for a clock", async () => {
  await rig.open(`<button id=go>Go</button><p>Now <b id=now>0</b><p>Later <b id=later>0</b><script>
    const channel = new MessageChannel();
    channel.port1.onmessage = () => later.textContent++;
    go.onclick = () => { now.textContent++; channel.port2.postMessage(0) };</script>`);
  for (let count = 1; count <= 5; count++) {
    assertShows(await rig.do("click", { selector: "#go" }), `~ "Now ${count}"\n~ "Later ${count}"`);
  }
});

test("work that outlasts the cap is pending, and its result leads the next reply", async () => {
  const gate = rig.site.gate("/export");
  const reply = await outcomeOf("say(await (await fetch('/export')).text())");
  assert.equal(reply, "nothing changed\npending: GET /export");
  gate.open("Exported");
  await rig.value("(async () => { while (out.textContent === 'Idle') await sleep(10) })()");
  assertShows(await rig.do("hover", { selector: "#go" }), 'meanwhile:\n  ~ "Exported"\nhovered');
});

test("a rebuilt list reports only the row that is new", async () => {
  const list = `<ul id=list></ul><script>window.show = (...names) => { list.innerHTML = names.map((n) => "<li>" + n + " <button>Edit</button>").join("") }; show("A", "C")</script>`;
  assert.equal(await outcomeOf("show('A', 'B', 'C')", list), '+ "B"\n+   @e button "Edit"');
});

test("a new order is a change, whether rows are moved, rebuilt or rewritten", async () => {
  const list = `<ul id=list>${["Ann", "Bob", "Cy"].map((name) => `<li><b>${name}</b> <button>Edit</button>`).join("")}</ul>`;
  for (const handler of [
    "list.append(...[...list.children].reverse())",
    "list.innerHTML = [...list.children].reverse().map((row) => row.outerHTML).join('')",
  ]) {
    assert.equal(await outcomeOf(handler, list), 'in a new order:\n  "Cy"\n  "Bob"\n  "Ann"');
  }
  const swap =
    "const [a, b] = list.querySelectorAll('b'); [a.textContent, b.textContent] = ['Bob', 'Ann']";
  assert.equal(
    await outcomeOf(swap, list),
    '+ @e button "Edit" (in "Bob")\n+ @e button "Edit" (in "Ann")\nin a new order:\n  "Bob"\n  "Ann"',
  );
});

test("a new title, and a change that is hidden only from screen readers, are changes", async () => {
  assert.equal(await outcomeOf("document.title = 'Saved'"), '+ title "Saved"');
  assert.equal(
    await outcomeOf("total.textContent = '$9'", "<p aria-hidden=true id=total>$5"),
    '~ "$9"',
  );
});

test("progress that outlasts the wait is pending, and how it ended is told later", async () => {
  const handler =
    "let n = 0; const timer = setInterval(() => { say(window.ending ?? 'Step ' + ++n); if (window.ending) clearInterval(timer) }, 100)";
  assertShows(await outcomeOf(handler), "pending: repeating work");
  await rig.value(`const shown = out.textContent; while (+out.textContent.slice(5) < +shown.slice(5) + 4) await sleep(20);
    ending = "Export failed"; while (out.textContent !== ending) await sleep(20)`);
  assert.match(await rig.do("hover", { selector: "#go" }), /^meanwhile:\n {2}[+~] "Export failed"/);
});

test("news in a line or table that also ticks is told, and the ticks are not", async () => {
  await rig.open(`${HELPERS}<button>Look</button><p>Job: <b id=job>idle</b>, updated <span id=age>0</span><table id=hosts></table><script>
    window.state = "up";
    window.ticks = 0;
    window.after = async (more) => { for (const end = ticks + more; ticks < end; ) await sleep(20) };
    setInterval(() => { age.textContent = ++ticks; hosts.innerHTML = "<tr><td>web<td>up<td>" + ticks + "<tr><td>db<td>" + state + "<td>" + ticks }, 50);</script>`);
  await rig.value("after(4)");
  await rig.do("snapshot");
  await rig.value("job.textContent = 'ERROR'; state = 'FAILED'; after(5)");
  const reply = await rig.do("hover", { selector: "button" });
  assertShows(reply, '"Job: ERROR, updated', 'row "db | FAILED');
  assertLacks(reply, "web");
});

test("an alert that came and went between two calls is told", async () => {
  await outcomeOf("", "<p role=alert id=note>");
  await rig.value("note.textContent = 'Save failed'; await sleep(300); note.textContent = ''");
  assertShows(
    await rig.do("hover", { selector: "#go" }),
    'meanwhile:\n  + alert "Save failed" (gone again)',
  );
});

test("an answer that comes as an event stream is waited for", async () => {
  rig.site.route("/events", (_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    ["One", "two", "three"].forEach((word, at) => {
      setTimeout(() => response.write(`event: word\ndata: ${word}\n\n`), 200 * at);
    });
  });
  const handler =
    "const s = new EventSource('/events'); s.addEventListener('word', ({ data }) => { out.append(' ' + data); if (data === 'three') s.close() })";
  assert.equal(await outcomeOf(handler), '~ "Idle One two three"');
});

test("filtering a long table shows the rows that are left", async () => {
  const table = `<table id=rows>${Array.from({ length: 600 }, (_, at) => `<tr><td>K${at}K`).join("")}</table>`;
  const reply = await outcomeOf(
    "for (const row of rows.rows) row.hidden = row.textContent !== 'K500K'",
    table,
  );
  assertShows(reply, '+ row "K500K"');
  assertLacks(reply, "- table");
  assertShows(await outcomeOf("rows.rows[590].remove()", table), "px shorter)");
  assert.equal(
    await outcomeOf("far.checked = true", `${table}<input id=far type=checkbox>`),
    "nothing changed near the viewport",
  );
});

test("on a large page the reply holds the change, even far from the viewport", async () => {
  const filler = `${"<div><p>Filler <a href=#>link</a></div>".repeat(3000)}<div><p id=end>Old</p><p id=note hidden>Note</div>`;
  assert.equal(
    await outcomeOf("say('Done'); end.textContent = 'New'; note.hidden = false", filler),
    '~ "Done"\n+ "New"\n+ "Note"',
  );
});

test("a flood of changes keeps to the budget, and the cursor has the rest", async () => {
  await rig.open(
    `<button onclick="for (let n = 0; n < 200; n++) out.innerHTML += '<p>Result number ' + n; out.innerHTML += '<p role=alert>Too many'">Go</button><div id=out></div>`,
  );
  const reply = await rig.do("click", { selector: "button" });
  assert.ok(reply.length <= 2000, `${reply.length} characters`);
  assertShows(reply, '+ alert "Too many"');
  assertShows(await rig.do("snapshot", { cursor: cursorOf(reply) }), '+ "Result number 199"');
});

test("a change in a frame is in the reply, and so is a frame that the click adds", async () => {
  const frame = rig.site.crossSitePage(
    "<script>onmessage = () => setTimeout(() => document.body.append('Told'), 150)</script><body>",
  );
  assert.equal(
    await outcomeOf("frames[0].postMessage(0, '*')", `<iframe src="${frame}"></iframe>`),
    '+ "Told"',
  );
  const added = rig.site.crossSitePage("<button>Inside</button>");
  assertShows(
    await outcomeOf(`out.innerHTML = '<iframe src="${added}"></iframe>'`),
    '+ @e button "Inside"',
  );
});

test("a frame that may run no scripts is read and clicked, and holds nothing up", async () => {
  const next = rig.site.page("<p>Followed");
  const frame = `<iframe sandbox src="${rig.site.page(`<input type=checkbox aria-label=Box><a href="${next}">Inside</a>`)}"></iframe>`;
  assert.equal(await outcomeOf("say('Done')", frame), '~ "Done"');
  assertShows(await rig.do("click", { selector: "label=Box" }), '~ @e checkbox "Box" checked');
  assertShows(await rig.do("click", { selector: "text=Inside" }), '+ "Followed"');
});

test("a navigation shows the new page with what it fetches, and an HTTP error's status", async () => {
  const next = rig.site.crossSitePage(
    `${HELPERS}<title>Next</title><p id=out>Loading<script>ask(200, "Fetched").then(say)</script>`,
  );
  assert.equal(
    await outcomeOf(`await sleep(100); location = "${next}"`),
    `url: ${next}\npage "Next"\n"Fetched"`,
  );
  assertShows(
    await outcomeOf("location = '/missing'"),
    "/missing (HTTP 404)",
    'heading "No such page"',
  );
});

timingTest("a change of route shows the URL and what changed", async () => {
  const reply = await outcomeOf(
    "history.pushState(0, '', '/settings'); say(await ask(100, 'Settings'))",
  );
  assert.equal(reply, `url: ${rig.site.origin}/settings\n~ "Settings"`);
});

test("a link to a dead server is clicked, and fails", async () => {
  await rig.open(`<a href="http://localhost:${await closedPort()}/">Away</a>`);
  assertShows(
    await rig.fails("navigation_failed", "click", { selector: "a" }),
    'clicked @e link "Away"',
    "ERR_CONNECTION_REFUSED",
  );
});

test("a dialog ends the action, blocks the page, and its answer goes on with it", async () => {
  const reply = await outcomeOf("say(confirm('Delete it?') ? await ask(100, 'Deleted') : 'Kept')");
  assert.equal(reply, 'dialog: confirm "Delete it?" (answer with browser_dialog)');
  assertShows(await rig.fails("dialog_open", "snapshot"), '"Delete it?"', "browser_dialog");
  assert.equal(
    await rig.do("dialog", { accept: true }),
    'accepted confirm "Delete it?"\n~ "Deleted"',
  );
  await rig.do("click", { selector: "#go" });
  assertShows(await rig.do("dialog", { accept: false }), '~ "Kept"');
  await rig.fails("no_dialog", "dialog", { accept: true });
});

test("dialogs from a timer, in a row, and on load", async () => {
  assertShows(
    await outcomeOf("setTimeout(() => { alert('First'); say(prompt('Name?', 'Kim')) })"),
    'dialog: alert "First"',
  );
  assertShows(await rig.do("dialog", { accept: true }), 'dialog: prompt "Name?" = "Kim"');
  assertShows(await rig.do("dialog", { accept: true, text: "Lee" }), '~ "Lee"');

  assertShows(await rig.open("<script>alert('Hello')</script><p>After"), 'dialog: alert "Hello"');
  assertShows(await rig.do("dialog", { accept: true }), '"After"');
});

test("a leave-page warning holds a navigation until it is answered", async () => {
  await outcomeOf("onbeforeunload = (event) => event.preventDefault()");
  const url = rig.site.page("<p>Elsewhere");
  await rig.fails("dialog_open", "navigate", { url });
  assertLacks(await rig.do("dialog", { accept: false }), "Elsewhere");
  await rig.fails("dialog_open", "navigate", { url });
  assertShows(await rig.do("dialog", { accept: true }), `url: ${url}`, '"Elsewhere"');
});

test("a download is saved under its name, beside an earlier one", async () => {
  const url = rig.site.route("/report", (_request, response) =>
    response.setHeader("content-disposition", 'attachment; filename="report.csv"').end("a,b"),
  );
  const link = refOf(await rig.open(`<a href="${url}">Get</a>`), 'link "Get"');
  const replies = [await rig.do("click", { selector: link }), await rig.do("navigate", { url })];
  const paths = replies.map((reply) => /^download: (.*)$/m.exec(reply)?.[1]);
  const folder = rig.browser?.downloads ?? `${rig.home.path}/sessions/test/downloads`;
  assert.deepEqual(paths, [`${folder}/report.csv`, `${folder}/report (1).csv`]);
  assert.equal(readFileSync(paths[1], "utf8"), "a,b");
});

test("the hook leaves none of its names in the page", async () => {
  const folder = "extension/page/hook";
  const source = readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  const names = source.join("").match(/(?<=^(?:const|let|class|function) )\w+/gm);
  assert.ok(names.includes("startJob"));
  const types = `new Set([${names.map((name) => `typeof ${name}`)}])`;
  assertShows(
    await rig.open(`<script>document.write("Only: ", ...${types}, ".")</script>`),
    "Only: undefined.",
  );
});
