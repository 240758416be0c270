// The browser's own functions, taken before the page can replace them.
//
// Once it is installed, the hook calls no global and no method but these. That rules out `for…of`,
// spreading and array patterns too, which call an array's iterator, and regular expressions, which
// would overwrite the page's `RegExp.$1`.

/**
 * Turns a method into a function that takes its `this` first.
 * @param {any} method
 * @returns {(self: any, ...args: any[]) => any}
 */
function uncurried(method) {
  return Function.prototype.call.bind(method);
}

/**
 * An object that inherits nothing, so that what a page adds to `Object.prototype` is no option of it.
 * @template {object} T
 * @param {T} members
 * @returns {T}
 */
function withoutPrototype(members) {
  return native.setPrototypeOf(members, null);
}

const native = {
  apply: Reflect.apply,
  construct: Reflect.construct,
  descriptorOf: Object.getOwnPropertyDescriptor,
  keys: Object.keys,
  prototypeOf: Object.getPrototypeOf,
  setPrototypeOf: Object.setPrototypeOf,
  stringify: JSON.stringify,
  ceil: Math.ceil,
  floor: Math.floor,
  max: Math.max,
  min: Math.min,
  inherits: uncurried(Object.prototype.isPrototypeOf),
  sourceOf: uncurried(Function.prototype.toString),
  indexOf: uncurried(String.prototype.indexOf),
  slice: uncurried(String.prototype.slice),
  lowerCase: uncurried(String.prototype.toLowerCase),
  upperCase: uncurried(String.prototype.toUpperCase),
  deref: uncurried(WeakRef.prototype.deref),
  // In a page that was open before the hook came, these two globals are often the page's own.
  Promise: /** @type {PromiseConstructor} */ ((async () => {})().constructor),
  parseUrl: (window.webkitURL ?? URL).parse,
  CustomEvent: window.CustomEvent,
  DOMException: window.DOMException,
  FocusEvent: window.FocusEvent,
  WeakRef: window.WeakRef,
  performance: window.performance,
  now: window.performance.now.bind(window.performance),
  baseOf: uncurried(Object.getOwnPropertyDescriptor(Node.prototype, "baseURI")?.get),
  dataOf: uncurried(Object.getOwnPropertyDescriptor(CharacterData.prototype, "data")?.get),
  setData: uncurried(Object.getOwnPropertyDescriptor(CharacterData.prototype, "data")?.set),
  relatedTargetOf: uncurried(
    Object.getOwnPropertyDescriptor(FocusEvent.prototype, "relatedTarget")?.get,
  ),
  listen: uncurried(unpatched(EventTarget.prototype, "addEventListener")),
  stopListening: uncurried(unpatched(EventTarget.prototype, "removeEventListener")),
  dispatch: uncurried(EventTarget.prototype.dispatchEvent),
  preventDefault: uncurried(Event.prototype.preventDefault),
  composedPath: uncurried(Event.prototype.composedPath),
};

/** Such a listener runs before those that the page has put on the same target. */
const CAPTURING = withoutPrototype({ capture: true, passive: true });

/**
 * Where zone.js came first, it would take the hook's listeners for tasks of the application.
 * @param {any} holder
 * @param {string} name
 */
function unpatched(holder, name) {
  return holder[`__zone_symbol__${name}`] ?? holder[name];
}

/**
 * @param {string} text
 * @param {string} part
 */
function hasPart(text, part) {
  return native.indexOf(text, part) >= 0;
}

/** @param {unknown} address */
function urlOf(address) {
  return native.parseUrl(`${address}`, native.baseOf(document));
}
