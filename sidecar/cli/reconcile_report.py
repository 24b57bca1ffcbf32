"""What `reconcile` prints. Findings are streamed, since a first dry run can have very many."""

import itertools
import sys
from collections.abc import Iterator
from typing import TextIO

import click
from msgspec.structs import replace

from sidecar.cases import KINDS, advice_for
from sidecar.cli.reading import plural
from sidecar.context import Context
from sidecar.engine.reconciler import Run
from sidecar.export import to_csv, to_json
from sidecar.ledger import findings, state
from sidecar.ledger.findings import Finding
from sidecar.rules.facts import VERBS
from sidecar.rules.money import plain, show, show_sum
from sidecar.views.words import leftovers

_COLUMNS = ("state", "kind", "order_id", "order_number", "payment", "amount", "currency", "reason", "action", "case_id")
_FOUND = {
    "pay": "{were} paid and never processed",
    "await": "{were} left unheld with money on its way",
    "hold": "{were} left free to ship with the money in doubt",
    "fail": "{were} left waiting for a payment that failed",
    "release": "{were} left on hold for nothing",
    "link": "{were} left naming a surplus payment",
    "unlink": "{were} left naming a detached payment",
    "refund": "{were} refunded with no record in the store",
}


def _action(finding: Finding) -> str:
    if finding.state == "case":
        return advice_for(finding.kind, finding.advice)
    if finding.state == "waiting":
        return "It becomes a case if it lasts."
    would, did = VERBS[finding.kind]
    return did if finding.state == "done" else f"Would {would}."


def _values(finding: Finding) -> dict[str, object]:
    amount = None if finding.amount is None else plain(finding.amount, finding.currency)
    made = {"amount": amount, "action": _action(finding)}
    return {name: made[name] if name in made else getattr(finding, name) for name in _COLUMNS}


class Report:
    def __init__(self, ctx: Context, run: Run, began: float, order_id: int | None) -> None:
        self._ctx, self._run, self._began, self._order_id = ctx, run, began, order_id
        self._too_recent = findings.too_recent(ctx.ledger.read(), ctx.now(), ctx.config.store.grace_seconds)
        self.disagrees = any(finding.state != "done" for finding in self._findings())

    def _findings(self) -> Iterator[Finding]:
        found = findings.since(self._ctx.ledger.read(), self._began, self._order_id)
        # A dry run's cases are only in its copy of the database.
        return (replace(finding, case_id=None) for finding in found) if self._ctx.dry_run else found

    def _headlines(self) -> Iterator[str]:
        for (stage, kind), group in itertools.groupby(self._findings(), lambda f: (f.state, f.kind)):
            found = [(f.amount, f.currency, f.order_id) for f in group]
            money = show_sum((amount, currency) for amount, currency, _ in found if amount is not None)
            if stage == "case":
                yield f"{KINDS[kind].title}: {plural(len(found), 'case')}, {money}."
                continue
            if stage == "waiting":
                yield f"{KINDS[kind].title}: {plural(len(found), 'order')}, {money}, with no case yet."
                continue
            count = len({order_id for _, _, order_id in found})
            words = _FOUND[kind].format(were="was" if count == 1 else "were")
            yield f"{plural(count, 'order')}, {money}, {words}.{' Put right now.' if stage == 'done' else ''}"
        if rest := leftovers(*findings.leftovers(self._ctx.ledger.read(), self._order_id)):
            yield rest

    def print_text(self) -> None:
        run, dry_run = self._run, self._ctx.dry_run
        for finding in self._findings():
            subject = f"Order {finding.order_number}" if finding.order_number else "A payment with no order"
            if finding.order_id and finding.order_number != str(finding.order_id):
                subject += f" (id:{finding.order_id})"
            amount = "" if finding.amount is None else f", {show(finding.amount, finding.currency)}"
            case = f" (case {finding.case_id})" if finding.case_id else ""
            print(f"{subject}{amount}{case}\n  {finding.reason}\n  {_action(finding)}\n")
        headlines = list(self._headlines())
        for line in headlines or ([] if run.failures else ["No disagreement found."]):
            click.secho(line, bold=True)
        counts = ((run.payments, "payment"), (run.orders, "order"), (run.events, "event"))
        if read := [plural(count, noun) for count, noun in counts if count]:
            click.echo(f"Read {', '.join(read)}.")
        if self._too_recent:
            click.echo(f"Too recent to judge: {self._too_recent:,}.")
        if dry_run:
            advice = " To act on it, run `reconcile --order NUMBER` or `reconcile --since WHEN`."
            click.echo(f"This was a dry run, so nothing was changed.{advice if self.disagrees else ''}")
        elif state.get(self._ctx.ledger.read(), "paused"):
            click.echo("The sidecar is paused, so nothing was changed. `woo-sidecar resume` lifts that.")

    def print_json(self) -> None:
        run = self._run
        head = {
            "dry_run": self._ctx.dry_run,
            "complete": not run.failures,
            "failures": run.failures,
            "read": {"payments": run.payments, "orders": run.orders, "events": run.events},
            "too_recent": self._too_recent,
            "summary": list(self._headlines()),
        }
        sys.stdout.writelines(to_json(head, {"findings": map(_values, self._findings())}))

    def write_csv(self, file: TextIO) -> None:
        file.writelines(to_csv(_COLUMNS, (list(_values(finding).values()) for finding in self._findings())))
        file.flush()
