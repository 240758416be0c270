// Messages to workers and on sockets. Nothing tells which message an answer belongs to, so each
// worker and socket has one job and one listener, however many messages the page sends.

const MESSAGE_PATIENCE = 1000;
const PAUSE_IN_ANSWER = 250;
const LONGEST_ANSWER = 2500;

const WORKER_MESSAGE = new WorkKind(1);
const SOCKET_MESSAGE = new WorkKind(1);

/** The wait for a worker's next message. */
class WorkerAnswer {
  #job = new Job("message", WORKER_MESSAGE);
  #isExpected = false;
  #isListening = false;

  /** @param {Worker} worker */
  constructor(worker) {
    this.worker = worker;
  }

  expect() {
    this.#job.start(MESSAGE_PATIENCE, native.now());
    this.#isExpected = true;
    if (!this.#isListening) native.listen(this.worker, "message", this.#onMessage, CAPTURING);
    this.#isListening = true;
  }

  #onMessage = () => {
    if (this.#isExpected) this.#job.finish();
    else {
      // A listener costs each message a call, so it stays only while questions and answers alternate.
      native.stopListening(this.worker, "message", this.#onMessage, CAPTURING);
      this.#isListening = false;
    }
    this.#isExpected = false;
  };
}

/** The wait for a socket's answer, which may come in several messages. */
class SocketAnswer {
  #job = new Job("message", SOCKET_MESSAGE);
  #latest = 0;
  #unaskedAt = -UNLIMITED;

  /** @param {WebSocket} socket */
  constructor(socket) {
    native.listen(socket, "message", () => this.#onMessage(), CAPTURING);
  }

  expect() {
    const now = native.now();
    this.#job.start(MESSAGE_PATIENCE, now);
    this.#latest = now + LONGEST_ANSWER;
  }

  #onMessage() {
    const job = this.#job;
    const now = native.now();
    if (now >= this.#latest) this.#unaskedAt = now;
    if (!job.isListed || now > job.until) return;
    job.finish(now);
    // On a socket that talks unasked there is no telling the answer's end.
    if (now - this.#unaskedAt < LONGEST_ANSWER) return;
    job.until = native.min(now + PAUSE_IN_ANSWER, this.#latest);
    job.list();
  }
}

/**
 * @param {object | undefined} prototype
 * @param {string} name of the method that sends
 * @param {new (target: any) => {expect: () => void}} Answer
 */
function hookSending(prototype, name, Answer) {
  /** @type {ReturnType<typeof newHiddenField<{expect: () => void}>>} */
  const answers = newHiddenField();
  // A page's own class of that name may have no events.
  if (!native.inherits(EventTarget.prototype, prototype)) return;
  wrapMethod(prototype, name, (original, target, args) => {
    const result = native.apply(original, target, args);
    (answers.get(target) ?? answers.set(target, new Answer(target))).expect();
    return result;
  });
}

function hookMessages() {
  hookSending(window.Worker?.prototype, "postMessage", WorkerAnswer);
  hookSending(window.WebSocket?.prototype, "send", SocketAnswer);
}
