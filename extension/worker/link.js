// The WebSocket to the server: dialling, pairing, the heartbeat, and dialling again.

import { IS_FROM_STORE } from "./edition.js";
import { frameOf } from "./frame-size.js";
import { Handshake, readPairing } from "./pairing.js";
import { isAnswering, next, outcomeOf, parse } from "./socket.js";
import { storePairing } from "./stored-pairing.js";
import { sleep, within } from "./time.js";

/**
 * @typedef {object} Link
 * @property {boolean} isPaired
 * @property {number} openedAt
 * @property {() => boolean} isOpen
 * @property {(message: object) => void} send
 *
 * @typedef {"damaged" | "needsCode" | "silent" | "stranger" | "unproven" | "refused"} Fault
 * The pairing file cannot be read; a copy from a store has not been paired; nothing answers on the
 * port; what answers takes no WebSocket; it does not prove the secret; it hangs up on an extension
 * that is not paired.
 *
 * @typedef {object} Status
 * @property {"connecting" | "connected" | "down"} state
 * @property {Fault} [fault]
 * @property {number} port
 * @property {number} usualPort the one that is dialled unless another is set
 * @property {boolean} isPaired false only for a copy that obeys any server
 *
 * @typedef {object} Listener
 * @property {(status: Status) => void} onStatus told after every dial, changed or not
 * @property {(link: Link, pairing: import("./pairing.js").Pairing | undefined) => void} onOpen
 * @property {(message: any, link: Link) => void} onMessage
 * @property {() => void} onClose
 */

const USUAL_PORT = 23151;
const PORT_KEY = "wolffish-connection-config";
const HEARTBEAT = 15_000;
const TIME_TO_PONG = 8000;
const REDIAL_PAUSE = 700;
/** The stock protocol has no welcome: a server that has not hung up by now has accepted us. */
const TIME_TO_REFUSE = 1000;

/** @type {Link | undefined} */
let current;
/** @type {{socket: WebSocket, port: number} | undefined} */
let dialled;
/** @type {number | undefined} The port of the last try. */
let lastPort;

/**
 * Sends on the link, if there is one.
 * @param {object} message
 */
export function send(message) {
  current?.send(message);
}

export function isLinkOpen() {
  return current?.isOpen() ?? false;
}

/** @param {Listener} listener */
export async function keepLinked(listener) {
  // These start the worker when it has been stopped. Chrome allows an unpacked extension this rate,
  // and one from a store an alarm every 30 s.
  chrome.alarms.onAlarm.addListener(() => {});
  chrome.runtime.onStartup.addListener(() => {});
  chrome.alarms.create("wake", { periodInMinutes: 2 / 60 });
  for (;;) {
    await dial(listener).catch((error) => console.error(error));
    await sleep(REDIAL_PAUSE);
  }
}

/** @param {unknown} given null for the usual one */
export async function changePort(given) {
  const earlier = dialled;
  const pairedPort = (await readPairing())?.port;
  const port = Number(given === null ? (pairedPort ?? USUAL_PORT) : given);
  if (!Number.isInteger(port) || port < 1 || port > 65535) return;
  await chrome.storage.local.set({ [PORT_KEY]: { port, pairedPort } });
  if (port !== earlier?.port) earlier?.socket.close();
}

/**
 * Keeps the pairing of a copy from a store, and ends the link that the earlier one made.
 * @param {import("./pairing.js").Pairing | undefined} pairing none to forget it
 */
export async function usePairing(pairing) {
  await chrome.storage.local.remove(PORT_KEY);
  await storePairing(pairing);
  dialled?.socket.close();
}

/**
 * A port from `port_update` or the panel holds until the pairing file names another.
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
  const undialled = { port: USUAL_PORT, usualPort: USUAL_PORT, isPaired: true };
  const pairing = await readPairing().catch((error) => {
    const fault = IS_FROM_STORE ? "needsCode" : "damaged";
    listener.onStatus({ state: "down", fault, ...undialled });
    throw error;
  });
  if (IS_FROM_STORE && !pairing) {
    return listener.onStatus({ state: "down", fault: "needsCode", ...undialled });
  }
  const port = await portToDial(pairing);
  const facts = { port, usualPort: pairing?.port ?? USUAL_PORT, isPaired: pairing !== undefined };
  const fail = (/** @type {Fault} */ fault) =>
    listener.onStatus({ state: "down", fault, ...facts });
  if (port !== lastPort) listener.onStatus({ state: "connecting", ...facts });
  lastPort = port;
  const address = `${pairing ? "127.0.0.1" : "localhost"}:${port}/`;
  if (!(await isAnswering(address))) return fail("silent");
  // The user may have set another port or pairing while a silent port was waited for.
  if (port !== (await portToDial(pairing))) return;
  if (IS_FROM_STORE && (await readPairing())?.secret !== pairing?.secret) return;

  const socket = new WebSocket(`ws://${address}`);
  dialled = { socket, port };
  const closed = next(socket, "close").then(() => undefined);
  let bytesQueued = 0;
  const bytesSent = () => bytesQueued - socket.bufferedAmount;
  /** @type {Link} */
  const link = {
    isPaired: pairing !== undefined,
    openedAt: Date.now(),
    isOpen: () => socket.readyState === WebSocket.OPEN,
    send(message) {
      const waiting = socket.bufferedAmount;
      if (link.isOpen()) socket.send(frameOf(message));
      bytesQueued += socket.bufferedAmount - waiting;
    },
  };
  let hasOpened = false;
  const admitted = async () => {
    await next(socket, "open");
    hasOpened = true;
    if (!pairing) return true;
    const handshake = new Handshake(pairing.secret, port);
    link.send(handshake.hello());
    const proof = await handshake.answer(parse(await next(socket, "message")));
    if (proof) link.send(proof);
    return proof !== undefined;
  };
  if (!(await outcomeOf(socket, admitted()))) {
    socket.close();
    return fail(hasOpened ? "unproven" : "stranger");
  }

  current = link;
  socket.addEventListener("message", (event) => listener.onMessage(parse(event), link));
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let heartbeat;
  // A cut on the way, as to a forwarded port, closes nothing. The hub answers every ping.
  const fellSilent = new Promise((resolve) => {
    heartbeat = setInterval(async () => {
      const [wasBusy, sent] = [socket.bufferedAmount > 0, bytesSent()];
      link.send({ type: "ping" });
      if (!pairing || (await within(TIME_TO_PONG, next(socket, "message")))) return;
      // A ping may wait behind a large reply, for as long as that moves.
      if (!wasBusy || bytesSent() === sent) resolve(undefined);
    }, HEARTBEAT);
  });
  listener.onOpen(link, pairing);
  const firstWord = Promise.race([next(socket, "message"), closed.then(() => false)]);
  const isRefused = !pairing && (await within(TIME_TO_REFUSE, firstWord)) === false;
  if (!isRefused) listener.onStatus({ state: "connected", ...facts });
  await Promise.race([closed, fellSilent]);
  socket.close();
  clearInterval(heartbeat);
  current = undefined;
  listener.onClose();
  if (isRefused) fail("refused");
  else listener.onStatus({ state: "connecting", ...facts });
}
