// Calls that the hub would make one after another before input, joined into one. A round trip costs
// more than most of them, above all through the extension.

/** After a longer wait the hub may have given up on the call, and would not end what it began. */
const LONGEST_JOINED_WAIT = 100;

/**
 * @typedef {object} Preparation what to do as well, if the element can be reached
 * @property {boolean} begins whether to begin the action
 * @property {{willHold: boolean} | null} [watches] whether to watch for the pointer
 */

/**
 * What a ref or a selector finds, with the first match described for flows.
 * @param {number | string} sought a ref's id, or a selector
 * @param {boolean} isRead
 * @param {string} selector as the agent wrote it
 */
function matchAndDescribe(sought, isRead, selector) {
  const matches = typeof sought === "number" ? matchRef(sought) : matchSelector(sought);
  const id = matches.count ? matches.candidates?.[0]?.handle?.at(-1) : undefined;
  if (id === undefined) return matches;
  try {
    return { ...matches, sighting: describeTarget(id, isRead, selector) };
  } catch {
    // The command does not depend on it. The hub asks again, and notes the failure.
    return matches;
  }
}

/**
 * @param {number} id
 * @param {"point" | "press" | "edit"} purpose
 * @param {Preparation} preparation
 */
async function aimAndPrepare(id, purpose, { begins, watches }) {
  const startedAt = performance.now();
  const aim = await aimAt(id, purpose);
  // The address of a new tab is decided on first.
  const isClear = "point" in aim && !aim.opens;
  if (!isClear || performance.now() - startedAt > LONGEST_JOINED_WAIT) return aim;
  const begun = begins ? { late: beginAction() } : undefined;
  if (watches) watchInput(id, watches.willHold);
  return { ...aim, begun, isWatching: Boolean(watches) };
}

/**
 * @param {number} id
 * @param {SettingRequest["way"]} way
 * @param {boolean} mayBegin
 */
async function planAndAim(id, way, mayBegin) {
  const plan = planField(id, way);
  const surface = plan?.isShown ? plan.surface?.handle?.at(-1) : undefined;
  if (!plan || surface === undefined) return plan;
  // The hub may yet refuse these, and then nothing must have begun.
  const begins = mayBegin && way !== "secret" && (way !== "type" || plan.takesText);
  return {
    ...plan,
    aim: await aimAndPrepare(surface, plan.isPressed ? "press" : "edit", { begins }),
  };
}
