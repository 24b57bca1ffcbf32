"""Tells the owner of new cases and of trouble: once per incident, and in a digest when there is a flood."""

import hashlib
import json
from collections import Counter
from typing import TYPE_CHECKING

import structlog

from sidecar import language
from sidecar.cases import KINDS, advice_for
from sidecar.config import Config, Served
from sidecar.ledger import orders, outbox, state, vitals, whereabouts
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.ops import addresses, alert_sender, health, identity
from sidecar.ops.shop_language import shop_language
from sidecar.rules.times import span
from sidecar.wording import counted, joined, number, say, say_as, sentences

if TYPE_CHECKING:
    from sidecar.context import Context

log = structlog.get_logger()
DIGEST_GAP = 300
_LISTED = 10
_REMINDER = 2 * 86400  # before a dispute's deadline, or half of its time if that is less
_KEEP_TRYING = 30 * 86400
_TITLES = {
    # Translators: like the other lower-case phrases of this file, the subject of an alert, after "Shop name: ".
    "outage": say("work is paused"),
    "reconciliation": say("reconciliation has stopped"),
    "work": say("work is getting old"),
    "webhooks": say("webhooks have stopped"),
    "target": say("a target is not being reached"),
}
_OURS = {"store": say_as("what had an outage", "store"), "clock": say_as("what had an outage", "clock")}
_NOT_TAKEN = say("The destination did not take it.")


def _destinations(config: Served) -> dict[str, str]:
    """By a fingerprint, since the URLs hold passwords and the database must not."""
    urls = (url.get_secret_value() for url in config.alerts.urls)
    return {hashlib.sha256(url.encode()).hexdigest()[:12]: url for url in urls}


def _notify(config: Served, url: str, title: str, body: str) -> bool:
    home = addresses.of_page(config)
    link = "" if home in body else f"\n\n{home}"
    name = identity.shop_name(config) if isinstance(config, Config) else config.name or "woo-sidecar"
    return alert_sender.send(url, f"{name}: {title}", body + link)


def send_now(config: Served, title: str, body: str) -> list[bool]:
    """Without the database. Says of each destination whether it took it."""
    spoken = identity.language_of(config) if isinstance(config, Config) else language.ENGLISH
    return [_notify(config, url, spoken.show(title), spoken.show(body)) for url in _destinations(config).values()]


def send_test(config: Served) -> bool:
    """Whether there is a destination, and every one took it."""
    body = say("This is a test from woo-sidecar. Cases and outages will be reported here.")
    sent = send_now(config, say("test alert"), body)
    return bool(sent) and all(sent)


def watch(ctx: "Context") -> None:
    """Queue an alert for whatever is new."""
    now, destinations, reader = ctx.now(), _destinations(ctx.config), ctx.ledger.read()
    checks = {check.name: check for check in health.report(ctx.config, reader, now) if not check.ok}
    news = destinations and (vitals.unalerted(reader) or _to_remind_of(reader, now))
    if not (checks or news or vitals.incidents(reader)):
        return
    with ctx.ledger.write() as db:
        if any(name.startswith("outage:") for name in checks):
            state.put(db, "troubled_at", now)
        if destinations:
            _report_incidents(ctx.config, db, checks, now)
            _report_cases(ctx.config, db, now)
            _remind(ctx.config, db, now)
    ctx.outbox_wakeup.notify()


def queue(config: Config, db: Database, key: str, title: str, body: str, now: float) -> None:
    queue_once(config, db, f"{key} {now}", title, body, now)


def queue_once(config: Config, db: Database, key: str, title: str, body: str, now: float) -> None:
    """It does nothing if an alert with this key has been queued before."""
    show = shop_language(config, db).show
    alert = json.dumps([show(title), show(body)])
    for destination in _destinations(config):
        outbox.add(db, outbox.ALERT, None, f"{key} {destination}", destination, alert, now)


def _report_incidents(config: Config, db: Database, failing: dict[str, health.Check], now: float) -> None:
    known = vitals.incidents(db)
    begun = [check for name, check in failing.items() if check.alarms and name not in known]
    ended = [name for name in known if name not in failing and _is_over(db, name, failing)]
    if begun or ended:
        vitals.save_incidents(db, [*(name for name in known if name not in ended), *(check.name for check in begun)])
    for check in begun:
        body = joined("\n\n", (check.text, _stuck(config, db, check)))
        queue(config, db, check.name, _TITLES[check.name.partition(":")[0]], body, now)
    for name in ended:
        kind, _, service = name.partition(":")
        if kind == "outage":
            body = say(
                "The outage ({service}) is over, and what waited is being done.", service=_OURS.get(service, service)
            )
            queue(config, db, f"{name} over", say("work has resumed"), body, now)
        elif kind == "target":
            body = say("Nothing old waits for {target} any more.", target=service)
            queue(config, db, f"{name} over", say("a target has caught up"), body, now)


