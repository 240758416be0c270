// Picks out of a recorded reply what a card shows (docs/replies.md).

const CHANGE = /^([+~-] |in a new order:|nothing changed)/;
const NOTE = /^(warning|invalid|tab|note|download|dialog|request|pending|browser): /;
const ERROR = /^error( \w+)?: /;
/** What follows is the page's own text, which must not pass for a line of ours. */
const PAGE_TEXT = /^(page "|on the screen:|<page-text )/;

const QUOTED = /"(?:[^"\\]|\\.)*"/g;
/** Causes begin in lower case, and a next step with a capital or a command. Notes name a command. */
const ADVICE = /(?<=[.?]) (?!Denied by user)[A-Z`]| \([^()]*browser_\w+[^()]*\)|; read the page/;

/** @param {string} reply */
export function readReply(reply) {
  /** @type {Record<"errors" | "changes" | "notes" | "console" | "others", string[]>} */
  const parts = { errors: [], changes: [], notes: [], console: [], others: [] };
  // An indented line belongs to the one above it.
  let above = parts.others;
  for (const line of reply.split("\n")) {
    if (PAGE_TEXT.test(line)) break;
    if (line.startsWith("console:")) {
      above = parts.console;
    } else if (line.startsWith("  ")) {
      above.push(above === parts.changes ? line : line.trim());
    } else if (ERROR.test(line)) {
      above = parts.errors;
      above.push(line.replace(ERROR, ""));
    } else {
      above = CHANGE.test(line) ? parts.changes : NOTE.test(line) ? parts.notes : parts.others;
      above.push(line);
    }
  }
  return parts;
}

/**
 * What a ref stood for, such as `button "Pay"`, if the reply says.
 * @param {string} ref
 * @param {string} reply
 */
export function meaningOf(ref, reply) {
  const number = /^@?e(\d+)$/.exec(ref)?.[1];
  return number && new RegExp(`@e${number} (\\w+ "(?:[^"\\\\]|\\\\.)*")`).exec(reply)?.[1];
}

/**
 * A line without its refs, which mean something only to the agent.
 * @param {string} line
 */
export function withoutRefs(line) {
  return line.replace(/("(?:[^"\\]|\\.)*")|@e\d+ /g, "$1");
}

/**
 * An error or a note without the next step, which is for the agent.
 * @param {string} text
 */
export function withoutAdvice(text) {
  const end = text.replace(QUOTED, (quoted) => "_".repeat(quoted.length)).search(ADVICE);
  return end < 0 ? text : text.slice(0, end);
}
