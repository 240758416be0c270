// Streams, sockets and workers. They may never answer, so each is waited for only briefly.

const MESSAGE_PATIENCE = 1000;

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
  for (const [holder, name] of /** @type {const} */ ([
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
  ])) {
    wrapMethod(holder, name, (call, _args, channel) => {
      call();
      const { finish } = startJob({
        label: "message",
        signature: name,
        patience: MESSAGE_PATIENCE,
      });
      listenNatively(channel, "message", finish, { capture: true, once: true });
    });
  }
}
