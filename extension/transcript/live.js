// The transcript page as the hub serves it: signing in, and keeping its socket open.

import { keepTimesFresh } from "../view/format.js";
import { keepPinging } from "../view/heartbeat.js";
import { chooseLanguage, fetchCatalog } from "../view/messages.js";
import { Requests } from "../view/requests.js";
import { showCrashes } from "../view/states.js";
import { storedKey, storeKey } from "./key.js";
import { TranscriptPage } from "./page.js";

const REDIAL_PAUSE = 1500;

/** @type {WebSocket | undefined} */
let socket;
const requests = new Requests((message) => {
  if (socket?.readyState !== WebSocket.OPEN) throw new Error("the hub is not connected");
  socket.send(JSON.stringify(message));
});

takeKey();
await chooseLanguage(navigator.languages, fetchCatalog);
showCrashes();
keepTimesFresh();
const page = new TranscriptPage(requests.ask);
// A new link that is pasted into this tab differs only in its fragment, so the page does not load.
addEventListener("hashchange", () => takeKey() && location.reload());
// A page in the back/forward cache would keep its socket, and the hub would take it for a person.
addEventListener("pagehide", () => socket?.close());
dial();
keepPinging(requests.ask, (isFrozen) => page.showFrozen(isFrozen));

/** Moves the link's key out of the address bar. Says whether there was one. */
function takeKey() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const key = fragment.get("key");
  if (key === null) return false;
  storeKey(key);
  fragment.delete("key");
  history.replaceState(null, "", fragment.size > 0 ? `#${fragment}` : location.pathname);
  return true;
}

function dial() {
  const key = storedKey();
  if (!key) return page.showSignedOut();
  const dialled = new WebSocket(`ws://${location.host}/transcript/socket`);
  dialled.addEventListener("open", () => dialled.send(JSON.stringify({ key })));
  dialled.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.news === "welcome") {
      // A link that works once is exchanged for the key that lasts.
      storeKey(message.key);
      socket = dialled;
      page.showConnected(message.version);
    } else if (message.news === "refused") {
      storeKey(null);
      page.showSignedOut();
    } else if (message.news) {
      page.take(message);
    } else {
      requests.settle(message);
    }
  });
  dialled.addEventListener("close", () => {
    requests.failAll();
    if (!storedKey()) return;
    page.showDisconnected();
    setTimeout(dial, REDIAL_PAUSE);
  });
}
