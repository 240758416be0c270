// The beginning and the end of an action.

/** What the page did on its own since the last reply. */
function lateChanges() {
  const hasStoppedTicking = [...watch.withheld].some(hasComeToRest);
  return watch.baseline && (watch.mutatedSinceBaseline || hasStoppedTicking) ? takeChanges() : null;
}

/** Call just before input is sent. */
function beginAction() {
  const late = lateChanges();
  if (!late) resetBaseline(unchangedBaseline());
  watch.mutations = 0;
  forgetDrawing();
  watch.askedForDownload = false;
  watch.refusals.clear();
  watch.earlierAnimations = new Set(document.getAnimations());
  noteAppearance();
  askHook("begin");
  return late;
}

/**
 * @param {boolean} wantsChanges false for a new page, which is shown instead of compared
 */
function endAction(wantsChanges) {
  const polled = textsIn(askHook("end"));
  renewTargets();
  delivery = null;
  const comparison = wantsChanges ? compareWithBaseline() : null;
  const changes = comparison && takeChanges(comparison);
  const looks = comparison && compareAppearance(comparison);
  forgetAppearance();
  if (!wantsChanges) {
    watch.withheld.clear();
    resetBaseline(unchangedBaseline());
  }
  // A script that only asks whether a field is valid causes the same event, and nobody is told.
  const wasRefused = [...watch.refusals.keys()].some(
    (field) => field === focusedElement() || !isShown(field),
  );
  const refusals = wasRefused || !changes?.after.length ? publishRefusals() : [];
  watch.refusals.clear();
  const { askedForDownload } = watch;
  watch.askedForDownload = false;
  return { changes, looks, refusals, polled, askedForDownload };
}

function renewTargets() {
  for (const target of watch.targets) if (target.isConnected) renewRefsAround(target);
  watch.targets.clear();
}

function publishRefusals() {
  return [...watch.refusals]
    .slice(0, 5)
    .map(([field, message]) => ({ field: publishSummary(field), message }));
}
