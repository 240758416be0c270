// Notices a hub that is frozen. Its socket stays open, so only a question shows it.

const PING_PAUSE = 2000;
const TIME_TO_ANSWER = 4000;

/**
 * @param {import("./types.js").Ask} ask
 * @param {(isFrozen: boolean) => void} onChange
 */
export async function keepPinging(ask, onChange) {
  for (;;) {
    let isFrozen = false;
    const timer = setTimeout(() => {
      isFrozen = true;
      onChange(true);
    }, TIME_TO_ANSWER);
    // A link that has ended is reported by its owner.
    await ask("ping", {}).catch(() => {});
    clearTimeout(timer);
    if (isFrozen) onChange(false);
    await new Promise((resolve) => setTimeout(resolve, PING_PAUSE));
  }
}
