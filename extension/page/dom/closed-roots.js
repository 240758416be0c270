// Closed shadow roots, which an isolated world cannot see for itself.

const HOST_TAGS = wordSet("article aside blockquote div footer header main nav p section span");
const MOST_PROBED_HOSTS = 2000;

/** @param {ShadowRoot[]} roots */
function adoptRoots(...roots) {
  markStale();
  for (const root of roots) closedRoots.set(root.host, root);
}

/** @type {WeakSet<Element>} */
const probedHosts = new WeakSet();

/**
 * Elements that may have a closed root which no script was seen to attach: the parser made it,
 * or it is older than the hook. The hub asks the browser about them. On a large page only the
 * likely ones are named.
 */
function possibleHosts() {
  const isLarge = isLargePage();
  const hosts = [];
  for (const element of queryDeep(isLarge ? ":empty,:not(:defined)" : "*")) {
    const tag = element.localName;
    if (shadowOf(element) || probedHosts.has(element)) continue;
    if (!tag.includes("-") && !HOST_TAGS.has(tag)) continue;
    probedHosts.add(element);
    if (hosts.push(element) === MOST_PROBED_HOSTS) break;
  }
  return hosts;
}
