// Some of Gradio's controls report an edit only as `change`, which they also send when the server
// sets them. A change counts as an edit if the user has worked the control since it was last set.

const worked = new Set();

function noteUse({ type, key, target }) {
  if (type !== "keydown" || ["Backspace", "Enter"].includes(key)) worked.add(target.closest(".block")?.id);
}

for (const type of ["mousedown", "click", "keydown", "input"]) document.addEventListener(type, noteUse, true);

export const isEdited = (id) => worked.has(id);

/** The server is about to set a panel's controls, all but those whose keys are `untouched`. */
export function forgetEdits(panelName, untouched) {
  for (const id of worked) {
    if (!untouched.some((key) => id === `${panelName}-${key}`)) worked.delete(id);
  }
}
