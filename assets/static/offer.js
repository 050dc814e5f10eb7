// The bar that adds the main public benchmarks in one click.

import { currentTab, onChange } from "./address.js";
import { onPress, post } from "./data.js";
import { fetchPage, pageUrl } from "./panel.js";

export function mount(element) {
  const bar = element.appendChild(Object.assign(document.createElement("div"), { className: "page" }));
  let lastTab = currentTab();

  async function refresh() {
    const page = await fetchPage(pageUrl("offer", ""));
    if (!bar.querySelector("[aria-busy]")) bar.replaceChildren(...page.querySelectorAll(":scope > :not(.notice)"));
  }

  onPress(bar, async (button) => {
    const links = [...bar.querySelectorAll("[data-offered]")];
    button.ariaBusy = "true";
    let outcome;
    for (const [place, link] of links.entries()) {
      button.textContent = `Adding ${link.textContent} (${place + 1} of ${links.length})…`;
      outcome = await post("get", { pack: link.dataset.offered });
      if (!outcome.ok) break;
    }
    button.ariaBusy = null;
    await refresh();
    if (!outcome.ok) bar.insertAdjacentHTML("afterbegin", outcome.html);
    window.emoeval.reload(outcome.ok && links[0].dataset.offered);
  });

  // The Data tab may have added or removed one.
  onChange(() => {
    if (currentTab() === "explore" && lastTab !== "explore") refresh();
    lastTab = currentTab();
  });
  refresh();
}
