// Notes the closed shadow roots and click listeners that the page's scripts make, and hands them to
// the runtime (see ../dom/hook-client.js).

function revealRootsAndListeners() {
  const PRESS_EVENTS = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
  const MOST_WAITING = 50_000;

  const { apply, dispatch, Element, FocusEvent, listen, performance } = native;

  /** @type {WeakRef<Node>[]} */
  let waiting = [];
  /** Frameworks listen to everything on their root, which is no control for that. */
  const frameworkRoots = new WeakSet();

  /** @param {Node} node */
  function note(node) {
    if (waiting.length < MOST_WAITING) waiting.push(new WeakRef(node));
  }

  /**
   * @template {Function} T
   * @param {T} original
   * @param {(self: any, args: any[], result: any) => void} observe
   */
  function observed(original, observe) {
    return new Proxy(original, {
      apply(target, self, args) {
        const result = apply(target, self, args);
        observe(self, args, result);
        return result;
      },
    });
  }

  Element.prototype.attachShadow = observed(
    Element.prototype.attachShadow,
    (_host, _args, root) => {
      if (root.mode === "closed") note(root);
    },
  );

  EventTarget.prototype.addEventListener = observed(listen, (target, [type]) => {
    if (!(target instanceof Element)) return;
    if (PRESS_EVENTS.has(type)) note(target);
    if (type === "compositionend") frameworkRoots.add(target);
    noteFieldListener(target, type);
  });

  // React marks each element that has an `onClick` with an empty handler here.
  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const type of PRESS_EVENTS) {
      const handler = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
      if (!handler?.set) continue;
      const set = observed(handler.set, (element, [callback]) => callback && note(element));
      Object.defineProperty(prototype, `on${type}`, { ...handler, set });
    }
  }

  // A node crosses between worlds only as an event's related target.
  const reveal = () => {
    const noted = waiting;
    waiting = [];
    for (const reference of noted) {
      const relatedTarget = reference.deref();
      if (!relatedTarget || frameworkRoots.has(relatedTarget)) continue;
      apply(dispatch, performance, [new FocusEvent("pilotfish:revealed", { relatedTarget })]);
    }
  };
  listenNatively(performance, "pilotfish:reveal", reveal);
}
