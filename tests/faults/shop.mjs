// A page whose server counts its orders, so that a test can tell a lost action from a repeated one.

import assert from "node:assert/strict";
import { isRunning, until } from "../support/rig.mjs";

let lastShop = 0;

export class Shop {
  #site;
  #path = `/orders-${++lastShop}`;
  #held;

  constructor(site) {
    this.#site = site;
    site.route(this.#path, (_request, response) => (this.#held ?? (() => response.end()))());
    this.url = site.page(`<title>Shop</title><script>
      const order = () => fetch("${this.#path}", { method: "POST" });
      const orderNow = () => {
        const request = new XMLHttpRequest();
        request.open("POST", "${this.#path}", false);
        request.send();
      };
      </script>
      <button id=order onclick="order()">Order</button>
      <button id=hang onclick="orderNow(); for (;;);">Hang</button>
      <button id=ask onclick="confirm('Sure?') ? order() : this.after('Called off')">Ask</button>`);
  }

  get orders() {
    return this.#site.requests.filter(({ path }) => path === this.#path).length;
  }

  /** Clicks, and strikes while the server holds the order. Returns the reply. */
  async orderDuring(agent, fault) {
    const before = this.orders;
    const reached = new Promise((resolve) => {
      this.#held = resolve;
    });
    const reply = agent.call("click", { selector: "#order" }).catch((error) => error);
    assert.equal(await Promise.race([reached, reply]), undefined);
    this.#held = undefined;
    await fault();
    const { text, message } = await reply;
    assert.equal(this.orders, before + 1);
    return text ?? message;
  }

  /** Checks that a click orders once, and that `earlier` orders came before it. Returns the reply. */
  async orderAfter(earlier, agent) {
    const text = await agent.do("click", { selector: "#order" });
    assert.equal(this.orders, earlier + 1);
    return text;
  }
}

export async function kill(pid, signal = "SIGKILL") {
  process.kill(pid, signal);
  await until(() => !isRunning(pid));
}

/** A spare renderer may end by itself meanwhile. */
export async function killRenderers(processes) {
  const isPages = ({ type, line }) => type === "renderer" && !line.includes("--extension-process");
  const killed = processes.filter(isPages).map(({ pid }) => kill(pid));
  await Promise.allSettled(killed);
}

/** Each command of a session, with how it ended. */
export async function outcomes(home, session) {
  const { events } = await home.http("GET", `/v1/sessions/${session}/events`);
  return events.map(({ command, error, outcome }) => `${command.slice(8)} ${error ?? outcome}`);
}
