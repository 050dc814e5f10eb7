// On a phone the tabs scroll sideways, and all controls but the pack are folded away.

import { current, onChange } from "./address.js";

let centred;

export function centreTab(tab) {
  if (tab === centred || innerWidth >= 1000) return;
  centred = tab;
  tab.parentElement.scrollTo({ left: tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2, behavior: "smooth" });
}

// Whoever follows a link into a filter or a queue needs the controls too.
onChange(() => ["filter", "queue"].some((key) => current().has(key)) && document.body.classList.remove("arrived"));

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-unfold]")) return;
  const isUnfolded = target.closest(".tabitem").toggleAttribute("data-unfolded");
  for (const button of target.closest(".tabitem").querySelectorAll("[data-unfold]")) button.ariaExpanded = isUnfolded;
  document.body.classList.remove("arrived");
});
