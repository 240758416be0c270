// A frame over the protocol's limit would end the link, and with it every session's commands.

const LARGEST_FRAME = 100 << 20;
const LONGEST_EVENT_TEXT = 10_000;
const TOO_LARGE = "the browser's answer is over the limit of 100 MiB";

/**
 * A message as JSON. An answer that is too large becomes a failure, and an event loses its bulk.
 * @param {any} message
 */
export function frameOf(message) {
  const frame = JSON.stringify(message);
  // No UTF-16 unit takes over three bytes.
  if (frame.length * 3 <= LARGEST_FRAME || new Blob([frame]).size <= LARGEST_FRAME) return frame;
  if (message.id) {
    return JSON.stringify({ id: message.id, success: false, error: TOO_LARGE, code: "over_limit" });
  }
  if (message.message?.id !== undefined) {
    const error = { message: TOO_LARGE, isTooLarge: true };
    return JSON.stringify({ ...message, message: { id: message.message.id, error } });
  }
  return JSON.stringify(message, (_name, value) =>
    typeof value === "string" ? value.slice(0, LONGEST_EVENT_TEXT) : value,
  );
}
