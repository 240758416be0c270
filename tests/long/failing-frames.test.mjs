// Frames of another site, while the browser refuses one DevTools method after another.

import { hitsOf } from "../support/overlap.mjs";
import { onPage, PROBE, rig, sweep } from "../sweep/sweep.mjs";

const { site } = rig;

sweep("a click in a frame of another site", "click", async () => {
  const proof = site.page("");
  const frame = site.crossSitePage(`<button id=go>Go</button><script>go.onclick = () => {
    go.after("Clicked");
    const request = new XMLHttpRequest();
    request.open("GET", "${new URL(proof).pathname}", false);
    request.send();
  }</script>`);
  await rig.open(`${PROBE}<iframe src=${frame}></iframe>`);
  const observe = async () => {
    // The frame answers this only when its handler has run.
    await rig.do("snapshot");
    return { isDone: hitsOf(site, proof) === 1, isBegun: hitsOf(site, proof) > 0 };
  };
  return { args: { selector: "text=Go" }, observe };
});

const FRAMED = `<p>Outer apple</p><iframe src=${site.crossSitePage("<p>Inner apple")}></iframe>`;
const BOTH = { shows: ["Outer apple", "Inner apple"] };

sweep("a snapshot", "snapshot", onPage(FRAMED), BOTH);
sweep("a search", "find", onPage(FRAMED, { text: "apple" }), BOTH);
