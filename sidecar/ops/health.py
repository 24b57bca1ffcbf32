"""Whether the sidecar is doing its job, from the database alone."""

from collections.abc import Iterator

from msgspec import Struct

from sidecar.config import Config
from sidecar.ledger import outages, outbox, services, state, vitals
from sidecar.ledger.database import Database
from sidecar.rules.journal import is_kept_by
from sidecar.rules.times import relative
from sidecar.rules.times import span as span
from sidecar.wording import number, say, sentences

BLIP = 300  # an outage shorter than this pages nobody
OLD_WORK = 1800
LATE_WEBHOOK = 900
_MOST = 1000  # rows read per figure, since anyone can ask for health
_LATE_DEEP_PASS = 3 * 86400
_REJECTIONS = {
    "clock": say("Webhooks are refused for their time, though their signature is right: set this machine's clock."),
    "signature": say(
        "Webhooks are refused for their signature: the webhook secret in the config is not the endpoint's."
    ),
}
_NO_ENDPOINT = say("The endpoint may have been deleted or disabled: run `woo-sidecar doctor`.")


class Check(Struct, frozen=True):
    name: str
    ok: bool
    text: str
    alarms: bool = False  # worth an alert: it has lasted, and is not just the effect of another check's failure
    retrying: bool = False  # tries are failing, though maybe not for long enough to fail the check


def _counted(count: int) -> str:
    return say("{number} or more", number=number(_MOST)) if count >= _MOST else number(count)


def _ago(seconds: float) -> str:
    return relative(-max(0, seconds))


def report(config: Config, db: Database, now: float) -> list[Check]:
    down = {name: outage for name, outage in outages.current(db).items() if not name.startswith(outbox.TARGET)}
    # Delays count from the last start or outage, which has had its own alert.
    well_since = now if down else max(state.get(db, key, 0) for key in ("cut_off", "started_at", "troubled_at"))
    checks = []
    for service, outage in down.items():
        text = sentences(
            outage.cause, say("Work has waited for {span}, and nothing is lost.", span=span(now - outage.since))
        )
        checks.append(Check(f"outage:{service}", False, text, alarms=now - outage.since >= BLIP))
    return [
        *checks,
        _reconciliation(config, db, now, well_since),
        _work(config, db, now, well_since),
        *_webhooks(db, now),
        *_targets(config, db, now, well_since),
    ]


def _reconciliation(config: Config, db: Database, now: float, well_since: float) -> Check:
    last, allowed = state.get(db, "reconciled_at"), 3 * config.reconcile.every_seconds + 600
    text = (
        say("The last complete reconciliation was {ago}.", ago=_ago(now - last))
        if last
        else say("No reconciliation has finished.")
    )
    ok = now - (last or state.get(db, "cut_off", state.get(db, "started_at", 0))) < allowed
    if ok and (deep := now - state.get(db, "deep_at", state.get(db, "cut_off", now))) > _LATE_DEEP_PASS:
        ok, text = (
            False,
            say("The daily comparison of all recent payments has not finished for {span}.", span=span(deep)),
        )
    if not ok and (cause := state.get(db, "incomplete_because")):
        text = sentences(text, cause)
    return Check("reconciliation", ok, text, alarms=not ok and now - well_since >= allowed)


def _work(config: Config, db: Database, now: float, well_since: float) -> Check:
    depth, since = vitals.queue(db, list(config.gateways), now, _MOST)
    changes, changes_since, error = (
        (0, None, None) if state.get(db, "paused") else vitals.waiting_actions(db, outbox.STORE, _MOST)
    )
    if not depth + changes:
        return Check("work", True, say("No work is waiting."))
    age = now - min(at for at in (since, changes_since) if at is not None)
    text = sentences(
        say(
            "Waiting to be checked or changed: {number}, the oldest for {span}.",
            number=_counted(depth + changes),
            span=span(age),
        ),
        error or "",
    )
    return Check("work", age < OLD_WORK, text, min(age, now - well_since) >= OLD_WORK, retrying=bool(error))


def _webhooks(db: Database, now: float) -> Iterator[Check]:
    """Anyone can send a bad signature, so refusals matter only once real payments go unannounced too."""
    for name, title in services.webhook_senders(db).items():
        seen = services.webhook_results(db, name)
        last = seen.get("accepted", 0)
        quiet_since = max(last + 60, state.get(db, "started_at", 0))
        missed = vitals.unannounced_payments(db, name, quiet_since, now - LATE_WEBHOOK)
        refusal = next((text for cause, text in _REJECTIONS.items() if seen.get(cause, 0) > last), "")
        if missed:
            text = say(
                "Payments at {gateway} are arriving without webhooks. Polling keeps the orders right, but later.",
                gateway=title,
            )
            yield Check(f"webhooks:{name}", False, sentences(text, refusal or _NO_ENDPOINT), alarms=True)
        else:
            text = (
                say("The last webhook from {gateway} came {ago}.", gateway=title, ago=_ago(now - last))
                if last
                else say("No webhook from {gateway} yet.", gateway=title)
            )
            yield Check(f"webhooks:{name}", True, sentences(text, refusal))


def _targets(config: Config, db: Database, now: float, well_since: float) -> Iterator[Check]:
    paused = state.get(db, "paused")
    for name in config.targets:
        count, since, error = vitals.waiting_actions(db, outbox.TARGET + name, _MOST)
        age = now - since if since and not paused else 0
        outage = outages.current(db).get(outbox.TARGET + name)
        if count and outage:
            error = outage.cause
        text = say("Nothing waits for {target}.", target=name)
        if count:
            waiting = say("Waiting to be sent to {target}: {number}.", target=name, number=_counted(count))
            text = sentences(waiting, error or "", say("They leave by themselves, so do not ship them by hand."))
        # Without the plugin they would wait for ever, so that is told at once.
        stuck = bool(count and outage and not paused) and not is_kept_by(state.get(db, "guard"))
        alarms = stuck or min(age, now - well_since) >= OLD_WORK
        yield Check(f"target:{name}", age < OLD_WORK and not stuck, text, alarms, retrying=bool(error))
    count, since, _ = vitals.waiting_actions(db, outbox.ALERT, _MOST)
    if since and now - since > OLD_WORK:
        text = say(
            "Alerts that could not be sent: {number}. Check alerts.urls with `woo-sidecar doctor`.",
            number=_counted(count),
        )
        yield Check("alerts", False, text)
