// The browser's own functions, and ways to wrap them.

/** The page may replace any of these later. */
const native = {
  apply: Reflect.apply,
  stringify: JSON.stringify,
  CustomEvent: window.CustomEvent,
  Element: window.Element,
  FocusEvent: window.FocusEvent,
  performance: window.performance,
  Request: window.Request,
  URL: window.URL,
  sourceOf: Function.prototype.toString,
  promiseThen: Promise.prototype.then,
  listen: EventTarget.prototype.addEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
  queueMicrotask: window.queueMicrotask.bind(window),
  now: window.performance.now.bind(window.performance),
};

/**
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
function listenNatively(target, type, listener, options) {
  native.apply(native.listen, target, [type, listener, options]);
}

/**
 * @param {any} holder
 * @param {string} name
 * @param {(call: (args?: any[]) => any, args: any[], self: any) => any} around
 */
function wrapMethod(holder, name, around) {
  holder[name] = new Proxy(holder[name], {
    apply: (original, self, args) =>
      around((given = args) => native.apply(original, self, given), args, self),
  });
}

/**
 * @param {Promise<unknown>} promise
 * @param {() => void} finish
 */
function whenSettled(promise, finish) {
  // A new promise, so that a rejection which the page ignores is still reported.
  return native.apply(native.promiseThen, promise, [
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
