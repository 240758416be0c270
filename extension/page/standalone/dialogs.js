// Passes on to the worker what dialog-hook.js sees of alerts, confirms and prompts.

/** For how long after the last input a dialog is taken to be its outcome. */
const TIME_TO_OPEN_DIALOG = 10_000;

const dialogRelay = {
  /** @type {Promise<unknown>} Settles once the worker has the latest news. */
  sent: Promise.resolve(),
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  timer: undefined,
};

/** Call it before the hook is put in. */
function relayDialogs() {
  if (!runsScripts()) return false;
  performance.addEventListener("pilotfish:dialog", relayDialog);
  clearTimeout(dialogRelay.timer);
  dialogRelay.timer = setTimeout(() => {
    performance.dispatchEvent(new Event("pilotfish:unhook-dialogs"));
    performance.removeEventListener("pilotfish:dialog", relayDialog);
  }, TIME_TO_OPEN_DIALOG);
  return true;
}

/**
 * The message is sent at once, since nothing here runs while the dialog is open.
 * @param {Event} event
 */
function relayDialog(event) {
  const { kind, message, state } = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  // The browser shows no dialog for a tab in the background.
  const isUnseen = document.hidden && state === "dismissed";
  dialogRelay.sent = chrome.runtime.sendMessage({
    dialog: { kind, message: clip(String(message), 400), state: isUnseen ? "unseen" : state },
  });
}

/** Waits until the worker knows of each dialog that the input opened, at once or in its next task. */
async function untilDialogsRelayed() {
  await pause(0);
  await dialogRelay.sent;
}
