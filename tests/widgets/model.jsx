// The state of a page's React widgets, which the page gives as `model()`.

import { useState } from "react";
import { createRoot } from "react-dom/client";

export function show(Form, initial) {
  function Page() {
    const [state, setState] = useState(initial);
    window.model = () => state;
    const set = (key) => (value) => setState((earlier) => ({ ...earlier, [key]: value }));
    return <Form state={state} set={set} />;
  }
  createRoot(document.getElementById("host")).render(<Page />);
}
