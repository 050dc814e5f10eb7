// Play adds each guess to the round's address.

import { current, go } from "./address.js";
import { bringIntoView } from "./frame.js";

// Nobody reads an item this fast, so a sooner press, with no input touched, was meant for the item before.
const READING_MS = 600;
let askedAt = -Infinity;

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches(".guess")) return;
  askedAt = -Infinity;
  if (target.type === "range") target.nextElementSibling.value = target.value;
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".guess")) return;
  event.preventDefault();
  if (event.timeStamp - askedAt < READING_MS) return;
  form.inert = true;
  const ratings = [...form.querySelectorAll("[type=range]")].map((slider) => slider.value);
  const picks = [...form.querySelectorAll("fieldset")].map((part) => [...part.elements].findIndex((option) => option.checked));
  const query = new URLSearchParams(form.closest("[data-address]").dataset.address);
  query.set("said", [query.get("said"), [...ratings, ...picks].join("_")].filter(Boolean).join(","));
  await go(`${query}`);
  askedAt = performance.now();
  const round = document.querySelector(".round");
  round?.querySelector("[tabindex='-1']").focus({ preventScroll: true });
  if (round) bringIntoView(round);
});
