// Waiting.

/** @param {number} delay */
export function sleep(delay) {
  return within(delay, new Promise(() => {}));
}

/**
 * The promise's value, or `undefined` if it takes longer than `limit`.
 * @template T
 * @param {number} limit
 * @param {Promise<T>} promise
 * @returns {Promise<T | undefined>}
 */
export function within(limit, promise) {
  return new Promise((resolve, reject) => {
    // A timer reads its delay as 32 bits.
    const timer = setTimeout(resolve, Math.min(Math.max(limit, 0), 2 ** 31 - 1));
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Asks until the answer is truthy or time is up, and returns the last answer.
 * @template T
 * @param {number} limit
 * @param {() => T | Promise<T>} ask
 */
export async function poll(limit, ask, pause = 40) {
  const giveUpAt = Date.now() + limit;
  for (;;) {
    const answer = await ask();
    if (answer || Date.now() >= giveUpAt) return answer;
    await sleep(pause);
  }
}

/** Returns a function that runs its jobs one after another. */
export function queue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /**
   * @template T
   * @param {() => Promise<T>} job
   */
  return (job) => {
    const done = last.then(job);
    last = done.catch(() => {});
    return done;
  };
}
