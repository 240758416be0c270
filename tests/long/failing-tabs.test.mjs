// Tabs, and attaching to new ones, while the browser refuses one DevTools method after another.

import { openTab } from "../support/overlap.mjs";
import { assertShows } from "../support/rig.mjs";
import { listTabs, PROBE, rig, sweep } from "../sweep/sweep.mjs";

const { site } = rig;

/** The single calls into a new page are failed under `navigate`, where no tab has to be opened. */
const COARSE = { isCoarse: true };

/** It needs all that attaching sets up: requests, the console and dialogs. */
const BUSY_PAGE = `${PROBE}
  <button id=ask onclick="fetch('/missing').then(() => { console.log('Logged'); alert('Careful') })">
  Ask</button>`;

async function assertTabIsWatched() {
  assertShows(await rig.do("click", { selector: "#ask" }), "Careful");
  await rig.do("dialog", { accept: true });
  assertShows(await rig.do("console"), "Logged");
  assertShows(await rig.do("network"), "/missing");
}

/** A tab that was added must be in working order, whatever the reply said and wherever it is. */
async function observeNewTab(url, earlier) {
  const tab = (await listTabs()).find(({ id }) => id !== earlier.id);
  await rig.do("tab_switch", { tabId: (tab ?? earlier).id });
  if (!tab) return { isOpen: false, isThere: false };
  if (tab.url !== url) await rig.do("navigate", { url });
  await assertTabIsWatched();
  return { isOpen: true, isThere: tab.url === url };
}

sweep(
  "opening a tab",
  "tab_open",
  async () => {
    const [url, [earlier]] = [site.page(BUSY_PAGE), await listTabs()];
    const observe = async () => {
      const { isOpen, isThere } = await observeNewTab(url, earlier);
      return { isDone: isThere, isBegun: isOpen };
    };
    return { args: { url }, observe };
  },
  COARSE,
);

sweep(
  "following a link into a new tab",
  "click",
  async () => {
    const url = site.page(BUSY_PAGE);
    await rig.open(`${PROBE}<a href=${url} target=_blank>Go</a>`);
    const [earlier] = await listTabs();
    const observe = async () => ({ isDone: (await observeNewTab(url, earlier)).isOpen });
    return { args: { selector: "a" }, observe };
  },
  COARSE,
);

async function twoTabs() {
  const [{ id }] = await listTabs();
  return [id, await openTab(rig, `${PROBE}Second`)];
}

sweep("switching tabs", "tab_switch", async () => {
  const [tabId] = await twoTabs();
  const observe = async () => ({
    isDone: await rig.value("!document.body.innerText.includes('Second')"),
  });
  return { args: { tabId }, observe };
});

sweep("closing a tab", "tab_close", async () => {
  const [, tabId] = await twoTabs();
  const observe = async () => ({ isDone: !(await listTabs()).some(({ id }) => id === tabId) });
  return { args: { tabId }, observe };
});
