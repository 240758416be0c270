// What an action changed that no line tells: colours, icons, positions, the selection, a drawing.

const MOST_LOOK_LINES = 7;
const MOST_LOOK_LINES_BESIDE_NEWS = 3;

/**
 * @typedef {object} Appearance how things stood when the action began
 * @property {Scene} scene
 * @property {Map<HTMLCanvasElement, number | undefined>} canvases
 * @property {ReturnType<typeof attentionNow>} attention
 * @property {ReturnType<typeof caretNow>} caret
 * @property {Line | undefined} selection
 * @property {Point} scrolled
 *
 * @typedef {{kind: "added" | "changed" | "removed", line: Line, isLastResort?: boolean}} LookChange
 */

/** @type {Appearance | null} */
let appearanceBefore = null;

function noteAppearance() {
  const scene = captureScene(false);
  appearanceBefore = {
    scene,
    canvases: sampleCanvases(scene),
    attention: attentionNow(),
    caret: caretNow(),
    selection: selectionLine(),
    scrolled: { x: scrollX, y: scrollY },
  };
  resetRestyling("begun");
}

function forgetAppearance() {
  appearanceBefore = null;
  resetRestyling("idle");
}

/**
 * All of the screen is compared only if the reply would otherwise say that nothing changed.
 * @param {{before: Line[], after: Line[]}} comparison of the lines
 */
function compareAppearance(comparison) {
  const before = appearanceBefore;
  if (!before) return null;
  const news = newsIn(comparison);
  const selected = selectionChange(before);
  const { repainted, redrawn, hasUnreadCanvas } = news
    ? { repainted: repaintedBeside(news, before, comparison), redrawn: [], hasUnreadCanvas: false }
    : compareScreen(before);
  const isReformatted =
    selected[0]?.kind === "changed" && selected[0].line.name === before.selection?.name;
  const changes = [...selected, ...redrawn, ...(isReformatted ? [] : repainted)];
  const list = changes
    .slice(0, MOST_LOOK_LINES)
    .map(({ line, ...rest }) => ({ ...rest, node: publish(line) }));
  return { list, hasUnreadCanvas };
}

/**
 * @param {Line[]} news
 * @param {Appearance} before
 * @param {{before: Line[], after: Line[]}} comparison
 */
function repaintedBeside(news, before, comparison) {
  const rebuilt = rebuiltControlsIn(comparison);
  if (restyling.attributes.size + rebuilt.length === 0) return [];
  return new Repainting(before, news)
    .besideNews(news, rebuilt)
    .slice(0, MOST_LOOK_LINES_BESIDE_NEWS);
}

/** @param {Appearance} before */
function compareScreen(before) {
  const repainting = new Repainting(before, undefined);
  const asLastResort = (/** @type {LookChange} */ change) => ({ ...change, isLastResort: true });
  const canvases = [...sampleCanvases(repainting.scene)];
  const redrawn = canvases
    .filter(
      ([canvas, digest]) => before.canvases.has(canvas) && before.canvases.get(canvas) !== digest,
    )
    .map(([canvas]) => changeOf(lineOf(canvas, "canvas"), "redrawn"));
  return {
    repainted: repainting.all().map(asLastResort),
    redrawn: redrawn.map(asLastResort),
    hasUnreadCanvas: canvases.some(([, digest]) => digest === undefined),
  };
}

/**
 * @param {Line} line
 * @param {string} look
 * @returns {LookChange}
 */
function changeOf(line, look) {
  return { kind: "changed", line: { ...line, look } };
}

/**
 * @param {Appearance} before
 * @returns {LookChange[]}
 */
function selectionChange({ selection: old, caret, attention }) {
  const line = selectionLine();
  if (line && old && wordingOf(line) === wordingOf(old)) return [];
  if (line) {
    const lostFormat = line.name === old?.name && line.states?.length === 0;
    // A field selects its own text when the focus comes to it.
    const focused = focusedElement();
    const isLastResort = focused?.matches("input,textarea") && !attention.focused.has(focused);
    const shown = lostFormat ? { ...line, states: ["plain"] } : line;
    return [{ kind: old ? "changed" : "added", line: shown, isLastResort }];
  }
  if (old) return [{ kind: "removed", line: { ...old, states: [] }, isLastResort: true }];
  const now = caretNow();
  const hasStayed = caret && now?.node === caret.node && now?.offset === caret.offset;
  if (!hasStayed || now.format === caret.format) return [];
  const caretLine = {
    element: document.documentElement,
    depth: 0,
    role: "caret",
    name: "",
    part: -1,
  };
  return [changeOf(caretLine, `now types ${now.format || "plain"}`)];
}
