// Streams. They may never answer, so each is waited for only briefly.

const STREAM_PATIENCE = 1000;
const STREAM_READING = new WorkKind(1);

/** @type {{job: Job, latest: number}[]} Event streams that the action opened. */
const eventStreams = [];

/** @param {WorkKind} kind */
function startStream(kind) {
  return startJob("stream", kind, isLoadAction() ? 100 : STREAM_PATIENCE);
}

/** A stream's events may have any name, so it is known by its effects. */
function prolongEventStreams() {
  forEachOf(eventStreams, ({ job, latest }) => {
    job.until = native.min(native.now() + STREAM_PATIENCE, latest);
    job.isLively = job.until === latest;
  });
}

function hookStreams() {
  // A read may settle in the middle of the page's microtasks, so its promise cannot be relayed.
  wrapMethod(window.ReadableStreamDefaultReader?.prototype, "read", (original, reader, args) => {
    const promise = native.apply(original, reader, args);
    finishWith(promise, startStream(STREAM_READING));
    return promise;
  });

  /** @type {ReturnType<typeof newHiddenField<Job>>} */
  const sourceJobs = newHiddenField();
  const once = withoutPrototype({ capture: true, once: true });
  wrapMethod(window.EventSource?.prototype, "close", (original, source, args) => {
    const result = native.apply(original, source, args);
    sourceJobs.get(source)?.finish();
    return result;
  });
  const targets = EventTarget.prototype;
  wrapConstructor("EventSource", (source) => {
    // A polyfill makes requests, which are followed as such.
    if (!native.inherits(targets, source)) return;
    const job = sourceJobs.set(source, startStream(kindOfWork(`events ${source.url}`, 1)));
    if (job.isListed && !isLoadAction())
      appendTo(eventStreams, { job, latest: native.now() + REPEAT_PATIENCE });
    native.listen(source, "error", () => job.finish(), once);
  });
}
