// The entry point: panels, tabs and links.

import { announce, currentPlace, currentTab, go, onChange, set, setFrom } from "./address.js";
import { watchAttempts } from "./attempt.js";
import "./benchmarks.js";
import "./charts.js";
import "./double_clicks.js";
import { step } from "./items.js";
import "./job_form.js";
import { watchMarks } from "./marks.js";
import { watchNotes } from "./notes.js";
import { fetchEarly, Panel } from "./panel.js";
import "./play.js";
import "./player.js";
import { afterKeys, holdKeysFor, stepInTurn } from "./typeahead.js";

const TAB = "#tabs > .tab-wrapper [role=tab]";
const panels = new Map();
// The server reads the pack while Gradio is still loading its components.
const early = currentTab() === "explore" ? { explore: fetchEarly("explore") } : {};

/** Gradio draws its tabs in its own time, so try each frame until the address's tab is open. */
function showTab() {
  if (!currentPlace()) return set("tab", "explore");
  document.body.dataset.page = currentTab();
  const button = document.querySelector(`${TAB}[data-tab-id="${currentPlace()}"]`);
  if (button?.getAttribute("aria-selected") === "true") return;
  button?.click();
  requestAnimationFrame(showTab);
}

// On a slow connection, the user may have picked a tab before this script arrived.
const picked = document.querySelector(`${TAB}[aria-selected=true]:not(:first-of-type)`);
if (picked) set("tab", picked.dataset.tabId);

/** Gradio calls this when it has drawn a tab's panel. */
export function mount(element, _fireEvent, name) {
  const panel = new Panel(element, name, early[name]);
  panels.set(name, panel);
  if (name === "explore") for (const watch of [holdKeysFor, watchAttempts, watchNotes, watchMarks]) watch(panel);
  showTab();
  panel.show();
}

onChange(() => {
  showTab();
  return Promise.all([...panels.values()].map((panel) => panel.show()));
});

// A click on a tab goes through the address, and not to Gradio, so that keys still waiting for Explore's item act first.
function openTab(event) {
  if (!event.isTrusted || !event.target.matches(TAB)) return;
  event.stopImmediatePropagation();
  afterKeys(() => set("tab", event.target.dataset.tabId));
}

document.addEventListener("click", openTab, true);

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
  if ("retry" in event.target.dataset) {
    event.preventDefault();
    window.emoeval.reload();
  }
  const link = event.target.closest('.page a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [href, rel] = [link.getAttribute("href"), link.getAttribute("rel")];
  if (link.matches(".explore .step")) stepInTurn(() => step(rel));
  else afterKeys(() => go(href));
});

// A closed menu reports a change for each letter or arrow key, while the user is still looking for
// an option. Such a choice waits until Enter is pressed, or the menu is left.
let isInKeyPress = false;
let undecidedMenu = null;

function decide() {
  const menu = undecidedMenu;
  undecidedMenu = null;
  afterKeys(() => setFrom(menu));
}

for (const type of ["keydown", "keypress"]) {
  document.addEventListener(type, (event) => {
    if (!event.target.matches("select[data-key]")) return;
    if (event.key === "Enter" && event.target === undecidedMenu) {
      event.preventDefault();
      decide();
    }
    isInKeyPress = event.key !== "Enter";
    setTimeout(() => (isInKeyPress = false));
  });
}

document.addEventListener("focusout", ({ target }) => target === undecidedMenu && decide());

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".page :is(select, input)[data-key]")) return;
  undecidedMenu = isInKeyPress ? target : null;
  if (!undecidedMenu) afterKeys(() => setFrom(target));
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".controls [type=search]")) window.emoeval.set("q", target.value);
});

window.emoeval = {
  set: (...given) => afterKeys(() => set(...given)),
  /** Draw the page afresh, after a change to the workspace. With a `pack`, open that pack. */
  reload(pack) {
    for (const panel of panels.values()) panel.forget();
    return (pack && set("pack", pack)) || announce();
  },
};
