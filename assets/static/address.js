// The address bar is the page's only state. Everything that changes the view goes through here.

// The keys for tagging errors, and the only tabs that show them.
const CODING_KEYS = ["queue", "sample", "seed", "below", "annotator"];
const CODING_TABS = ["explore", "analyse"];
// The keys that only the queue of replies to mark has.
const MARKING_KEYS = ["after", "redo"];
// The keys that mean the same in every pack.
const OUTLIVE_PACK = ["tab", "blind", "look", "annotator"];

// The address's `tab` names a page, and each page shows in one place, which is one of Gradio's tabs.
// A place's own name is the page that it opens on.
const PAGES_OF_PLACE = {
  explore: ["explore", "benchmarks", "mark"],
  results: ["results", "leaderboard", "analyse", "profile", "judge"],
  play: ["play"],
  classroom: ["classroom"],
  work: ["work", "data"],
};
// The pages whose metric spans packs, and so is not the metric of the other pages.
const ACROSS_PACKS = ["results", "profile"];

const listeners = [];

export const current = () => new URLSearchParams(location.search);
export const currentTab = () => current().get("tab") || "explore";
export const currentPlace = () => Object.keys(PAGES_OF_PLACE).find((place) => PAGES_OF_PLACE[place].includes(currentTab()));
export const onChange = (listener) => listeners.push(listener);

/** The query, with Gradio's own settings from the present address, such as __theme. */
function withSettings(query) {
  const parts = [query.replace(/^\?/, "")];
  for (const [key, value] of current()) {
    if (key.startsWith("__") && !parts[0].includes(key)) parts.push(`${key}=${encodeURIComponent(value)}`);
  }
  return `?${parts.join("&")}`;
}

/** Tell every listener that the address has changed. */
export const announce = () => Promise.all(listeners.map((listener) => listener()));

/** Spell out what the server chose, so that the address restores exactly this view. */
export function settle(query) {
  const whole = withSettings(query);
  if (whole !== location.search) history.replaceState(null, "", location.pathname + whole);
}

export function go(query, { replace = false } = {}) {
  const whole = withSettings(query);
  // A link that is clicked twice while its page loads is one step of history.
  history[replace || whole === location.search ? "replaceState" : "pushState"](null, "", location.pathname + whole);
  return announce();
}

/** A key's values as an address holds them. An empty value means no runs or no models, and a missing key the usual ones. */
const spelt = (key, values) => (key === "runs" || (key === "model" && !values.length) ? [values.join(",")] : values);

/** Change one key, and drop what no longer makes sense with it, which includes the keys in `dropped`. */
export function set(key, value, dropped = []) {
  const values = spelt(key, [value].flat().filter(Boolean));
  if (JSON.stringify(values) === JSON.stringify(current().getAll(key))) return;
  const query = new URLSearchParams([...current()].filter(([name]) => key !== "pack" || OUTLIVE_PACK.includes(name)));
  if (key === "tab" && !CODING_TABS.includes(value)) CODING_KEYS.forEach((name) => query.delete(name));
  if (key === "tab") MARKING_KEYS.forEach((name) => query.delete(name));
  // Only Explore has a guess to hide the answer from.
  if (key === "tab" && value !== "explore") query.delete("blind");
  if (key === "tab" && ACROSS_PACKS.includes(currentTab()) !== ACROSS_PACKS.includes(value)) query.delete("metric");
  if (["sort", "q", "filter"].includes(key)) query.delete("item");
  for (const name of [key, ...dropped]) query.delete(name);
  for (const each of values) query.append(key, each);
  return go(`${query}`, { replace: key === "q" });
}

/**
 * Set the key that a page's own control names in `data-key`. A checkbox adds or removes its one value, and a
 * list with `data-adds` adds the chosen value. With `data-opens`, the control also turns to that page.
 */
export function setFrom(control) {
  const { key, drops = "", adds, opens } = control.dataset;
  let values = [control.value];
  if (control.type === "checkbox" || adds !== undefined) {
    const held = current().getAll(key).flatMap((value) => (key === "runs" ? value.split(",") : value));
    values = held.filter((value) => value !== control.value);
    if (control.checked !== false) values.push(control.value);
  }
  if (!opens) return set(key, values, drops.split(" "));
  const filters = current().getAll("filter").map((filter) => ["filter", filter]);
  return go(`${new URLSearchParams([["tab", opens], [key, control.value], ...filters])}`);
}

addEventListener("popstate", () => {
  dispatchEvent(new Event("returned")); // before announcing, which shows a page that was fetched ahead at once
  announce();
});
