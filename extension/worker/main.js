// The extension's service worker. The browser may stop it at any time, and start it here again.

import { releaseAll } from "./debugger.js";
import { dismissDialog } from "./dialogs.js";
import { answer } from "./dispatch.js";
import { followView } from "./focus.js";
import { identity } from "./identity.js";
import { changePort, keepLinked } from "./link.js";
import { followPopups } from "./popups.js";
import { endRelays, relay } from "./relay.js";
import { considerReload } from "./reload.js";
import { servePanels, showStatus, stopWatching, takeMessage, watch } from "./watch/panels.js";
import { loadWorkspaces } from "./workspaces.js";

const ready = Promise.all([loadWorkspaces().then(() => releaseAll(dismissDialog)), followView()]);

followPopups();
servePanels();

keepLinked({
  onStatus: showStatus,

  async onOpen(link, pairing) {
    await ready;
    link.send(await identity(pairing));
    if (link.isOpen()) watch(link);
  },

  onMessage(message, link) {
    if (message.type === "cdp") {
      if (link.isPaired) relay(message.tabId, message.message);
    } else if (message.type === "event" || message.type === "watch") {
      if (message.event === "port_update") changePort(Number(message.data?.port));
      else if (message.event === "extension_reload") considerReload(link);
      else takeMessage(message);
    } else if (message.id !== undefined && typeof message.type === "string") {
      // An answer belongs to the link that asked, and goes with it.
      ready.then(() => answer(message, link.isPaired)).then(link.send);
    }
  },

  onClose() {
    endRelays();
    stopWatching();
  },
});
