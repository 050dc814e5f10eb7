// Two items share most of their markup. Changing only what differs spares the browser styling,
// laying out and painting the rest.

// These hold more than their markup says: what was typed, how far they are scrolled or played.
const STATEFUL = ".scene, .reply, .turn, details, form, textarea, input, [data-asked]";
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

function attributeSteps(shown, fresh, steps) {
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) steps.push(() => shown.removeAttribute(name));
  }
  for (const name of fresh.getAttributeNames()) {
    const value = fresh.getAttribute(name);
    if (shown.getAttribute(name) !== value) steps.push(() => shown.setAttribute(name, value));
  }
}

function childSteps(shown, fresh, steps) {
  let [old, wanted] = [shown.firstChild, fresh.firstChild];
  for (; old && wanted; [old, wanted] = [old.nextSibling, wanted.nextSibling]) stepsBetween(old, wanted, steps);
  for (; old; old = old.nextSibling) steps.push(old.remove.bind(old));
  for (; wanted; wanted = wanted.nextSibling) steps.push(shown.append.bind(shown, wanted));
}

// A part that is held back out of sight costs nothing to lay out anew.
const isReplaced = (shown, fresh) => shown.matches(STATEFUL) || fresh.matches(STATEFUL) || fresh.style.contentVisibility;

function stepsBetween(shown, fresh, steps = []) {
  if (shown.nodeName !== fresh.nodeName) {
    steps.push(() => shown.replaceWith(fresh));
  } else if (shown.nodeType !== Node.ELEMENT_NODE) {
    const { data } = fresh;
    if (shown.data !== data) steps.push(() => (shown.data = data));
  } else if (!isReplaced(shown, fresh)) {
    attributeSteps(shown, fresh, steps);
    childSteps(shown, fresh, steps);
  } else if (shown.localName !== "details" || !shown.isEqualNode(fresh)) {
    steps.push(() => shown.replaceWith(fresh));
  }
  return steps;
}

let plans = new WeakMap();
const watcher = new MutationObserver(dropPlans);

function dropPlans() {
  plans = new WeakMap();
  watcher.disconnect();
}

/** Work out a morph ahead of time. The plan holds until anything in `shown` changes. */
export function planMorph(shown, fresh) {
  plans.set(fresh, stepsBetween(shown, fresh));
  watcher.observe(shown, EVERYTHING);
}

/** Make `shown` equal to `fresh`, whose parts it may take. */
export function morph(shown, fresh) {
  const planned = !watcher.takeRecords().length && plans.get(fresh);
  dropPlans();
  for (const step of planned || stepsBetween(shown, fresh)) step();
}
