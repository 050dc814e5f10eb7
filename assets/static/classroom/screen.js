// The teacher's screen: the counts as they rise, and the buttons and keys that move the room.

import { forget, remember, savedRooms } from "./memory.js";
import { ask, code, follow, main, pause, show, shownStep, trouble } from "./room.js";

const COUNT_EVERY_MS = 600;
const SETTLE_MS = 600; // longer than a double click or a clicker's bounce, shorter than reading a screen
const ZOOMS = [1, 0.92, 0.84, 0.76, 0.68, 0.6];
const KEY_STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }; // a presenter's clicker sends these
const headers = { "X-Room-Token": savedRooms()[code]?.token ?? "" };
const earlierPicker = () => main.querySelector("[name=earlier]");
let earlier = ""; // the place of the reveal to look back at, or none for the room as it is
let locks = 0;

/** Keep the buttons off until `work` is done and its result has been seen. The clicker presses them too. */
async function locked(work) {
  const count = (change) => {
    locks += change;
    for (const button of main.querySelectorAll("[data-act]")) button.disabled = locks > 0;
  };
  count(1);
  await work;
  await pause(SETTLE_MS);
  count(-1);
}

async function draw(place = "") {
  earlier = place;
  const query = new URLSearchParams({ browsed: document.baseURI, address: savedRooms()[code]?.address ?? "", ...(place && { earlier }) });
  const html = await ask(`/screen?${query}`, { headers, read: "text", seconds: 30 });
  if (place !== earlier) return;
  const isFirst = shownStep() < 0;
  const wasPicking = document.activeElement === earlierPicker();
  show(html);
  fit();
  if (wasPicking) earlierPicker()?.focus();
  if (!isFirst) locked();
}

/** Nobody can scroll a projector from their seat, so what is too tall is made smaller. */
function fit() {
  for (const section of main.querySelectorAll(".stage > section")) {
    for (const zoom of ZOOMS) {
      section.style.zoom = zoom;
      if (section.scrollHeight <= section.clientHeight + 1) break;
    }
  }
}

async function count() {
  await pause(COUNT_EVERY_MS);
  const pulse = await ask("/pulse");
  if (pulse.step === shownStep()) {
    for (const shown of main.querySelectorAll("[data-count]")) {
      if (shown.textContent !== `${pulse[shown.dataset.count]}`) shown.textContent = pulse[shown.dataset.count];
    }
    Object.assign(main.querySelector("progress") ?? {}, { max: pulse.students || 1, value: pulse.votes });
  }
  return pulse;
}

async function move(finish) {
  const step = shownStep();
  // A reveal closes the vote for good.
  const isEarly = main.querySelector(".voting") && !(await ask("/pulse")).votes;
  if (isEarly && !confirm("Nobody has answered yet. Reveal anyway?")) return;
  await ask("/advance", { headers, body: { step, finish } });
  if (shownStep() === step) await draw();
}

const ACTS = {
  advance: () => move(false),
  resume: () => draw(),
  finish: () => confirm("Skip the remaining items, and show the result?") && move(true),
  async save({ value: kind }) {
    const href = URL.createObjectURL(await ask(`/export/scores.${kind}`, { headers, read: "blob" }));
    Object.assign(document.createElement("a"), { href, download: `class-${code}.${kind}` }).click();
  },
  async keep(button) {
    const { link } = await ask("/keep", { headers, method: "POST" });
    button.replaceWith(Object.assign(document.createElement("a"), { href: link, textContent: "Kept. Open the run" }));
  },
  async remove() {
    if (!confirm("Delete this room and all its votes?")) return;
    await ask("", { headers, method: "DELETE" });
    forget(code);
    location.assign("./?tab=classroom");
  },
};

function attempt(act) {
  const failed = (error) => {
    earlierPicker()?.form.reset();
    trouble(error.final ? error.message : `${error.message} Try that again.`);
  };
  locked(Promise.resolve(act()).then(() => trouble(""), failed));
}

main.addEventListener("click", ({ target }) => {
  if (target.dataset.act) attempt(() => ACTS[target.dataset.act](target));
});

main.addEventListener("change", ({ target }) => {
  if (target.name === "address") remember(code, { address: target.value });
  attempt(() => draw(earlierPicker()?.value));
});

// The keys go through the earlier reveals, and from the last of them to the room's next step.
document.addEventListener("keydown", (event) => {
  const by = KEY_STEPS[event.key];
  if (!by || event.repeat || event.altKey || event.metaKey || event.target.matches("[name=address]")) return;
  event.preventDefault();
  const picker = earlierPicker();
  const option = picker?.options[picker.selectedIndex + by];
  if (option) {
    option.selected = true;
    attempt(() => draw(option.value));
  } else if (by > 0) main.querySelector("[data-act=advance]")?.click();
});

// A player's own buttons keep every key to themselves, which would leave the clicker dead.
for (const type of ["play", "pause"]) {
  main.addEventListener(type, ({ target }) => target === document.activeElement && target.focus(), true);
}

addEventListener("resize", fit);
follow(draw, count);

// A Space's frame may be far taller than the screen, and is scrolled to wherever the last page was.
if (parent !== window) {
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position: fixed; inset: 0; pointer-events: none";
  document.documentElement.scrollIntoView();
  const threshold = Array.from({ length: 101 }, (_, step) => step / 100);
  const fit = ([{ intersectionRect }]) => document.documentElement.style.setProperty("--height", `${Math.max(intersectionRect.height, 420)}px`);
  new IntersectionObserver(fit, { threshold }).observe(probe);
}
