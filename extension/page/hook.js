// Runs in the page's own world, before its scripts, since no other world can see timers.
// It tells the work that an action started from the work that was going on anyway.
// It is not part of the runtime: the two only exchange events (see activity.js).

(() => {
  // Each attachment of the debugger runs this again. A second hook would wrap the first.
  if (!window.performance.dispatchEvent(new Event("pilotfish:hooked", { cancelable: true })))
    return;
  window.performance.addEventListener("pilotfish:hooked", (event) => event.preventDefault());

  /** Timers longer than this are not the action's immediate outcome. */
  const LONGEST_TIMER = 1100;
  /** How long an action's repeating work (a poll, a progress bar) is waited for. */
  const PATIENCE = 2000;
  /** A cause lasts this many microtasks: enough for `await` chains, and never into another task. */
  const MICROTASK_HOPS = 24;
  /** Work that has not come again for this long is no longer a habit. */
  const LONGEST_PERIOD = 15_000;
  const MOST_REMEMBERED = 500;
  const FOREVER = Number.POSITIVE_INFINITY;
  const INPUT_EVENTS = `pointerover pointermove pointerdown pointerup mouseover mousemove mousedown
    mouseup click keydown keypress keyup beforeinput input change submit`.split(/\s+/);

  // A cause is an action's number, or one of these.
  const UNKNOWN = 0;
  const REPEATING = -1;
  const IDLE = -2;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { CustomEvent, performance, Request, URL } = window;
  const sourceOf = Function.prototype.toString;
  const { then } = Promise.prototype;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const queueMicrotask = window.queueMicrotask.bind(window);
  const now = performance.now.bind(performance);

  // Loading the page is action 1.
  let action = 1;
  let acting = true;
  let hasOutlastedPatience = false;
  let lastInputAt = Number.NEGATIVE_INFINITY;
  let cause = UNKNOWN;
  let causeTurn = 0;
  /** @type {(() => void) | undefined} Called when the running callback starts work or mutates. */
  let onEffect;

  /** @typedef {{label: string, until: number, isLively?: boolean, dueAt?: number}} Job */
  /** @type {Set<Job>} */
  const jobs = new Set();
  /** @type {Map<unknown, Job>} */
  const timerJobs = new Map();
  /** @typedef {Map<string, {count: number, at: number}>} Tally */
  /** @type {Tally} Work that has finished since the action began or ended. */
  const finished = new Map();
  /** @type {Tally} Work that the page repeats by itself. */
  const habits = new Map();
  /** @type {Tally} */
  const polledUrls = new Map();

  /**
   * @param {Tally} tally
   * @param {string} item
   */
  function countOf(tally, item) {
    const entry = tally.get(item);
    return entry && now() - entry.at < LONGEST_PERIOD ? entry.count : 0;
  }

  /**
   * @param {Tally} tally
   * @param {string} item
   */
  function remember(tally, item) {
    if (tally.size >= MOST_REMEMBERED) tally.clear();
    tally.set(item, { count: countOf(tally, item) + 1, at: now() });
  }

  /** @param {number} owner */
  function enter(owner) {
    [cause, onEffect] = [owner, undefined];
    const turn = ++causeTurn;
    let hops = MICROTASK_HOPS;
    const hop = () => {
      if (turn !== causeTurn) return;
      if (hops-- > 0) queueMicrotask(hop);
      else [cause, onEffect] = [UNKNOWN, undefined];
    };
    queueMicrotask(hop);
  }

  /** @type {Event | undefined} */
  let input;
  const isDispatching = () => input !== undefined && input.eventPhase !== input.NONE;

  /** @param {Event} event */
  function noteInput(event) {
    if (!isDispatching() && (event.isTrusted || cause === UNKNOWN)) input = event;
  }

  function listenToInput() {
    for (const type of INPUT_EVENTS) {
      apply(listen, window, [type, noteInput, { capture: true, passive: true }]);
    }
  }

  function isHandlingInput() {
    return acting && action > 1 && isDispatching();
  }

  /**
   * @typedef {object} Work
   * @property {string} label
   * @property {string} signature the same each time that the page does the same thing
   * @property {number} patience how long it is worth waiting for
   * @property {number} [runs] how often it may finish before it counts as repeating
   */

  /** @param {Work} work */
  function ownerOf({ signature, runs = 1 }) {
    if (isHandlingInput()) {
      lastInputAt = now();
      return action;
    }
    const repeats = countOf(finished, signature) >= runs;
    const isHabit = countOf(habits, signature) >= 2;
    const isOurs = acting && (cause === action || (cause === UNKNOWN && !isHabit));
    if (isOurs && (!repeats || now() < lastInputAt + PATIENCE)) return action;
    hasOutlastedPatience ||= isOurs && cause === action && action > 1;
    if (!repeats && !isHabit && cause !== REPEATING) return IDLE;
    remember(habits, signature);
    return REPEATING;
  }

  /** @param {Work} work */
  function start(work) {
    onEffect?.();
    const owner = ownerOf(work);
    /** @type {Job} */
    const job = { label: work.label, until: now() + work.patience };
    if (owner === action) jobs.add(job);
    const finish = () => {
      jobs.delete(job);
      remember(finished, work.signature);
      enter(owner);
    };
    return { owner, job, finish };
  }

  /**
   * @param {any} holder
   * @param {string} name
   * @param {(call: (args?: any[]) => any, args: any[], self: any) => any} around
   */
  function wrap(holder, name, around) {
    holder[name] = new Proxy(holder[name], {
      apply: (original, self, args) =>
        around((given = args) => apply(original, self, given), args, self),
    });
  }

  /**
   * @param {Promise<unknown>} promise
   * @param {() => void} finish
   */
  function whenSettled(promise, finish) {
    // A new promise, so that a rejection which the page ignores is still reported.
    return apply(then, promise, [
      (/** @type {unknown} */ value) => {
        finish();
        return value;
      },
      (/** @type {unknown} */ reason) => {
        finish();
        throw reason;
      },
    ]);
  }

  /**
   * @param {unknown} method
   * @param {unknown} address
   * @param {unknown} body
   */
  function startRequest(method, address, body) {
    const url = URL.parse(String(address), document.baseURI);
    const label = `${String(method ?? "GET").toUpperCase()} ${url?.pathname}`;
    const details = `${url?.search} ${typeof body === "string" ? body.slice(0, 200) : ""}`;
    // A poll often carries the time, or a random number, to get past caches.
    const signature = label + details.replace(/\d{9,}/g, "");
    const started = start({ label, signature, patience: FOREVER });
    if (url && started.owner === REPEATING) remember(polledUrls, url.href);
    if (url && started.owner === action) polledUrls.delete(url.href);
    return started;
  }

  /**
   * @param {Function} callback
   * @param {unknown} delay
   */
  function describeTimer(callback, delay) {
    const wait = Number(delay) || 0;
    const source = apply(sourceOf, callback, []);
    return { wait, source, signature: `${wait} ${source.slice(0, 200)}` };
  }

  wrap(window, "setTimeout", (call, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return call();
    const { wait, source, signature } = describeTimer(callback, delay);
    const renewsItself = callback.name !== "" && source.includes(`setTimeout(${callback.name},`);
    // Libraries use the shortest timers to yield, many times over.
    const runs = renewsItself ? 0 : wait < 10 ? 20 : 1;
    const patience = wait <= LONGEST_TIMER ? wait + PATIENCE : 0;
    const { job, finish } = start({ label: "timer", signature, patience, runs });
    job.dueAt = now() + wait;
    const run = (/** @type {unknown[]} */ ...args) => {
      timerJobs.delete(timer);
      finish();
      return apply(callback, window, args);
    };
    const timer = call([run, delay, ...rest]);
    if (jobs.has(job)) timerJobs.set(timer, job);
    return timer;
  });

  wrap(window, "setInterval", (call, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return call();
    const { wait, signature } = describeTimer(callback, delay);
    // One that only watches, as a focus trap does, is given up on after a few silent ticks.
    const patience = wait > 500 ? 0 : Math.min(Math.max(5 * wait, 200), LONGEST_TIMER);
    const { owner, job } = start({
      label: "timer",
      signature,
      patience: patience && 2 * PATIENCE,
      runs: 0,
    });
    if (patience === 0) job.dueAt = now() + wait;
    const latest = job.until;
    // Ticks are counted, not time, of which a busy machine loses much between two of them.
    const [mostSilentTicks, mostTicks] = [patience, PATIENCE].map((time) =>
      Math.floor(time / Math.max(wait, 4)),
    );
    let [silentTicks, ticks] = [0, 0];
    const run = (/** @type {unknown[]} */ ...args) => {
      const isAwaited = jobs.has(job) && now() < job.until;
      [silentTicks, ticks] = [silentTicks + 1, ticks + 1];
      if (isAwaited && silentTicks >= mostSilentTicks) job.isLively = false;
      if (silentTicks >= mostSilentTicks || ticks >= mostTicks) job.until = 0;
      enter(isAwaited ? owner : REPEATING);
      onEffect = () => {
        if (!isAwaited) return;
        [silentTicks, job.isLively] = [0, true];
        if (ticks < mostTicks) job.until = latest;
      };
      return apply(callback, window, args);
    };
    const timer = call([run, delay, ...rest]);
    if (jobs.has(job)) timerJobs.set(timer, job);
    return timer;
  });

  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (call, [timer]) => {
      const job = timerJobs.get(timer);
      if (job) jobs.delete(job);
      timerJobs.delete(timer);
      return call();
    });
  }

  wrap(window, "fetch", (call, [resource, init]) => {
    const request = resource instanceof Request ? resource : undefined;
    const promise = call();
    return whenSettled(
      promise,
      startRequest(init?.method ?? request?.method, request?.url ?? resource, init?.body).finish,
    );
  });

  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, name, (call, _args, response) => {
      const promise = call();
      const label = `body of ${URL.parse(response.url)?.pathname ?? "a response"}`;
      return whenSettled(
        promise,
        start({ label, signature: response.url, patience: FOREVER, runs: FOREVER }).finish,
      );
    });
  }

  // A page reads a file that it was given before it sends or shows it.
  const startReading = () =>
    start({ label: "file", signature: "file", patience: PATIENCE, runs: FOREVER });
  for (const name of ["text", "arrayBuffer"]) {
    wrap(Blob.prototype, name, (call) => whenSettled(call(), startReading().finish));
  }
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    wrap(FileReader.prototype, name, (call, _args, reader) => {
      call();
      apply(listen, reader, ["loadend", startReading().finish, { once: true }]);
    });
  }

  wrap(ReadableStreamDefaultReader.prototype, "read", (call) =>
    whenSettled(
      call(),
      start({ label: "stream", signature: "stream", patience: action > 1 ? 1000 : 100 }).finish,
    ),
  );

  /** @type {WeakMap<XMLHttpRequest, unknown[]>} */
  const openedRequests = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call();
    openedRequests.set(request, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, [body], request) => {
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
        } else if (request.readyState === request.DONE) enter(owner);
      };
      apply(listen, request, [type, onEvent, { capture: true, signal: events.signal }]);
    }
  });

  for (const [holder, name] of /** @type {const} */ ([
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
  ])) {
    wrap(holder, name, (call, _args, channel) => {
      call();
      const { finish } = start({ label: "message", signature: name, patience: 1000 });
      apply(listen, channel, ["message", finish, { capture: true, once: true }]);
    });
  }

  /** @type {Map<Job, number>} Event streams that the action opened, and until when each may be waited for. */
  const streams = new Map();
  window.EventSource = new Proxy(EventSource, {
    construct(original, args, subclass) {
      const source = Reflect.construct(original, args, subclass);
      const { job, finish } = start({
        label: "stream",
        signature: String(args[0]),
        patience: action > 1 ? 1000 : 100,
      });
      if (jobs.has(job) && action > 1) streams.set(job, now() + PATIENCE);
      apply(listen, source, ["error", finish, { capture: true, once: true }]);
      streamEnds.set(source, finish);
      return source;
    },
  });
  /** @type {WeakMap<EventSource, () => void>} */
  const streamEnds = new WeakMap();
  wrap(EventSource.prototype, "close", (call, _args, source) => {
    call();
    streamEnds.get(source)?.();
  });

  let hasAskedForFrame = false;
  wrap(window, "requestAnimationFrame", (call) => {
    hasAskedForFrame = true;
    return call();
  });

  /** @param {boolean} isActing */
  function turn(isActing) {
    acting = isActing;
    hasOutlastedPatience = false;
    hasAskedForFrame = false;
    jobs.clear();
    timerJobs.clear();
    streams.clear();
    finished.clear();
  }

  /** @type {Record<string, () => unknown>} */
  const answers = {
    begin() {
      // Each time, since `document.open()` drops a window's listeners.
      listenToInput();
      turn(true);
      action++;
      lastInputAt = now();
    },
    end() {
      turn(false);
      return [...polledUrls.keys()];
    },
    pending: () => [...jobs].filter((job) => job.until > now()).map((job) => job.label),
    /** Repeating work of the action that was still having effects when patience ran out. */
    unfinished: () =>
      hasOutlastedPatience || [...jobs].some((job) => job.isLively) ? ["repeating work"] : [],
    /** The action's timers that were too long to wait for, and are not mere time limits. */
    timers() {
      const seconds = [...jobs].map((job) => ((job.dueAt ?? 0) - now()) / 1000);
      return seconds
        .filter((left) => left > 0 && left < 10)
        .map((left) => `timer in ${Math.ceil(left)} s`);
    },
    askedForFrame: () => hasAskedForFrame,
    /** The runtime asks this when the DOM has changed. */
    cause() {
      onEffect?.();
      // A stream's events may have any name, so it is known by its effects.
      for (const [job, latest] of cause === UNKNOWN ? streams : []) {
        job.until = Math.min(now() + 1000, latest);
        job.isLively = job.until === latest;
      }
      if (isHandlingInput() || (acting && cause === action)) return "action";
      if (cause === REPEATING) return "repeating";
      // A framework renders in a task of its own, so during an action this may be its doing.
      return acting && action > 1 && cause === UNKNOWN ? "maybe action" : "idle";
    },
  };

  // Every world shares `performance`, and `document.open()` leaves its listeners alone.
  apply(listen, performance, [
    "pilotfish:ask",
    (/** @type {CustomEvent<string>} */ event) => {
      const detail = stringify(answers[event.detail]?.() ?? null);
      apply(dispatch, performance, [new CustomEvent("pilotfish:answer", { detail })]);
    },
  ]);
})();
