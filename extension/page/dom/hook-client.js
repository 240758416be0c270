// The runtime's side of the hook, which runs in the page's own world (../hook/).

/**
 * Each batch of mutations brings a question, so all share one event. Its related target is a text
 * node in no tree, which both worlds can read: it holds the question, and then the answer.
 * @type {{text: Text, event: FocusEvent} | undefined}
 */
let hookChannel;

/**
 * The hook's answer, or `undefined` in a page that has no hook.
 * The page can forge an answer, so callers check its shape.
 * @param {"begin" | "end" | "pending" | "unfinished" | "timers" | "frames" | "askedForFrame" | "cause"
 *   | "listensOnlyForKeys" | "prompts" | "expectFiles" | "waitsForFiles"} question
 * @returns {unknown}
 */
function askHook(question) {
  if (!hookChannel) {
    if (!runsScripts()) return undefined;
    const text = new Text();
    hookChannel = { text, event: new FocusEvent("pilotfish:ask", { relatedTarget: text }) };
  }
  hookChannel.text.data = question;
  performance.dispatchEvent(hookChannel.event);
  const answer = hookChannel.text.data;
  return answer === question ? undefined : JSON.parse(answer);
}

/** @param {unknown} answer */
function textsIn(answer) {
  return Array.isArray(answer) ? answer.map(String) : [];
}

/** Takes in what the page's scripts have made since the last call (see ../hook/reveal.js). */
function collectRevealed() {
  if (!runsScripts()) return;
  const onRevealed = (/** @type {Event} */ event) => {
    const node = /** @type {FocusEvent} */ (event).relatedTarget;
    if (node instanceof ShadowRoot) adoptRoots(node);
    else if (node instanceof Element) listeningElements.add(node);
    markStale();
  };
  performance.addEventListener("pilotfish:revealed", onRevealed);
  performance.dispatchEvent(new Event("pilotfish:reveal"));
  performance.removeEventListener("pilotfish:revealed", onRevealed);
}
