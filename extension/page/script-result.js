// Runs in the world of an agent's script, on its result. It is not part of the runtime.

/**
 * The value as JSON text. What JSON would drop or choke on is described instead.
 * @this {unknown}
 */
async function scriptResultAsJson() {
  /** @type {unknown[]} */
  const ancestors = [];
  return JSON.stringify(await this, function (_key, value) {
    if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Element) return /^<[^>]*>/.exec(value.outerHTML)?.[0];
    if (value instanceof Node) return value.nodeValue ?? value.nodeName;
    if (value instanceof Error) return `${value.name}: ${value.message}`;
    if (value === window) return "[window]";

    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(value)) return "[circular]";
    const isList =
      value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection;
    const plain = value instanceof Map ? Object.fromEntries(value) : isList ? [...value] : value;
    ancestors.push(value, plain);
    return plain;
  });
}
