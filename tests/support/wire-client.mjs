// An extension that knows only the wire protocol, as the stock one does, with canned answers.

import { once } from "node:events";
import { WebSocket } from "ws";
import { until } from "./rig.mjs";

export class WireClient {
  /** Every message from the server. */
  received = [];
  /** By command: its data, or a function of its parameters that gives the whole reply. */
  answers = {
    browser_tab_open: { tabId: 41, url: "about:blank" },
    browser_tabs_list: { tabs: [] },
  };

  /** Without `info` it does not say who it is. */
  static async connect(port, info, options = { origin: "chrome-extension://abc" }) {
    const client = new WireClient();
    client.socket = new WebSocket(`ws://localhost:${port}/`, { family: 4, ...options });
    client.closed = once(client.socket, "close").catch(() => {});
    client.socket.on("message", (text) => client.#receive(JSON.parse(text)));
    await once(client.socket, "open");
    if (info) client.send({ type: "extension_info", version: "0.1.58", ...info });
    return client;
  }

  send(message) {
    this.socket.send(typeof message === "string" ? message : JSON.stringify(message));
  }

  #receive(message) {
    this.received.push(message);
    if (!message.id) return;
    const answer = this.answers[message.type] ?? { success: true };
    const reply =
      typeof answer === "function" ? answer(message.params) : { success: true, data: answer };
    if (reply) this.send({ id: message.id, ...reply });
  }

  /** The parameters of each command of a type. */
  commands(type) {
    return this.received.filter((message) => message.type === type).map(({ params }) => params);
  }

  /** The first message of a type or event, waited for. It is taken off the list. */
  async take(name) {
    const at = () => this.received.findIndex(({ type, event }) => type === name || event === name);
    await until(() => at() >= 0);
    return this.received.splice(at(), 1)[0];
  }
}
