// The box lies inside WooCommerce's order form, so it posts by itself: submitting that form would save the order.
(() => {
  const holder = document.querySelector("#woo-sidecar [data-url]");
  const box = () => holder.querySelector(".woo-sidecar-box");
  if (!holder || !box()) return;
  const loadedAs = box().dataset.status;
  const drafts = new Map(); // each case's own note field, which keeps its text and caret when the box is redrawn
  let edited = false, latest = 0, timer;

  holder.addEventListener("focusin", ({ target }) => {
    if (target.matches("textarea")) drafts.set(target.closest("[data-case]").dataset.case, target);
  });

  // WooCommerce's selects announce a change only through jQuery.
  jQuery(holder.closest("form")).on("input change", (event) => {
    const byPerson = event.originalEvent || event.target.matches("#order_status, #customer_user");
    edited ||= Boolean(byPerson) && !holder.contains(event.target);
  });

  function warn(text) {
    holder.querySelector(".is-from-script")?.remove();
    const className = "woo-sidecar-alert is-refusal is-from-script";
    holder.prepend(Object.assign(document.createElement("p"), { className, textContent: text }));
  }

  function show(html) {
    const focused = document.activeElement;
    holder.innerHTML = html;
    for (const [id, note] of drafts) holder.querySelector(`[data-case="${id}"] textarea`)?.replaceWith(note);
    if (holder.contains(focused)) focused.focus({ preventScroll: true });
  }

  function follow() {
    if (box().hasAttribute("data-follow")) timer = setTimeout(ask, 3000);
  }

  async function ask(choice, caseId) {
    clearTimeout(timer);
    const mine = ++latest, body = new URLSearchParams({ nonce: holder.dataset.nonce, ...choice });
    const reply = await fetch(holder.dataset.url, { method: "POST", body }).catch(() => null);
    const text = await reply?.text().catch(() => "");
    if (mine !== latest) return;
    if (!reply?.ok || !text.trimStart().startsWith('<div class="woo-sidecar-box"')) {
      const explained = reply?.status === 403 && reply.headers.get("Content-Type")?.startsWith("text/plain");
      return warn(explained ? text : "WordPress did not answer. Reload the page to see where this stands.");
    }
    show(text);
    // A refusal is left on the screen to be read.
    const refused = Boolean(choice && box().querySelector(".is-refusal"));
    if (!refused) drafts.delete(caseId);
    if (box().dataset.status !== loadedAs) {
      // The form still holds the old status, and Update would put it back.
      const typed = [...drafts.values()].some((note) => note.value);
      if (!edited && !typed && !refused) return location.reload();
      warn("The order's status has changed. Reload the page before you press Update, or that will be undone.");
    }
    if (!refused) follow();
  }

  holder.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-choice]");
    if (!button) return;
    const about = button.closest("[data-case]");
    holder.querySelectorAll("button").forEach((each) => (each.disabled = true));
    const note = about?.querySelector("textarea").value ?? "";
    ask({ choice: button.dataset.choice, seal: about?.dataset.seal ?? "", note }, about?.dataset.case);
  });
  follow();
})();
