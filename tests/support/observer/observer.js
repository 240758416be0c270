// Tests evaluate their own code in this worker.
globalThis.isReady = true;
