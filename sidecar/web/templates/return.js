// A reload during a restart would end on the browser's error page, so this asks quietly and outlasts any failure.
async function poll(seconds) {
  await new Promise((wake) => setTimeout(wake, seconds * 1000));
  const ask = (address) => fetch(address, { credentials: "omit", signal: AbortSignal.timeout(20000) });
  const shown = document.querySelector("#answer"), shows = shown.dataset.shows;
  if (shows === undefined) return;
  try {
    const answer = shows && (await ask(location.pathname.replace(/\/?$/, ".json") + location.search));
    if (!shows || (answer.status !== 429 && (await answer.json()).status !== shows)) {
      const page = new DOMParser().parseFromString(await (await ask(location.href)).text(), "text/html");
      const next = page.querySelector("#answer");
      if (next && !next.isEqualNode(shown)) {
        shown.replaceWith(next);
        document.title = page.title;
        seconds = 1;
      }
    }
  } catch {}
  poll(Math.min(seconds * 1.3, 15));
}
poll(2);
