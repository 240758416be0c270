// A frame that shows a PDF. Where the browser's viewer cannot be asked for the file, it is fetched again.

/** @type {Blob | undefined} */
let fetchedPdf;

function pdfAddress() {
  return document.contentType === "application/pdf" ? location.href : null;
}

/** Returns its size, or the status or error that came in its place. */
async function fetchPdf() {
  if (fetchedPdf) return { size: fetchedPdf.size };
  try {
    const response = await fetch(location.href, { cache: "force-cache", credentials: "include" });
    const blob = await response.blob();
    const isPdf =
      response.headers.get("content-type")?.includes("pdf") ||
      (await blob.slice(0, 1024).text()).includes("%PDF-");
    if (!response.ok || !isPdf)
      return { refusal: response.ok ? "something else" : `HTTP ${response.status}` };
    fetchedPdf = blob;
    return { size: blob.size };
  } catch {
    return { refusal: "no answer" };
  }
}

/**
 * In base64.
 * @param {number} start
 * @param {number} length
 */
async function pdfPart(start, length) {
  const reader = new FileReader();
  reader.readAsDataURL((fetchedPdf ?? new Blob()).slice(start, start + length));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result).split(",")[1] ?? "";
}
