"""Prints each figure as it is measured."""

import math

missed: list[str] = []


def say(what: str, figure: str) -> None:
    print(f"  {what:<66} {figure}", flush=True)


def skip(what: str) -> None:
    missed.append(what)
    say(what, "NOT MEASURED: WOO_TEST_* names no real store")


def target(what: str, value: float, unit: str = "", *, least: float = -math.inf, most: float = math.inf) -> None:
    met = least <= value <= most
    if not met:
        missed.append(what)
    goal = f"at most {most:g}" if most < math.inf else f"at least {least:g}"
    say(what, f"{f'{round(value, 2):,g}{unit}':<12} {'met' if met else 'MISSED'}: {goal}{unit}")
