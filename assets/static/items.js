// Moving between items, and the small conveniences of the item view.

import { catchUp, current, go, onChange, set } from "./address.js";
import { onKeys } from "./keys.js";

const MOST_RUNS = 8;
const STEPS = { ArrowRight: "next", ArrowLeft: "prev" };
const presses = []; // the first is the step under way

// Quick presses wait their turn, so that none is lost. A key that is held stops when it is let go.
onKeys(Object.keys(STEPS), async (key, isHeld) => {
  if ((isHeld && presses.length) || presses.push(key) > 1) return;
  for (; presses.length; presses.shift()) {
    const link = document.querySelector(`.item a[rel=${STEPS[presses[0]]}]`);
    if (link) await go(link.getAttribute("href"), { source: "arrow", replace: true }).catch(reportError);
  }
});

// Wherever the user goes next, the presses that still wait must not lead them away again.
onChange((source) => source !== "arrow" && presses.splice(1));

let lastShown = "";

document.addEventListener("painted", ({ target }) => {
  const item = target.querySelector(".item");
  if (!item) return;
  const list = target.querySelector(".items");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.querySelector(`[data-listed="${CSS.escape(item.dataset.itemId)}"]`);
  row?.setAttribute("aria-current", "true");

  const above = row?.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (above < 0 || above > list.clientHeight - 40) list.scrollTop += above - list.clientHeight / 2;
  const shown = `${current().get("sort")} ${item.dataset.itemId}`;
  if (shown !== lastShown && item.getBoundingClientRect().top < 0) item.scrollIntoView();
  lastShown = shown;
});

// A long reply opens at the part that was read. One below the window is laid out only once settled.
for (const moment of ["painted", "settled"]) {
  document.addEventListener(moment, ({ target }) => {
    for (const reply of target.querySelectorAll(".item .reply")) {
      const read = reply.querySelector("mark");
      const isFarDown = read?.checkVisibility() && read.offsetTop > reply.clientHeight - 80;
      if (isFarDown && !reply.scrollTop) reply.scrollTop = read.offsetTop - 28;
    }
  });
}

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.addRun) {
    const shown = current().get("runs").split(",").filter(Boolean);
    set("runs", [...shown.slice(0, MOST_RUNS - 1), target.dataset.addRun], "");
  }
  if ("copyLink" in target.dataset) {
    catchUp();
    try {
      await navigator.clipboard.writeText(location.href);
      target.textContent = "Copied";
    } catch {
      // Plain HTTP on a local network has no clipboard.
      prompt("Copy this link", location.href);
    }
  }
});
