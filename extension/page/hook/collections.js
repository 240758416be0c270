// Collections that are made of syntax alone. The hook may come to a page that is already running,
// whose `Map` is a polyfill, or a map of the world.

/**
 * @template T
 * @returns {Record<string | number, T | undefined>}
 */
function newTable() {
  return withoutPrototype({});
}

/** @param {string} words with a space between them */
function tableOfWords(words) {
  /** @type {Record<string, true | undefined>} */
  const table = newTable();
  for (const word of words.split(" ")) table[word] = true;
  return table;
}

/**
 * @template T
 * @param {T[]} list
 * @param {T} item
 */
function appendTo(list, item) {
  list[list.length] = item;
}

/**
 * @template T
 * @param {ArrayLike<T>} list
 * @param {(item: T) => void} visit
 */
function forEachOf(list, visit) {
  for (let at = 0; at < list.length; at++) visit(list[at]);
}

/** A subclass of this puts its private fields on the object that it is given. */
class FieldCarrier {
  /** @param {object} target */
  constructor(target) {
    // biome-ignore lint/correctness/noConstructorReturn: that is what moves the fields
    return target;
  }
}

/**
 * What a `WeakMap` does. The value is a private field of the key, which no reflection shows.
 * @template T
 * @returns {{get: (target: object) => T | undefined, set: (target: object, value: T) => T}}
 */
function newHiddenField() {
  return class Field extends FieldCarrier {
    /** @type {T | undefined} */
    #value;

    // biome-ignore lint/complexity/noUselessConstructor: the default one may call an array's iterator
    constructor(/** @type {object} */ target) {
      super(target);
    }

    /** @param {object} target */
    static get(target) {
      return #value in target ? target.#value : undefined;
    }

    /**
     * @param {object} target
     * @param {T} value
     */
    static set(target, value) {
      (#value in target ? target : new Field(target)).#value = value;
      return value;
    }
  };
}
