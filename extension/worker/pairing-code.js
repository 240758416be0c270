// Trades the code from `pilotfish extension pair` for the hub's secret. The code is never sent:
// each side proves that it knows it, the hub first.

import { usePairing } from "./link.js";
import { Handshake } from "./pairing.js";
import { isAnswering, next, outcomeOf, parse } from "./socket.js";

/** @typedef {"paired" | "malformed" | "silent" | "refused"} Outcome */

/**
 * An earlier pairing stays unless this one succeeds.
 * @param {unknown} typed
 * @returns {Promise<Outcome>}
 */
export async function pairByCode(typed) {
  const code = String(typed).replace(/\s/g, "").toLowerCase();
  const port = Number(/^([1-9]\d{0,4})(?:-[\da-f]{4}){6}$/.exec(code)?.[1]);
  if (!port || port > 65535) return "malformed";
  const address = `127.0.0.1:${port}/`;
  if (!(await isAnswering(address))) return "silent";

  const socket = new WebSocket(`ws://${address}`);
  const secret = await outcomeOf(socket, trade(socket, new Handshake(code, port)));
  socket.close();
  if (!secret) return "refused";
  await usePairing({ port, secret });
  return "paired";
}

/**
 * @param {WebSocket} socket
 * @param {Handshake} handshake
 */
async function trade(socket, handshake) {
  await next(socket, "open");
  socket.send(JSON.stringify({ ...handshake.hello(), byCode: true }));
  const challenge = parse(await next(socket, "message"));
  const proof = await handshake.answer(challenge);
  if (!proof) return undefined;
  socket.send(JSON.stringify(proof));
  return handshake.unmask(parse(await next(socket, "message")), challenge.nonce);
}
