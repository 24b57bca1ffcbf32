// The box lies inside WooCommerce's order form, so it posts by itself: submitting that form would save the order.
(() => {
  const holder = document.querySelector("#woo-sidecar [data-url]");
  const box = () => holder.querySelector(".woo-sidecar-box");
  if (!holder || !box()) return;
  const words = JSON.parse(holder.dataset.words);
  const loadedAs = box().dataset.status;
  const drafts = new Map(); // each case's own note field, which keeps its text and caret when the box is redrawn
  const warnings = new Map();
  let edited = false, choosing = false, latest = 0, shown = "", timer;

  holder.addEventListener("focusin", ({ target }) => {
    if (target.matches("textarea")) drafts.set(target.closest("[data-case]").dataset.case, target);
  });

  // WooCommerce's selects announce a change only through jQuery.
  const form = jQuery(holder.closest("form"));
  form.on("input change", (event) => {
    const byPerson = event.originalEvent || event.target.matches("#order_status, #customer_user");
    edited ||= Boolean(byPerson) && !holder.contains(event.target);
  });
  form.on("submit", () => (edited = true)); // a reload now would cut the save short

  // A warning stands above the box, so that it outlasts a redraw. Each subject has one, or none without a text.
  function warn(subject, text) {
    if (warnings.get(subject)?.textContent === text) return;
    warnings.get(subject)?.remove();
    warnings.delete(subject);
    if (!text) return;
    const className = "woo-sidecar-alert is-refusal";
    warnings.set(subject, Object.assign(document.createElement("p"), { className, textContent: text }));
    holder.prepend(warnings.get(subject));
  }

  function show(html) {
    if (html === shown) return;
    shown = html;
    const focused = document.activeElement;
    box().outerHTML = html.trim();
    for (const [id, note] of drafts) holder.querySelector(`[data-case="${id}"] textarea`)?.replaceWith(note);
    if (holder.contains(focused)) focused.focus({ preventScroll: true });
  }

  // A box that cannot follow the order must not go on saying that it may ship.
  function lose(text) {
    warn("contact", text);
    shown = "";
    const badge = box().querySelector(".is-verified, .is-cleared");
    if (badge) Object.assign(badge, { className: "woo-sidecar-badge", textContent: words.unknown });
  }

  function follow() {
    timer = setTimeout(() => document.hidden || ask(), 1000 * box().dataset.seconds);
  }

  function followStatus(mayReload) {
    const moved = box().dataset.status !== loadedAs;
    const typed = [...drafts.values()].some((note) => note.value);
    if (moved && mayReload && !edited && !typed) return location.reload();
    warn("status", moved && words.moved);
  }

  async function ask(choice, caseId) {
    if (choosing) return;
    choosing = Boolean(choice);
    clearTimeout(timer);
    const mine = ++latest, body = new URLSearchParams({ nonce: holder.dataset.nonce, ...choice });
    const signal = AbortSignal.timeout(30000);
    const reply = await fetch(holder.dataset.url, { method: "POST", body, signal }).catch(() => null);
    const text = await reply?.text().catch(() => "");
    if (mine !== latest) return;
    choosing = false;
    if (reply?.status === 403 && reply.headers.get("Content-Type")?.startsWith("text/plain")) return lose(text);
    if (!reply?.ok || !text.trimStart().startsWith('<div class="woo-sidecar-box"')) {
      lose(words.silent);
      return follow();
    }
    warn("contact");
    show(text);
    if (choice) {
      const refusal = box().querySelector(".is-of-this-choice");
      refusal?.remove();
      warn("choice", refusal?.textContent);
      if (!refusal) drafts.delete(caseId);
    }
    followStatus(!warnings.has("choice"));
    follow();
  }

  document.addEventListener("visibilitychange", () => document.hidden || ask());
  // Items, totals and refunds are saved in the background, without Update.
  jQuery(document).on("ajaxComplete", (event, request, { data }) => {
    if (/(^|&)action=woocommerce_/.test(data)) ask();
  });

  holder.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-choice]");
    if (!button) return;
    const about = button.closest("[data-case]");
    shown = ""; // so that the reply redraws the buttons
    holder.querySelectorAll("button").forEach((each) => (each.disabled = true));
    const note = about?.querySelector("textarea").value ?? "";
    ask({ choice: button.dataset.choice, seal: about?.dataset.seal ?? "", note }, about?.dataset.case);
  });
  follow();
})();
