// Coding errors: what a tag quotes, the queue's progress, and the forms of the queue and the codebook.

import { current, go } from "./address.js";
import { fetchPage } from "./panel.js";

let selected = null; // kept, since the box for a new type takes the selection away

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const reply = selection.anchorNode?.parentElement?.closest(".reply, .why, .turn, .reasoning");
  if (reply?.contains(selection.focusNode) && !selection.isCollapsed) selected = { reply, quote: `${selection}`.trim() };
  else if (!document.activeElement.matches("[data-tag], [data-type], [data-new-type]")) selected = null;
});

/** The passage selected on this box's card, and the moment at which the clip was paused. */
export function evidenceFor(box) {
  const evidence = {};
  if (box.closest("[data-run]").contains(selected?.reply ?? null)) {
    evidence.quote = selected.quote.toWellFormed();
    selected = null;
    if (document.activeElement !== box) getSelection().empty();
  }
  const clip = box.closest(".item").querySelector(".clip :is(audio, video)");
  if (clip?.paused && clip.currentTime && !clip.ended) evidence.moment = Math.round(clip.currentTime * 10) / 10;
  return evidence;
}

export function showProgress(root) {
  const queue = root.querySelector("[data-queue]");
  const card = queue && root.querySelector(`[data-run="${CSS.escape(queue.dataset.queue)}"]`);
  if (!card) return;
  const given = [...card.querySelectorAll("[data-untag]")].map((chip) => chip.dataset.untag);
  for (const button of queue.querySelectorAll("[data-type]")) button.ariaPressed = given.includes(button.dataset.type);
  const done = Number(queue.dataset.others) + (given.length ? Number(queue.dataset.counts) : 0);
  for (const meter of queue.querySelectorAll("output, progress")) meter.value = done;
}

async function editCodebook(form) {
  form.inert = true; // until the new page takes its place
  const [fault] = (await fetchPage(new URL("emoeval/codebook", document.baseURI), Object.fromEntries(new FormData(form)))).children;
  if (!fault) return window.emoeval.reload();
  form.inert = false;
  form.querySelector(".notice")?.remove();
  form.append(fault);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-sets], .codebook form")) return;
  event.preventDefault();
  if (!form.matches("[data-sets]")) return editCodebook(form);
  const query = form.dataset.sets ? new URLSearchParams(form.dataset.sets) : current();
  for (const [key, value] of [...new FormData(form), ["item", ""]]) value ? query.set(key, value) : query.delete(key);
  go(`${query}`);
});
