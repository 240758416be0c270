// What a page can make the browser ask or show. A prompt that would take the tab's input is refused as
// if a person had dismissed it. A request for a permission takes none, and is only noted.

/** The hook outlasts the agent, and a person who then uses the tab must get their prompts. */
const TIME_OF_REFUSING = 5000;
/** An action that is cancelled never says that it has ended. */
const LONGEST_ACTION = 60_000;
const WEB_SCHEMES = tableOfWords("http: https: file: about: blob: data: javascript: chrome:");
const MOST_PROMPTS = 20;
const URL_PROTOTYPE = (window.webkitURL ?? URL).prototype;

const prompts = {
  /** @type {Record<string, true | undefined>} Each is a kind, a space and a detail. */
  asked: newTable(),
  /** At first that is for the load, which may be the agent's. */
  refusedUntil: native.now() + TIME_OF_REFUSING,
  expectsFiles: false,
  /** @type {((files: ArrayLike<File>) => void) | undefined} */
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
  wrapIfThere("MediaDevices.prototype.getUserMedia", (call, wanted) => {
    return noteAsked(`permission ${wanted?.video ? "camera" : "microphone"}`) ?? call();
  });
  for (const [path, [kind, error]] of Object.entries(PICKERS)) {
    wrapIfThere(path, (call) => (refuses(kind) ? dismissed(error) : call()));
  }
  for (const name of ["get", "create"]) {
    wrapIfThere(`CredentialsContainer.prototype.${name}`, (call, wanted) => {
      const isQuiet = wanted?.mediation === "conditional" || wanted?.mediation === "silent";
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
  wrapIfThere("open", (call, address) => (refusesApp(address) ? null : call()));
  if (native.inherits(EventTarget.prototype, window.navigation)) {
    native.listen(navigation, "navigate", (/** @type {NavigateEvent} */ event) => {
      if (event.cancelable && refusesApp(event.destination.url)) native.preventDefault(event);
    });
  }
  // A hidden frame is the usual way to start an app without leaving the page.
  wrapSetter(HTMLIFrameElement.prototype, "src", (original, frame, args) =>
    refusesApp(args[0]) ? undefined : native.apply(original, frame, args),
  );
  // A link for a new tab or another frame causes no such event here.
  const links = HTMLAnchorElement.prototype;
  native.listen(window, "click", (/** @type {MouseEvent} */ event) => {
    /** @type {HTMLAnchorElement | undefined} */
    let link;
    forEachOf(native.composedPath(event), (/** @type {any} */ step) => {
      if (native.inherits(links, step)) link ??= step;
    });
    if (link?.target && !event.defaultPrevented && refusesApp(link.href))
      native.preventDefault(event);
  });
}

/** @param {unknown} address */
function refusesApp(address) {
  const isText = typeof address === "string" || native.inherits(URL_PROTOTYPE, address);
  const text = isText ? `${address}` : "";
  const scheme = native.parseUrl(text)?.protocol;
  if (!scheme || WEB_SCHEMES[scheme] || native.indexOf(scheme, "chrome-") === 0) return false;
  return refuses(`app ${native.slice(text, 0, 200)}`);
}

/** @param {string} prompt */
function refuses(prompt) {
  const isAgents = native.now() < prompts.refusedUntil;
  if (isAgents) noteAsked(prompt);
  return isAgents;
}

/** @param {string} prompt */
function noteAsked(prompt) {
  if (native.keys(prompts.asked).length < MOST_PROMPTS) prompts.asked[prompt] = true;
  return undefined;
}

/** @param {string} name */
async function dismissed(name) {
  throw new native.DOMException("The user dismissed the prompt.", name);
}

/** Handles that can be read, which is all that a picker for opening grants. */
function filesFromAgent() {
  prompts.expectsFiles = false;
  return new native.Promise((resolve) => {
    const handleOf = (/** @type {File} */ file) => ({
      kind: "file",
      name: file.name,
      getFile: async () => file,
      queryPermission: async ({ mode = "read" } = {}) => (mode === "read" ? "granted" : "denied"),
    });
    prompts.giveFiles = (files) => {
      /** @type {object[]} */
      const handles = [];
      forEachOf(files, (file) => appendTo(handles, handleOf(file)));
      resolve(handles);
    };
    const onFiles = (/** @type {DragEvent} */ event) => {
      prompts.giveFiles?.(event.dataTransfer?.files ?? []);
      prompts.giveFiles = undefined;
    };
    native.listen(native.performance, "pilotfish:files", onFiles, withoutPrototype({ once: true }));
  });
}

/**
 * @param {string} path from the window
 * @param {(call: () => any, first: any) => any} around is given the first argument
 */
function wrapIfThere(path, around) {
  const names = path.split(".");
  const name = names.pop() ?? "";
  const holder = names.reduce((/** @type {any} */ outer, inner) => outer?.[inner], window);
  if (!holder || !native.descriptorOf(holder, name)?.value) return;
  wrapMethod(holder, name, (original, self, args) =>
    around(() => native.apply(original, self, args), args[0]),
  );
}
