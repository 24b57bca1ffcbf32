"""The cases that a person has asked to see. Only a search for words reads all the cases in a state."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from sidecar.ledger import names
from sidecar.ledger.database import Database
from sidecar.ledger.reports import CASES, HAS_DEADLINE, PAGE, Listing, Mark, Page
from sidecar.ledger.reports_rows import CaseRow
from sidecar.ledger.rows import IN, listed
from sidecar.wording import english


class CaseFilter(Struct, frozen=True):
    state: str = "open"
    kind: str = ""
    text: str = ""  # an order's number, a payment's id, or words of the case
    deadline: bool = False  # only those that have one
    shown: Callable[[str], str] = english  # a case's text as the person who searches reads it

    def page(self, db: Database, *, after: Mark | None = None, size: int = PAGE) -> Page[CaseRow]:
        listing, parameters = self._query(db)
        return listing.page(db, *parameters, after=after, size=size)

    def every(self, db: Database) -> list[CaseRow]:
        listing, parameters = self._query(db)
        return list(listing.every(db, *parameters))

    def count(self, db: Database) -> int:
        listing, parameters = self._query(db)
        return listing.count(db, *parameters)

    def _query(self, db: Database) -> tuple[Listing[CaseRow], list[str]]:
        conditions, parameters = [CASES.where], [self.state]
        if self.kind:
            conditions.append("t.kind = ?")
            parameters.append(self.kind)
        if self.deadline:
            conditions.append("t.deadline IS NOT NULL" if self.state == "closed" else HAS_DEADLINE)
        if self.text:
            condition, parameter = self._search(db)
            conditions.append(condition)
            parameters.append(parameter)
        return replace(CASES, where=" AND ".join(conditions)), parameters

    def _search(self, db: Database) -> tuple[str, str]:
        text = names.tidy(self.text)
        bare = names.without_label(text)
        spelt = listed([*names.spellings(db, text), *names.spellings(db, bare)])
        of_order = f"SELECT ref FROM orders WHERE number {IN}"
        # An order's number must not match as a part of another case's amount or id, or "all that match" would hit it.
        if not text or bare.isdecimal() or db.execute(of_order, [spelt]).fetchone():
            return f"t.order_ref IN ({of_order})", spelt
        rows, wanted = db.execute("SELECT id, text, payment FROM cases WHERE state = ?", [self.state]), _folded(text)
        found = (case_id for case_id, said, payment in rows if wanted in _folded(f"{self.shown(said)} {payment}"))
        return f"t.id {IN}", listed(found)


def _folded(text: str) -> str:
    """An amount may be shown with a no-break space, which nobody types."""
    return " ".join(text.casefold().split())
