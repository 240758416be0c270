// Saves a picture of each screen of the side panel and the transcript, in each language and theme,
// and the page at a phone's width, for a person to look at:
// node tests/tools/screenshots.mjs FOLDER [LANGUAGE…]

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Home, refOf, until } from "../support/rig.mjs";
import { Screen } from "../support/screen.mjs";
import { startSite } from "../support/site.mjs";
import { install, UserBrowser } from "../support/user-browser.mjs";
import { unpairedExtension } from "../support/wire-server.mjs";

const [folder, ...chosen] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder for the pictures.");
mkdirSync(folder, { recursive: true });

const CHECKOUT = `<title>Checkout</title><style>
  body { margin: 0; font: 26px sans-serif; background: #faf6ef; color: #2d2a26 }
  header { padding: 28px 80px; background: #1f4d42; color: white; font-weight: bold }
  main { display: grid; grid-template-columns: 1fr 360px; gap: 60px; padding: 20px 80px }
  label, input { display: block; margin: 10px 0 22px; width: 95%; font: inherit } input { padding: 10px }
  button { padding: 14px 32px; border: 0; border-radius: 10px; background: #c8551b; color: white; font: inherit }
  aside { margin-top: 40px; padding: 30px; border-radius: 16px; background: #f0dfb8; height: 260px }
  [role=alert] { color: #b4231a }</style>
  <header>Lamp &amp; Co.</header><main><div><h1>Checkout</h1>
  <label>Email<input></label><label>Card number<input id="card"></label>
  <button onclick="card.ariaInvalid = true; console.error('Order was not saved');
    this.insertAdjacentHTML('afterend', '<p role=alert>Card number is too short')">Place order</button>
  </div><aside><h2>Desk lamp</h2>Brass, with a linen shade<h2>$49.00</h2></aside></main>`;
const SIGN_IN = `<title>Sign in to Lamp &amp; Co.</title><body style="font: 26px sans-serif; padding: 60px">
  <h1>Sign in</h1><form action="/order"><label>Password <input type="password"></label>
  <label>Email <input></label> <button>Sign in</button></form>`;

const site = await startSite();
const [checkout, signIn] = [site.route("/order", CHECKOUT), site.route("/sign-in", SIGN_IN)];
for (const language of chosen.length > 0 ? chosen : ["en", "ar", "ko"]) await tour(language);
site.close();

