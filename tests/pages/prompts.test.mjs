// What a page can make the browser itself ask. None of it may take input unseen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertLacks, assertShows, MODE, until, useRig } from "../support/rig.mjs";
import { startSite } from "../support/site.mjs";

const rig = await useRig();
const FIELD = "<input aria-label=Note>";
const takesInput = async () => {
  await rig.do("type", { selector: "label=Note", text: "x", clearFirst: true });
  assert.equal(await rig.value("document.querySelector('input').value"), "x");
};

test("a link to another app is told and not opened, and the tab works on", async () => {
  const frame = rig.site.crossSitePage('<a href="zoommtg://join">Framed</a>');
  await rig.open(`${FIELD}<a href="tel:5550100">Call</a><a href="mailto:kim@example.com" target=_blank>Mail</a>
    <button onclick="location = 'slack://open'">Move</button><button onclick="window.open('sms:1')">Open</button>
    <button onclick="document.body.appendChild(document.createElement('iframe')).src = 'vscode://file'">Hidden</button>
    <iframe src="${frame}"></iframe>`);
  const links = {
    Call: "tel:5550100",
    Mail: "mailto:kim",
    Move: "slack://open",
    Open: "sms:1",
    Framed: "zoommtg://join",
    Hidden: "vscode://file",
  };
  for (const [words, address] of Object.entries(links)) {
    assertShows(
      await rig.do("click", { selector: `text=${words}` }),
      `prompt: the page asked to open "${address}`,
    );
    await takesInput();
  }
});

test("a redirect to another app is told, and a navigation gets the tab back", async () => {
  const away = rig.site.route("/away", (_request, response) =>
    response.writeHead(302, { location: "tel:5550100" }).end(),
  );
  const url = rig.site.page(`${FIELD}<a href="${away}">Call</a>`);
  await rig.do("navigate", { url });
  assert.match(
    (await rig.call("click", { selector: "a" })).text,
    /prompt: .* open (a )?"tel:.* in another app/,
  );
  await rig.do("navigate", { url });
  await takesInput();
});

test("pickers, passkeys and printing are dismissed, and the reply says what was asked", async () => {
  const asks = {
    "navigator.usb.requestDevice({ filters: [] })": ["for a device", "NotFoundError"],
    "navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })": [
      "for a passkey",
      "NotAllowedError",
    ],
    "navigator.mediaDevices.getDisplayMedia()": ["to see the screen", "NotAllowedError"],
    "showSaveFilePicker()": ["where to save", "AbortError"],
    "Promise.resolve(print())": ["to print", "passed"],
  };
  for (const [call, [words, outcome]] of Object.entries(asks)) {
    await rig.open(
      `${FIELD}<button onclick="${call}.then(() => 'passed', ({ name }) => name).then((got) => window.got = got)">Go</button>`,
    );
    assertShows(await rig.do("click", { selector: "button" }), `prompt: the page asked ${words}`);
    assert.equal(await rig.value("got"), outcome);
    await takesInput();
  }
});

test("a picker for files takes an upload's files", async () => {
  await rig.open(`<input type=file aria-label=Plain>
    <button onclick="showOpenFilePicker().then(([handle]) => handle.getFile()).then((file) => file.text()).then((text) => this.after(text), () => {})">Open</button>`);
  for (const selector of ["button", "input"]) {
    assertShows(await rig.do("click", { selector }), "asked for files", "browser_file_upload");
  }
  await rig.do("file_upload", {
    selector: "button",
    files: [{ name: "a.txt", content: btoa("Low tide") }],
  });
  assertShows(await rig.value("document.body.innerText"), "Low tide");
});

test("a request for a permission is told, and can be granted", async () => {
  await rig.open(
    `<button onclick="navigator.geolocation.getCurrentPosition(({ coords }) => this.after('At ' + coords.latitude), () => {})">Find</button>`,
  );
  assertShows(
    await rig.do("click", { selector: "button" }),
    'permission "geolocation"',
    "browser_emulate",
    "browser_batch",
  );
  if (MODE === "extension") {
    assertShows(
      await rig.fails("debugger_refused", "emulate", { permissions: ["geolocation"] }),
      "only they can grant",
    );
    return;
  }
  await rig.do("emulate", {
    geolocation: { latitude: 59.9, longitude: 10.7 },
    permissions: ["notifications"],
  });
  assertLacks(await rig.do("click", { selector: "button" }), "prompt:");
  await rig.do("wait_for", { text: "At 59.9" });
  const state = "navigator.permissions.query({ name: 'notifications' }).then(({ state }) => state)";
  assert.equal(await rig.value(state), "granted");
  await rig.do("emulate", { reset: true });
  assert.notEqual(await rig.value(state), "granted");
});

