// Requests, and the reading of responses and files.

const MOST_POLLED_URLS = 500;
const REQUEST_PROTOTYPE = window.Request?.prototype ?? {};
const SIGNAL_PROTOTYPE = window.AbortSignal?.prototype ?? {};

const polledUrls = {
  /** @type {Record<string, true | undefined>} */
  table: newTable(),
  count: 0,
};

/** Any number of bodies and files may be read without that being a poll. */
const READING = new WorkKind(UNLIMITED);

/** @type {ReturnType<typeof newHiddenField<AbortSignal>>} The signal of each response's request. */
const responseSignals = newHiddenField();

/**
 * @param {string} method
 * @param {URL | null} url
 * @param {unknown} body
 */
function startRequest(method, url, body) {
  const label = `${method} ${url?.pathname}`;
  const details = `${url?.search} ${typeof body === "string" ? native.slice(body, 0, 200) : ""}`;
  const job = startJob(label, kindOfWork(label + withoutLongNumbers(details), 1), UNLIMITED);
  if (url && job.owner === REPEATING_CAUSE) notePolled(url.href);
  if (url && job.isListed && polledUrls.count > 0) delete polledUrls.table[url.href];
  return job;
}

/** @param {string} url */
function notePolled(url) {
  if (polledUrls.table[url]) return;
  if (++polledUrls.count > MOST_POLLED_URLS) {
    polledUrls.table = newTable();
    polledUrls.count = 1;
  }
  polledUrls.table[url] = true;
}

/**
 * A poll often carries the time, or a random number, to get past caches.
 * @param {string} text
 */
function withoutLongNumbers(text) {
  let kept = "";
  let from = 0;
  let digits = 0;
  for (let at = 0; at <= text.length; at++) {
    if (at < text.length && text[at] >= "0" && text[at] <= "9") {
      digits++;
      continue;
    }
    if (digits >= 9) {
      kept += native.slice(text, from, at - digits);
      from = at;
    }
    digits = 0;
  }
  return kept + native.slice(text, from);
}

/**
 * What a call of `fetch` asks for, or nothing if its arguments throw when they are read.
 * @param {any} resource
 * @param {any} init
 */
function describeFetch(resource, init) {
  try {
    const request = native.inherits(REQUEST_PROTOTYPE, resource) ? resource : undefined;
    const method = native.upperCase(`${init?.method ?? request?.method ?? "GET"}`);
    const url = urlOf(request?.url ?? resource);
    const body = init?.body ?? undefined;
    const given = init?.signal;
    const signal = given === undefined ? request?.signal : given;
    const hasBadBody =
      body === undefined ? request?.bodyUsed : method === "GET" || method === "HEAD";
    return {
      method,
      url,
      body,
      signal: native.inherits(SIGNAL_PROTOTYPE, signal) ? signal : undefined,
      isRefused: url?.username !== "" || signal?.aborted || hasBadBody,
    };
  } catch {
    return undefined;
  }
}

/** @param {Function} method */
function isBrowsers(method) {
  return typeof method === "function" && hasPart(native.sourceOf(method), "{ [native code] }");
}

function hookFetch() {
  // A page's own wrapper may take what the browser refuses, and do otherwise with a signal.
  const isNativeFetch = isBrowsers(window.fetch);
  wrapMethod(window, "fetch", (original, self, args) => {
    const asked = args.length > 0 ? describeFetch(args[0], args[1]) : undefined;
    const promise = native.apply(original, self, args);
    // Such a promise is rejected already.
    if (!asked || (asked.isRefused && isNativeFetch)) return promise;
    const job = startRequest(asked.method, asked.url, asked.body);
    const signal = isNativeFetch ? asked.signal : undefined;
    return relayed(promise, job, signal, signal && ((made) => responseSignals.set(made, signal)));
  });

  const responses = window.Response?.prototype;
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrapMethod(responses, name, (original, response, args) => {
      const isReadable = native.inherits(responses, response) && canBeRead(response);
      const promise = native.apply(original, response, args);
      if (!isReadable) return promise;
      const label = `body of ${native.parseUrl(response.url)?.pathname ?? "a response"}`;
      return relayed(promise, startJob(label, READING, UNLIMITED), responseSignals.get(response));
    });
  }
}

/**
 * If not, the promise of its body is settled from the start.
 * @param {Response} response
 */
function canBeRead(response) {
  const { body } = response;
  const isAborted = responseSignals.get(response)?.aborted;
  return body !== null && !body?.locked && !response.bodyUsed && !isAborted;
}

function hookXmlHttpRequest() {
  /** @type {ReturnType<typeof newHiddenField<{method: string, url: URL | null, job?: Job}>>} */
  const opened = newHiddenField();
  const requests = window.XMLHttpRequest?.prototype;
  const [OPENED, DONE] = [1, 4];
  /** @param {ProgressEvent} event */
  const onEnd = ({ target }) => {
    const request = /** @type {XMLHttpRequest} */ (target);
    // One that was sent again from its `load` listener has only just begun.
    if (request.readyState !== OPENED) opened.get(request)?.job?.finish();
  };
  wrapMethod(requests, "open", (original, request, args) => {
    // The page may send it from the event that opening fires.
    if (args.length >= 2 && native.inherits(requests, request)) {
      opened.get(request)?.job?.finish();
      const method = native.upperCase(`${args[0]}`);
      opened.set(request, { method, url: urlOf(args[1]), job: undefined });
    }
    return native.apply(original, request, args);
  });
  wrapMethod(requests, "send", (original, request, args) => {
    const result = native.apply(original, request, args);
    const state = opened.get(request);
    if (!state || request.readyState === DONE || request.readyState < OPENED) return result;
    state.job?.unlist();
    state.job = startRequest(state.method, state.url, args[0]);
    native.listen(request, "loadend", onEnd, CAPTURING);
    return result;
  });
}

/** A page reads a file that it was given before it sends or shows it. */
function hookFileReading() {
  const startReading = () => startJob("file", READING, REPEAT_PATIENCE);
  for (const name of ["text", "arrayBuffer", "bytes"]) {
    wrapMethod(window.Blob?.prototype, name, (original, blob, args) =>
      relayed(native.apply(original, blob, args), startReading()),
    );
  }
  const once = withoutPrototype({ once: true });
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    wrapMethod(window.FileReader?.prototype, name, (original, reader, args) => {
      const result = native.apply(original, reader, args);
      const job = startReading();
      native.listen(reader, "loadend", () => job.finish(), once);
      return result;
    });
  }
}
