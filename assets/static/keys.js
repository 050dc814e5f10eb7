// Single-key shortcuts of the Explore tab. They stand back while the user is typing.

import { currentTab } from "./address.js";

const shortcuts = new Map();

/** `isStep` marks a key that only moves between items, and `opensBox` one that text will follow. */
export function onKeys(keys, act, { isStep = false, opensBox = false, when = () => true } = {}) {
  for (const key of keys) shortcuts.set(key, { act, isStep, opensBox, when });
}

export const isModified = (event) => event.altKey || event.ctrlKey || event.metaKey;

export function shortcutFor(event) {
  const box = event.target.closest("input, textarea, select");
  // A dropdown keeps the focus after a pick, and a read-only or empty box has no use for arrows.
  const idle = box?.type === "text" && (box.readOnly || (!box.value && event.key?.startsWith("Arrow")));
  const shortcut = !isModified(event) && (!box || idle) && currentTab() === "explore" && shortcuts.get(event.key);
  if (shortcut && shortcut.when(event)) return shortcut;
}

document.addEventListener("keydown", (event) => {
  const shortcut = shortcutFor(event);
  if (!shortcut) return;
  event.preventDefault();
  if (shortcut.isStep || !event.repeat) shortcut.act(event.key);
});
