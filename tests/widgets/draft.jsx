import { ContentState, Editor, EditorState, RichUtils } from "draft-js";
import { useState } from "react";
import ReactDOM from "react-dom";
import { createRoot } from "react-dom/client";
import "draft-js/dist/Draft.css";

// Draft.js is older than React 19, which has dropped this.
ReactDOM.findDOMNode = (node) => node;

function Form() {
  const [state, setState] = useState(() =>
    EditorState.createWithContent(ContentState.createFromText("old\ntext")),
  );
  window.model = () => ({
    story: state
      .getCurrentContent()
      .getBlocksAsArray()
      .map((block) => block.getText()),
  });
  const format = (command) => {
    const formatted = RichUtils.handleKeyCommand(state, command);
    if (formatted) setState(formatted);
    return formatted ? "handled" : "not-handled";
  };
  return (
    <Editor ariaLabel="Story" editorState={state} onChange={setState} handleKeyCommand={format} />
  );
}

createRoot(document.getElementById("host")).render(<Form />);
