// A server of the wire protocol that knows only the protocol, as the Wolffish app does.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { until } from "./rig.mjs";

export class WireServer {
  /** Every message that was not a reply. */
  received = [];
  /** The `extension_info` of each connection. */
  greetings = [];
  #socket;
  #pending = new Map();

  /** `onGreeting` runs after each `extension_info`. */
  static async start({ port = 0, onGreeting } = {}) {
    const wire = new WireServer();
    wire.server = new WebSocketServer({ host: "127.0.0.1", port });
    wire.server.on("connection", (socket) =>
      socket.on("message", (text) => {
        const message = JSON.parse(text);
        if (!message.type) return wire.#pending.get(message.id)?.(message);
        wire.received.push(message);
        if (message.type === "ping") socket.send('{"type":"pong"}');
        if (message.type !== "extension_info") return;
        wire.#socket = socket;
        wire.greetings.push(message);
        onGreeting?.(wire);
      }),
    );
    await once(wire.server, "listening");
    wire.port = wire.server.address().port;
    return wire;
  }

  greeted(times = 1) {
    return until(() => this.greetings.length >= times);
  }

  send(message) {
    this.#socket.send(typeof message === "string" ? message : JSON.stringify(message));
  }

  announce(event, data = {}) {
    this.send({ type: "event", event, data });
  }

  /** The reply to a command. */
  command(type, params = {}) {
    const id = randomUUID();
    this.send({ id, type, params });
    return new Promise((resolve) => this.#pending.set(id, resolve));
  }

  async close() {
    for (const socket of this.server.clients) socket.terminate();
    await new Promise((closed) => this.server.close(closed));
  }
}

/**
 * The checked-in extension, dialling a test's own port: a developer's hub or app may be on the
 * usual one. Returns the folder, and a function that removes it.
 */
export function unpairedExtension(port) {
  const folder = mkdtempSync(join(tmpdir(), "pilotfish-extension-"));
  cpSync("extension", folder, { recursive: true });
  moveUsualPort(folder, port);
  return { folder, remove: () => rmSync(folder, { recursive: true }) };
}

export function moveUsualPort(folder, port) {
  const link = join(folder, "worker/link.js");
  const [before, after] = readFileSync(link, "utf8").split("USUAL_PORT = 23151;");
  if (after === undefined) throw new Error("The extension does not dial 23151.");
  writeFileSync(link, `${before}USUAL_PORT = ${port};${after}`);
}
