// Puts the hook around a function of the browser's. The wrapper is a proxy, so it has the name, the
// length and the properties of the function, and it prints as the function does.

/** @typedef {(original: Function, self: any, args: any[]) => any} Around */

const NativeProxy = Proxy;

/** @type {ReturnType<typeof newHiddenField<Function>>} The function behind each wrapper. */
const originals = newHiddenField();

/**
 * @param {Function} original
 * @param {ProxyHandler<any>} traps
 */
function wrapperOf(original, traps) {
  const wrapper = new NativeProxy(original, withoutPrototype(traps));
  originals.set(wrapper, original);
  return wrapper;
}

/**
 * @param {any} holder
 * @param {string} name
 * @param {Around} around
 */
function wrapMethod(holder, name, around) {
  if (typeof holder?.[name] !== "function") return;
  // Unlike an assignment, this does not throw where a page has locked the property.
  Reflect.set(holder, name, wrapperOf(holder[name], { apply: around }));
}

/**
 * @param {object} holder
 * @param {string} name
 * @param {Around} around
 */
function wrapSetter(holder, name, around) {
  const original = native.descriptorOf(holder, name)?.set;
  if (!original) return;
  const set = wrapperOf(original, { apply: around });
  Reflect.defineProperty(holder, name, withoutPrototype({ set }));
}

/**
 * @param {string} name of a global class
 * @param {(made: any, args: any[]) => void} onMade
 */
function wrapConstructor(name, onMade) {
  const original = Reflect.get(window, name);
  if (typeof original !== "function") return;
  const wrapper = wrapperOf(original, {
    construct(_original, args, subclass) {
      const made = native.construct(original, args, subclass === wrapper ? original : subclass);
      onMade(made, args);
      return made;
    },
  });
  Reflect.set(window, name, wrapper);
  if (original.prototype?.constructor === original)
    Reflect.set(original.prototype, "constructor", wrapper);
}

/** A proxy prints without a name, and libraries look for that name to tell a polyfill. */
function hookFunctionSources() {
  wrapMethod(Function.prototype, "toString", (original, self, args) =>
    native.apply(original, (typeof self === "function" && originals.get(self)) || self, args),
  );
}
