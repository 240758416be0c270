// A command's parameters, each read as the type that it must have. The Wolffish app passes on
// whatever its model wrote, so arrays, objects, numbers and switches may come as JSON in a string.

import { Failure } from "./errors.js";

export class Params {
  #given;

  /** @param {unknown} given */
  constructor(given) {
    /** @type {Record<string, unknown>} */
    this.#given = Object(typeof given === "string" ? fromJson(given) : given);
  }

  /** @param {string} name */
  has(name) {
    return (this.#given[name] ?? "") !== "";
  }

  /**
   * Without a default, a parameter is required.
   * @param {string} name
   * @param {string} [usual]
   */
  text(name, usual) {
    const value = this.#given[name] ?? usual ?? missing(name);
    return typeof value === "object" ? invalid(name, "a string") : String(value);
  }

  /**
   * A selector, an address or another text that cannot be empty.
   * @param {string} name
   */
  word(name) {
    return this.text(name).trim() || missing(name);
  }

  /** @param {string} name */
  optionalWord(name) {
    return this.text(name, "").trim() || undefined;
  }

  /**
   * @param {string} name
   * @param {number} [usual]
   */
  number(name, usual) {
    const value = this.#read(name, usual);
    return typeof value === "number" ? value : invalid(name, "a number");
  }

  /** @param {string} name */
  optionalNumber(name) {
    return this.has(name) ? this.number(name) : undefined;
  }

  /** @param {string} name */
  flag(name, usual = false) {
    const value = this.#read(name, usual);
    return typeof value === "boolean" ? value : invalid(name, "true or false");
  }

  /**
   * @template {string} Choice
   * @param {string} name
   * @param {readonly Choice[]} choices
   * @param {Choice} [usual]
   */
  choice(name, choices, usual) {
    const value = (this.optionalWord(name) ?? usual ?? missing(name)).toLowerCase();
    const choice = choices.find((each) => each.toLowerCase() === value);
    return choice ?? invalid(name, `one of ${choices.join(", ")}`);
  }

  /**
   * @param {string} name
   * @param {unknown[]} [usual]
   * @returns {any[]}
   */
  list(name, usual) {
    const given = this.#given[name];
    if (typeof given === "string" && /^\s*\w/.test(given)) return given.trim().split(/\s*,\s*/);
    const value = this.#read(name, usual);
    return Array.isArray(value) ? value : invalid(name, "an array");
  }

  /** @param {string} name */
  optionalTexts(name) {
    return this.has(name) ? this.list(name).map(String) : null;
  }

  /**
   * @param {string} name
   * @returns {Record<string, unknown>}
   */
  object(name) {
    const value = this.#read(name, undefined);
    return value?.constructor === Object ? value : invalid(name, "an object");
  }

  /**
   * @param {string} name
   * @param {unknown} usual
   */
  #read(name, usual) {
    const value = this.has(name) ? this.#given[name] : (usual ?? missing(name));
    return typeof value === "string" ? fromJson(value) : value;
  }
}

/** @param {string} text */
function fromJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @returns {never}
 */
function missing(name) {
  throw new Failure("bad_argument", `Missing required parameter: ${name}`);
}

/**
 * @param {string} name
 * @param {string} wanted
 * @returns {never}
 */
export function invalid(name, wanted) {
  throw new Failure("bad_argument", `Invalid argument: ${name} must be ${wanted}`);
}
