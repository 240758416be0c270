// The pairing, and the proofs by which hub and extension show that they hold its secret.

import { IS_FROM_STORE } from "./edition.js";
import { storedPairing } from "./stored-pairing.js";

/**
 * @typedef {object} Pairing
 * @property {number} port
 * @property {string} secret
 * @property {boolean} [refreshed] whether the hub keeps this folder up to date
 */

/**
 * It is read for each dial, since the hub rewrites it when its port changes.
 * A damaged file throws: it must not turn the extension into one that obeys any server.
 * @returns {Promise<Pairing | undefined>}
 */
export async function readPairing() {
  if (IS_FROM_STORE) return storedPairing();
  const file = await fetch("/pairing.json", { cache: "no-store" }).catch(() => undefined);
  if (!file) return undefined;
  const pairing = await file.json();
  if (pairing.version !== 1 || !pairing.secret) {
    throw new Error("pairing.json is damaged. Run `pilotfish extension install` again.");
  }
  return pairing;
}

/** @param {Uint8Array} bytes */
function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Handshake {
  #nonce = hex(crypto.getRandomValues(new Uint8Array(32)));
  #secret;
  #port;

  /**
   * @param {string} secret or a pairing code
   * @param {number} port the one that was dialled, so that a relay on another gains nothing
   */
  constructor(secret, port) {
    this.#secret = secret;
    this.#port = port;
  }

  hello() {
    return { type: "pair_hello", nonce: this.#nonce };
  }

  /**
   * Our proof, if the hub's holds.
   * @param {{type?: unknown, nonce?: unknown, proof?: unknown}} challenge
   */
  async answer({ type, nonce, proof }) {
    if (type !== "pair_challenge" || typeof nonce !== "string") return undefined;
    // Our nonce is used once, so the time that this comparison takes tells nothing.
    if (proof !== (await this.#proof("hub", nonce))) return undefined;
    return { type: "pair_proof", proof: await this.#proof("extension", nonce) };
  }

  /**
   * The secret that the hub sends in return for the proof of a code.
   * @param {{type?: unknown, masked?: unknown}} message
   * @param {string} hubNonce
   */
  async unmask({ type, masked }, hubNonce) {
    if (type !== "pair_secret" || !/^[\da-f]{64}$/.test(String(masked))) return undefined;
    const pad = await this.#proof("mask", hubNonce);
    return (BigInt(`0x${masked}`) ^ BigInt(`0x${pad}`)).toString(16).padStart(64, "0");
  }

  /**
   * @param {"hub" | "extension" | "mask"} role
   * @param {string} hubNonce
   */
  async #proof(role, hubNonce) {
    const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    const key = await crypto.subtle.importKey("raw", bytes(this.#secret), algorithm, false, [
      "sign",
    ]);
    const statement = ["pilotfish-pair-1", role, this.#port, this.#nonce, hubNonce].join("\n");
    return hex(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(statement))));
  }
}
