// Requests, and the reading of responses and files.

const UNLIMITED = Number.POSITIVE_INFINITY;

/** @type {Tally} */
const polledUrls = new Map();

/**
 * @param {unknown} method
 * @param {unknown} address
 * @param {unknown} body
 */
function startRequest(method, address, body) {
  const url = native.URL.parse(String(address), document.baseURI);
  const label = `${String(method ?? "GET").toUpperCase()} ${url?.pathname}`;
  const details = `${url?.search} ${typeof body === "string" ? body.slice(0, 200) : ""}`;
  // A poll often carries the time, or a random number, to get past caches.
  const signature = label + details.replace(/\d{9,}/g, "");
  const started = startJob({ label, signature, patience: UNLIMITED });
  if (url && started.owner === REPEATING_CAUSE) addToTally(polledUrls, url.href);
  if (url && started.owner === latestAction.number) polledUrls.delete(url.href);
  return started;
}

function hookFetch() {
  wrapMethod(window, "fetch", (call, [resource, init]) => {
    const request = resource instanceof native.Request ? resource : undefined;
    const promise = call();
    return whenSettled(
      promise,
      startRequest(init?.method ?? request?.method, request?.url ?? resource, init?.body).finish,
    );
  });

  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrapMethod(Response.prototype, name, (call, _args, response) => {
      const promise = call();
      const label = `body of ${native.URL.parse(response.url)?.pathname ?? "a response"}`;
      return whenSettled(
        promise,
        startJob({ label, signature: response.url, patience: UNLIMITED, runs: UNLIMITED }).finish,
      );
    });
  }
}

function hookXmlHttpRequest() {
  /** @type {WeakMap<XMLHttpRequest, unknown[]>} */
  const openedRequests = new WeakMap();
  wrapMethod(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call();
    openedRequests.set(request, args);
  });
  wrapMethod(XMLHttpRequest.prototype, "send", (call, [body], request) => {
    call();
    if (request.readyState === request.DONE) return;
    const [method, address] = openedRequests.get(request) ?? [];
    const { owner, finish } = startRequest(method, address, body);
    // Capturing listeners run before the page's own, which then have the right cause.
    const events = new AbortController();
    for (const type of ["readystatechange", "load", "loadend"]) {
      const onEvent = () => {
        if (type === "loadend") {
          events.abort();
          finish();
        } else if (request.readyState === request.DONE) enterCause(owner);
      };
      listenNatively(request, type, onEvent, { capture: true, signal: events.signal });
    }
  });
}

/** A page reads a file that it was given before it sends or shows it. */
function hookFileReading() {
  const startReading = () =>
    startJob({ label: "file", signature: "file", patience: REPEAT_PATIENCE, runs: UNLIMITED });
  for (const name of ["text", "arrayBuffer"]) {
    wrapMethod(Blob.prototype, name, (call) => whenSettled(call(), startReading().finish));
  }
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    wrapMethod(FileReader.prototype, name, (call, _args, reader) => {
      call();
      listenNatively(reader, "loadend", startReading().finish, { once: true });
    });
  }
}