def _stuck(config: Config, db: Database, check: health.Check) -> str:
    """A link to the order that has waited longest."""
    if check.name == "work":
        order_ref = vitals.oldest_waiting(db, outbox.STORE)
    else:
        order_ref = vitals.oldest_waiting(db, check.name) if check.name.startswith(outbox.TARGET) else None
    if not order_ref:
        return ""
    entry = orders.get(db, order_ref)
    link = addresses.of_order(config, order_ref) or _in_wp_admin(config, db, entry)
    return joined("\n", (say("One of them is order {number}.", number=entry.number), link))


def _in_wp_admin(config: Config, db: Database, entry: orders.Entry | None) -> str:
    """For a sidecar whose dashboard has no public address."""
    return addresses.in_wp_admin(config, db, entry.id) if entry and not entry.gone else ""


def _is_over(db: Database, incident: str, failing: dict[str, health.Check]) -> bool:
    """A probe that succeeds proves little. Work has resumed once a whole reconciliation has, with nothing stuck."""
    if incident.startswith("outage:"):
        stuck = state.get(db, "paused") or any(name == "work" or name.startswith("outage:") for name in failing)
        return not stuck and state.get(db, "reconciled_at", 0) > state.get(db, "troubled_at", 0)
    return not (incident.startswith("target:") and state.get(db, "paused"))


def _report_cases(config: Config, db: Database, now: float) -> None:
    found = vitals.unalerted(db)
    if not found or 0 <= now - state.get(db, "cases_alerted_at", 0) < DIGEST_GAP:
        return
    vitals.mark_alerted(db, found)
    state.put(db, "cases_alerted_at", now)
    several = counted("{count} case needs you", "{count} cases need you", len(found))
    title = KINDS[found[0].kind].title if len(found) == 1 else several
    queue(config, db, "cases", title, _digest(config, db, found), now)


def _to_remind_of(db: Database, now: float) -> list[Case]:
    return [
        case
        for case in vitals.unreminded_disputes(db)
        if case.deadline and 0 < case.deadline - now <= min(_REMINDER, (case.deadline - case.opened_at) / 2)
    ]


def _remind(config: Config, db: Database, now: float) -> None:
    if not (found := _to_remind_of(db, now)):
        return
    vitals.mark_reminded(db, found)
    left = span((found[0].deadline or now) - now)
    title = counted(
        "a dispute must be answered within {span}",
        "{count} disputes must be answered, the first within {span}",
        len(found),
        span=left,
    )
    queue(config, db, "reminder", title, _digest(config, db, found), now)


def _digest(config: Config, db: Database, found: list[Case]) -> str:
    lines = [_describe(config, db, case) for case in found[:_LISTED]]
    if rest := Counter(KINDS[case.kind].title for case in found[_LISTED:]):
        kinds = (joined("", (title, ": ", number(count), ".")) for title, count in rest.most_common())
        lines.append(joined("\n", (sentences(say("And more."), *kinds), addresses.of_page(config, "cases"))))
    return joined("\n\n", lines)


def _describe(config: Config, db: Database, case: Case) -> str:
    entry = orders.get(db, case.order_ref) if case.order_ref else None
    name = say("Case {id} (dismissed)", id=case.id) if case.state == "dismissed" else say("Case {id}", id=case.id)
    if entry:
        name = say("{case}, order {number}", case=name, number=entry.number)
    parcel = whereabouts.for_case(db, case.subject, case.order_ref)
    said = sentences(joined("", (name, ":")), case.text, parcel, advice_for(case.kind, case.advice))
    return joined("\n", (said, addresses.of_case(config, case.id) or _in_wp_admin(config, db, entry)))


def next_due(ctx: "Context") -> float | None:
    return outbox.next_due(ctx.ledger.read(), outbox.ALERT)


def step(ctx: "Context") -> bool:
    """Send the next alert that is due. After a crash one may come twice, which is better than never."""
    if (due := next_due(ctx)) is None or due > ctx.now():
        return False
    with ctx.ledger.write() as db:
        row = outbox.claim(db, outbox.ALERT, ctx.now(), ctx.owner)
    if row:
        known = _destinations(ctx.config)
        urls = [known[row.kind]] if row.kind in known else list(known.values())  # its URL has been changed since
        sent = any(_notify(ctx.config, url, *json.loads(row.body)) for url in urls)
        with ctx.ledger.write() as db:
            if sent:
                outbox.done(db, row, ctx.now())
            elif urls and ctx.now() - row.created_at < _KEEP_TRYING:
                outbox.release(db, row, due_at=ctx.backoff(row.attempts), error=_NOT_TAKEN)
                log.warning("alert_not_sent", attempt=row.attempts)
            else:
                outbox.release(db, row, state="failed" if urls else "dropped")
    return True
