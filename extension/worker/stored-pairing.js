// The pairing of a copy from a store. It is in IndexedDB, since content scripts, which live in a
// page's process, can read `chrome.storage.local`.

import { completionOf, resultOf } from "./database.js";

const FORMAT_VERSION = 1;
const NAME = "pairing";

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

function open() {
  const request = indexedDB.open(NAME, FORMAT_VERSION);
  request.onupgradeneeded = () => request.result.createObjectStore(NAME);
  // The browser closes it when the user clears the extension's data.
  request.addEventListener("success", () => request.result.addEventListener("close", forget));
  request.addEventListener("error", forget);
  return resultOf(request);
}

function forget() {
  opened = undefined;
}

/** @param {IDBTransactionMode} mode */
async function store(mode) {
  opened ??= open();
  return (await opened).transaction(NAME, mode, { durability: "strict" }).objectStore(NAME);
}

/** @returns {Promise<import("./pairing.js").Pairing | undefined>} */
export async function storedPairing() {
  return resultOf((await store("readonly")).get(NAME));
}

/** @param {import("./pairing.js").Pairing | undefined} pairing none to remove it */
export async function storePairing(pairing) {
  const writable = await store("readwrite");
  writable.put(pairing, NAME);
  await completionOf(writable.transaction);
}
