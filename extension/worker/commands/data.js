// Cookies, storage, the clipboard, downloads and notifications.

import { OK } from "../call.js";
import { ending, tellEnding } from "../downloads.js";
import { Failure } from "../errors.js";
import { refuseRedirect } from "../hosts.js";
import { queue } from "../time.js";
import { addressIn } from "./navigation.js";

/** As a header has each, and as the browser does. */
const SAME_SITE = /** @type {const} */ ([
  ["Strict", "strict"],
  ["Lax", "lax"],
  ["None", "no_restriction"],
]);

const inTurn = queue();

/** @type {import("../call.js").Commands} */
export const commands = {
  async browser_cookies_get({ params }) {
    const found = await chrome.cookies.getAll({
      domain: params.word("domain"),
      name: params.optionalWord("name"),
    });
    const cookies = found.map(
      ({
        name,
        value,
        domain,
        path,
        expirationDate: expires = -1,
        httpOnly,
        secure,
        sameSite,
      }) => ({
        name,
        value,
        domain,
        path,
        expires,
        httpOnly,
        secure,
        ...(params.flag("withSameSite") && {
          sameSite: SAME_SITE.find(([, own]) => own === sameSite)?.[0],
        }),
      }),
    );
    return { cookies };
  },

  async browser_cookies_set({ params }) {
    const expires = params.number("expires", -1);
    await chrome.cookies.set({
      url: params.word("url"),
      name: params.word("name"),
      value: params.text("value"),
      domain: params.optionalWord("domain"),
      path: params.optionalWord("path"),
      expirationDate: expires < 0 ? undefined : expires,
      httpOnly: params.flag("httpOnly"),
      secure: params.flag("secure"),
      sameSite: SAME_SITE.find(([name]) => name === params.optionalWord("sameSite"))?.[1],
    });
    return OK;
  },

  async browser_cookies_remove({ params }) {
    await chrome.cookies.remove({ url: params.word("url"), name: params.word("name") });
    return OK;
  },

  async browser_storage_get(call) {
    const area = call.params.choice("type", ["local", "session"], "local");
    return {
      data: await (await call.page()).call("readStorage", area, call.params.optionalTexts("keys")),
    };
  },

  async browser_storage_set(call) {
    const area = call.params.choice("type", ["local", "session"], "local");
    await (await call.page()).call("writeStorage", area, call.params.object("data"));
    return OK;
  },

  browser_clipboard_read: async () => ({ text: await useClipboard(null) }),

  async browser_clipboard_write({ params }) {
    await useClipboard(params.text("text"));
    return OK;
  },

  async browser_download(call) {
    const url = addressIn(call.params.word("url"));
    await refuseRedirect(call.workspace, url);
    const downloadId = await chrome.downloads.download({
      url,
      filename: call.params.optionalWord("filename"),
      saveAs: false,
    });
    const item = await ending(downloadId, call.patience);
    if (item?.state === "interrupted")
      throw new Failure("download_failed", `${url} was not downloaded: ${item.error}`);
    if (item?.state === "in_progress" && call.isFromHub)
      tellEnding(item, url, call.workspace.session);
    return { downloadId, path: item?.state === "complete" ? item.filename : undefined };
  },

  async browser_notify({ params, workspace }) {
    const iconUrl = params.optionalWord("iconUrl") ?? "/icons/128.png";
    await refuseRedirect(workspace, iconUrl);
    const notificationId = await chrome.notifications.create({
      type: "basic",
      title: params.text("title"),
      message: params.text("message"),
      iconUrl,
    });
    return { notificationId };
  },
};

/**
 * Writes the text, or reads if there is none. A worker has no clipboard, and a tab only while it
 * has the focus, so a document of our own does it.
 * @param {string | null} text
 */
function useClipboard(text) {
  return inTurn(async () => {
    if (!(await chrome.offscreen.hasDocument())) {
      const justification = "The clipboard commands";
      await chrome.offscreen.createDocument({
        url: "/offscreen/clipboard.html",
        reasons: ["CLIPBOARD"],
        justification,
      });
    }
    return chrome.runtime.sendMessage({ clipboard: text });
  });
}
