// A click often replaces what was clicked. The second half of a double click must not fall on
// whatever has taken its place, such as the next item's button. The step arrows are meant for it.

let firstTarget = null;

function ignoreSecondHalf(event) {
  if (event.detail < 2 || firstTarget?.isConnected !== false || !event.target.closest(".page")) return;
  if (event.target.closest("a[rel=next], a[rel=prev]")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("mousedown", ({ detail, target }) => detail === 1 && (firstTarget = target), true);
for (const type of ["mousedown", "click"]) addEventListener(type, ignoreSecondHalf, true);
