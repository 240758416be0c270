// Entering a stored secret. It reaches no other frame, and the field is a password from then on.

/**
 * Call it before the secret is sent here.
 * @param {number} id
 * @param {string[]} origins
 */
function checkSecretField(id, origins) {
  if (!origins.includes(origin)) {
    const allowed = origins.join(", ") || "no origin";
    throw new Refusal("blocked", `the secret is for ${allowed}, and the field is in ${origin}`);
  }
  if (fieldKindOf(elementOf(id)) !== "text") {
    throw new Refusal("not_a_field", "a secret goes only into an input for text, or a textarea");
  }
}

/**
 * @param {number} id
 * @param {string} text
 * @param {boolean} replaces
 */
async function enterSecret(id, text, replaces) {
  const field = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (elementOf(id));
  if (!(await focusField(id, replaces)) || focusedElement() !== field) return readUnchanged(id);
  passwordFields.add(field);
  showDotsIn(field);
  const wanted = (replaces ? "" : field.value) + text;
  insertInFocused(text);
  const held = await readBack(id, wanted);
  commitField(id);
  return held;
}

/**
 * Screenshots would show its value.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
function showDotsIn(field) {
  if (field.type !== "password") field.style.setProperty("-webkit-text-security", "disc");
}
