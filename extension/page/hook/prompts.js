// What a page can make the browser ask or show. A prompt that would take the tab's input is refused as
// if a person had dismissed it. A request for a permission takes none, and is only noted.

/** The hook outlasts the agent, and a person who then uses the tab must get their prompts. */
const TIME_OF_REFUSING = 5000;
/** An action that is cancelled never says that it has ended. */
const LONGEST_ACTION = 60_000;
const WEB_SCHEMES = /^(https?|file|about|blob|data|javascript|chrome(-\w+)?):$/;

const prompts = {
  /** @type {Set<string>} Each is a kind, a space and a detail. */
  asked: new Set(),
  /** At first that is for the load, which may be the agent's. */
  refusedUntil: native.now() + TIME_OF_REFUSING,
  expectsFiles: false,
  /** @type {((files: File[]) => void) | undefined} */
  giveFiles: undefined,
};

/** Each function, and the name of its permission. */
const PERMISSION_REQUESTS = {
  "Geolocation.prototype.getCurrentPosition": "geolocation",
  "Geolocation.prototype.watchPosition": "geolocation",
  "Notification.requestPermission": "notifications",
  "PushManager.prototype.subscribe": "notifications",
  "Clipboard.prototype.read": "clipboard-read",
  "Clipboard.prototype.readText": "clipboard-read",
  "Navigator.prototype.requestMIDIAccess": "midi",
  "IdleDetector.requestPermission": "idle-detection",
  "SpeechRecognition.prototype.start": "microphone",
  "Document.prototype.requestStorageAccess": "storage-access",
  queryLocalFonts: "local-fonts",
  getScreenDetails: "window-management",
};

/** Each function, what it asks for, and the error of a prompt that was dismissed. */
const PICKERS = {
  "USB.prototype.requestDevice": ["device", "NotFoundError"],
  "HID.prototype.requestDevice": ["device", "NotFoundError"],
  "Serial.prototype.requestPort": ["device", "NotFoundError"],
  "Bluetooth.prototype.requestDevice": ["device", "NotFoundError"],
  "PresentationRequest.prototype.start": ["device", "NotAllowedError"],
  "RemotePlayback.prototype.prompt": ["device", "NotAllowedError"],
  "MediaDevices.prototype.getDisplayMedia": ["screen", "NotAllowedError"],
  "EyeDropper.prototype.open": ["screen", "AbortError"],
  "PaymentRequest.prototype.show": ["payment", "AbortError"],
  "Navigator.prototype.share": ["share", "AbortError"],
  "BeforeInstallPromptEvent.prototype.prompt": ["install", "AbortError"],
  showSaveFilePicker: ["save", "AbortError"],
  showDirectoryPicker: ["folder", "AbortError"],
};

function hookPrompts() {
  for (const [path, name] of Object.entries(PERMISSION_REQUESTS)) {
    wrapIfThere(path, (call) => noteAsked(`permission ${name}`) ?? call());
  }
  wrapIfThere("MediaDevices.prototype.getUserMedia", (call, [wanted]) => {
    return noteAsked(`permission ${wanted?.video ? "camera" : "microphone"}`) ?? call();
  });
  for (const [path, [kind, error]] of Object.entries(PICKERS)) {
    wrapIfThere(path, (call) => (refuses(kind) ? dismissed(error) : call()));
  }
  for (const name of ["get", "create"]) {
    wrapIfThere(`CredentialsContainer.prototype.${name}`, (call, [wanted]) => {
      const isQuiet = ["conditional", "silent"].includes(wanted?.mediation);
      const isModal =
        !isQuiet && (wanted?.publicKey || wanted?.identity?.mode === "active" || wanted?.digital);
      return isModal && refuses("credential") ? dismissed("NotAllowedError") : call();
    });
  }
  wrapIfThere("print", (call) => (refuses("print") ? undefined : call()));
  wrapIfThere("showOpenFilePicker", (call) => {
    if (prompts.expectsFiles) return filesFromAgent();
    return refuses("files") ? dismissed("AbortError") : call();
  });
  hookAppLinks();
}

function hookAppLinks() {
  wrapIfThere("open", (call, [address]) => (refusesApp(address) ? null : call()));
  if (window.navigation) {
    listenNatively(navigation, "navigate", (/** @type {NavigateEvent} */ event) => {
      if (event.cancelable && refusesApp(event.destination.url)) event.preventDefault();
    });
  }
  // A hidden frame is the usual way to start an app without leaving the page.
  const source = Object.getOwnPropertyDescriptor(HTMLIFrameElement.prototype, "src");
  if (source?.set) {
    wrapMethod(source, "set", (call, [address]) => (refusesApp(address) ? undefined : call()));
    Object.defineProperty(HTMLIFrameElement.prototype, "src", source);
  }
  // A link for a new tab or another frame causes no such event here.
  listenNatively(window, "click", (/** @type {MouseEvent} */ event) => {
    const link = event.composedPath().find((step) => step instanceof HTMLAnchorElement);
    if (link?.target && !event.defaultPrevented && refusesApp(link.href)) event.preventDefault();
  });
}

/** @param {unknown} address */
function refusesApp(address) {
  const text = typeof address === "string" || address instanceof native.URL ? `${address}` : "";
  const scheme = /^\s*([a-z][a-z\d+.-]*:)/i.exec(text)?.[1].toLowerCase();
  return scheme !== undefined && !WEB_SCHEMES.test(scheme) && refuses(`app ${text.slice(0, 200)}`);
}

/** @param {string} prompt */
function refuses(prompt) {
  const isAgents = native.now() < prompts.refusedUntil;
  if (isAgents) noteAsked(prompt);
  return isAgents;
}

/** @param {string} prompt */
function noteAsked(prompt) {
  if (prompts.asked.size < 20) prompts.asked.add(prompt);
  return undefined;
}

/** @param {string} name */
function dismissed(name) {
  return Promise.reject(new DOMException("The user dismissed the prompt.", name));
}

/** Handles that can be read, which is all that a picker for opening grants. */
function filesFromAgent() {
  prompts.expectsFiles = false;
  return new Promise((resolve) => {
    const handleOf = (/** @type {File} */ file) => ({
      kind: "file",
      name: file.name,
      getFile: async () => file,
      queryPermission: async ({ mode = "read" } = {}) => (mode === "read" ? "granted" : "denied"),
    });
    prompts.giveFiles = (files) => resolve(files.map(handleOf));
    const onFiles = (/** @type {DragEvent} */ event) => {
      prompts.giveFiles?.([...(event.dataTransfer?.files ?? [])]);
      prompts.giveFiles = undefined;
    };
    listenNatively(native.performance, "pilotfish:files", onFiles, { once: true });
  });
}

/**
 * @param {string} path from the window
 * @param {Parameters<typeof wrapMethod>[2]} around
 */
function wrapIfThere(path, around) {
  const names = path.split(".");
  const name = names.pop() ?? "";
  const holder = names.reduce((/** @type {any} */ outer, inner) => outer?.[inner], window);
  if (holder && Object.getOwnPropertyDescriptor(holder, name)?.value)
    wrapMethod(holder, name, around);
}
