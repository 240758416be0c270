// Cards and questions say what is so, on the side panel and on the transcript page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { linesOf, writeJournal } from "./support/journals.mjs";
import { refOf, until } from "./support/rig.mjs";
import { useScreens } from "./support/screen.mjs";

const { site, home, browser, panel, page, agent, open } = await useScreens();
const shop = agent("shop");
const form = site.page(`<title>Shop</title><form action="/ordered" method="post">
  <label>Name <input name="name"></label> <label>Password <input name="word" type="password"></label>
  <button>Place order</button></form><button onclick="fetch('/gift')">Add gift</button>`);
site.route("/ordered", "Thank you");

const onBoth = (check) => Promise.all([panel, page].map(check));
const bothShow = (selector, wanted) => onBoth((screen) => screen.shows(selector, wanted));
const wasRequested = (wanted) => site.requests.some(({ path }) => path === wanted);
const notifications = async () =>
  Object.keys(await browser.within("/worker/main.js", () => chrome.notifications.getAll()));
const isInFront = async (url) =>
  (await browser.tabs({ active: true })).some((tab) => tab.url === url);

test("a card names the element, the values and the form that was sent, but no password", async () => {
  const { text } = await shop("navigate", { url: form });
  await shop("fill", { selector: refOf(text, 'textbox "Password"'), text: "hunter2-hunter2" });
  await bothShow(".card", /^Filled textbox "Password" Done .* Value •+ /);
  await shop("fill", { selector: refOf(text, 'textbox "Name"'), text: "Kim", submit: true });
  assert.ok(wasRequested("/ordered"));
  await bothShow(".card", /^Filled textbox "Name" Done .* Submitted the form.* Value Kim/);
  await onBoth(async (screen) =>
    assert.doesNotMatch(await screen.run(() => document.body.textContent), /hunter2/),
  );
});

test("a click that is asked about names its button, waits, and is refused", async () => {
  const { text } = await shop("navigate", { url: form });
  const asking = agent("shop", "browser=extension&ask=always");
  const denied = asking("click", { selector: refOf(text, 'button "Add gift"') });
  await bothShow(".question", /Action Click button "Add gift" .*Allow once: only this command/);
  await bothShow(".card", /^Waiting: Click button "Add gift" Until you answer/);
  assert.doesNotMatch(String(await page.texts(".question")), /@e\d/);
  await page.press("Deny");
  assert.equal((await denied).error.code, "denied");
  await bothShow(".card", /^Refused: Click button "Add gift" Nothing was done/);
  await page.shows(".card", "Denied on the transcript page");
  assert.ok(!wasRequested("/gift"));
});

test("an approved script is on its card with who allowed it, and one that is stopped was interrupted", async () => {
  const gate = site.gate("/slow-script");
  const running = shop("evaluate", { expression: "fetch('/slow-script')" });
  await panel.press("Allow once");
  await gate.reached;
  await bothShow(".card", /^Running: Evaluate an expression/);
  await page.press("Stop", ".controls button");
  assert.equal((await running).error.code, "stopped");
  await bothShow(
    ".card",
    /^Interrupted: Evaluate an expression Some of it may have happened .*fetch\('\/slow-script'\) Allowed in the side panel \(scripts\)/,
  );
  assert.match((await running).text, /Do not go on/);
  assert.doesNotMatch((await page.texts(".card"))[0], /Do not go on/);
  gate.open();
  await page.press("Resume");
  await page.shows(".session-header", "Pause");
});

test("“always” says its reach, and is listed and revoked on both screens", async () => {
  const read = () => shop("storage_get", { type: "local" });
  for (const screen of [panel, page]) {
    const first = read();
    await screen.shows(".reach", /Always on this site: .* in every session, until you revoke it/);
    await screen.press("Always on this site");
    assert.deepEqual([(await first).success, (await read()).success], [true, true]);
    await screen.shows(".card", "Allowed by an earlier “Always” (stored data)");

    await screen.press("Approvals");
    await screen.lists(".approvals li", [`${site.origin} stored data Revoke`]);
    await screen.press("Revoke");
    await screen.shows(".approvals li", "Revoked");
    assert.doesNotMatch((await home.cli("approvals")).text, /localhost/);
    await screen.key("Escape");
  }
});

test("a question about the user's tab has its title and address, and says that yes lasts the session", async () => {
  const { id, url } = await browser.visit(site.page("<title>My inbox</title>Mail"));
  const reading = shop("read_page", { tabId: id });
  await bothShow(".question dl", `Tab My inbox ${url}`);
  await bothShow(".reach", /^Allow for this session: .* until the session ends/);
  await panel.press("Allow for this session");
  assert.match((await reading).text, /Mail/);
});

