// Conveniences only: every page works without them.

for (const all of document.querySelectorAll("[data-all]")) {
  all.hidden = false;
  all.addEventListener("change", ({ target }) => {
    for (const box of target.form.querySelectorAll("[name=case]")) box.checked = target.checked;
  });
}

// A page that waits for something loads itself again, but never while that would lose what the person is doing.
// data-pending marks work that is under way, and data-waits gives the seconds until the next step.
const marks = document.querySelectorAll("[data-pending], [data-waits]");
const waits = [...marks].map((mark) => Number(mark.dataset.waits ?? 0));
if (waits.length) {
  let touchedAt = 0;
  for (const sign of ["keydown", "pointerdown"]) addEventListener(sign, () => (touchedAt = Date.now()));
  const isEdited = (field) => field.value !== field.defaultValue && field.type !== "checkbox";
  const isBusy = () =>
    document.hidden ||
    Date.now() - touchedAt < 2000 ||
    !getSelection().isCollapsed ||
    document.querySelector("[name=case]:checked, details[open]") ||
    [...document.querySelectorAll("input, textarea")].some(isEdited);
  const reload = () => (isBusy() ? setTimeout(reload, 1000) : location.reload());
  // A refusal is shown only once, so it stays long enough to be read.
  const least = document.querySelector(".notice.bad[role=status]") ? 20 : 2;
  setTimeout(reload, 1000 * Math.max(least, Math.min(60, ...waits)));
}
