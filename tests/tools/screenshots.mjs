// Saves a picture of each screen of the side panel and the transcript, in each language and theme,
// for a person to look at: node tests/tools/screenshots.mjs FOLDER [LANGUAGE…]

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

const site = await startSite();
const checkout = site.route("/order", CHECKOUT);
for (const language of chosen.length > 0 ? chosen : ["en", "ar", "ko"]) await tour(language);
site.close();

async function tour(language) {
  const words = JSON.parse(readFileSync(`extension/_locales/${language}/messages.json`));
  const press = (screen, key) => screen.press(words[key].message);
  const shoot = async (screen, name, ready) => {
    await screen.shows(ready);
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
  const page = await Screen.openPage(browser, url, { language });
  const run = (session, command, params) => {
    const choice = session === "order-lamp" ? "extension" : "managed";
    return home.http(
      "POST",
      `/v1/sessions/${session}/commands/${command}?browser=${choice}`,
      params,
    );
  };
  await panel.shows(".status[data-state=connected]");
  await shoot(panel, "panel-empty", ".empty");
  await shoot(page, "transcript-empty", ".empty");

  for (const session of ["check-staging", "order-lamp"]) {
    await page.run((name) => location.assign(`#session=${name}`), session);
    const act = async (command, params) => {
      const { text } = await run(session, command, params);
      const { screenshot } = home.journal(session).at(-1);
      await until(() => existsSync(join(home.path, "sessions", session, "assets", screenshot)));
      return text;
    };
    const view = await act("navigate", { url: checkout });
    await run(session, "click", { selector: "text=Accept cookies", timeout: 200 });
    await act("fill", { selector: refOf(view, 'textbox "Card number"'), text: "4242" });
    await act("click", { selector: refOf(view, 'button "Place order"') });
  }
  await panel.imageWidth(".card:first-child .picture img");
  await shoot(panel, "panel-feed", ".card");
  await page.imageWidth(".live img");
  await shoot(page, "transcript-feed", ".card");

  const expression = "[...document.querySelectorAll('input')]\n  .map((field) => field.value)";
  const approval = run("order-lamp", "evaluate", { expression });
  await shoot(panel, "panel-approval", ".question button:enabled");
  await shoot(page, "transcript-approval", ".question button:enabled");
  await press(panel, "deny");
  await approval;
  const handOver = run("order-lamp", "ask_user", { message: "Please enter your card's number." });
  await shoot(panel, "panel-handover", "[data-kind=handover] button:enabled");
  await press(panel, "handBack");
  await handOver;
  await press(panel, "pause");
  await shoot(panel, "panel-paused", ".chip[data-state=paused]");
  await press(panel, "back");
  await shoot(panel, "panel-sessions", ".session");
  await press(panel, "settings");
  await shoot(panel, "panel-settings", ".settings");
  await press(panel, "back");
  await page.press("", ".card .picture");
  await shoot(page, "transcript-enlarged", "dialog");
  await page.key("Escape");

  await home.cli("stop");
  await shoot(panel, "panel-offline", ".notice");
  await shoot(page, "transcript-offline", ".notice");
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
