// Conveniences only: every page works without them.

for (const all of document.querySelectorAll("[data-all]")) {
  all.hidden = false;
  all.addEventListener("change", ({ target }) => {
    for (const box of target.form.querySelectorAll("[name=case]")) box.checked = target.checked;
  });
}

// Show what became of a choice, unless the person has moved on to something else here.
if (document.querySelector("[data-pending]")) {
  const timer = setTimeout(() => location.reload(), 2000);
  for (const sign of ["keydown", "pointerdown"]) addEventListener(sign, () => clearTimeout(timer));
}
