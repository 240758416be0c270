// Learns when a promise settles, and leaves the page the same order of microtasks.
//
// Any reaction marks a promise as handled, which would silence a rejection that the page ignores. A
// second promise keeps that rejection, but settles a microtask after the first. No page can tell, as
// long as the first settles in a task of its own.

const anySignal = window.AbortSignal?.any?.bind(AbortSignal);

/**
 * Finishes a job with a promise that the page keeps.
 * @param {unknown} promise
 * @param {Job} job
 */
async function finishWith(promise, job) {
  try {
    await promise;
  } catch {
    // The page has the same promise.
  }
  job.finishAndContinue();
}

/**
 * Finishes a job with a promise that settles in a later task. Returns the promise for the page.
 * @param {any} promise
 * @param {Job} job
 * @param {AbortSignal} [signal] which rejects it at once
 * @param {(value: any) => void} [onValue]
 */
function relayed(promise, job, signal, onValue) {
  // What a page's own wrapper returns may have more to it.
  const isPlain = promise && native.prototypeOf(promise) === native.Promise.prototype;
  if (!isPlain || native.keys(promise).length > 0) {
    finishWith(promise, job);
    return promise;
  }
  return new native.Promise(async (resolve, reject) => {
    // A signal that follows another fires after that one's listeners, which is when a request hears.
    const follower = signal && anySignal?.(iterableOf(signal));
    const onAbort = () => reject(follower?.reason);
    if (follower) native.listen(follower, "abort", onAbort);
    try {
      const value = await promise;
      job.finishAndContinue();
      onValue?.(value);
      resolve(value);
    } catch (reason) {
      job.finishAndContinue();
      reject(reason);
    }
    if (follower) native.stopListening(follower, "abort", onAbort);
  });
}

const ITERATOR = Symbol.iterator;

/**
 * A list of one that does not use the page's array iterator.
 * @param {unknown} value
 * @returns {any}
 */
function iterableOf(value) {
  let steps = 0;
  return { [ITERATOR]: () => ({ next: () => ({ value, done: steps++ > 0 }) }) };
}
