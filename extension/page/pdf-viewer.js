/**
 * Runs in the browser's own PDF viewer, and gives the size of its file, a space, and a part in base64.
 * It uses what the viewer's Save button does, and gives nothing where that has changed.
 * @param {number} start
 */
async function viewersPart(start) {
  if (document.readyState === "loading") {
    await new Promise((parsed) => document.addEventListener("DOMContentLoaded", parsed));
  }
  /** @type {any} */
  const viewer = document.querySelector("pdf-viewer");
  const isLoading = () =>
    (viewer.loadState_ ?? "loading") === "loading" && !viewer.showPasswordDialog_;
  for (let looks = 0; looks < 1000 && isLoading(); looks++) {
    await new Promise((later) => setTimeout(later, 20));
  }
  if (viewer.loadState_ !== "success") return;
  const part = (/** @type {number} */ size) =>
    viewer.currentController.getSaveDataBlock("ORIGINAL", start, size);
  // The viewer insists on parts of this size, and chooses the first itself.
  const { dataToSave, totalFileSize } = await part(
    start && Math.min(16_000_000, viewer.pilotfishSize - start),
  );
  viewer.pilotfishSize = totalFileSize;
  return `${totalFileSize} ${/** @type {any} */ (new Uint8Array(dataToSave)).toBase64()}`;
}
