// Moving between items, and the small conveniences of the item view.

import { current, go, set } from "./address.js";
import { bringIntoView } from "./frame.js";
import { onKeys } from "./keys.js";
import { afterKeys } from "./typeahead.js";

const MOST_RUNS = 8;
const STEPS = { ArrowRight: "next", ArrowLeft: "prev" };

export function step(rel, options) {
  const link = document.querySelector(`.explore a[rel=${rel}]`);
  if (link) go(link.getAttribute("href"), options);
}

onKeys(Object.keys(STEPS), (key) => step(STEPS[key], { replace: true }), { isStep: true });

let lastShown = ""; // the sort and the id of the item that was shown last
// On going back, the browser returns to where the user was.
addEventListener("returned", () => (lastShown = ""));

document.addEventListener("painted", ({ target }) => {
  const item = target.querySelector(".item[data-item-id]");
  if (!item) return;
  const shown = `${current().get("sort")} ${item.dataset.itemId}`;
  if (lastShown && shown !== lastShown) bringIntoView(item);
  lastShown = shown;

  const list = target.querySelector(".items");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.querySelector(`[data-listed="${CSS.escape(item.dataset.itemId)}"]`);
  row?.setAttribute("aria-current", "true");

  const above = row?.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (above < 0 || above > list.clientHeight - 40) list.scrollTop += above - list.clientHeight / 2;
});

/** Add a run to those shown. If there is no room, it takes the place of the last. */
function addRun(run) {
  const shown = current().get("runs").split(",").filter((each) => each && each !== run);
  set("runs", [...shown.slice(0, MOST_RUNS - 1), run]);
}

// A dot on the mood's line brings its turn to the top of the cards, under their heads.
document.addEventListener("change", ({ target: { dataset } }) => {
  if (!dataset.showsTurn) return;
  const turn = document.querySelector(`.cards [data-run="${CSS.escape(dataset.ofRun)}"] li[data-turn="${dataset.showsTurn}"]`);
  turn?.closest(".cards").scrollTo({ top: turn.offsetTop - turn.closest(".card").firstElementChild.offsetHeight });
});

document.addEventListener("click", async ({ target }) => {
  if ("tagAnswer" in target.dataset) target.closest("[data-run]").querySelector("[data-tag]").focus();
  const run = target.dataset.addRun;
  if (run) afterKeys(() => addRun(run));
  if ("copyLink" in target.dataset) {
    const link = new URL(target.dataset.copyLink || location.search, location.href);
    // A private Space's address carries its access token as __sign.
    for (const key of [...link.searchParams.keys()]) if (key.startsWith("__")) link.searchParams.delete(key);
    try {
      await navigator.clipboard.writeText(link.href);
      target.textContent = target.dataset.copied ?? "Copied";
    } catch {
      // Plain HTTP on a local network has no clipboard, and nor may a frame.
      const box = Object.assign(document.createElement("input"), { className: "button", value: link.href, readOnly: true, ariaLabel: "The link to copy" });
      target.replaceWith(box);
      box.select();
    }
  }
});
