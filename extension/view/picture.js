// A card's screenshot. It is fetched when it comes near, and a press enlarges it.

import { button, element, whenNear } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./messages.js";

/**
 * @param {string} name
 * @param {HTMLElement} heading its card's
 * @param {import("./card.js").Setting} setting
 */
export function picture(name, heading, { ask, session, isCompact }) {
  const read = (/** @type {boolean} */ small) =>
    ask("picture", { session, name, small }).catch(() => null);
  const image = element("img", { alt: say("screenshot") });
  const frame = button({ class: "picture", title: say("enlarge"), disabled: "" }, async () => {
    const large = enlarge(image.src, heading.cloneNode(true));
    if (isCompact) large.src = (await read(false)) ?? image.src;
  });
  const observer = whenNear(frame, async () => {
    observer.disconnect();
    const source = await read(isCompact);
    // Retention may have removed it, and the panel's saved history has only the latest.
    frame.hidden = !source;
    if (!source) return;
    image.src = source;
    frame.append(image);
    frame.disabled = false;
  });
  return frame;
}

/**
 * Shows an image over the page, until a press or Escape. Returns its element.
 * @param {string} source
 * @param {Node | string} caption
 */
export function enlarge(source, caption) {
  const image = element("img", { src: source, alt: say("screenshot") });
  const close = button({ "aria-label": say("close") }, () => dialog.close(), icon("close"));
  const dialog = element(
    "dialog",
    { class: "enlarged", "aria-label": say("screenshot") },
    element("header", {}, caption, close),
    element("div", {}, image),
  );
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return image;
}
