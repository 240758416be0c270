// The WebSocket to the server: dialling, pairing, the heartbeat, and dialling again.

import { Handshake, readPairing } from "./pairing.js";
import { sleep, within } from "./time.js";

/**
 * @typedef {object} Link
 * @property {boolean} isPaired
 * @property {number} openedAt
 * @property {(message: object) => void} send
 *
 * @typedef {object} Listener
 * @property {(pairing: import("./pairing.js").Pairing | undefined) => void} onOpen
 * @property {(message: any, link: Link) => void} onMessage
 * @property {() => void} onClose
 */

const USUAL_PORT = 23151;
const PORT_KEY = "wolffish-connection-config";
const HEARTBEAT = 15_000;
const REDIAL_PAUSE = 700;
const TIME_TO_ANSWER = 5000;

/** @type {{link: Link, socket: WebSocket, port: number} | undefined} */
let current;

/**
 * Sends on the link, if there is one.
 * @param {object} message
 */
export function send(message) {
  current?.link.send(message);
}

/** @param {Listener} listener */
export async function keepLinked(listener) {
  // These start the worker when it has been stopped. Chrome allows an unpacked extension this rate.
  chrome.alarms.onAlarm.addListener(() => {});
  chrome.runtime.onStartup.addListener(() => {});
  chrome.alarms.create("wake", { periodInMinutes: 2 / 60 });
  for (;;) {
    await dial(listener).catch((error) => console.error(error));
    await sleep(REDIAL_PAUSE);
  }
}

/** @param {unknown} given */
export async function changePort(given) {
  const port = Number(given);
  if (!Number.isInteger(port) || port < 1 || port > 65535) return;
  const { socket, port: dialled } = current ?? {};
  await chrome.storage.local.set({ [PORT_KEY]: { port, pairedPort: (await readPairing())?.port } });
  if (port !== dialled) socket?.close();
}

/**
 * A port from `port_update` holds until the pairing file names another.
 * @param {import("./pairing.js").Pairing | undefined} pairing
 */
async function portToDial(pairing) {
  /** @type {Record<string, {port: number, pairedPort?: number} | undefined>} */
  const { [PORT_KEY]: stored } = await chrome.storage.local.get(PORT_KEY);
  if (stored && stored.pairedPort === pairing?.port) return stored.port;
  if (stored) await chrome.storage.local.remove(PORT_KEY);
  return pairing?.port ?? USUAL_PORT;
}

/**
 * Returns when the link has ended, or could not be made.
 * @param {Listener} listener
 */
async function dial(listener) {
  const pairing = await readPairing();
  const port = await portToDial(pairing);
  const address = `${pairing ? "127.0.0.1" : "localhost"}:${port}/`;
  // The browser logs each WebSocket that fails, and delays the next by seconds.
  const probe = {
    mode: /** @type {const} */ ("no-cors"),
    signal: AbortSignal.timeout(TIME_TO_ANSWER),
  };
  if (!(await fetch(`http://${address}`, probe).catch(() => false))) return;

  const socket = new WebSocket(`ws://${address}`);
  const closed = next(socket, "close").then(() => undefined);
  /** @type {Link} */
  const link = {
    isPaired: pairing !== undefined,
    openedAt: Date.now(),
    send(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
  };
  const admitted = async () => {
    await next(socket, "open");
    if (!pairing) return true;
    const handshake = new Handshake(pairing.secret, port);
    link.send(handshake.hello());
    const proof = await handshake.answer(parse(await next(socket, "message")));
    if (proof) link.send(proof);
    return proof !== undefined;
  };
  if (!(await within(TIME_TO_ANSWER, Promise.race([admitted(), closed])))) return socket.close();

  current = { link, socket, port };
  socket.addEventListener("message", (event) => listener.onMessage(parse(event), link));
  const heartbeat = setInterval(() => link.send({ type: "ping" }), HEARTBEAT);
  listener.onOpen(pairing);
  await closed;
  clearInterval(heartbeat);
  current = undefined;
  listener.onClose();
}

/**
 * @template {keyof WebSocketEventMap} Type
 * @param {WebSocket} socket
 * @param {Type} type
 * @returns {Promise<WebSocketEventMap[Type]>}
 */
function next(socket, type) {
  return new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
}

/**
 * What cannot be read is ignored, as the protocol says.
 * @param {MessageEvent} event
 */
function parse({ data }) {
  try {
    return JSON.parse(data) ?? {};
  } catch {
    return {};
  }
}
