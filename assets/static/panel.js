// A panel shows the server's page for the current address, if that page belongs to the panel's place,
// with its neighbours fetched ahead.

import { current, currentPlace, currentTab, settle } from "./address.js";
import { Controls } from "./controls.js";
import { parse } from "./elements.js";
import { isPage, routeUrl } from "./server.js";

const OFFLINE = '<p class="notice" role="alert">emoeval did not answer. Check that it is still running, then <a href="#" data-retry>try again</a>.</p>';

export const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act, 4));
export const pageUrl = (name, query) => routeUrl(`page/${name}${query}`);

let changes = null; // a promise of the changes to the workspace that are under way, if any are

/** The server's answer, parsed into an element. With a `body` the request is a POST. */
export async function fetchPage(url, body, withControls = false) {
  const headers = { "Emoeval-Polls": "1" };
  if (withControls) headers["Emoeval-Controls"] = "1";
  const post = { method: "POST", headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(url, body ? post : { headers });
    return parse(isPage(response) ? await response.text() : OFFLINE);
  } catch {
    return parse(OFFLINE);
  }
}

/** A query in one spelling: sorted, and without Gradio's settings or the keys in `without`. */
function canonical(query, ...without) {
  const parameters = new URLSearchParams(query);
  for (const key of [...parameters.keys()]) {
    if (key.startsWith("__") || without.includes(key)) parameters.delete(key);
  }
  parameters.sort();
  return `?${parameters}`;
}

const addressForControls = () => canonical(current(), "item");

/** A selector that finds a step link or a page's own control again, after its page is redrawn. */
function selectorFor(element) {
  if (element.matches("[rel=next], [rel=prev]")) return `[rel="${element.getAttribute("rel")}"]`;
  if (!element.matches(":is(select, input)[data-key]")) return "";
  const value = element.matches("[type=radio], [type=checkbox]") ? `[value="${CSS.escape(element.value)}"]` : "";
  return `${element.localName}[data-key="${element.dataset.key}"]${value}`;
}

/** Focus an element, and unfold whatever it lies in. */
function refocus(element) {
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  element?.focus({ preventScroll: true });
}

/** Start to fetch the page for the current address, before its panel exists. */
export function fetchEarly(name) {
  const query = canonical(current());
  return new Map([[query, fetchPage(pageUrl(name, query), undefined, true)]]);
}

/** A panel's root gets the event "shown" when a page has arrived, and "painted" when the page or a late part of it has. */
export class Panel {
  isLoading = false; // the page in view is not yet the address's
  /** What the user has given for the current address, which is sent with the request for its page. */
  carried = () => undefined;
  #ahead; // the pages that are fetched ahead, or promises of them, by query
  #latest = 0; // the number of the latest call of `show`, which alone may draw
  #isOutdated = false; // the workspace has changed since the page was fetched

  constructor(element, name, ahead = new Map()) {
    this.name = name;
    this.controls = new Controls(element.querySelector(".controls"));
    this.#ahead = ahead;
    this.root = element.appendChild(document.createElement("div"));
    this.root.className = `page ${name}`;
  }

  /** Forget what was fetched, because the workspace has changed. */
  forget() {
    this.#ahead.clear();
    this.controls.address = null;
    for (const part of this.root.querySelectorAll("[data-src]")) this.#fill(part);
  }

