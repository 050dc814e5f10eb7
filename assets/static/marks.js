// Blind marking. The page knows a reply only by its digest, never by its model.

import { fetchPage } from "./panel.js";

const unsaved = new Map(); // by digest, so that marks outlive a redraw

function restore(form) {
  const marks = unsaved.get(form.dataset.digest) ?? {};
  for (const box of form.querySelectorAll("input")) box.checked = marks[box.name] === box.value;
}

const marksIn = (form) => Object.fromEntries(new FormData(form));

export function watchMarks(panel) {
  panel.root.addEventListener("change", ({ target: { form } }) => {
    if (form?.matches(".marking")) unsaved.set(form.dataset.digest, marksIn(form));
  });
  panel.root.addEventListener("painted", () => panel.root.querySelectorAll(".marking").forEach(restore));

  panel.root.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches(".marking")) return;
    event.preventDefault();
    const url = new URL(`emoeval/marks${form.closest("[data-address]").dataset.address}`, document.baseURI);
    const body = { ...form.dataset, marks: marksIn(form) };
    form.inert = true; // until the next reply takes its place
    const [fault] = (await fetchPage(url, body)).children;
    if (fault) {
      form.inert = false;
      Object.assign(form.querySelector(".notice"), { hidden: false, textContent: `Not saved. ${fault.textContent}` });
      return form.querySelector("button").focus();
    }
    unsaved.delete(form.dataset.digest);
    await window.emoeval.reload();
    const next = panel.root.querySelector(".marking");
    next?.querySelector("input").focus({ preventScroll: true });
    if (next?.getBoundingClientRect().top < 0) next.scrollIntoView();
  });
}