test("reloading the answer to a form asks first", async () => {
  rig.site.route("/order", "Ordered");
  const orders = () => rig.site.requests.filter(({ path }) => path === "/order").length;
  await rig.open("<form method=post action=/order><button>Order</button></form>");
  await rig.do("click", { selector: "button" });
  assertShows(await rig.fails("dialog_open", "reload"), "not reloaded", "dialog: resend");
  await rig.do("dialog", { accept: false });
  await rig.fails("no_dialog", "dialog", { accept: true });
  assert.equal(orders(), 1);
  await rig.fails("dialog_open", "reload");
  await rig.do("dialog", { accept: true });
  assert.equal(orders(), 2);
});

test("a server's login is a dialog, which takes a secret that is for its origin", async () => {
  const guarded = (path, credentials) =>
    rig.site.route(path, (request, response) => {
      if (request.headers.authorization === `Basic ${btoa(credentials)}`)
        return response.end("Inside");
      response
        .writeHead(401, { "www-authenticate": `Basic realm="Staging ${path}"` })
        .end("Keep out");
    });
  await rig.home.run(["secret", "set", "door", "--origin", rig.site.origin], {
    input: "tide-pool-77",
  });
  const url = guarded("/inside/", "kim:tide-pool-77");
  const login = { username: "kim", password: "{{secret:door}}" };
  await rig.call("navigate", { url: url.replace("localhost", "127.0.0.1") });
  await rig.fails("blocked", "dialog", login);
  assertShows(
    (await rig.call("navigate", { url })).text,
    `dialog: login for ${rig.site.origin} "Staging /inside/"`,
  );
  assertShows(
    await rig.fails("navigation_failed", "dialog", { username: "kim", password: "wrong" }),
    "was refused",
  );
  assertShows(await rig.do("dialog", login), "Inside");

  const data = guarded("/data/", "ada:kelp-forest-1");
  await rig.open(
    `<button onclick="fetch('${data}').then((response) => response.text()).then((text) => this.after(text))">Load</button>`,
  );
  assertShows(await rig.do("click", { selector: "button" }), "dialog: login for");
  await rig.do("dialog", { username: "ada", password: "kelp-forest-1" });
  assertShows(await rig.do("click", { selector: "button" }), "Inside");
  assertLacks(JSON.stringify(rig.home.journal("test")), "tide-pool", "kelp-forest");
});

test("a script's request that is the first to need a login asks for it, and the tab works on", async (t) => {
  const site = await startSite();
  t.after(() => site.close());
  site.route("/data", (request, response) =>
    request.headers.authorization === `Basic ${btoa("ada:reef-walk-9")}`
      ? response.end("Inside")
      : response.writeHead(401, { "www-authenticate": 'Basic realm="Data"' }).end(),
  );
  const load =
    "fetch('/data').then((response) => response.text()).then((text) => this.after(text), () => {})";
  await rig.do("navigate", { url: site.page(`${FIELD}<button onclick="${load}">Load</button>`) });
  assertShows(await rig.do("click", { selector: "button" }), `dialog: login for ${site.origin}`);
  await takesInput();
  await rig.do("dialog", { username: "ada", password: "reef-walk-9" });
  assertShows(await rig.do("click", { selector: "button" }), "Inside");
});

test("where a prompt has opened all the same, input fails and a navigation ends it", async () => {
  const url = rig.site.page(
    `${FIELD}<button onclick="this.outerHTML = '<iframe src=zoommtg://join></iframe>'">Join</button>`,
  );
  await rig.do("navigate", { url });
  await rig.call("click", { selector: "button" });
  const type = () => rig.call("type", { selector: "input", text: "x", clearFirst: true });
  // The browser opens it in its own time.
  await until(async () => /not_delivered.*browser_navigate/.test((await type()).text));
  await rig.do("navigate", { url });
  await takesInput();
});
