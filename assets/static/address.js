// The address bar is the page's only state. Everything that changes the view goes through here.

const listeners = [];
let unwritten = null; // where `go` is going, while its listeners run

export const current = () => new URLSearchParams(unwritten ?? location.search);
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
  if (unwritten) unwritten = withSettings(query);
  else write("replaceState", withSettings(query));
}

/** Writing history keeps a core busy for 10 ms, so a page that is at hand is laid out first. */
export function go(query, { source = "", replace = false } = {}) {
  unwritten = withSettings(query);
  const shown = announce(source);
  const settled = unwritten;
  unwritten = null;
  // A listener that went elsewhere has written its own address.
  if (settled) write(replace ? "replaceState" : "pushState", settled);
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

addEventListener("popstate", () => announce());
