// Two items share most of their markup. Changing only what differs spares the browser styling,
// laying out and painting the rest.

// These hold more than their markup says: what was typed, how far they are scrolled or played.
const STATEFUL = ".scene, .reply, .turn, details, form, textarea, input, [data-asked]";

function morphAttributes(shown, fresh) {
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

function morphChildren(shown, fresh) {
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  old.forEach((child, place) => (wanted[place] ? morph(child, wanted[place]) : child.remove()));
  shown.append(...wanted.slice(old.length));
}

/** Make `shown` equal to `fresh`, whose parts it may take. */
export function morph(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName) {
    shown.replaceWith(fresh);
  } else if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
  } else if (!shown.matches(STATEFUL) && !fresh.matches(STATEFUL)) {
    morphAttributes(shown, fresh);
    morphChildren(shown, fresh);
  } else if (shown.localName !== "details" || !shown.isEqualNode(fresh)) {
    shown.replaceWith(fresh);
  }
}
