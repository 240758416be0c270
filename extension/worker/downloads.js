// Follows the downloads that an agent starts. The browser names and places them as it does the
// user's, and the user's own are never touched or told of.

import { send } from "./link.js";
import { poll } from "./time.js";

/** A download does not say which tab it came from, so it is known by its address and its time. */
const MATCHING_TIME = 3000;

/** @type {Set<number>} */
const claimed = new Set();

/** @typedef {{session: string, tabId: number, opener?: number}} Source */

/** @type {Map<number, number>} The tab whose page opened each popup. */
export const openers = new Map();

/**
 * Tells the hub of the download that a session's tab has just begun.
 * @param {string} url
 * @param {Source} source
 */
export async function expectDownload(url, source) {
  const download = tellBeginning(source);
  await tellEnding(await claim(url, Date.now()), url, source.session, download);
}

/**
 * For a load that gave no page, in a tab that the debugger did not have.
 * @param {string} url
 * @param {Source} source
 * @returns {Promise<boolean>} whether it was a download
 */
export async function noteIfDownload(url, source, patience = 0) {
  const item = await claim(url, Date.now(), patience);
  if (item && source.session) tellEnding(item, url, source.session, tellBeginning(source));
  return item !== undefined;
}

/**
 * @param {Source} source
 * @returns {string} the name under which its end is told
 */
function tellBeginning(source) {
  const download = crypto.randomUUID();
  send({ type: "download_began", download, opener: openers.get(source.tabId), ...source });
  return download;
}

/**
 * @param {chrome.downloads.DownloadItem | undefined} begun
 * @param {string} url
 * @param {string} session
 * @param {string} [download] a new name, if its beginning was not told
 */
export async function tellEnding(begun, url, session, download = crypto.randomUUID()) {
  const item = begun && (await ending(begun.id, Number.POSITIVE_INFINITY));
  const name = (item?.filename || url).split(/[/\\]/).at(-1);
  send({
    type: "download_ended",
    session,
    download,
    name,
    path: item?.state === "complete" ? item.filename : undefined,
  });
}

/**
 * @param {string} url
 * @param {number} at
 */
function claim(url, at, patience = MATCHING_TIME) {
  const gap = (/** @type {chrome.downloads.DownloadItem} */ item) =>
    Math.abs(Date.parse(item.startTime) - at);
  return poll(patience, async () => {
    const recent = await chrome.downloads.search({ orderBy: ["-startTime"], limit: 20 });
    const fits = recent.filter(
      (item) =>
        [item.url, item.finalUrl].includes(url) && !claimed.has(item.id) && gap(item) < 60_000,
    );
    const [nearest] = fits.sort((a, b) => gap(a) - gap(b));
    if (nearest) claimed.add(nearest.id);
    return nearest;
  });
}

/**
 * The download once it has ended, or as it is when time is up.
 * @param {number} id
 * @param {number} patience
 */
export async function ending(id, patience) {
  claimed.add(id);
  const find = async () => (await chrome.downloads.search({ id })).at(0);
  await poll(patience, async () => (await find())?.state !== "in_progress");
  return find();
}
