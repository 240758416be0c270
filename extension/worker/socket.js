// What every talk with a server on this machine needs.

import { within } from "./time.js";

export const TIME_TO_ANSWER = 5000;

/**
 * Asked before a dial, since the browser logs each WebSocket that fails, and delays the next by seconds.
 * @param {string} address without its scheme
 */
export function isAnswering(address) {
  const signal = AbortSignal.timeout(TIME_TO_ANSWER);
  return fetch(`http://${address}`, { mode: "no-cors", signal }).then(Boolean, () => false);
}

/**
 * What comes of a talk, or nothing if the server hangs up or takes too long.
 * @template T
 * @param {WebSocket} socket
 * @param {Promise<T>} talk
 */
export function outcomeOf(socket, talk) {
  return within(TIME_TO_ANSWER, Promise.race([talk, next(socket, "close").then(() => undefined)]));
}

/**
 * @template {keyof WebSocketEventMap} Type
 * @param {WebSocket} socket
 * @param {Type} type
 * @returns {Promise<WebSocketEventMap[Type]>}
 */
export function next(socket, type) {
  return new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
}

/**
 * What cannot be read is ignored, as the protocol says.
 * @param {MessageEvent} event
 */
export function parse({ data }) {
  try {
    return JSON.parse(data) ?? {};
  } catch {
    return {};
  }
}
