// Single-key shortcuts of the Explore tab. They do nothing while the user is typing.

import { currentTab } from "./address.js";

const shortcuts = [];

/** `isStep` marks a key that only moves between items, and `opensBox` a key that opens a box to type in. */
export function onKeys(keys, act, { isStep = false, opensBox = false, when = () => true } = {}) {
  shortcuts.push({ keys, act, isStep, opensBox, when });
}

export const isModified = (event) => event.altKey || event.ctrlKey || event.metaKey;

export function shortcutFor(event) {
  const box = event.target.closest("input, textarea, select");
  const isPicked = event.key === " " && box?.type === "radio" && box.checked;
  // A control of the bar keeps the focus after it is used, and an empty box has no use for arrows.
  const isEmpty = ["text", "search"].includes(box?.type) && !box.value;
  const leavesArrows = isEmpty || box?.matches("[data-controls] *");
  const idle = isPicked || box?.readOnly || (leavesArrows && event.key?.startsWith("Arrow"));
  if (isModified(event) || (box && !idle) || currentTab() !== "explore") return;
  return shortcuts.find(({ keys, when }) => keys.includes(event.key) && when(event));
}

document.addEventListener("keydown", (event) => {
  const shortcut = shortcutFor(event);
  if (!shortcut) return;
  event.preventDefault();
  if (shortcut.isStep || !event.repeat) shortcut.act(event.key);
});
