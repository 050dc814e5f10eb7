// Sound plays over its waveform, and a clip that cannot load says so.

import { currentTab, onChange } from "./address.js";

function follow(audio) {
  const share = audio.duration ? audio.currentTime / audio.duration : 0;
  audio.parentElement.style.setProperty("--heard", `${100 * share}%`);
  if (!audio.paused) requestAnimationFrame(() => follow(audio));
}

function reportFailure(clip) {
  clip.closest(".clip").querySelector(".notice").hidden = false;
}

// Media events do not bubble, so they are caught on the way down.
for (const type of ["play", "seeked"]) {
  document.addEventListener(type, ({ target }) => target.matches(".clip audio") && follow(target), true);
}
document.addEventListener("error", ({ target }) => target.matches(".clip > *") && reportFailure(target), true);

let lastTab = currentTab();

// A tab that is left stays in the document, where its clip would play on. A live camera is left alone.
onChange(() => {
  if (currentTab() === lastTab) return;
  lastTab = currentTab();
  for (const clip of document.querySelectorAll("audio, video")) if (!clip.srcObject) clip.pause();
});

// A clip that was fetched ahead may have failed before it was on the page.
document.addEventListener("painted", ({ target }) => {
  const clip = target.querySelector(".clip > [src]");
  if (clip?.error || (clip?.complete && !clip.naturalWidth)) reportFailure(clip);
});

document.addEventListener("click", (event) => {
  const waveform = event.target.closest(".waveform");
  const audio = waveform?.parentElement.querySelector("audio");
  if (!audio?.duration) return;
  const { left, width } = waveform.getBoundingClientRect();
  audio.currentTime = (audio.duration * (event.clientX - left)) / width;
  audio.play();
});
