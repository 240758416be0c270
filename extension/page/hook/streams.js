// Streams, sockets and workers. They may never answer, so each is waited for only briefly.

const MESSAGE_PATIENCE = 1000;
const PAUSE_IN_ANSWER = 250;
const LONGEST_ANSWER = 2500;

/** @type {Map<Job, number>} Event streams that the action opened, and until when each may be waited for. */
const eventStreams = new Map();

/** @param {string} signature */
function startStream(signature) {
  const patience = isLoadAction() ? 100 : MESSAGE_PATIENCE;
  return startJob({ label: "stream", signature, patience });
}

/** A stream's events may have any name, so it is known by its effects. */
function prolongEventStreams() {
  for (const [job, latest] of eventStreams) {
    job.until = Math.min(native.now() + MESSAGE_PATIENCE, latest);
    job.isLively = job.until === latest;
  }
}

function hookStreams() {
  wrapMethod(ReadableStreamDefaultReader.prototype, "read", (call) =>
    whenSettled(call(), startStream("stream").finish),
  );

  /** @type {WeakMap<EventSource, () => void>} */
  const streamEnds = new WeakMap();
  window.EventSource = new Proxy(EventSource, {
    construct(original, args, subclass) {
      const source = Reflect.construct(original, args, subclass);
      const { job, finish } = startStream(String(args[0]));
      if (actionJobs.has(job) && !isLoadAction())
        eventStreams.set(job, native.now() + REPEAT_PATIENCE);
      listenNatively(source, "error", finish, { capture: true, once: true });
      streamEnds.set(source, finish);
      return source;
    },
  });
  wrapMethod(EventSource.prototype, "close", (call, _args, source) => {
    call();
    streamEnds.get(source)?.();
  });
}

function hookMessages() {
  wrapMethod(Worker.prototype, "postMessage", (call, _args, worker) => {
    call();
    const { finish } = startJob({
      label: "message",
      signature: "postMessage",
      patience: MESSAGE_PATIENCE,
    });
    listenNatively(worker, "message", finish, { capture: true, once: true });
  });

  /** @type {WeakMap<WebSocket, {answer?: {job: Job, finish: () => void, latest: number}, unaskedAt: number}>} */
  const sockets = new WeakMap();
  wrapMethod(WebSocket.prototype, "send", (call, _args, socket) => {
    call();
    const isNew = !sockets.has(socket);
    const state = sockets.get(socket) ?? { unaskedAt: Number.NEGATIVE_INFINITY };
    sockets.set(socket, state);
    const { job, finish } = startJob({
      label: "message",
      signature: "send",
      patience: MESSAGE_PATIENCE,
    });
    if (state.answer) actionJobs.delete(state.answer.job);
    state.answer = { job, finish, latest: native.now() + LONGEST_ANSWER };
    if (!isNew) return;
    // An answer may come in several messages. On a socket that talks unasked there is no telling its end.
    const onMessage = () => {
      const [now, { answer }] = [native.now(), state];
      const isAnswer = answer && now < answer.latest;
      if (!isAnswer) state.unaskedAt = now;
      if (!answer || !actionJobs.has(answer.job) || now > answer.job.until) return;
      answer.finish();
      if (now - state.unaskedAt < LONGEST_ANSWER) return;
      answer.job.until = Math.min(now + PAUSE_IN_ANSWER, answer.latest);
      actionJobs.add(answer.job);
    };
    listenNatively(socket, "message", onMessage, { capture: true });
  });
}
