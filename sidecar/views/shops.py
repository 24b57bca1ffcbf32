"""Many shops at a glance."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.config import Config
from sidecar.ledger import shop, state
from sidecar.ledger.database import Database
from sidecar.ops.health import Check
from sidecar.rules import times
from sidecar.views import status, words
from sidecar.views.outstanding import Tally
from sidecar.wording import Text, counted, say, say_as, sentences

Verdict = status.Verdict | Literal["fault", "stopped"]
LABELS: dict[Verdict, str] = {  # the worst first
    "fault": say("Fault"),
    "attention": say("Needs you"),
    "unsure": say("Not sure"),
    "stopped": say("Not running"),
    "paused": say("Paused"),
    "right": say_as("a shop's money is", "Right"),
}


class Summary(Struct, frozen=True):
    name: str  # of its folder
    verdict: Verdict
    headline: str
    title: str = ""  # the shop's own, in WordPress
    at_stake: Tally | None = None
    deadline: datetime | None = None
    deadline_text: str = ""  # in the shop's time zone


def failed(name: str, problem: str) -> Summary:
    return Summary(name, "fault", problem if isinstance(problem, Text) else " ".join(problem.split()))


def idle(name: str, why: str) -> Summary:
    return Summary(name, "stopped", why)


def summary(name: str, config: Config, db: Database, now: float, faults: Sequence[Check] = ()) -> Summary:
    found = status.status(config, db, now, faults)
    # The tallies overlap, so they are not added up. The most pressing one is what the verdict is about.
    at_stake = next((tally for tally in found.outstanding.tallies.values() if tally.value), None)
    deadline = _nearest([case.deadline for case in found.outstanding.deadlines if case.deadline], now)
    troubles = [check.text for check in found.health if not check.ok]
    return Summary(
        name,
        "fault" if faults else found.verdict,
        troubles[0] if faults else sentences(words.full_stop(found.headline), *troubles[:1]),
        config.name if config.name and config.name != name else state.get(db, "shop_name") or "",
        at_stake,
        deadline,
        times.moment(deadline, shop.zone(db)) if deadline else "",
    )


def _nearest(deadlines: list[datetime], now: float) -> datetime | None:
    """One that has passed must not hide one that can still be met."""
    ahead = [deadline for deadline in deadlines if deadline > datetime.fromtimestamp(now, UTC)]
    return min(ahead) if ahead else max(deadlines, default=None)


def worst_first(found: Iterable[Summary]) -> list[Summary]:
    def rank(each: Summary) -> tuple[int, float, Decimal, str]:
        amounts = map(Decimal, each.at_stake.value.values() if each.at_stake else ())
        deadline = each.deadline.timestamp() if each.deadline else math.inf
        return [*LABELS].index(each.verdict), deadline, -max(amounts, default=Decimal()), each.name

    return sorted(found, key=rank)


def headline(found: Sequence[Summary]) -> Text:
    shops = counted("{count} shop", "{count} shops", len(found))
    if count := sum(each.verdict in ("fault", "attention") for each in found):
        # Translators: {shops} is all of them, such as "12 shops".
        return counted("{count} of {shops} needs you", "{count} of {shops} need you", count, shops=shops)
    if count := sum(each.verdict != "right" for each in found):
        return counted("{count} of {shops} is worth a look", "{count} of {shops} are worth a look", count, shops=shops)
    return say("No shop needs you") if found else say("There are no shops yet")
