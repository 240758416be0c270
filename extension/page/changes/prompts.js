// What the page has asked the browser for (../hook/prompts.js).

/** @param {boolean} wantsChanges */
async function endActionWithPrompts(wantsChanges) {
  const ended = endAction(wantsChanges);
  const asked = textsIn(askHook("prompts")).slice(0, 5);
  const isRefused = async (/** @type {string} */ name) => {
    const query = navigator.permissions.query(/** @type {PermissionDescriptor} */ ({ name }));
    return (await query.catch(() => undefined))?.state !== "granted";
  };
  const prompts = [];
  for (const [kind, what = ""] of asked.map((each) => each.split(/ (.*)/s))) {
    if (kind !== "permission" || (await isRefused(what))) prompts.push({ kind, what });
  }
  return { ...ended, prompts, isPdf: pdfAddress() !== null };
}
