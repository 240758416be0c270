// Errors with the hub's codes, in words that the Wolffish app acts on rightly.

/** That app sends a failed command twice more, unless its error says one of these. */
const FINAL_WORDS =
  /not permitted|invalid argument|missing required|syntax is incorrect|not found|no .+ found|no (tab|window) with id/i;

export class Failure extends Error {
  /**
   * @param {string} code one of those in docs/commands.md
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** A refusal whose wording the protocol fixes. Nothing was done, so a repeat does no harm. */
export class StockFailure extends Failure {}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function codeOf(error) {
  if (error instanceof Failure) return error.code;
  // The browser's own errors have nothing but their words.
  const [, kind] = /^No (tab|window) with id/.exec(messageOf(error)) ?? [];
  return kind ? `unknown_${kind}` : "browser_error";
}

/**
 * The error for a server that repeats what failed, which would click a second time.
 * @param {unknown} error
 */
export function finalWordsFor(error) {
  const message = messageOf(error);
  if (error instanceof StockFailure || FINAL_WORDS.test(message)) return message;
  return `${message.replace(/\.$/, "")}. An automatic retry is not permitted.`;
}
