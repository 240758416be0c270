// The hook runs in the page's own world, before its scripts, since no other world can see their
// timers, requests and listeners. It is not part of the runtime: the two only exchange events.
// The engine joins the files of files.json inside one function, so the page sees none of their names.

/**
 * Each attachment of the debugger runs the hook again, and a second one would wrap the first.
 * @param {string} type the event by which the installed part makes itself known
 */
function isFirstRun(type) {
  const event = new native.CustomEvent(type, withoutPrototype({ cancelable: true }));
  const isFirst = native.dispatch(native.performance, event);
  if (isFirst) native.listen(native.performance, type, native.preventDefault);
  return isFirst;
}

if (isFirstRun("pilotfish:hooked")) {
  hookFunctionSources();
  hookTimers();
  hookFetch();
  hookXmlHttpRequest();
  hookFileReading();
  hookStreams();
  hookMessages();
  hookPrompts();
  answerRuntime();
}
if (isFirstRun("pilotfish:revealing")) hookRootsAndListeners();
