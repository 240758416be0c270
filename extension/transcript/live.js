// The transcript page as the hub serves it: signing in, and keeping its socket open.

import { keepTimesFresh } from "../view/format.js";
import { chooseLanguage, fetchCatalog } from "../view/messages.js";
import { Requests } from "../view/requests.js";
import { showCrashes } from "../view/states.js";
import { TranscriptPage } from "./page.js";

/** In `sessionStorage`, which unlike a cookie is not shared with other ports. */
const STORED_KEY = "pilotfish-key-1";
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
dial();

/** Moves the link's key out of the address bar. Says whether there was one. */
function takeKey() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const key = fragment.get("key");
  if (key === null) return false;
  sessionStorage.setItem(STORED_KEY, key);
  fragment.delete("key");
  history.replaceState(null, "", fragment.size > 0 ? `#${fragment}` : location.pathname);
  return true;
}

function dial() {
  const key = sessionStorage.getItem(STORED_KEY);
  if (!key) return page.showSignedOut();
  const dialled = new WebSocket(`ws://${location.host}/transcript/socket`);
  dialled.addEventListener("open", () => dialled.send(JSON.stringify({ key })));
  dialled.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.news === "welcome") {
      // A link that works once is exchanged for the key that lasts.
      sessionStorage.setItem(STORED_KEY, message.key);
      socket = dialled;
      page.showConnected(message.version);
    } else if (message.news === "refused") {
      sessionStorage.removeItem(STORED_KEY);
      page.showSignedOut();
    } else if (message.news) {
      page.take(message);
    } else {
      requests.settle(message);
    }
  });
  dialled.addEventListener("close", () => {
    requests.failAll();
    if (!sessionStorage.getItem(STORED_KEY)) return;
    page.showDisconnected();
    setTimeout(dial, REDIAL_PAUSE);
  });
}
