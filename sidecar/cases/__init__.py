"""The kinds of problem that go in front of a person. Each is declared once, as a subclass of `Kind`."""

from collections.abc import Callable

from sidecar.cases import (
    amounts,
    disputes,
    duplicates,
    instalments,
    missing_money,
    parcels,
    promises,
    refunds,
    set_aside,
    strays,
    surplus,
    writes,
)
from sidecar.cases.choices import EVERYDAY, Choice
from sidecar.cases.kind import Kind

# An order's first case gives its reason, so the graver families come first.
_FAMILIES = (
    disputes,
    amounts,
    set_aside,
    missing_money,
    refunds,
    surplus,
    duplicates,
    promises,
    strays,
    writes,
    instalments,
    parcels,
)

KINDS: dict[str, type[Kind]] = {
    declared.name: declared
    for family in _FAMILIES
    for declared in vars(family).values()
    if isinstance(declared, type) and issubclass(declared, Kind) and declared.__module__ == family.__name__
    if "name" in vars(declared)
}
CHOICES: dict[str, Choice] = {
    choice.name: choice for choice in (*(own for kind in KINDS.values() for own in kind.choices), *EVERYDAY)
}


def kinds_that(has_trait: Callable[[type[Kind]], bool]) -> list[str]:
    return [name for name, kind in KINDS.items() if has_trait(kind)]


def advice_for(kind: str, fitted: str) -> str:
    return fitted or KINDS[kind].advice
