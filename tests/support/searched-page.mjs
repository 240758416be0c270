// A page whose lines get their words in every way that `find` must follow.

const parts = `<style>.price::before{content:"Only "} .x::before{content:"×"} .up{text-transform:uppercase}
    .on{font-weight:bold;background:#06c} .tap{cursor:pointer;display:inline-block;width:20px;height:20px;background:red}</style>
  <h1>Harbour office</h1>
  <p>A light<b>ho</b><span hidden>unseen</span>use stands on the <a href="/cape">cape</a> at Müller's point.</p>
  <div>Loose text before<div>an inner block</div>and loose <i>marlin</i> after<div hidden>x</div> it ends<img alt=""> here</div>
  <p class="up">Hafenstraße</p><p class="price">nine crowns</p><button class="x"></button>
  <label for="berth">Berth number</label><p>Between the two</p><input id="berth" value="quay seven">
  <span id="cap" hidden>Tonnage</span><p>Also between</p><input aria-labelledby="cap" placeholder="gross">
  <label><input type="checkbox" style="display:none"> Pilot needed</label>
  <select aria-label="Flag"><option>Norway<option label="Portugal">pt</select>
  <textarea name="remarks">barnacles</textarea><input type="submit">
  <button id="discard"><i class="fa-trash"></i><span hidden>Remove</span></button><span class="tap"></span>
  <section aria-label="Tide tables"><p>High at noon</p></section>
  <h2>Moorings</h2>
  <ul><li><a href="/n">North</a><li><a class="on" href="/s">South</a><li><a href="/e">East</a><li><a href="/w">West</a></ul>
  <table><caption>Fees</caption><tr><td>Dinghy<td>4<td><button>Pay</button><tr><td>Trawler<td>90<td><button>Pay</button></table>
  <div role="grid" aria-rowcount="900"><div role="row"><span role="gridcell">Manifest</span></div></div>
  <dl><dt>Fathom<dd>Six feet</dl><p><s>Old anchorage</s></p>
  <details><summary>More</summary>Folded bilge</details><p style="display:none">Hidden reef</p>
  <div><template shadowrootmode="open"><p>Shadowed <slot></slot></p></template>gull</div>
  <svg width="90" height="30"><title>Compass rose</title></svg><progress value="37" max="41"></progress>`;

export const QUERIES =
  `lighthouse,cape,muller's point,müller,marlin,ends here,hafenstraße,only nine,×,
  berth,quay seven,tonnage,gross,pilot needed,portugal,barnacles,remarks,submit,trash,discard,red,
  tide tables,south,south link,pay button,trawler,fees,manifest,fathom,six feet,anchorage,bilge,
  reef,shadowed gull,compass,37,unseen,last entry,nowhere`.split(/,\s*/);

/** The parts, then a log of so many entries, far from any heading. Each entry is three elements. */
export function searchedPage(entries) {
  const log = Array.from(
    { length: entries },
    (_, at) => `<div><b>Log</b> <i>#${"!".repeat(at % 3)}</i></div>`,
  );
  return `${parts}${log.join("")}<p>The last entry</p>`;
}
