// The address bar is the page's only state. Everything that changes the view goes through here.

const listeners = [];
// Writing history keeps a core busy for 10 ms or more, so a page that is at hand goes first.
let unwritten = null;

export const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act, 4));
export const current = () => new URLSearchParams(unwritten?.query ?? location.search);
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

function write(method, query) {
  if (method === "pushState" || query !== location.search) history[method](null, "", location.pathname + query);
}

export const announce = (source = "") => Promise.all(listeners.map((listener) => listener(source)));

/** Spell out what the server chose, so that the address restores exactly this view. */
export function settle(query) {
  if (unwritten) Object.assign(unwritten, { query: withSettings(query), isShown: true });
  else write("replaceState", withSettings(query));
}

/** Bring the address bar up to date now. */
export function catchUp() {
  const { method, query } = unwritten ?? {};
  unwritten = null;
  if (method) write(method, query);
}

export function go(query, { source = "", replace = false } = {}) {
  catchUp();
  unwritten = { method: replace ? "replaceState" : "pushState", query: withSettings(query) };
  // Back returns to the scroll position that history saw, and a new page may move it.
  if (scrollY && !replace) catchUp();
  const shown = announce(source);
  // Scripts step with the arrow keys, and expect the address to have changed with the item.
  if (unwritten?.isShown && !replace) afterPaint(catchUp);
  else catchUp();
  return shown;
}

/** Change one key, and drop what no longer makes sense with it. */
export function set(key, value, source = key) {
  const values = key === "runs" ? [value.join(",")] : [value].flat().filter(Boolean);
  if (`${values}` === `${current().getAll(key)}`) return;
  const outlivesPack = ([name]) => key !== "pack" || ["tab", "blind", "look"].includes(name);
  const query = new URLSearchParams([...current()].filter(outlivesPack));
  if (["sort", "q", "filter"].includes(key)) query.delete("item");
  query.delete(key);
  for (const each of values) query.append(key, each);
  return go(`${query}`, { source, replace: key === "q" });
}

addEventListener("popstate", () => {
  unwritten = null;
  announce();
});
