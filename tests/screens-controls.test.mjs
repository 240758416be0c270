// The controls of both screens act on what the person means, and hold still for them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./support/rig.mjs";
import { useScreens } from "./support/screen.mjs";

const { site, home, browser, panel, page, agent, open } = await useScreens();
const [first, shop, news] = ["first", "shop", "news"].map((name) => agent(name));
const [shopUrl, newsUrl] = [site.page("<title>Shop</title>"), site.page("<title>News</title>")];

const onBoth = (check) => Promise.all([panel, page].map(check));
const panelIsOn = (session) => panel.lists(".session-header h2", [session]);
/** A command that runs until it is stopped. */
const work = (session) => session("wait_for", { selector: "#never", timeout: 60_000 });
const resume = (session) => home.cli("resume", "--session", session);
const stateOf = async (session) =>
  new RegExp(`^${session} +(\\w+)`, "m").exec((await home.cli("sessions")).text)[1];

test("an ended session has no Stop, and the panel turns from it to the one that works", async () => {
  await first("navigate", { url: site.page("First") });
  await panelIsOn("first");
  await first("close");
  await onBoth((screen) => screen.shows(".session-header", /^first Ended/));
  await onBoth((screen) => screen.lists(".controls button", []));

  await shop("navigate", { url: shopUrl });
  const working = work(shop);
  await panel.shows(".card", /^Running: Wait for #never/);
  await panel.press("Stop", ".controls button");
  assert.equal((await working).error.code, "stopped");
  assert.equal(await stateOf("first"), "closed");
  await resume("shop");
});

test("the panel stays on a session that was chosen, shows that another works, and stops all", async () => {
  await panel.leave();
  await news("navigate", { url: newsUrl });
  const inNews = work(news);
  await panel.lists(".footer .others", ["“news” is working"]);
  await panelIsOn("shop");

  for (const screen of [panel, page]) {
    const working = [screen === panel ? inNews : work(news), work(shop)];
    await page.lists(".session .chip", ["Working", "Working", "Ended"]);
    await screen.press("Stop all");
    const codes = (await Promise.all(working)).map(({ error }) => error.code);
    assert.deepEqual([...codes, await stateOf("first")], ["stopped", "stopped", "closed"]);
    await Promise.all(["shop", "news"].map(resume));
    await page.lists(".session .chip", ["Open", "Open", "Ended"]);
  }
});

test("a reload keeps the session, though another has worked since", async () => {
  await news("get_url");
  await onBoth((screen) => screen.reload());
  await panelIsOn("shop");
  await page.lists(".session-header h2", ["first"]);
});

test("Stop takes no press just after the panel has turned to another session", async () => {
  await shop("close");
  await panel.leave();
  await news("get_url");
  await panelIsOn("news");
  // The earliest press that there can be, which no real mouse would make in time on a busy machine.
  await panel.run(() => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      document.querySelector(".controls .danger").click();
    });
    observer.observe(document.querySelector(".bar"), { childList: true });
  });
  await open("news");
  await page.press("Pause");
  await panel.shows(".session-header", "Paused");
  await first("navigate", { url: site.page("Again") });
  await panelIsOn("first");
  await panel.pointAt("Stop", ".controls button");
  assert.equal(await stateOf("first"), "open");
  await resume("news");
});

test("the panel does not turn to another session under a pointer that is on a button", async () => {
  await open("first");
  const stop = await panel.pointAt("Stop", ".controls button");
  // Once paused it no longer counts as working, so only the pointer keeps the panel there.
  await page.press("Pause");
  await panel.shows(".session-header", "Paused");
  const working = work(news);
  await panel.lists(".footer .others", ["“news” is working"]);
  await panel.click(stop);
  await until(async () => (await stateOf("first")) === "stopped");
  assert.equal(await stateOf("news"), "working");

  await panel.press("“news” is working");
  await panel.press("Stop", ".controls button");
  assert.equal((await working).error.code, "stopped");
  await Promise.all(["first", "news"].map(resume));
});

test("Show tab brings the session's tab to the front", async () => {
  await open("news");
  const [{ id, windowId }] = await browser.tabs({ url: newsUrl });
  for (const screen of [panel, page]) {
    await browser.visit(site.page("Elsewhere"), { windowId });
    await screen.press("Show tab");
    await until(async () => (await browser.tab(id)).active);
  }
});

test("work moves no row of the list, and a new session waits until the pointer has left", async () => {
  const names = await page.texts(".session .name");
  await page.pointAt("news", ".session");
  await agent(names[1])("get_url");
  await agent("late")("commands");
  await page.lists(".session .name", [...names, "late"]);
  await page.leave();
  await page.lists(".session .name", ["late", ...names]);
});

test("Details stays open and under the pointer, while its card ends and others come", async () => {
  const gate = site.gate("/held");
  const loading = news("navigate", { url: gate.url });
  await onBoth((screen) => screen.shows(".card", /^Running: Navigate to/));
  await onBoth((screen) => screen.press("Details"));
  const places = await onBoth((screen) => screen.box("details[open] summary"));
  gate.open("<title>Held</title>");
  await loading;
  await news("get_url");
  await onBoth(async (screen, at) => {
    await screen.shows(".card", /^Read the address Done/);
    await screen.shows("details[open]", "The agent was told");
    assert.ok(Math.abs((await screen.box("details[open] summary")).y - places[at].y) <= 1);
    await screen.shows(".newer", "Newer actions are above");
    await screen.leave();
    await until(() => screen.run(() => document.querySelector(".scroller").scrollTop === 0));
  });
});

