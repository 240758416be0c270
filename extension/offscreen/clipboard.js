// Uses the clipboard for the worker. `navigator.clipboard` needs the focus, which this never has.

const field = /** @type {HTMLTextAreaElement} */ (document.querySelector("textarea"));

chrome.runtime.onMessage.addListener(({ clipboard: text }, _sender, respond) => {
  if (text === undefined) return;
  field.oncopy = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  field.select();
  document.execCommand(text === null ? "paste" : "copy");
  respond(field.value);
  field.value = "";
});

export {};
