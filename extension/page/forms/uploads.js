// Gives files to a page. They are built here, since the browser may not let us name one on disk.

/** @typedef {"input" | "button" | "drop"} UploadWay */

const upload = {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  bytes: [],
  /** @type {File[]} */
  files: [],
  /** @type {HTMLInputElement | undefined} The input whose chooser the button opened. */
  chooser: undefined,
};

/**
 * Begins an upload, and says how the element takes files, if it does.
 * @param {number} id
 * @returns {UploadWay | null}
 */
function uploadWayOf(id) {
  Object.assign(upload, { bytes: [], files: [], chooser: undefined });
  const element = elementOf(id);
  if (fileInputOf(element)) return "input";
  askHook("expectFiles");
  if (/^(button|link|menuitem)$/.test(roleOf(element))) return "button";
  if (fieldKindOf(element) !== "text" && acceptsDrop(element)) return "drop";
  return shownRoleOf(element) === "clickable" ? "button" : null;
}

/** @param {Element} element */
function fileInputOf(element) {
  const named = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const inputs = named.matches("input[type=file]")
    ? [named]
    : [...queryDeep("input[type=file]", named)];
  return inputs.length === 1 ? /** @type {HTMLInputElement} */ (inputs[0]) : undefined;
}

/** @param {Element} element */
function acceptsDrop(element) {
  const transfer = transferOf([new File([], "file")]);
  const accepts = !fireDrag(element, "dragover", centreOf(element), transfer);
  fireDrag(element, "dragleave", centreOf(element), transfer);
  return accepts;
}

/** @param {Element} element */
function centreOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** @param {File[]} files */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  return transfer;
}

/** Without the debugger: notes the input that the page clicks next, in place of its chooser. */
function catchFileChooser() {
  const onClick = (/** @type {Event} */ event) => {
    const [input] = event.composedPath();
    if (!(input instanceof HTMLInputElement) || input.type !== "file") return;
    event.preventDefault();
    chooseFileInput(input);
  };
  addEventListener("click", onClick, { capture: true, signal: AbortSignal.timeout(3000) });
}

/** @param {HTMLInputElement} input */
function chooseFileInput(input) {
  upload.chooser = input;
}

function hasFileChooser() {
  return upload.chooser !== undefined || askHook("waitsForFiles") === true;
}

/** @param {string} base64 the next part of a file */
function stageBytes(base64) {
  try {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    upload.bytes.push(bytes);
  } catch {
    throw new Refusal("bad_argument", "Invalid argument: a file's content must be bare base64");
  }
}

/**
 * Makes a file of the parts so far.
 * @param {string} name
 * @param {string} type
 */
function stageFile(name, type) {
  upload.files.push(new File(upload.bytes.splice(0), name, { type }));
}

/**
 * @param {number} id
 * @param {UploadWay} way
 */
function deliverFiles(id, way) {
  const element = elementOf(id);
  const transfer = transferOf(upload.files.splice(0));
  if (way === "button" && askHook("waitsForFiles") === true) {
    performance.dispatchEvent(new DragEvent("pilotfish:files", { dataTransfer: transfer }));
    return;
  }
  const input = way === "drop" ? undefined : (upload.chooser ?? fileInputOf(element));
  if (!input) {
    for (const type of ["dragenter", "dragover", "drop"])
      fireDrag(element, type, centreOf(element), transfer);
    return;
  }
  if (isDisabled(input)) throw new Refusal("disabled", "the file input is disabled");
  if (transfer.files.length > 1 && !input.multiple) {
    throw new Refusal(
      "bad_value",
      `Invalid argument: the input takes one file, not ${transfer.files.length}`,
    );
  }
  input.files = transfer.files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
}
