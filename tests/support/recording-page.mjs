// A page that records what it can see of the browser's functions. It must record the same with the
// hook as without. These functions run in the page, as their source.

/** The order in which promises, microtasks and events come, around each thing that the hook wraps. */
export async function recordOrder() {
  const seen = {};
  /** Where the outcome of `start` falls in a chain of microtasks that begins beside it. */
  const race = async (name, start) => {
    let hops = 0;
    const hop = () => ++hops < 8 && queueMicrotask(hop);
    const outcome = start().then(
      () => `kept at ${hops}`,
      (error) => `${error.name} at ${hops}`,
    );
    queueMicrotask(hop);
    seen[name] = await outcome;
  };
  const afterThen = (promise, step) => {
    step();
    return promise;
  };
  const source = () => {
    let controller;
    const stream = new ReadableStream({ start: (given) => (controller = given) });
    return { stream, controller };
  };

  for (const ending of ["enqueue", "close", "error"]) {
    const [early, late] = [source(), source()];
    early.controller[ending](new RangeError());
    await race(`a read after ${ending}`, () => early.stream.getReader().read());
    await race(`a read before ${ending}`, () =>
      afterThen(late.stream.getReader().read(), () => late.controller[ending](new RangeError())),
    );
  }
  await race("a fetch", () => fetch("/slow"));
  await race("a fetch of no address", () => fetch("http://"));
  await race("a fetch with no arguments", () => fetch());
  await race("a GET with a body", () => fetch("/slow", { body: "a" }));
  await race("an aborted fetch", () => fetch("/slow", { signal: AbortSignal.abort() }));
  const [first, second] = [new AbortController(), new AbortController()];
  await race("a fetch that is aborted", () =>
    afterThen(fetch("/never", { signal: first.signal }), () => first.abort()),
  );
  const open = await fetch("/endless", { signal: second.signal });
  await race("a body that is aborted", () => afterThen(open.text(), () => second.abort()));
  for (const name of ["text", "json", "blob", "arrayBuffer", "bytes", "formData"]) {
    const response = new Response("1");
    await race(`${name} of a body`, () => response[name]());
    await race(`${name} of a used body`, () => response[name]());
    await race(`${name} of no body`, () => new Response()[name]());
  }
  for (const name of ["text", "arrayBuffer", "bytes"]) {
    await race(`${name} of a blob`, () => new Blob(["a"])[name]());
    await race(`${name} of an empty blob`, () => new Blob([])[name]());
  }

  const reasons = [];
  const unhandled = new Promise((resolve) => {
    addEventListener("unhandledrejection", ({ reason }) => {
      reasons.push(reason.name);
      if (reason.name === "TypeError") resolve();
    });
  });
  new Response("{").json();
  fetch("/broken");
  await unhandled;
  seen["ignored rejections"] = reasons.sort();

  const steps = [];
  await new Promise((resolve) => {
    clearTimeout(String(setTimeout(() => steps.push("cleared"))));
    const delay = { valueOf: () => steps.push("delay") * 0 };
    setTimeout(
      function (...given) {
        steps.push(this === window, given, window.Zone?.current.name);
        Promise.resolve().then(() => steps.push("microtask"));
      },
      delay,
      "a",
    );
    setTimeout(resolve, 5);
  });
  /(\d)/.test("7");
  const request = new XMLHttpRequest();
  request.open("GET", "/slow?text=1234567890");
  request.send();
  steps.push(RegExp.$1);
  for (const type of ["readystatechange", "load", "loadend"])
    request.addEventListener(type, () => steps.push(`${type} ${request.readyState}`));
  await new Promise((resolve) => request.addEventListener("loadend", resolve));
  return { ...seen, steps };
}

/** Each function that a global holds, with all that reflection tells of it. */
export function recordFunctions() {
  const seen = {};
  const describe = (it) =>
    typeof it === "function" ? [it.name, it.length, `${it}`, Reflect.ownKeys(it).map(String)] : 0;
  const visit = (path, holder) => {
    for (const name of Object.getOwnPropertyNames(holder)) {
      const { value, get, set, ...flags } = Object.getOwnPropertyDescriptor(holder, name);
      seen[`${path}.${name}`] = JSON.stringify([flags, [value, get, set].map(describe)]);
    }
  };
  visit("window", window);
  for (const name of Object.getOwnPropertyNames(window)) {
    const { value } = Object.getOwnPropertyDescriptor(window, name);
    if (typeof value !== "function" || !value.prototype) continue;
    visit(name, value);
    visit(`${name}.prototype`, value.prototype);
    seen[`${name} is its own constructor`] = value.prototype.constructor === value;
  }
  return seen;
}

/** Makes the globals and methods that a hook would be likely to use count their calls in `calls`. */
export function spyOnBuiltIns() {
  const { apply, construct, ownKeys, getOwnPropertyDescriptor } = Reflect;
  window.calls = "";
  const spy = (holder, key) => {
    const { value, writable } = getOwnPropertyDescriptor(holder, key);
    if (typeof value !== "function" || !writable || key === "constructor") return;
    const note = `${value.name} `;
    const noting = (run) => (target, self, args) => {
      window.calls += note;
      return run(target, self, args);
    };
    holder[key] = new Proxy(value, { apply: noting(apply), construct: noting(construct) });
  };
  const classes = [Array, Map, Set, WeakMap, WeakSet, WeakRef, String, RegExp, Promise, Function];
  const holders = [Object, Math, JSON, Reflect, Promise, URL, Performance.prototype];
  const names = `AbortController Map Set WeakMap WeakSet WeakRef Promise Proxy URL Request String
    Number CustomEvent FocusEvent queueMicrotask`.split(/\s+/);
  const spied = [
    ...[...holders, EventTarget.prototype, ...classes.map(({ prototype }) => prototype)].flatMap(
      (holder) => ownKeys(holder).map((key) => [holder, key]),
    ),
    ...names.map((name) => [window, name]),
  ];
  for (const [holder, key] of spied) spy(holder, key);
  Array.prototype.toJSON = () => "a list";
}
