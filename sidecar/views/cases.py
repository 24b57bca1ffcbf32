"""Cases, with what a person can do about each."""

from msgspec.structs import asdict, replace

from sidecar.ledger.reports_rows import CaseRow
from sidecar.rules.cases import CHOICES, KINDS, advice_for

STATES = ("open", "dismissed", "closed")
LABELS = {**CHOICES, "recheck": "Recheck", "dismiss": "Dismiss"}
EFFECTS = {
    "accept": "Accepting treats the order as paid in full, so it can ship.",
    "reinstate": "Reinstating marks the order paid, which takes stock and emails the buyer.",
    "release": "Releasing lifts the hold, so it can ship.",
    "send": "If it was shipped by hand, sending it can ship the order twice.",
    "send_again": "If the target did get it, sending again can ship the order twice.",
}


class Case(CaseRow, frozen=True):
    title: str
    actions: tuple[str, ...]


def explain(row: CaseRow) -> Case:
    kind = KINDS[row.kind]
    actions = {"open": (*kind.choices, "recheck", "dismiss"), "dismissed": (*kind.choices, "recheck"), "closed": ()}
    return Case(
        **asdict(replace(row, advice=advice_for(row.kind, row.advice))), title=kind.title, actions=actions[row.state]
    )


def again(row: CaseRow) -> str:
    """The action by which this case is tried again."""
    return "retry" if "retry" in KINDS[row.kind].choices else "recheck"


def receipt(choice: str, *, paused: bool) -> str:
    """What becomes of a choice that has been recorded."""
    if choice == "dismiss":
        return "Dismissed. Nothing is changed or sent for it, and it comes back only if the facts change."
    if choice == "sent":
        return "Recorded as sent."
    if choice == "recheck":
        return "It will be checked again with the gateway and the store."
    then = "once you resume" if paused else "next"
    return f"Recorded: {LABELS[choice].lower()}. It is checked against fresh facts and carried out {then}."
