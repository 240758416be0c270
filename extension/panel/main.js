// The side panel. All that it shows comes from the worker, which holds the link and the cache.

import { keepTimesFresh } from "../view/format.js";
import { keepPinging } from "../view/heartbeat.js";
import { chooseLanguage, fetchCatalog, say } from "../view/messages.js";
import { Requests } from "../view/requests.js";
import { showCrashes } from "../view/states.js";
import { Panel } from "./panel.js";

const RECONNECT_PAUSE = 200;

/** @type {chrome.runtime.Port} */
let worker;
const requests = new Requests((message) => worker.postMessage(message));

await chooseLanguage([chrome.i18n.getMessage("language")], fetchCatalog);
document.title = say("name");
showCrashes();
keepTimesFresh();
const panel = new Panel(requests.ask);
connect();
keepPinging(requests.ask, (isFrozen) => panel.showFrozen(isFrozen));

/** Connecting starts the worker again when the browser has stopped it. */
function connect() {
  worker = chrome.runtime.connect({ name: "panel" });
  worker.onMessage.addListener((message) =>
    message.news ? panel.take(message) : requests.settle(message),
  );
  worker.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    requests.failAll();
    setTimeout(connect, RECONNECT_PAUSE);
  });
}
