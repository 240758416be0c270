// Compares the controls in a snapshot with those in Chromium's own accessibility tree.

/** Chromium's roles for controls, and ours where ARIA has none. */
const ROLES = {
  ...Object.fromEntries(
    `button link checkbox radio switch textbox searchbox spinbutton combobox listbox slider option
    tab menuitem menuitemcheckbox menuitemradio treeitem`
      .split(/\s+/)
      .map((role) => [role, role]),
  ),
  DisclosureTriangle: "button",
  DisclosureTriangleGrouped: "button",
  ColorWell: "textbox",
  Date: "textbox",
  DateTime: "textbox",
  InputTime: "textbox",
};

/** Icon fonts' glyphs mean nothing to a reader, and a snapshot leaves them out. */
const plain = (name) =>
  name
    .replace(/\p{Co}/gu, "")
    .replace(/\s+/g, " ")
    .trim();

/** Marks each control of the main frame with its number, and returns them. */
async function markControls(browser, url) {
  const { targetId } = await browser.target(url);
  const { sessionId } = await browser.cdp("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => browser.cdp(method, params, sessionId);
  const controls = [];
  for (const node of (await send("Accessibility.getFullAXTree")).nodes) {
    const role = ROLES[node.role?.value];
    if (node.ignored || !role || !node.backendDOMNodeId) continue;
    const { object } = await send("DOM.resolveNode", { backendNodeId: node.backendDOMNodeId });
    const { result } = await send("Runtime.callFunctionOn", {
      objectId: object.objectId,
      // A select's options and the parts of a date field are no lines of their own.
      functionDeclaration: `function () {
        if (this.closest("select option") || this.getRootNode().host?.matches("input,video,audio")) return;
        this.setAttribute("data-control", ${controls.length});
        return this.outerHTML.slice(0, 200);
      }`,
    });
    if (result.value)
      controls.push({ role, name: plain(node.name?.value ?? ""), html: result.value });
  }
  await browser.cdp("Target.detachFromTarget", { sessionId });
  return controls;
}

/**
 * For the current page of an agent in a user's browser: the controls that both list, those of them
 * that differ, and those that only Chromium lists.
 */
export async function compareControls(browser, agent) {
  const controls = await markControls(browser, await agent.value("location.href"));
  const snapshot = await agent.do("snapshot", { maxChars: 2_000_000 });
  for (const [, selector, role, name] of snapshot.matchAll(
    /(@e\d+) (\w+)(?: ("(?:[^"\\]|\\.)*"))?/g,
  )) {
    const text = await agent.do("get_attribute", { selector, attributes: ["data-control"] });
    const control = controls[/data-control\W+(\d+)/.exec(text)?.[1]];
    if (control) control.shown = { role, name: plain(JSON.parse(name ?? '""')) };
  }
  const agrees = ({ role, name, shown }) =>
    role === shown.role &&
    (name === shown.name || (shown.name.endsWith("…") && name.startsWith(shown.name.slice(0, -1))));
  const compared = controls.filter((control) => control.shown);
  return {
    compared,
    differing: compared.filter((control) => !agrees(control)),
    unlisted: controls.filter((control) => !control.shown),
  };
}
