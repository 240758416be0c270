// An extension of its own, which the hub loads into a managed browser that has host rules. The
// DevTools protocol cannot block a WebSocket, and these rules can.

/** @param {chrome.declarativeNetRequest.Rule[]} rules */
export async function holdHosts(rules) {
  const { declarativeNetRequest, privacy } = chrome;
  const earlier = await declarativeNetRequest.getSessionRules();
  // A rule that names no types leaves out a tab's own document.
  const resourceTypes = Object.values(declarativeNetRequest.ResourceType);
  await declarativeNetRequest.updateSessionRules({
    removeRuleIds: earlier.map(({ id }) => id),
    addRules: rules.map((rule, at) => ({
      ...rule,
      id: at + 1,
      condition: { ...rule.condition, resourceTypes },
    })),
  });
  // The rules do not see what the browser loads in advance, or WebRTC.
  const isFree = rules.length === 0;
  await privacy.network.networkPredictionEnabled.set({ value: isFree });
  await privacy.network.webRTCIPHandlingPolicy.set({
    value: isFree ? "default" : "disable_non_proxied_udp",
  });
}
