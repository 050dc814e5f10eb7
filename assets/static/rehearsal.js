// Styling and laying out a page is most of the cost of showing it. A page that was fetched ahead is
// laid out once beforehand, which fills the browser's caches and tells where each part will fall.

const PARTS = ".item > *, .card, .card > div > *, .dialogue li";
const rehearsed = new WeakMap();

/** The page is taken out again within the task, so nothing can see it or find it. */
export function rehearse(page, root) {
  const width = root.clientWidth;
  page.className = root.className;
  page.style.cssText = `position: absolute; width: ${width}px`;
  root.before(page);
  const origin = page.getBoundingClientRect().top;
  const parts = [...page.querySelectorAll(PARTS)].map((part) => {
    const { top, bottom, height } = part.getBoundingClientRect();
    const isScrolledAway = bottom < part.closest(".dialogue")?.getBoundingClientRect().top;
    return { part, top: isScrolledAway ? Infinity : top - origin, height };
  });
  page.remove();
  rehearsed.set(page, { width, parts });
}

/** Hold back what will fall out of sight, at its true height. Returns what lets it show. */
export function deferOutOfSight(page, root) {
  const { width, parts } = rehearsed.get(page) ?? {};
  if (!parts || width !== root.clientWidth) return () => {};
  const fold = innerHeight - root.getBoundingClientRect().top;
  const below = parts.filter(({ top }) => top >= fold);
  for (const { part, height } of below) Object.assign(part.style, { contentVisibility: "hidden", height: `${height}px` });
  return () => below.forEach(({ part }) => Object.assign(part.style, { contentVisibility: "", height: "" }));
}
