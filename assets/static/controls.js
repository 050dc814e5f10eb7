// The bar of controls above a panel. It lies outside the page, so a step to another item leaves it alone.

import { current } from "./address.js";

export class Controls {
  /** The address that the controls show, without its item; or null if they may be out of date. */
  address = null;
  #bar;

  /** `bar` is null for a panel whose pages have no such controls. */
  constructor(bar) {
    this.#bar = bar;
    bar?.addEventListener("change", ({ target }) => {
      // The mark makes the control differ from any that the server sends, so that `takeFrom` replaces it.
      target.toggleAttribute("data-edited", true);
      this.address = null;
    });
  }

  /** Make the search box agree with the address. While the user types, the two agree already. */
  showSearch() {
    const [box, words] = [this.#bar?.querySelector("[type=search]"), current().get("q") ?? ""];
    if (box && box.value !== words) box.value = words;
  }

  /** Move a page's controls, if it has any, into the bar. An unchanged control stays, since the user may have it open. */
  takeFrom(page, address) {
    const fresh = page.querySelector(":scope > [data-controls]");
    if (!fresh) return;
    fresh.remove();
    this.address = address;
    const shown = this.#bar.querySelector("[data-controls]");
    for (const [place, control] of [...fresh.children].entries()) {
      const old = shown.children[place];
      if (old?.isEqualNode(control)) continue;
      const hadFocus = old?.contains(document.activeElement);
      if (old) old.replaceWith(control);
      else shown.append(control);
      if (hadFocus) (control.querySelector("select, input") ?? control).focus({ preventScroll: true });
    }
  }
}
