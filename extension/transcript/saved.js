// The transcript as `pilotfish transcript --out` saves it: one session, read from the file itself.

import { element, fill } from "../view/dom.js";
import { chooseLanguage, say } from "../view/messages.js";
import { SessionView } from "../view/session-view.js";
import { emptyState, showCrashes } from "../view/states.js";

const contentOf = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? null;

/**
 * @type {{
 *   name: string,
 *   icon: string,
 *   events: import("../view/types.js").AgentEvent[],
 *   catalogs: Record<string, import("../view/messages.js").Catalog>,
 * }}
 */
const { name, icon, events, catalogs } = JSON.parse(contentOf("session") ?? "");

/** @type {Record<string, (params: any) => any>} */
const ANSWERS = {
  events({ before = events.length, limit }) {
    const earlier = events.filter(({ position }) => position < before);
    return { events: earlier.slice(-limit), hasEarlier: earlier.length > limit };
  },
  picture: (picture) => contentOf(`picture:${picture.name}`),
};

/** @type {import("../view/types.js").Ask} */
const ask = async (request, params) => ANSWERS[request](params);

await chooseLanguage(navigator.languages, (language) => catalogs[language]);
showCrashes();
document.title = `${name} · ${say("savedTranscript")}`;
const view = new SessionView({ ask, session: name, isCompact: false }, () =>
  emptyState("fish", say("noEvents"), []),
);
view.show({ news: "overview", sessions: [{ name, eventCount: events.length }], questions: [] });
view.header.prepend(element("img", { src: icon, alt: "" }));
view.header.append(element("span", { class: "chip" }, say("savedTranscript")));
const main = element("main");
fill(
  main,
  element("div", { class: "top" }, view.header),
  element("div", { class: "columns" }, view.body),
);
document.body.className = "saved";
document.body.prepend(main);
