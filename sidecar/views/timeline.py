"""How an order got to where it stands, each line dated when it happened."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from msgspec import Struct

from sidecar.ledger import reports
from sidecar.ledger.database import Database
from sidecar.ledger.reports import Mark
from sidecar.ledger.reports_rows import EventRow, HistoryRow, OrderRow
from sidecar.rules.payment import Payment
from sidecar.views import words
from sidecar.wording import counted, say, sentences

LENGTH = 100
_LATE = timedelta(minutes=10)


class Moment(Struct, frozen=True):
    at: datetime
    kind: str
    text: str
    noticed_at: datetime | None = None  # where the sidecar learnt of it much later
    detail: str = ""  # the gateway's own names for its events


def page(
    db: Database, order: OrderRow, payments: Sequence[Payment], before: Mark | None
) -> tuple[list[Moment], Mark | None]:
    """Oldest first, and where the page before this one begins."""
    history = reports.HISTORY.page(db, order.ref, after=before, size=LENGTH)
    events = reports.events_about(db, {ref for payment in payments for ref in payment.ids})[::-1]
    # Each event belongs to the page on which the history that follows it is.
    if history.next:
        events = [event for event in events if event.received_at > history.rows[-1].at]
    if before:
        later = reports.HISTORY.page(db, order.ref, after=(before[0], before[1] + 1), size=1).rows
        events = [event for event in events if later and event.received_at <= later[0].at]
    placed = [Moment(order.placed_at, "store", say("The order was placed."))] if order.placed_at else []
    rows = history.rows[::-1]
    steps = [
        _step(row) for at, row in enumerate(rows) if not any(_repeats(then, row) for then in rows[at + 1 : at + 2])
    ]
    moments = [*([] if history.next else placed), *steps, *_messages(events, {p.gateway: p.title for p in payments})]
    # Within one instant the gateway acts first, then tells of it, and then the rest follows.
    rank = {"gateway": 1, "event": 2}
    return sorted(moments, key=lambda m: (m.at, 0 if m in placed else rank.get(m.kind, 3))), history.next


def _repeats(later: HistoryRow, row: HistoryRow) -> bool:
    """A change or a case gives the decision that led to it as its reason."""
    return row.kind == "decision" and later.kind in ("change", "case") and row.text in later.text


def _step(row: HistoryRow) -> Moment:
    at = row.happened_at or row.at
    return Moment(at, row.kind, row.text, row.at if row.at - at > _LATE else None)


def _messages(events: Sequence[EventRow], titles: dict[str, str]) -> Iterator[Moment]:
    """A gateway sends several events about one step, so those of one minute share a line."""
    yield from (Moment(event.received_at, "event", words.ignored(event)) for event in events if event.ignored)
    taken = (event for event in events if not event.ignored)
    for (gateway, _), group in groupby(taken, lambda event: (event.gateway, event.received_at.timestamp() // 60)):
        together, title = list(group), titles.get(gateway) or words.service(gateway)
        most = max(event.deliveries for event in together)
        if not most:
            text = say("The sidecar learnt of it by asking {gateway}. No message had come.", gateway=title)
        else:
            repeats = counted(
                "The same one came {count} time, and counted once.",
                "The same one came {count} times, and counted once.",
                most,
            )
            text = sentences(
                say("{gateway} sent a message about the payment.", gateway=title), repeats if most > 1 else ""
            )
        yield Moment(together[0].received_at, "event", text, detail=", ".join(f"{e.type} ({e.id})" for e in together))
