// The runtime's side of the hook in the page's world (hook.js), and ways to wait.

/**
 * The hook's answer, or `undefined` in a page that has no hook.
 * The page can forge an answer, so callers check its shape.
 * @param {"begin" | "end" | "pending" | "cause"} question
 * @returns {unknown}
 */
function askHook(question) {
  /** @type {unknown} */
  let answer;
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

/**
 * Timers do not run in a sandboxed frame without scripts, but scheduled tasks do.
 * @param {number} delay
 * @returns {Promise<void>}
 */
function pause(delay) {
  return scheduler.postTask(() => {}, { delay });
}

/** @returns {Promise<unknown>} */
function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
    pause(20).then(resolve);
  });
}

/** A frame that is off the screen draws nothing, so this also ends by the clock. */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), pause(60)]);
}

/** @param {Animation} animation */
function isFiniteAndRunning(animation) {
  const endTime = Number(animation.effect?.getComputedTiming().endTime);
  return animation.playState === "running" && Number.isFinite(endTime);
}