test("another session's question is marked as that one's, and says that a secret brought it about", async () => {
  await home.run(["secret", "set", "shop", "--origin", site.origin], { input: "correct-horse" });
  const headless = agent("headless", "browser=managed");
  await headless("navigate", { url: form });
  await headless("fill", { selector: "label=Name", text: "{{secret:shop}}" });
  const asking = headless("evaluate", { expression: "1 + 1" });
  await bothShow(".question", /Another session headless .*has used one of your secrets/);
  await page.lists(".session-header h2", ["shop"]);

  await page.press("headless", ".question button");
  await page.lists(".session-header h2", ["headless"]);
  await page.lists(".question .owner", ["Session headless"]);
  await page.shows(".card:nth-child(2)", /Value •+ /);
  await page.press("Allow once");
  assert.equal((await asking).text, "result: 2");

  const handedOver = headless("ask_user", { message: "Sign in" });
  await panel.shows(".question", "Run pilotfish transcript");
  await onBoth((screen) => screen.lists(".question .show-tab", []));
  await page.shows(".live[data-control]");
  assert.ok((await page.box(".live")).width > 900);
  await panel.press("Decline");
  assert.equal((await handedOver).error.code, "denied");
  await headless("close");
  await page.shows(".card .title", "Closed the browser");
  await open("shop");
});

test("a hand-over keeps its lines, is notified with the panel closed, and leads to its tab", async () => {
  const signIn = site.page("<title>Sign in</title>");
  await shop("navigate", { url: signIn });
  await panel.close();
  // The browser does not give a notification's words back.
  await browser.within("/worker/main.js", () => {
    const { create } = chrome.notifications;
    chrome.notifications.create = (id, options) => {
      globalThis.notified = options;
      return create(id, options);
    };
  });
  const message = "1. Sign in\n2. Enter the code";
  const handedOver = shop("ask_user", { message });
  await page.shows(".question dl", `Tab Sign in ${signIn}`);
  assert.equal(
    await page.run(() => document.querySelector(".question blockquote").innerText),
    message,
  );
  await page.shows(".card", /^Waiting: Ask you to take over Until you hand back/);
  await until(async () => (await notifications()).length === 1);
  const notified = await browser.within("/worker/main.js", () => globalThis.notified);
  assert.equal(notified.title, "The agent needs your help (shop)");
  assert.ok(notified.message.startsWith(message));

  const [{ windowId }] = await browser.tabs({ url: signIn });
  await browser.visit(site.page("Elsewhere"), { windowId });
  await page.press("Show tab", ".question button");
  await until(() => isInFront(signIn));

  // A headless browser draws no notification to click on.
  await browser.visit(site.page("Elsewhere"), { windowId });
  const click = (id) => chrome.notifications.onClicked.dispatch(id);
  await browser.within("/worker/main.js", click, (await notifications())[0]);
  await browser.target("/panel/panel.html");
  await until(() => isInFront(signIn));

  await page.press("I'm done");
  assert.equal((await handedOver).success, true);
  await until(async () => (await notifications()).length === 0);
  await shop("close");
  await page.shows(".card .title", "Closed its tabs");
});

test("the records of an older hub read as well", async () => {
  const failure = (error, message, more) => ({
    outcome: "failed",
    error,
    reply: `error ${error}: ${message}`,
    ...more,
  });
  const stop = "the user stopped this session. Do not go on.";
  const endings = [
    { reply: 'clicked @e3 button "Pay"\ndialog: confirm "Sure? Yes" (answer with browser_dialog)' },
    failure("not_found", 'not clicked. nothing matches "a. B". Take a snapshot.'),
    failure("denied", "not started. Denied by user: a script. Do not try another way."),
    failure("stopped", stop, { duration: 4000 }),
  ];
  const [unended] = linesOf("Clicked #last", Date.now() - 3_600_000);
  const lines = endings.flatMap((ending) => linesOf("Clicked @e3", Date.now(), ending));
  writeJournal(home, "older", [...lines, unended]);
  await open("older");
  await page.lists(".card .title", [
    "Outcome unknown: Click #last",
    "Interrupted: Click an element",
    "Refused: Click an element",
    "Failed: Click an element",
    'Clicked button "Pay"',
  ]);
  await page.lists(".card :is(.error, .changes)", [
    "the user stopped this session.",
    "not started. Denied by user: a script.",
    'not clicked. nothing matches "a. B".',
    'dialog: confirm "Sure? Yes"',
  ]);
});
