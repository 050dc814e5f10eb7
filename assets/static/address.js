// The address bar is the page's only state. Everything that changes the view goes through here.

const listeners = [];

export const current = () => new URLSearchParams(location.search);
export const currentTab = () => current().get("tab") || "explore";
export const onChange = (listener) => listeners.push(listener);

/** Gradio's own settings, such as __theme, outlive our links. */
function withSettings(query) {
  const parts = [query.replace(/^\?/, "")];
  for (const [key, value] of current()) {
    if (key.startsWith("__") && !parts[0].includes(key)) parts.push(`${key}=${encodeURIComponent(value)}`);
  }
  return `?${parts.join("&")}`;
}

export const announce = (source = "") => Promise.all(listeners.map((listener) => listener(source)));

/** Spell out what the server chose, so that the address restores exactly this view. */
export function settle(query) {
  const whole = withSettings(query);
  if (whole !== location.search) history.replaceState(null, "", location.pathname + whole);
}

export function go(query, { source = "", replace = false } = {}) {
  const whole = withSettings(query);
  // A link that is clicked twice while its page loads is one step of history.
  history[replace || whole === location.search ? "replaceState" : "pushState"](null, "", location.pathname + whole);
  return announce(source);
}

/** No runs, or no models, is written as an empty value. A link without the key means the usual ones. */
const spelt = (key, values) => (key === "runs" || (key === "model" && !values.length) ? [values.join(",")] : values);

/** Change one key, and drop what no longer makes sense with it. */
export function set(key, value, source = key) {
  const values = spelt(key, [value].flat().filter(Boolean));
  if (JSON.stringify(values) === JSON.stringify(current().getAll(key))) return;
  const outlivesPack = ([name]) => key !== "pack" || ["tab", "blind", "look", "annotator"].includes(name);
  const query = new URLSearchParams([...current()].filter(outlivesPack));
  if (key === "tab" && [currentTab(), value].includes("profile")) query.delete("metric");
  if (["sort", "q", "filter"].includes(key)) query.delete("item");
  query.delete(key);
  for (const each of values) query.append(key, each);
  return go(`${query}`, { source, replace: key === "q" });
}

addEventListener("popstate", () => {
  dispatchEvent(new Event("returned")); // first, since a page that was fetched ahead shows at once
  announce();
});
