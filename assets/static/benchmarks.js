// Explore's bar, the findings on the benchmark in view, and the catalogue's Get buttons.

import { current, currentTab, go } from "./address.js";
import { onPress, post } from "./data.js";
import { afterPaint, fetchPage, pageUrl } from "./panel.js";

const POLL_MS = 300;
const getting = new Set(); // the packs whose download this page has asked for
let isPolling = false;
let findingsFor = "";

function unfold(isUnfolded) {
  const button = document.querySelector("[data-unfold]");
  button?.closest(".tabitem").toggleAttribute("data-unfolded", isUnfolded);
  button?.setAttribute("aria-expanded", isUnfolded);
}

function markInBar(inView) {
  for (const link of document.querySelectorAll("[data-opens]")) link.ariaCurrent = link.dataset.opens === inView ? "true" : null;
}

async function showFindings() {
  const [pack, aside] = [current().get("pack"), document.querySelector(".page.findings")];
  const wanted = current().has("blind") ? "" : pack;
  if (!aside || wanted === findingsFor) return;
  findingsFor = wanted;
  aside.replaceChildren();
  if (!wanted) return;
  const page = await fetchPage(pageUrl("findings", `?${new URLSearchParams({ pack })}`));
  if (wanted === findingsFor) aside.replaceChildren(...page.querySelectorAll(":scope > a"));
}

/** Show each download's progress on its card, even if another browser tab started it. */
async function showProgress() {
  if (isPolling) return;
  isPolling = true;
  let hasOthers = false;
  for (let isBusy = true; isBusy && document.querySelector("[data-benchmark] progress"); ) {
    const shares = await fetch(new URL("emoeval/data/getting", document.baseURI)).then((response) => response.json()).catch(() => ({}));
    for (const bar of document.querySelectorAll("[data-benchmark] progress")) {
      const pack = bar.parentElement.dataset.benchmark;
      bar.hidden = !(pack in shares || getting.has(pack));
      bar.previousElementSibling.ariaBusy = bar.hidden ? null : "true";
      if (pack in shares) bar.value = shares[pack];
    }
    hasOthers ||= Object.keys(shares).some((pack) => !getting.has(pack));
    isBusy = getting.size + Object.keys(shares).length > 0;
    if (isBusy) await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
  isPolling = false;
  if (hasOthers && currentTab() === "benchmarks") window.emoeval.reload();
}

async function getPacks(button) {
  const packs = button.dataset.get.split(" ");
  const opensAfter = "thenOpen" in button.dataset;
  button.ariaBusy = "true";
  packs.forEach((pack) => getting.add(pack));
  showProgress();
  const failures = new Map();
  for (const [place, pack] of packs.entries()) {
    if (opensAfter) button.textContent = `Adding ${place + 1} of ${packs.length}…`;
    const { ok, html } = await post("get", { pack });
    if (!ok) failures.set(pack, html);
    getting.delete(pack);
  }
  await window.emoeval.reload();
  for (const [pack, html] of failures) {
    document.querySelector(opensAfter ? ".catalogue .offer" : `[data-benchmark="${pack}"]`)?.insertAdjacentHTML("beforeend", html);
  }
  if (failures.size || currentTab() !== "benchmarks") return;
  if (opensAfter) return go(`?pack=${packs[0]}`);
  // The card has moved to the installed benchmarks, so show where it is now.
  const card = document.querySelector(`[data-benchmark="${packs[0]}"]`);
  card?.insertAdjacentHTML("beforeend", '<p class="added" role="status">Added. Click to open it.</p>');
  if (!getting.size) card?.querySelector("h3 a")?.focus();
}

onPress(document, (button) => {
  if (button.matches(".catalogue [data-get]")) getPacks(button);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-unfold]")) unfold(target.ariaExpanded !== "true");
});

// While a pack is being scored, the bar and the findings must not stay with the pack before it.
document.addEventListener("opening", () => {
  if (currentTab() !== "explore") return;
  markInBar(current().get("show"));
  findingsFor = "";
  document.querySelector(".page.findings")?.replaceChildren();
});

document.addEventListener("shown", ({ target }) => {
  if (!target.matches(".explore, .benchmarks")) return;
  markInBar(target.querySelector("[data-medium]")?.dataset.medium ?? currentTab());
  // A search narrows the list, so its box must be in sight.
  if (current().has("q")) unfold(true);
  if (currentTab() === "benchmarks") showProgress();
  else afterPaint(() => currentTab() === "explore" && showFindings());
});
