// Runs in the page's own world just before standalone mode gives it input, and is not part of the
// runtime. Without the debugger, only the page's own call tells that a dialog opened (see dialogs.js).

(() => {
  const { performance, CustomEvent } = window;
  for (const kind of /** @type {const} */ (["alert", "confirm", "prompt"])) {
    const original = window[kind];
    // One that the page wrote itself opens no dialog, and ours must not be wrapped again.
    const isNative =
      typeof original === "function" &&
      Function.prototype.toString.call(original) === `function ${kind}() { [native code] }`;
    if (!isNative) continue;

    const wrapper = new Proxy(original, {
      apply(target, self, args) {
        const message = args[0] === undefined ? "" : String(args[0]);
        const tell = (/** @type {string} */ state) => {
          const detail = JSON.stringify({ kind, message, state });
          performance.dispatchEvent(new CustomEvent("pilotfish:dialog", { detail }));
        };
        tell("open");
        let answer = null;
        try {
          answer = Reflect.apply(target, self, args);
          return answer;
        } finally {
          tell(answer === true || typeof answer === "string" ? "accepted" : "dismissed");
        }
      },
    });
    Reflect.set(window, kind, wrapper);
    const restore = () => window[kind] === wrapper && Reflect.set(window, kind, original);
    performance.addEventListener("pilotfish:unhook-dialogs", restore, { once: true });
  }
})();
