// A panel shows the server's page for the current address, with its neighbours fetched ahead.

import { afterPaint, current, currentTab, settle } from "./address.js";
import { morph, planMorph } from "./morph.js";
import { deferOutOfSight, rehearse } from "./rehearsal.js";

const OFFLINE = '<p class="notice" role="alert">emoeval did not answer. Check that it is still running, then <a href="#" data-retry>try again</a>.</p>';
// No other control depends on these, and a late update could undo what the user did next.
const INDEPENDENT = ["runs", "sort", "q", "filter", "reader", "unreadable", "pass", "by", "model"];

export const pageUrl = (name, query) => new URL(`emoeval/page/${name}${query}`, document.baseURI);

const sources = new WeakMap();

function parse(html) {
  const page = Object.assign(document.createElement("div"), { innerHTML: html });
  sources.set(page, html);
  return page;
}

export async function fetchPage(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(url, body && post);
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

const itemOf = (page) => page.querySelector(":scope > [data-item-id]");

const place = () => ["pack", "item", "blind"].map((key) => current().get(key)).join();

/** The page for the current address, on its way before its panel exists. */
export function fetchEarly(name) {
  const query = canonical(current());
  return new Map([[query, fetchPage(pageUrl(name, query))]]);
}

export class Panel {
  #ahead; // each page, or the promise of it
  #visited = new Map(); // the HTML of the page in view, and of the one before it
  #latest = 0;
  #carried = {};
  #changes = null;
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
    this.#visited.clear();
    this.#controlsShow = null;
    for (const part of this.root.querySelectorAll("[data-src]")) this.#fill(part);
  }

  /** Change the workspace. No page is fetched until every change so far is made. */
  afterChange(change) {
    const made = Promise.resolve(this.#changes).then(change).then(() => {
      if (this.#changes !== made) return;
      this.#changes = null;
      this.forget();
      this.#tellControls("");
    });
    this.#changes = made;
  }

  /** Send the user's own reply with every page for this item, so that it outlives a redraw. */
  carry(body) {
    this.#carried = { body, place: place() };
    return body;
  }

  /** A page that has been fetched ahead is shown before this returns. */
  async show(source) {
    const request = ++this.#latest;
    // A tab that is opened again would otherwise lay out its old page, just to replace it.
    if (currentTab() !== this.name) return this.root.classList.add("stale");
    while (this.#changes) await this.#changes;
    const query = canonical(current());
    if (this.#carried.place !== place()) this.#carried = {};
    const { body } = this.#carried;
    const slow = setTimeout(() => this.root.setAttribute("aria-busy", "true"), 150);
    let page = !body && this.#ahead.get(query);
    if (page instanceof Promise) page = await page;
    if (!page || !page.querySelector("[data-address]")) page = await fetchPage(pageUrl(this.name, query), body);
    clearTimeout(slow);
    if (request !== this.#latest) return;
    this.root.removeAttribute("aria-busy");
    this.root.classList.remove("stale");
    this.#ahead.clear();

    const address = page.querySelector("[data-address]")?.dataset.address;
    if (address) settle(address);
    this.#visited = new Map([...this.#visited].slice(-1));
    if (address && !body) this.#visited.set(canonical(address), sources.get(page));
    this.#swap(page);
    this.#tellControls(source);
    // After the paint, so that fetching the next item does not delay this one.
    afterPaint(() => request === this.#latest && this.#fetchAhead(request));
  }

  /** A part with the same data-src as before stays, and keeps its scroll position. */
  #swap(page) {
    const [kept, fresh] = [this.root, page].map((each) => each.querySelector(":scope > [data-src]"));
    const same = kept && kept.dataset.src === fresh?.dataset.src;
    const focused = document.activeElement.getAttribute("rel");
    const reveal = deferOutOfSight(page, this.root);
    if (same) fresh.remove();
    else if (fresh) this.#fill(fresh);
    const [item, next] = [this.root, page].map(itemOf);
    const staying = same ? [kept, next && item] : [];
    for (const child of [...this.root.children]) if (!staying.includes(child)) child.remove();
    if (same && item && next) morph(item, next);
    else this.root.append(...page.children);
    if (focused) this.root.querySelector(`[rel="${focused}"]`)?.focus({ preventScroll: true });
    this.#painted();
    afterPaint(() => {
      reveal();
      this.root.dispatchEvent(new Event("settled", { bubbles: true }));
    });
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
    if (query !== this.#controlsShow && !INDEPENDENT.includes(source)) {
      this.updateControls({ query, untouched: sameSearch ? [source, "q"] : [source] });
    }
    this.#controlsShow = query;
  }

  #fetchAhead(request) {
    for (const link of this.root.querySelectorAll("a[rel=next], a[rel=prev]")) {
      const query = canonical(link.getAttribute("href"));
      if (this.#visited.has(query)) {
        this.#ahead.set(query, parse(this.#visited.get(query)));
        continue;
      }
      const fetched = fetchPage(pageUrl(this.name, query));
      this.#ahead.set(query, fetched);
      fetched.then((page) => {
        if (this.#ahead.get(query) === fetched) this.#ahead.set(query, page);
        // Someone who is already waiting for the page gains nothing from a rehearsal.
        afterPaint(() => request === this.#latest && this.#prepare(page));
      });
    }
  }

  #prepare(page) {
    const [item, next] = [this.root, page].map(itemOf);
    if (!item || !next) return;
    rehearse(page, this.root);
    // Only for the plan's sake: the user may scroll before the step, which then holds back its own.
    const reveal = deferOutOfSight(page, this.root);
    planMorph(item, next);
    reveal();
  }
}
