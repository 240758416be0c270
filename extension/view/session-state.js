// Where a session stands. The worker uses this too, so it knows no DOM.

/** @typedef {import("./types.js").Session} Session */

/** @param {Session} session */
export function isAlive({ running, busy }) {
  return Boolean(running || busy);
}

/**
 * Nothing is known of Wolffish's, or of any while the hub is away.
 * @param {Session} session
 */
export function hasEnded(session) {
  return session.running !== undefined && !isAlive(session);
}

/**
 * What is still true of a session without the hub. A pause or a stop holds across its restarts.
 * @param {Session} session
 * @returns {Session}
 */
export function remembered({ running, busy, underWay, controlled, canShowTab, ...lasting }) {
  return lasting;
}

/**
 * @param {Session[]} sessions
 * @returns {import("./types.js").Overview}
 */
export function overviewWithoutHub(sessions) {
  return { news: "overview", sessions: sessions.map(remembered), questions: [], isStale: true };
}

/**
 * @param {Session} session
 * @param {import("./types.js").Question[]} questions
 */
export function stateOf(session, questions) {
  if (session.standing && session.standing !== "running") return session.standing;
  if (questions.some((question) => question.session === session.name)) return "asking";
  if (session.controlled) return "controlled";
  if (session.busy) return "working";
  if (session.running) return "open";
  return hasEnded(session) ? "ended" : undefined;
}