  /** Run `change`, which alters the workspace or returns false. No page is fetched until it has ended. */
  afterChange(change) {
    const made = Promise.resolve(changes).then(change).catch(reportError).then((hasChanged) => {
      this.#isOutdated ||= hasChanged !== false;
      if (changes !== made) return;
      changes = null;
      if (!this.#isOutdated) return;
      this.#isOutdated = false;
      this.forget();
      if (currentPlace() === this.name) this.#refreshControls();
    });
    changes = made;
  }

  /** Show the page for the current address. A page that has been fetched ahead is shown without waiting. */
  async show() {
    const request = ++this.#latest;
    this.isLoading = currentPlace() === this.name;
    // A tab that is opened again would otherwise lay out its old page, just to replace it.
    if (!this.isLoading) return this.root.classList.add("stale");
    this.controls.showSearch();
    const slow = setTimeout(() => request === this.#latest && this.root.setAttribute("aria-busy", "true"), 150);
    while (changes) await changes;
    if (request !== this.#latest) return;
    const query = canonical(current());
    const body = this.carried();
    // A step to another item leaves the controls as they are, so its page comes without them.
    const withControls = this.controls.address !== addressForControls();
    let page = !body && this.#ahead.get(query);
    if (page instanceof Promise) page = await page;
    if (!page || !page.querySelector("[data-address], [data-opening]")) page = await fetchPage(pageUrl(currentTab(), query), body, withControls);
    clearTimeout(slow);
    while (request === this.#latest && page.querySelector("[data-opening]")) {
      this.#showOpening(page.firstElementChild);
      page = await fetchPage(pageUrl(currentTab(), query), undefined, withControls);
    }
    if (request !== this.#latest) return;
    this.isLoading = false;
    this.root.removeAttribute("aria-busy");
    this.root.className = `page ${currentTab()}`;
    this.#ahead.clear();

    const address = page.querySelector("[data-address]")?.dataset.address;
    if (address) settle(address);
    this.controls.showSearch();
    this.controls.takeFrom(page, addressForControls());
    this.#swap(page);
    this.root.dispatchEvent(new Event("shown", { bubbles: true }));
    // After the paint, so that fetching the next item does not delay this one.
    afterPaint(() => request === this.#latest && this.#fetchAhead());
  }

  /** Show that a pack is being scored. If that is already shown, only the progress changes, so that a clip plays on. */
  #showOpening(fresh) {
    const shown = this.root.querySelector("[data-opening]");
    if (shown?.dataset.opening === fresh.dataset.opening) shown.querySelector("[role=status]").replaceChildren(...fresh.querySelector("[role=status]").children);
    else this.root.replaceChildren(fresh);
    this.root.removeAttribute("aria-busy");
    this.root.classList.remove("stale");
    this.root.dispatchEvent(new Event("opening", { bubbles: true }));
  }

  /** Put a page in the panel. A part with the same data-src as before stays, and keeps its scroll position. */
  #swap(page) {
    const [kept, fresh] = [this.root, page].map((each) => each.querySelector(":scope > [data-src]"));
    const same = kept && kept.dataset.src === fresh?.dataset.src;
    const focused = this.root.contains(document.activeElement) && selectorFor(document.activeElement);
    if (same) fresh.remove();
    else if (fresh) this.#fill(fresh);
    for (const child of [...this.root.children]) if (!same || child !== kept) child.remove();
    this.root.append(...page.children);
    if (focused) refocus(this.root.querySelector(focused));
    this.#painted();
  }

  /** Fetch the content of a part that comes after its page, such as the list of items. */
  async #fill(part) {
    part.replaceChildren(...(await fetchPage(new URL(part.dataset.src, document.baseURI))).children);
    this.#painted();
  }

  #painted() {
    this.root.dispatchEvent(new Event("painted", { bubbles: true }));
  }

  /** A saved star or tag may add a filter to pick. The page itself stays, since the user may be typing in it. */
  async #refreshControls() {
    const request = this.#latest;
    const page = await fetchPage(pageUrl(currentTab(), canonical(current())), undefined, true);
    if (request === this.#latest && !this.isLoading) this.controls.takeFrom(page, addressForControls());
  }

  #fetchAhead() {
    for (const link of this.root.querySelectorAll("a[rel=next], a[rel=prev]")) {
      const query = canonical(link.getAttribute("href"));
      const fetched = fetchPage(pageUrl(currentTab(), query));
      this.#ahead.set(query, fetched);
      fetched.then((page) => this.#ahead.get(query) === fetched && this.#ahead.set(query, page));
    }
  }
}
