// The runtime's side of the hook, which runs in the page's own world (../hook/).

/**
 * The hook's answer, or `undefined` in a page that has no hook.
 * The page can forge an answer, so callers check its shape.
 * @param {"begin" | "end" | "pending" | "unfinished" | "timers" | "frames" | "askedForFrame" | "cause"
 *   | "listensOnlyForKeys" | "prompts" | "expectFiles" | "waitsForFiles"} question
 * @returns {unknown}
 */
function askHook(question) {
  /** @type {unknown} */
  let answer;
  if (!runsScripts()) return answer;
  const onAnswer = (/** @type {Event} */ event) => {
    answer = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  };
  performance.addEventListener("pilotfish:answer", onAnswer);
  performance.dispatchEvent(new CustomEvent("pilotfish:ask", { detail: question }));
  performance.removeEventListener("pilotfish:answer", onAnswer);
  return answer;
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
