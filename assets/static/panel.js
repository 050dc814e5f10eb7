// A panel shows the server's page for the current address, with its neighbours fetched ahead.

import { current, currentTab, settle } from "./address.js";
import { forgetEdits } from "./controls.js";

const OFFLINE = '<p class="notice" role="alert">emoeval did not answer. Check that it is still running, then <a href="#" data-retry>try again</a>.</p>';
// No other control depends on these, and a late update could undo what the user did next.
const INDEPENDENT = ["runs", "sort", "q", "filter", "reader", "unreadable", "pass", "by", "model", "cluster", "x", "y"];

export const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act, 4));
export const pageUrl = (name, query) => new URL(`emoeval/page/${name}${query}`, document.baseURI);

let changes = null; // those to the workspace that are under way

const parse = (innerHTML) => Object.assign(document.createElement("div"), { innerHTML });

export async function fetchPage(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(url, body ? post : { headers: { "Emoeval-Polls": "1" } });
    const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
    return parse(isPage ? await response.text() : OFFLINE);
  } catch {
    return parse(OFFLINE);
  }
}

function canonical(query, ...without) {
  const parameters = new URLSearchParams(query);
  for (const key of [...parameters.keys()]) {
    if (key.startsWith("__") || without.includes(key)) parameters.delete(key);
  }
  parameters.sort();
  return `?${parameters}`;
}

/** The page for the current address, on its way before its panel exists. */
export function fetchEarly(name) {
  const query = canonical(current());
  return new Map([[query, fetchPage(pageUrl(name, query))]]);
}

/** Its root hears "shown" when a page has arrived, and "painted" when that or a late part has. */
export class Panel {
  isLoading = false; // the page in view is not yet the address's
  /** What the user has given for the current address, which is sent with the request for its page. */
  carried = () => undefined;
  #ahead; // each page, or the promise of it
  #latest = 0;
  #isOutdated = false;
  #controlsShow = null;

  constructor(element, name, updateControls, ahead = new Map()) {
    Object.assign(this, { name, updateControls });
    this.#ahead = ahead;
    this.root = element.appendChild(document.createElement("div"));
    this.root.className = `page ${name}`;
  }

  /** Forget what was fetched, because the workspace has changed. */
  forget() {
    this.#ahead.clear();
    this.#controlsShow = null;
    for (const part of this.root.querySelectorAll("[data-src]")) this.#fill(part);
  }

  /** Change the workspace. No page is fetched until then. `change` gives false if it changed nothing. */
  afterChange(change) {
    const made = Promise.resolve(changes).then(change).catch(reportError).then((hasChanged) => {
      this.#isOutdated ||= hasChanged !== false;
      if (changes !== made) return;
      changes = null;
      if (!this.#isOutdated) return;
      this.#isOutdated = false;
      this.forget();
      if (currentTab() === this.name) this.#tellControls("");
    });
    changes = made;
  }

  /** A page that has been fetched ahead is shown before this returns. */
  async show(source) {
    const request = ++this.#latest;
    this.isLoading = currentTab() === this.name;
    // A tab that is opened again would otherwise lay out its old page, just to replace it.
    if (!this.isLoading) return this.root.classList.add("stale");
    const slow = setTimeout(() => request === this.#latest && this.root.setAttribute("aria-busy", "true"), 150);
    while (changes) await changes;
    if (request !== this.#latest) return;
    const query = canonical(current());
    const body = this.carried();
    let page = !body && this.#ahead.get(query);
    if (page instanceof Promise) page = await page;
    if (!page || !page.querySelector("[data-address], [data-opening]")) page = await fetchPage(pageUrl(this.name, query), body);
    clearTimeout(slow);
    while (request === this.#latest && page.querySelector("[data-opening]")) {
      this.#showOpening(page.firstElementChild);
      page = await fetchPage(pageUrl(this.name, query));
    }
    if (request !== this.#latest) return;
    this.isLoading = false;
    this.root.removeAttribute("aria-busy");
    this.root.classList.remove("stale");
    this.#ahead.clear();

    const address = page.querySelector("[data-address]")?.dataset.address;
    if (address) settle(address);
    this.#swap(page);
    this.#tellControls(source);
    this.root.dispatchEvent(new Event("shown", { bubbles: true }));
    // After the paint, so that fetching the next item does not delay this one.
    afterPaint(() => request === this.#latest && this.#fetchAhead());
  }

  /** Only the progress changes, so that a clip plays on. */
  #showOpening(fresh) {
    const shown = this.root.querySelector("[data-opening]");
    if (shown?.dataset.opening === fresh.dataset.opening) shown.querySelector("[role=status]").replaceChildren(...fresh.querySelector("[role=status]").children);
    else this.root.replaceChildren(fresh);
    this.root.removeAttribute("aria-busy");
    this.root.classList.remove("stale");
  }

  /** A part with the same data-src as before stays, and keeps its scroll position. */
  #swap(page) {
    const [kept, fresh] = [this.root, page].map((each) => each.querySelector(":scope > [data-src]"));
    const same = kept && kept.dataset.src === fresh?.dataset.src;
    const focused = document.activeElement.getAttribute("rel");
    if (same) fresh.remove();
    else if (fresh) this.#fill(fresh);
    for (const child of [...this.root.children]) if (!same || child !== kept) child.remove();
    this.root.append(...page.children);
    if (focused) this.root.querySelector(`[rel="${focused}"]`)?.focus({ preventScroll: true });
    this.#painted();
  }

  async #fill(part) {
    part.replaceChildren(...(await fetchPage(new URL(part.dataset.src, document.baseURI))).children);
    this.#painted();
  }

  #painted() {
    this.root.dispatchEvent(new Event("painted", { bubbles: true }));
  }

  #tellControls(source) {
    const query = canonical(current(), "item");
    // The user may be typing a search while the answer is on its way.
    const sameSearch = new URLSearchParams(this.#controlsShow ?? "").get("q") === current().get("q");
    if (query !== this.#controlsShow && (this.#controlsShow === null || !INDEPENDENT.includes(source))) {
      const untouched = sameSearch ? [source, "q"] : [source];
      forgetEdits(this.name, untouched);
      this.updateControls({ query, untouched });
    }
    this.#controlsShow = query;
  }

  #fetchAhead() {
    for (const link of this.root.querySelectorAll("a[rel=next], a[rel=prev]")) {
      const query = canonical(link.getAttribute("href"));
      const fetched = fetchPage(pageUrl(this.name, query));
      this.#ahead.set(query, fetched);
      fetched.then((page) => this.#ahead.get(query) === fetched && this.#ahead.set(query, page));
    }
  }
}
