// Requests and their answers, over anything that carries messages.

export class Requests {
  /** @type {Map<number, {resolve: (data: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #send;

  /** @param {(message: object) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @type {import("./types.js").Ask} */
  ask = (name, params) =>
    new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#send({ id, ask: name, ...params });
      this.#waiting.set(id, { resolve, reject });
    });

  /** @param {{id: number, data?: unknown, error?: string}} answer */
  settle({ id, data, error }) {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error === undefined) waiting?.resolve(data);
    else waiting?.reject(new Error(error));
  }

  /** For when the carrier has gone. */
  failAll() {
    for (const id of [...this.#waiting.keys()]) this.settle({ id, error: "the connection ended" });
  }
}
