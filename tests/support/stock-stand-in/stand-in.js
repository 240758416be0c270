// Speaks the wire protocol with the faults of the stock Wolffish extension, in a real browser.

import { inPage } from "./page.js";

const SUCCESS = { success: true };
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const find = (id) => chrome.tabs.get(id).catch(() => undefined);

/** The tab that it last opened or showed, whoever asked. */
let ownTab;
/** One for the whole browser. */
let debugged;
chrome.debugger.onDetach.addListener(() => {
  debugged = undefined;
});

/** A tab that has closed is silently replaced. */
async function target(tabId) {
  for (const id of [tabId, ownTab]) if (id && (await find(id))) return id;
  return (await commands.tab_open({})).tabId;
}

async function inject(tabId, func, args, world) {
  return (await chrome.scripting.executeScript({ target: { tabId }, func, args, world }))[0].result;
}

async function runInPage(tabId, command, params) {
  const { data, error } = await inject(tabId, inPage, [command, params]);
  if (error) throw new Error(error);
  return data;
}

function loaded(tabId, event = chrome.webNavigation.onCompleted) {
  return new Promise((done) =>
    event.addListener((load) => load.tabId === tabId && load.frameId === 0 && done()),
  );
}

const input = (kind, details) =>
  chrome.debugger.sendCommand({ tabId: debugged }, `Input.dispatch${kind}Event`, details);

async function pressKey(key) {
  const windowsVirtualKeyCode = { Enter: 13, End: 35 }[key] ?? key.charCodeAt(0);
  await input("Key", { type: "keyDown", key, windowsVirtualKeyCode });
  if (key.length === 1) await input("Key", { type: "char", text: key, windowsVirtualKeyCode });
  await input("Key", { type: "keyUp", key, windowsVirtualKeyCode });
}

/** These go to the tab that has the debugger, whatever `tabId` says. */
const trustedCommands = {
  async hover(params) {
    const { x, y, isLink } = await runInPage(debugged, "aim", params);
    // The browser holds pointer input for a tab that it does not draw.
    while (!(await find(debugged)).active) await pause(50);
    await input("Mouse", { type: "mouseMoved", x, y });
    return { ...SUCCESS, x, y, isLink, trusted: true };
  },
  mouse_move: (params) => trustedCommands.hover(params),
  async mouse_click(params) {
    const reached = await trustedCommands.hover(params);
    for (const type of ["mousePressed", "mouseReleased"])
      await input("Mouse", { type, x: reached.x, y: reached.y, button: "left", clickCount: 1 });
    return reached;
  },
  async click(params) {
    if ((await trustedCommands.mouse_click(params)).isLink)
      await runInPage(debugged, "click", params);
  },
  async type({ selector, text, clearFirst }) {
    await runInPage(debugged, "focus", { selector }).catch(() => {});
    if (clearFirst) await runInPage(debugged, "set_value", { selector, value: "" });
    for (const letter of text) {
      await pressKey(letter);
      await pause(40);
    }
  },
  keypress: ({ key }) => pressKey(key),
};

const commands = {
  tabs_list: async () => ({ tabs: await chrome.tabs.query({}) }),
  async tab_open({ url = "about:blank", active = true }) {
    ownTab = (await chrome.tabs.create({ url, active })).id;
    return { tabId: ownTab, url };
  },
  async tab_switch({ tabId }) {
    ownTab = (await chrome.tabs.update(tabId, { active: true })).id;
  },
  tab_close: ({ tabId }) => chrome.tabs.remove(tabId),
  async get_url({ tabId }) {
    const { url, title } = await find(await target(tabId));
    return { url, title };
  },
  async navigate({ tabId: asked, url }) {
    const tabId = await target(asked);
    await chrome.tabs.update(tabId, { url });
    do await pause(100);
    while ((await find(tabId)).status !== "complete");
    return { ...(await commands.get_url({ tabId })), tabId };
  },
  reload: async ({ tabId }) => chrome.tabs.reload(await target(tabId)),
  async wait_for_navigation({ tabId, timeout }) {
    await Promise.race([loaded(tabId), pause(timeout)]);
    return commands.get_url({ tabId });
  },
  /** An exception, and a world or page that forbids `eval`, give null. */
  async execute_js({ tabId, code, world }) {
    // biome-ignore lint/security/noGlobalEval: running a script is the command
    return { result: await inject(await target(tabId), (text) => eval(text), [code], world) };
  },
  async screenshot({ tabId }) {
    const { windowId } = await chrome.tabs.update(await target(tabId), { active: true });
    await pause(150);
    const { width, height } = await chrome.windows.get(windowId);
    return { image: await chrome.tabs.captureVisibleTab(windowId), width, height };
  },
  download: async ({ url }) => ({ downloadId: await chrome.downloads.download({ url }) }),
  mouse_move: () => SUCCESS,
  async debugger_attach({ tabId }) {
    await commands.debugger_detach();
    await chrome.debugger.attach({ tabId }, "1.3");
    debugged = tabId;
  },
  async debugger_detach() {
    if (debugged) await chrome.debugger.detach({ tabId: debugged });
    debugged = undefined;
  },
  debugger_status: () => ({ attached: Boolean(debugged), tabId: debugged ?? null }),
};

async function run(command, params) {
  // A test's way to close a tab after the hub's last look at it.
  if (command === globalThis.closesTabBefore) {
    globalThis.closesTabBefore = undefined;
    await chrome.tabs.remove(params.tabId);
  }
  const handler = (debugged && trustedCommands[command]) || commands[command];
  return handler ? handler(params) : runInPage(await target(params.tabId), command, params);
}

globalThis.dial = (port) => {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const send = (message) => socket.send(JSON.stringify(message));
  socket.onopen = () => {
    send({ type: "extension_info", version: "0.1.58", instanceId: "stand-in", browser: "chrome" });
    setInterval(send, 10_000, { type: "ping" });
  };
  socket.onmessage = ({ data: text }) => {
    const { id, type, params } = JSON.parse(text);
    if (!id) return;
    run(type.replace("browser_", ""), params).then(
      (data = SUCCESS) => send({ id, success: true, data }),
      (error) => send({ id, success: false, error: error.message }),
    );
  };
};
