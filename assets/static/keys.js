// Single-key shortcuts of the Explore tab, which stand back while the user is typing.

import { currentTab } from "./address.js";

export function onKeys(keys, act) {
  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const box = event.target.closest("input, textarea, select");
    // A dropdown keeps the focus after a pick, and a read-only or empty box has no use for arrows.
    const idle = box?.type === "text" && (box.readOnly || (!box.value && event.key.startsWith("Arrow")));
    if (!keys.includes(event.key) || modified || (box && !idle) || currentTab() !== "explore") return;
    event.preventDefault();
    act(event.key, event.repeat);
  });
}
