// Conveniences only: every page works without them.

const format = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" };
for (const time of document.querySelectorAll("time[data-local]")) {
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, format);
}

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
