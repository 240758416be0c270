// The protocol's commands that load, read and wait for a page.

import assert from "node:assert/strict";
import { until } from "../support/rig.mjs";

const OK = { success: true };
const BOX = "position:absolute;left:20px;top:30px;width:100px;height:40px;border:0;padding:0";

/** The colour of a screenshot's pixel, and its size, as a page decodes it. */
async function inspect(t, { image }, x, y) {
  return t.value(`(async () => {
    const picture = await createImageBitmap(await (await fetch(${JSON.stringify(image)})).blob());
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    canvas.drawImage(picture, 0, 0);
    const colour = [...canvas.getImageData(${x}, ${y}, 1, 1).data].slice(0, 3).map((part) => Math.round(part / 255));
    return { width: picture.width, height: picture.height, colour: colour.join("") };
  })()`);
}

export const pageCases = {
  async navigate(t) {
    const url = t.site.page("<title>There</title>");
    const start = t.site.route("/moved", (_request, response) =>
      response.writeHead(302, { location: url }).end(),
    );
    const first = await t.run("navigate", { url: start });
    assert.deepEqual(first, { url, title: "There", tabId: first.tabId });
    const second = await t.run("navigate", {
      url: t.site.page("Other"),
      newTab: true,
      waitUntil: "domcontentloaded",
    });
    assert.deepEqual(
      [await t.value("document.body.innerText"), await t.value("location.href", first.tabId)],
      ["Other", url],
    );
    await t.run("tab_close", { tabId: second.tabId });
    const file = t.site.route("/attached", (_request, response) =>
      response.writeHead(200, { "content-disposition": "attachment" }).end("x"),
    );
    assert.equal((await t.run("navigate", { url: file })).url, url);
    await t.fails(/ERR_UNSAFE_PORT/, "navigate", { url: "http://localhost:1/" });
    await t.fails(/no tab with id/i, "navigate", { url, tabId: 7654321 });
  },

  async back(t) {
    const [first] = [
      await t.open(`<iframe src="${t.site.page("<input value='framed'>")}"></iframe>
      <iframe src="${t.site.crossSitePage("<textarea>far</textarea>")}"></iframe>`),
      await t.open("Second"),
    ];
    assert.deepEqual(await t.run("back"), OK);
    assert.equal(await t.value("location.href"), first.url);
    assert.equal((await t.run("get_value", { selector: "input" })).value, "framed");
    assert.equal((await t.run("get_value", { selector: "textarea" })).value, "far");
  },

  async forward(t) {
    const [, second] = [await t.open("First"), await t.open("Second")];
    await t.run("back");
    assert.deepEqual([await t.run("forward"), await t.run("forward")], [OK, OK]);
    assert.equal(await t.value("location.href"), second.url);
  },

  async reload(t) {
    let served = 0;
    t.site.route("/cached.js", (_request, response) =>
      response.writeHead(200, { "cache-control": "max-age=600" }).end(`var served = ${++served}`),
    );
    await t.open('<script src="/cached.js"></script>');
    await t.value("log.push(1)");
    assert.deepEqual(await t.run("reload"), OK);
    assert.deepEqual(await t.value("[log, served]"), [[], 1]);
    await t.run("reload", { hard: true });
    assert.equal(await t.value("served"), 2);
  },

  async read_page(t) {
    const { url } = await t.open(
      '<title>Notes</title><h1>Tides</h1><p id="p">See <a href="/x">this</a></p><p hidden>No</p>',
    );
    assert.deepEqual(await t.run("read_page"), {
      content: "Tides\n\nSee this",
      url,
      title: "Notes",
    });
    assert.equal(
      (await t.run("read_page", { format: "markdown" })).content,
      "# Tides\n\nSee [this](/x)",
    );
    assert.equal(
      (await t.run("read_page", { format: "html", selector: "#p" })).content,
      'See <a href="/x">this</a>',
    );
    await t.fails(/format must be/, "read_page", { format: "pdf" });
  },

  async query_selector(t) {
    const inner = t.site.crossSitePage(`<button style="${BOX}">Framed</button>`);
    await t.open(`<button id="a" data-n="1" style="${BOX}"> One </button><button hidden>Two</button>
      <iframe src="${inner}" style="position:absolute;left:200px;top:100px;border:0"></iframe>`);
    const facts = async (params) =>
      (await t.run("query_selector", params)).elements.map(({ ref: _, ...rest }) => rest);
    const [one, two, framed] = await facts({ selector: "button" });
    assert.deepEqual(one, {
      tag: "button",
      text: "One",
      attributes: { id: "a" },
      rect: { x: 20, y: 30, width: 100, height: 40 },
    });
    assert.deepEqual([two.text, framed.rect], ["Two", { x: 220, y: 130, width: 100, height: 40 }]);
    assert.deepEqual(await facts({ selector: "button", attributes: '["data-n"]', limit: 1 }), [
      { ...one, attributes: { "data-n": "1" } },
    ]);
    assert.deepEqual(
      [await facts({ selector: "text=one" }), await facts({ selector: "nav" })],
      [[one], []],
    );
    await t.fails(/selector syntax is incorrect/, "query_selector", { selector: "a[" });
  },

  async get_attribute(t) {
    await t.open('<a hidden href="/x">x</a><input type="password" value="hunter2">');
    assert.deepEqual(await t.run("get_attribute", { selector: "a", attributes: ["href", "rel"] }), {
      attributes: { href: "/x", rel: null },
    });
    assert.equal(
      (await t.run("get_attribute", { selector: "input", attributes: ["value"] })).attributes.value,
      "********",
    );
    await t.fails(/element not found: nav/i, "get_attribute", {
      selector: "nav",
      attributes: ["id"],
    });
  },

  async get_value(t) {
    await t.open(
      '<input id="a" type="email" value="kim@example.com"><input id="b" type="password" value="hunter2"><p>x</p>',
    );
    assert.deepEqual(await t.run("get_value", { selector: "#a" }), {
      value: "kim@example.com",
      type: "email",
    });
    assert.deepEqual(await t.run("get_value", { selector: "#b" }), {
      value: "********",
      type: "password",
    });
    assert.deepEqual(await t.run("get_value", { selector: "p" }), { value: "", type: "p" });
  },

  async get_url(t) {
    const { url } = await t.open("<title>Here</title>");
    assert.deepEqual(await t.run("get_url"), { url, title: "Here" });
  },

  async get_page_info(t) {
    const { url } =
      await t.open(`<html lang="ko"><title>Info</title><meta name="description" content="About">
      <link rel="icon" href="/favicon.ico"><h2>Part</h2><a href="/x">X</a>
      <form action="/send" method="post"><input name="action" id="f"></form>`);
    const { origin } = t.site;
    assert.deepEqual(await t.run("get_page_info"), {
      url,
      title: "Info",
      description: "About",
      favicon: `${origin}/favicon.ico`,
      lang: "ko",
      links: [{ href: `${origin}/x`, text: "X" }],
      headings: [{ level: 2, text: "Part" }],
      forms: [
        {
          action: `${origin}/send`,
          method: "POST",
          fields: [{ name: "action", type: "text", id: "f" }],
        },
      ],
    });
  },

  async element_from_point(t) {
    const inner = t.site.crossSitePage(`<input placeholder="Inner" style="${BOX}">`);
    await t.open(
      `<iframe src="${inner}" style="position:absolute;left:200px;top:100px;border:0"></iframe>`,
    );
    const { ref: _, ...hit } = await t.run("element_from_point", { x: 230, y: 140 });
    assert.deepEqual(hit, {
      found: true,
      tag: "input",
      text: "",
      attributes: { placeholder: "Inner" },
      rect: { x: 220, y: 130, width: 100, height: 40 },
    });
    assert.deepEqual(await t.run("element_from_point", { x: 5000, y: 5 }), { found: false });
  },

  async get_interactive_elements(t) {
    await t.open(
      `<a href="/x" style="${BOX}">Go</a><button hidden>No</button><form><input placeholder="Name" name="n"><i role="switch">On</i></form>`,
    );
    const { elements } = await t.run("get_interactive_elements");
    assert.deepEqual(
      elements.map(({ tag, text, role }) => [tag, text, role]),
      [
        ["a", "Go", ""],
        ["input", "Name", ""],
        ["i", "On", "switch"],
      ],
    );
    assert.deepEqual(
      [elements[0].center, elements[1].attributes],
      [
        { x: 70, y: 50 },
        { name: "n", placeholder: "Name" },
      ],
    );
    const scoped = await t.run("get_interactive_elements", { selector: "form", limit: 1 });
    assert.deepEqual(
      scoped.elements.map(({ tag }) => tag),
      ["input"],
    );
  },

  async screenshot(t) {
    await t.open(`<style>html{scrollbar-width:none}</style><body style="margin:0;height:1900px;background:#00f">
      <div style="${BOX};top:1800px;background:#f00"></div>`);
    await t.value('document.body.style.background = "#0f0"');
    const [width, height] = await t.value("[innerWidth, innerHeight]");
    const view = await t.run("screenshot", { format: "jpeg", quality: 60 });
    assert.match(view.image, /^data:image\/jpeg;base64,/);
    assert.deepEqual(await inspect(t, view, 5, 5), { width, height: view.height, colour: "010" });
    // The debugger's banner takes some of the height while it is up.
    assert.ok(view.width === width && Math.abs(view.height - height) < 60);
    assert.deepEqual(await inspect(t, await t.run("screenshot", { fullPage: true }), 50, 1820), {
      width,
      height: 1900,
      colour: "100",
    });
    assert.deepEqual(
      await inspect(t, await t.run("screenshot", { selector: "div", format: "png" }), 5, 5),
      { width: 100, height: 40, colour: "100" },
    );
  },

  async pdf(t) {
    await t.open("<title>Invoice 7</title>Paid");
    assert.match(
      Buffer.from((await t.run("pdf")).data, "base64").toString("latin1"),
      /^%PDF-.*Invoice 7/s,
    );
  },

  async storage_get(t) {
    await t.open(
      '<script>localStorage.clear(); localStorage.a = "1"; localStorage.b = "2"; sessionStorage.c = "3"</script>',
    );
    assert.deepEqual(await t.run("storage_get", { type: "local" }), { data: { a: "1", b: "2" } });
    assert.deepEqual(await t.run("storage_get", { type: "local", keys: '["b","z"]' }), {
      data: { b: "2" },
    });
    assert.deepEqual(await t.run("storage_get", { type: "session", keys: ["c"] }), {
      data: { c: "3" },
    });
  },

  async storage_set(t) {
    await t.open('<script>sessionStorage.clear(); sessionStorage.old = "1"</script>');
    assert.deepEqual(await t.run("storage_set", { type: "session", data: '{"new":"é"}' }), OK);
    assert.deepEqual(await t.value("({ ...sessionStorage })"), { old: "1", new: "é" });
  },

  async execute_js(t) {
    const strict = t.site.route("/strict", (_request, response) => {
      response.writeHead(200, {
        "content-type": "text/html",
        "content-security-policy": "script-src 'nonce-a'",
      });
      response.end('<title>Strict</title><script nonce="a">var own = 7</script>');
    });
    for (const url of [t.site.page("<title>Strict</title><script>var own = 7</script>"), strict]) {
      await t.run("navigate", { url });
      assert.deepEqual(await t.run("execute_js", { code: "[document.title, typeof own]" }), {
        result: ["Strict", "undefined"],
      });
      assert.deepEqual(
        [await t.value("Promise.resolve({ own })"), await t.value("void 0")],
        [{ own: 7 }, null],
      );
      for (const world of ["ISOLATED", "MAIN"])
        await t.fails(/RangeError: no/, "execute_js", {
          code: 'throw new RangeError("no")',
          world,
        });
    }
  },

  async wait_for(t) {
    await t.open('<p hidden id="late">Late</p>');
    assert.equal((await t.run("wait_for", { selector: "#late" })).found, true);
    const missed = await t.run("wait_for", { selector: "#late", visible: true, timeout: 200 });
    assert.deepEqual([missed.found, missed.timedOut, missed.elapsed >= 200], [false, true, true]);
    await t.value("void setTimeout(() => { late.hidden = false }, 1300)");
    assert.equal((await t.run("wait_for", { selector: "text=Late" })).found, true);
  },

  async wait_for_navigation(t) {
    const [{ url: first }, url] = [
      await t.open("<title>First</title>"),
      t.site.page("<title>Next</title>"),
    ];
    assert.deepEqual(await t.run("wait_for_navigation", { timeout: 100 }), {
      url: first,
      title: "First",
      timedOut: true,
    });
    await t.value(`void setTimeout(() => location.assign("${url}"), 1300)`);
    assert.deepEqual(await t.run("wait_for_navigation"), { url, title: "Next", timedOut: false });
  },

  async wait_for_network_idle(t) {
    await t.open("Page");
    const gate = t.site.gate("/held");
    await t.value('void setTimeout(() => fetch("/held").then((reply) => reply.text()), 1200)');
    await gate.reached;
    assert.deepEqual(await t.run("wait_for_network_idle", { timeout: 300, idleTime: 50 }), {
      success: true,
      timedOut: true,
    });
    gate.open("done");
    assert.deepEqual(await t.run("wait_for_network_idle", { idleTime: 50 }), {
      success: true,
      timedOut: false,
    });
  },

  async wait(t) {
    await t.open("<p>Here</p>");
    const began = performance.now();
    assert.deepEqual(await t.run("wait", { ms: 120 }), { waited: 120 });
    assert.ok(performance.now() - began >= 119);
    assert.deepEqual(await t.run("wait", { ms: -5 }), { waited: 0 });
    assert.equal((await t.run("wait", { selector: "p" })).found, true);
    assert.equal((await t.run("wait", { type: "navigation", timeout_ms: 50 })).timedOut, true);
    await t.fails(/selector is required for type=selector/, "wait", { type: "selector" });
  },

  async humanize(t) {
    await t.open('<body style="height:3000px" onmousemove="log.push(1)">');
    const began = performance.now();
    const { action, duration_ms } = await t.run("humanize", { intensity: "light" });
    assert.ok(action === "random_pause" && performance.now() - began >= duration_ms - 1);
    assert.deepEqual(await t.value("[scrollY, log]"), [0, []]);
  },

  async submit_form(t) {
    t.site.route("/sent", "Sent");
    await t.open(
      '<form action="/sent" method="post"><input name="q" required><button name="via" value="b">Go</button></form><p>Apart</p>',
    );
    await t.fails(/No form found for selector: p/, "submit_form", { selector: "p" });
    await t.fails(/No form to submit/, "submit_form");
    assert.deepEqual(await t.run("submit_form", { selector: "form" }), OK);
    await t.run("set_value", { selector: "input", value: "kelp" });
    await t.run("submit_form");
    const sent = () =>
      t.site.requests.filter(({ path }) => path === "/sent").map(({ body }) => body);
    await until(() => sent().length > 0);
    assert.deepEqual(sent(), ["q=kelp&via=b"]);
    await t.run("wait_for", { selector: "text=Sent" });
  },
};
