// What Gradio's own controls get wrong, and the parts of the model form that need no server.

import { current, currentTab, set } from "./address.js";

const update = (properties) => ({ __type__: "update", ...properties });

// Gradio's dropdown gives Enter to the first partial match. In one of the class "typed", Enter
// keeps the text, unless the arrow keys have picked an option.
document.addEventListener("keydown", (event) => {
  const box = event.target;
  const dropdown = box.matches("[role=combobox]") && box.closest(".typed");
  if (!dropdown) return;
  const wasPicking = dropdown.classList.contains("picking");
  dropdown.classList.toggle("picking", ["ArrowDown", "ArrowUp"].includes(event.key));
  if (wasPicking) return;
  // The first match is already active, unseen, so the first step down only shows it.
  if (event.key === "ArrowDown" && box.hasAttribute("aria-activedescendant")) event.stopPropagation();
  if (event.key !== "Enter") return;
  event.stopPropagation();
  if (event.isComposing) return;
  box.blur(); // which takes the text as it is
  if (dropdown.matches(".several")) box.focus();
}, true);

document.addEventListener("focusout", ({ target }) => target.closest?.(".typed")?.classList.remove("picking"));

// A double click is one press. So is any press of a button that is still at work.
document.addEventListener("click", (event) => {
  const button = event.target.closest(".fields button:is(.md, .sm), .marking button");
  if (!button || (event.detail < 2 && !button.ariaBusy)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

let providerFromUrl = null;

/** The provider that a typed base URL belongs to. */
export function providerAt(provider, url, providers) {
  const offered = JSON.parse(providers);
  const typed = url.trim().replace(/\/+$/, "");
  const name = [provider, ...Object.keys(offered)].find((each) => offered[each]?.url === typed) ?? "own";
  if (!typed || name === provider || !offered[name]) return update({});
  return (providerFromUrl = name);
}

/** Updates for the base URL, the key, the models and the button that lists them. */
export function providerFields(provider, providers) {
  const chosen = provider !== providerFromUrl && JSON.parse(providers)[provider];
  providerFromUrl = null;
  if (!chosen) return Array(4).fill(update({}));
  const visible = provider !== "local";
  return [
    update({ value: chosen.url, visible }),
    update({ value: "", visible }), // a key typed for one provider must not travel to the next
    update({ value: chosen.models, choices: chosen.suggested.map((name) => [name, name]) }),
    update({ visible }),
  ];
}

/** Show what a job has added. If it was a judge, the page that started it turns to that judge. */
export function showOutcome(html) {
  const said = Object.assign(document.createElement("template"), { innerHTML: html });
  const { pack, judge } = said.content.firstElementChild?.dataset ?? {};
  if (judge && currentTab() === "judge" && current().get("pack") === pack) set("judge", judge, "");
  window.emoeval.reload();
}