test("a pointer that moves just as a card comes is still on the same control", async () => {
  const point = await page.pointAt("Details", "details[open] summary");
  const place = await page.box("details[open] summary");
  // Between the card's coming and the next frame, which a real mouse hits only now and then.
  await page.run(({ x, y }) => {
    const move = () => dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
    const scroll = () => document.querySelector(".scroller").dispatchEvent(new Event("scroll"));
    window.watcher = new MutationObserver(() => [move(), scroll()]);
    watcher.observe(document.querySelector(".cards"), { childList: true, subtree: true });
  }, point);
  await news("snapshot");
  await news("get_url");
  await page.shows(".card", /^Read the address Done/);
  await page.shows(".card + .card", "Done");
  assert.ok(Math.abs((await page.box("details[open] summary")).y - place.y) <= 1);
  await page.run(() => watcher.disconnect());

  // The reader's own scrolling is not undone.
  const scrollBy = (distance) =>
    page.run((given) => document.querySelector(".scroller").scrollBy(0, given), distance);
  await scrollBy(-50);
  assert.ok(Math.abs((await page.box("details[open] summary")).y - place.y - 50) <= 1);
  await page.leave();
  await scrollBy(-10_000);
  await page.lists(".newer", [""]);
});

test("a double click on Pause does not resume, however slow it is", async () => {
  const point = await page.pointAt("Pause");
  await page.click(point);
  assert.deepEqual(await page.pointAt("Resume"), point);
  await page.click(point, 2);
  const held = news("get_url");
  await page.shows(".card", /^Waiting: Read the address Until you resume/);
  await page.press("Resume");
  assert.equal((await held).success, true);
});

test("a second question moves no button of the first, and the keyboard answers both", async () => {
  const ask = (session) => session("evaluate", { expression: "1 + 1" });
  const inNews = ask(news);
  await onBoth((screen) => screen.shows(".question"));
  const places = await onBoth((screen) => screen.box(".question .primary"));
  const inFirst = ask(first);
  await onBoth((screen) => screen.shows(".question + .question"));
  assert.deepEqual(await onBoth((screen) => screen.box(".question .primary")), places);

  const focused = () => panel.run(() => document.activeElement.innerText);
  await panel.run(() => document.querySelector(".session-header h2").focus());
  for (const asking of [inNews, inFirst]) {
    await until(() => panel.key("Tab").then(async () => (await focused()) === "Allow once"));
    await until(() => panel.run(() => !document.activeElement.ariaDisabled));
    await panel.key("Enter");
    assert.equal((await asking).text, "result: 2");
    const next = asking === inNews ? /^Allow this\?.* Another session first/ : /^news$/;
    await panel.shows(":focus", next);
  }
});

test("at a phone's width the feed has most of the page, and a question can be answered", async () => {
  await page.resize(390, 760);
  assert.ok((await page.box(".scroller")).height > 450);
  assert.ok((await page.box(".card .results")).width > 280);
  const asking = news("evaluate", { expression: "2 + 2" });
  await page.press("Allow once");
  assert.equal((await asking).text, "result: 4");
  assert.equal(await page.run(() => document.documentElement.scrollWidth), 390);
  await page.resize(1280, 800);
});

test("the extension loads without a warning, and neither a page nor an extension can message it", async () => {
  const id = new URL((await browser.target("/worker/main.js")).url).host;
  await browser.visit("chrome://extensions/", { active: false });
  const info = (given) => chrome.developerPrivate.getExtensionInfo(given);
  const { installWarnings, manifestErrors } = await browser.within("//extensions/", info, id);
  assert.deepEqual([installWarnings, manifestErrors], [[], []]);
  const { url } = await browser.visit(site.page("Any page"));
  assert.equal(await browser.within(url, () => typeof chrome.runtime), "undefined");
  const send = (given) => chrome.runtime.sendMessage(given, {}).catch((error) => error.message);
  assert.match(await browser.observe(send, id), /Receiving end does not exist/);
});

test("a frozen hub is not “Connected”; without one a stop is remembered, and nothing runs", async () => {
  await open("first");
  await page.press("Stop", ".controls button");
  await page.shows(".session-header", "Stopped");
  await open("news");
  work(news).catch(() => {});
  await onBoth((screen) => screen.shows(".card", /^Running:/));

  const { pid } = home.hub();
  process.kill(pid, "SIGSTOP");
  try {
    await onBoth((screen) => screen.lists(".masthead .status", ["Not answering"]));
    await onBoth((screen) => screen.lists(".controls, .footer", []));
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await onBoth((screen) => screen.lists(".masthead .status", ["Connected"]));
  await onBoth((screen) => screen.shows(".card", /^Running:/));

  process.kill(pid, "SIGKILL");
  await onBoth((screen) => screen.shows(".card", /^Outcome unknown: Wait for #never/));
  await panel.press("Back");
  await onBoth((screen) => screen.shows(".session:has(.chip)", /^first Stopped/));
});

test("after a restart with restored tabs, a session has one group, of its own tabs", async () => {
  const titled = async () =>
    (await browser.observe(() => chrome.tabGroups.query({ title: "Pilotfish: news" }))).length;
  await browser.stop();
  browser.flags.push("--restore-last-session");
  await browser.start();
  await until(titled);
  const url = site.page("After the restart");
  await home.cli("--session", "news", "--browser", "extension", "navigate", url);
  const [{ groupId }] = await browser.tabs({ url });
  assert.deepEqual([await titled(), (await browser.tabs({ groupId })).length], [1, 1]);
});