async function tour(language) {
  const words = JSON.parse(readFileSync(`extension/_locales/${language}/messages.json`));
  const press = (screen, key, selector) => screen.press(words[key].message, selector);
  const shoot = async (screen, name, ready) => {
    await screen.leave();
    await screen.shows(ready);
    await screen.lists(":is(.question, .controls) [aria-disabled]", []);
    for (const value of ["light", "dark"]) {
      const features = [{ name: "prefers-color-scheme", value }];
      await screen.cdp("Emulation.setEmulatedMedia", { features });
      const { data } = await screen.cdp("Page.captureScreenshot");
      writeFileSync(join(folder, `${name}-${language}-${value}.png`), data, "base64");
    }
  };

  const home = new Home({ PILOTFISH_APPROVE: "user" });
  const flags = [`--lang=${language}`, "--screen-info={1600x1000}"];
  const browser = await new UserBrowser(await install(home), { flags }).start();
  const panel = await Screen.openPanel(browser);
  const { url } = (await home.json("transcript", "--no-open")).data;
  const page = await Screen.openPage(browser, url, { language, apart: true });
  const shootPage = async (name, ready) => {
    await shoot(page, `transcript-${name}`, ready);
    await page.resize(390, 760);
    await shoot(page, `phone-${name}`, ready);
    await page.resize(1280, 800);
  };
  const shootAll = async (name, ready) => {
    await shoot(panel, `panel-${name}`, ready);
    await shootPage(name, ready);
  };
  const open = (session) => page.run((name) => location.assign(`#session=${name}`), session);
  const run = (session, command, params, query = "") => {
    const choice = session === "check-staging" ? "managed" : "extension";
    const path = `/v1/sessions/${session}/commands/${command}?browser=${choice}${query}`;
    return home.http("POST", path, params);
  };
  const order = (...call) => run("order-lamp", ...call);
  await panel.shows(".status[data-state=connected]");
  await shootAll("empty", ".empty");

  await run("read-reviews", "navigate", { url: checkout });
  await run("read-reviews", "close");
  await shootAll("ended", ".session-header .chip[data-state=ended]");

  let view;
  for (const session of ["check-staging", "order-lamp"]) {
    await open(session);
    const act = async (command, params) => {
      const { text } = await run(session, command, params);
      const { screenshot } = home.journal(session).at(-1);
      await until(() => existsSync(join(home.path, "sessions", session, "assets", screenshot)));
      return text;
    };
    await act("navigate", { url: signIn });
    await act("fill", { selector: "label=Password", text: "not-to-be-seen" });
    view = await act("fill", { selector: "label=Email", text: "kim@example.com", submit: true });
    await run(session, "click", { selector: "text=Accept cookies", timeout: 200 });
    await act("fill", { selector: refOf(view, 'textbox "Card number"'), text: "4242" });
    await act("click", { selector: refOf(view, 'button "Place order"') });
  }
  await panel.imageWidth(".card:first-child .picture img");
  await shootAll("feed", ".card");
  await open("check-staging");
  await page.lists(".session-header h2", ["check-staging"]);
  for (const image of [".live img", ".card:first-child img"]) await page.imageWidth(image);
  await shootPage("headless-feed", ".card");
  await open("order-lamp");

  /** Shows a command's question, and answers it. */
  const ask = async (name, asking, answer) => {
    await shootAll(name, ".question");
    await press(panel, answer, ".question button");
    await asking;
    await Promise.all([panel, page].map((screen) => screen.lists(".question", [])));
  };
  const expression = "[...document.querySelectorAll('input')]\n  .map((field) => field.value)";
  await ask("approval", order("evaluate", { expression }), "allow_command");
  await ask("always", order("storage_get", { type: "local" }), "allowOnSite");
  const { id: tabId } = await browser.visit(signIn, { active: false });
  await ask("users-tab", order("read_page", { tabId }), "deny");
  const message = "Please finish the order:\n1. Enter your card's number.\n2. Press Place order.";
  await ask("handover", order("ask_user", { message }), "handBack");
  await open("check-staging");
  await ask("headless-handover", run("check-staging", "ask_user", { message }), "handBack");
  await open("order-lamp");
  await ask("other-session", run("check-staging", "evaluate", { expression }), "deny");
  const selector = refOf(view, 'button "Place order"');
  await ask("element", order("click", { selector }, "&ask=always"), "deny");
  await order("close", {}, "&ask=risky");
  await order("navigate", { url: checkout });
  await shootAll("answered", ".card");
  for (const screen of [panel, page]) await press(screen, "approvals");
  await shootAll("approvals", ".approvals li");
  for (const screen of [panel, page]) await screen.key("Escape");

  const work = (session) => run(session, "wait_for", { selector: "#receipt", timeout: 120_000 });
  const stopped = [work("order-lamp")];
  await panel.shows(".card[data-state=running]");
  await press(panel, "pause");
  await run("read-reviews", "navigate", { url: checkout });
  stopped.push(order("get_url"), work("read-reviews"));
  await shootAll("paused", ".card[data-state=waiting]");
  await press(panel, "back");
  await shoot(panel, "panel-sessions", ".session");
  await press(panel, "settings");
  await shoot(panel, "panel-settings", ".settings");
  await press(panel, "back");
  await panel.press("order-lamp");
  await press(panel, "stopAll");
  await Promise.all(stopped);
  await shootAll("stopped", ".card[data-state=interrupted]");
  await page.press("", ".card .picture:enabled");
  await shoot(page, "transcript-enlarged", "dialog");
  await page.key("Escape");
  await page.run(() => document.querySelector(".scroller").scrollTo(0, 0));

  await press(panel, "resume");
  await panel.shows(".session-header .chip[data-state=open]");
  work("order-lamp").catch(() => {});
  await panel.shows(".card[data-state=running]");
  process.kill(home.hub().pid, "SIGSTOP");
  await shootAll("frozen", "#hubFrozen");
  process.kill(home.hub().pid, "SIGKILL");
  await shootAll("offline", ".notice:not(#hubFrozen)");
  await home.cli("transcript", "--session", "check-staging", "--out", join(folder, "saved.html"));
  const file = pathToFileURL(resolve(folder, "saved.html")).href;
  const saved = await Screen.openPage(browser, file, { language });
  await saved.imageWidth(".card img");
  await shoot(saved, "transcript-saved", ".card");
  await browser.remove();
  await home.remove();

  const extension = unpairedExtension(site.port);
  const unpaired = await new UserBrowser(extension.folder, { flags }).start();
  await shoot(await Screen.openPanel(unpaired), "panel-unpaired", "[data-fault]");
  await unpaired.remove();
  extension.remove();
}
