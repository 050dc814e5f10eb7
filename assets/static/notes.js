// Stars, notes and error tags: their keys and controls, and what the user is told of a failed save.

import { showAlert } from "./alerts.js";
import { onKeys } from "./keys.js";
import { add, drop, hasRival, put, send, unsaved } from "./unsaved.js";

const RETRY_MS = 2000;

let panel = null;
let retry = null;
let isSaveQueued = false;

const find = (selector) => panel?.root.querySelector(`[data-item-id] ${selector}`);

onKeys(["s", "S"], () => find("[data-star]")?.click());
onKeys(["n", "N"], () => find("[data-write]")?.click(), { opensBox: true });
onKeys([..."12345678"], (key) => panel?.root.querySelectorAll("[data-tag]")[key - 1]?.focus(), { opensBox: true });

function itemInView() {
  const address = new URLSearchParams(panel.root.querySelector("[data-item-id]")?.dataset.address);
  return { pack: address.get("pack"), item: address.get("item") };
}

// Each shows a change on the page, and returns the control that now stands for it.
const DRAW = {
  star({ keep }) {
    const button = find("[data-star]");
    return button && Object.assign(button, { ariaPressed: `${keep}`, textContent: keep ? "★ Starred" : "☆ Star" });
  },
  note({ text }) {
    const box = find(".note");
    if (!box) return;
    if (box.value.toWellFormed() !== text) box.value = text;
    box.dataset.drawn = text;
    box.hidden = false;
    return box;
  },
  error({ run, text, keep }) {
    const box = find(`[data-run="${CSS.escape(run)}"] [data-tag]`);
    if (!box) return;
    let chip = [...box.parentElement.children].find((each) => each.dataset.untag === text);
    if (!keep) return chip?.remove();
    if (chip) return chip;
    chip = Object.assign(document.createElement("button"), { className: "chip", textContent: `${text} ×` });
    chip.dataset.untag = text;
    box.before(chip);
    const types = find("#error-types");
    if (![...types.options].some((option) => option.value === text)) types.append(new Option("", text));
    return chip;
  },
};

function draw(change) {
  const { pack, item } = itemInView();
  if (change.pack === pack && change.item === item) return DRAW[change.kind](change);
}

function showUnsaved() {
  for (const control of panel.root.querySelectorAll("[data-unsaved]")) delete control.dataset.unsaved;
  for (const change of unsaved()) draw(change)?.toggleAttribute("data-unsaved", Boolean(change.problem) || hasRival(change));
  alertOfFailures();
  alertOfRival();
}

function alertOfFailures() {
  const failed = () => unsaved().filter((change) => change.problem);
  const [first, ...others] = failed();
  if (!first) return showAlert("unsaved", "");
  const what = `${{ star: "star", note: "note", error: "tag" }[first.kind]} on item ${first.item}`;
  const more = others.length ? `, and ${others.length} more` : "";
  showAlert("unsaved", `Not saved yet: your ${what}${more}. ${first.problem} This browser will keep trying.`, {
    Discard() {
      failed().forEach(drop);
      showUnsaved();
      window.emoeval.reload();
    },
  });
}

function alertOfRival() {
  const first = unsaved().find(hasRival);
  if (!first) return showAlert("rival", "");
  const settle = (merge) => () => {
    const { rival, ...change } = unsaved().find(hasRival);
    const text = merge(rival, change.text).trim();
    put({ ...change, text, keep: Boolean(text), replaces: [rival] });
    save();
  };
  const now = first.rival ? `changed to “${first.rival}”` : "removed";
  showAlert("rival", `Not saved yet: in another tab, the note on item ${first.item} was ${now}.`, {
    "Keep both": settle((theirs, ours) => `${theirs}\n${ours}`),
    "Keep this tab’s": settle((_, ours) => ours),
    "Keep the other": settle((theirs) => theirs),
  });
}

/** One round of saves at a time. What is typed meanwhile goes in the next. */
function save() {
  showUnsaved();
  if (isSaveQueued) return;
  isSaveQueued = true;
  panel.afterChange(async () => {
    isSaveQueued = false;
    const isAnySaved = await send();
    showUnsaved();
    clearTimeout(retry);
    if (unsaved().some((change) => change.problem)) retry = setTimeout(save, RETRY_MS);
    return isAnySaved;
  });
}

function change(control, fields) {
  add({ ...itemInView(), run: control.closest("[data-run]")?.dataset.run ?? "", text: "", ...fields });
  save();
}

function tag(box) {
  const text = box.value.trim().toWellFormed();
  box.value = "";
  if (text) change(box, { kind: "error", text, keep: true });
}

export function watchNotes(explore) {
  panel = explore;
  if (unsaved().length) save();
  panel.root.addEventListener("shown", showUnsaved);

  panel.root.addEventListener("click", (event) => {
    const button = event.target.closest("button") ?? event.target;
    if ("star" in button.dataset) {
      change(button, { kind: "star", keep: button.ariaPressed !== "true" });
    } else if ("write" in button.dataset) {
      const note = find(".note");
      note.hidden = false;
      note.focus();
      note.selectionStart = note.value.length;
    } else if (button.dataset.untag) {
      change(button, { kind: "error", text: button.dataset.untag, keep: false });
    }
  });

  panel.root.addEventListener("input", ({ target }) => {
    if (!target.matches(".note")) return;
    const text = target.value.toWellFormed();
    change(target, { kind: "note", text, keep: Boolean(text.trim()), replaces: [target.dataset.drawn ?? target.defaultValue] });
  });

  // Leaving a box keeps what was typed in it, as Enter does.
  panel.root.addEventListener("focusout", ({ target }) => target.matches("[data-tag]") && tag(target));

  panel.root.addEventListener("keydown", ({ target, key, isComposing, repeat }) => {
    if (isComposing || !target.matches(".note, [data-tag]")) return;
    const isTag = target.matches("[data-tag]");
    if (isTag && key === "Escape") target.value = "";
    if (isTag && key === "Backspace" && !repeat && !target.value) target.previousElementSibling?.click();
    if (isTag && key === "Enter") tag(target);
    if (key === "Escape") target.blur();
  });
}
