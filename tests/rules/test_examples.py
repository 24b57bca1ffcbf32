"""`decide`, as a table of plain examples. Unless a row says otherwise, the order is 20.00 EUR and was paid long ago."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from sidecar.rules.balance import AGREES
from sidecar.rules.decide import decide
from sidecar.rules.facts import Facts, Hold, HoldState, Memory, Policy
from sidecar.rules.journal import Journal, StatusChange
from sidecar.rules.order import Order, PluginMeta, RefundRecord
from sidecar.rules.payment import Dispute, Payment, Refund, State
from sidecar.rules.purchase import Position, assess
from sidecar.rules.transitions import TABLE

PAID_AT, LATER, NOW = 1000, 2000, 200_000
UNPAID = ("pending", "failed", "cancelled", "awaiting", "checkout-draft")


def journal(*steps, total="20.00"):
    """Each step is "FROM TO BY". The order has a paid date from its first paid status on."""
    changes, paid = [], False
    for seq, step in enumerate(steps, 1):
        was, to, who = step.split()
        by, _, action = who.replace("manager", "person").replace("packer", "person").partition("=")
        paid = paid or to in ("processing", "completed")
        changes.append(
            StatusChange(seq, PAID_AT, was, to, paid, Decimal(total), "EUR", by, who, who == "manager", action)
        )
    return Journal(tuple(changes), len(changes))


PAID, TIMED_OUT = "pending processing gateway", journal("pending cancelled timer")
WE_HOLD, WE_HOLD_SHORT = "processing on-hold sidecar=hold:dp", "processing on-hold sidecar=hold:amount"


def order(status, total="20.00", *, records=(), edited=False, guard_saw=None, **fields):
    usual = {
        "paid_at": None if status in UNPAID else PAID_AT,
        "method": "g",
        "modified_at": LATER if edited else PAID_AT,
        "journal": journal(PAID, total=guard_saw) if guard_saw else None,
    }
    return Order(
        id=1,
        number="1",
        key="key",
        status="on-hold" if status == "awaiting" else status,
        currency="EUR",
        total=Decimal(total),
        created_at=PAID_AT,
        refunds=tuple(RefundRecord(n, Decimal(amount), "") for n, amount in enumerate(records)),
        **usual | fields,
    )


def pay(amount="20.00", state="captured", *, id="a", currency="EUR", refund=None, dispute=None, **fields):
    if refund:
        fields["refunds"] = (Refund("re", Decimal(refund[0]), refund[1], LATER, LATER),)
    if dispute:
        fields["disputes"] = (Dispute("dp", Decimal(dispute[0]), dispute[1], LATER, LATER),)
    return Payment("g", "G", id, State(state), True, currency, Decimal(amount), PAID_AT, PAID_AT, **fields)


POLICY = Policy(grace=300, cut_off=0)


def facts(order, *payments, chose=None, policy=POLICY, **fields):
    meta = PluginMeta("G", owns=order.method == "g", ids=frozenset("a"), lookups=("a",))
    found = Facts(NOW, policy, order, payments, {"g": meta, "h": PluginMeta("H")}, **fields)
    if chose is not None:
        found = replace(found, cases={(p.kind, p.key): (p.fingerprint, chose) for p in decide(found).problems})
    return found


def held(cause, placed_by="sidecar"):
    key = {"dispute": "dp", "amount": "amount"}[cause]
    return (
        Hold(
            key,
            cause,
            "g:a",
            HoldState.ACTIVE,
            LATER,
            placed_by,
            "processing" * (placed_by == "sidecar"),
            saved_at=PAID_AT,
        ),
    )


VERIFIED, HAD_RECORD = Memory(verified=("g:a",)), Memory(recorded={"re": 77})
FIVE_BACK, ALL_BACK = pay(refund=("5", "succeeded")), pay(refund=("20", "succeeded"))
DISPUTED, WON, PART_LOST = pay(dispute=("20", "open")), pay(dispute=("20", "won")), pay(dispute=("2.50", "lost"))
TWO_REFUNDS = replace(FIVE_BACK, refunds=(*FIVE_BACK.refunds, Refund("r2", Decimal(10), "succeeded", LATER, LATER)))
IN_STOCK = {"shortage": "", "policy": replace(POLICY, reinstates_timed_out=True)}
TEN = pay("10.00")
MISSED = {"relay_id": "a", "obstacle": "only its plugin can record it"}


def after(*steps, money=DISPUTED):
    """An order of which only its journal is known."""
    return facts(order(steps[-1].split()[1], edited=True, journal=journal(*steps)), money)


# The write, the cases, and "ships" if a target would be told to.
EXAMPLES = {
    "paid in full": (facts(order("pending"), pay()), "pay"),
    "held, refunded and then disputed": (
        facts(order("awaiting"), pay(refund=("20", "succeeded"), dispute=("20", "open"))),
        "dispute held_without_payment",
    ),
    "marked refunded, and a loss has no record": (
        facts(order("refunded"), pay(dispute=("20", "lost"))),
        "dispute_lost",
    ),
    "a loss that the store no longer counts on": (
        facts(order("failed", "5.00", records=["5.00"], paid_at=PAID_AT), pay(dispute=("20", "lost"))),
        "",
    ),
    "repaid another way, and then its record is deleted": (
        facts(order("processing"), FIVE_BACK, memory=Memory(repaid=("7", "re"))),
        "refund ships",
    ),
    "short, and then lost": (
        facts(order("completed", "30.00"), pay(dispute=("20", "lost"))),
        "dispute_lost wrong_amount",
    ),
    "relayed": (facts(order("pending", method="other"), pay(**MISSED)), "pay"),
    "relayed when authorised": (facts(order("pending", method="other"), pay(state="authorised", **MISSED)), "await"),
    "relayed when accepted": (
        facts(order("pending", method="other"), pay("25", **MISSED), chose="accept"),
        "pay wrong_amount",
    ),
    "relayed when reinstated": (
        facts(order("cancelled", method="other"), pay(**MISSED), chose="reinstate"),
        "pay paid_after_cancel",
    ),
    "two parts make the total": (facts(order("pending"), pay("5"), pay("15", id="b")), "pay"),
    "too much, and the rest given back": (facts(order("pending"), pay("25", refund=("5", "succeeded"))), "pay"),
    "its payment was detached": (
        facts(order("processing", transaction_id="b"), detached=(pay(id="b"),), memory=Memory(verified=("g:b",))),
        "unlink payment_gone",
    ),
    "it names a detached payment, and has its own": (
        facts(order("processing", transaction_id="b"), pay(), detached=(pay(id="b"),)),
        "link ships",
    ),
    "attached again": (facts(order("processing"), pay(), done={"unlink:without:g:a": 1}), "link ships"),
    "a record that was repaid another way covers no later loss": (
        facts(order("completed", records=["2.50"]), PART_LOST, memory=Memory(repaid=("0",))),
        "dispute_lost",
    ),
    "declined": (facts(order("pending"), pay(state="declined")), ""),
    "a debit under way": (facts(order("pending"), pay(state="underway")), "await"),
    "the debit arrives": (facts(order("awaiting"), pay()), "pay"),
    "the debit fails": (facts(order("awaiting"), pay(state="failed")), "fail"),
    "in review before payment": (facts(order("pending"), pay(review="open")), "await review"),
    "disputed before payment": (facts(order("pending"), DISPUTED), "hold dispute"),
    "given back before payment": (facts(order("pending"), ALL_BACK), ""),
    "short": (facts(order("pending"), TEN), "hold wrong_amount"),
    "short, unless an unconfirmed payment is its own": (
        facts(order("pending"), TEN, unlinked=(pay("10.00", id="b"),)),
        "wrong_amount",
    ),
    "short even with that": (facts(order("pending"), TEN, unlinked=(pay("5", id="b"),)), "hold wrong_amount"),
    "refunded in part before its completion, and a further record by hand": (
        facts(order("processing", records=["5", "2"], paid_at=NOW - 900, modified_at=NOW - 600), FIVE_BACK),
        "refund_unmatched ships",
    ),
    "paid twice, and a record by hand that an edit hides": (
        facts(order("processing", "30.00", records=["10"], edited=True), pay(), pay(id="b"), memory=VERIFIED),
        "refund_unmatched paid_twice ships",
    ),
    "lost, and a larger payment is no mere replacement": (
        facts(order("completed"), pay(dispute=("20", "lost")), pay("50", id="b"), memory=VERIFIED),
        "dispute_lost paid_twice",
    ),
    "refunded in part before its completion, recorded, and then edited": (
        facts(
            order("processing", "30.00", records=["5"], guard_saw="20.00", paid_at=NOW - 900, modified_at=NOW),
            FIVE_BACK,
        ),
        "ships",
    ),
    "marked paid with no date, edited and set to pending": (
        facts(order("pending", "30.00"), pay(), memory=Memory(verified=("g:a",), undated=True)),
        "not_applied",
    ),
    "it names a payment that was refunded in part, and another is whole": (
        facts(
            order("processing", transaction_id="a", paid_at=NOW - 900, modified_at=NOW - 900), FIVE_BACK, pay(id="b")
        ),
        "link paid_twice ships",
    ),
    "completed by a second payment, while the first is disputed": (
        facts(order("processing", transaction_id="b", guard_saw="20.00"), DISPUTED, pay(id="b")),
        "link dispute paid_twice ships",
    ),
    "marked paid ahead of a debit, whose signature proves nothing of the total then": (
        facts(order("processing", edited=True), pay("10.00", changed_after=LATER), signed_totals=["g:a"]),
        "wrong_amount",
    ),
    "lost, and repaid with the dispute's fee": (
        facts(
            order("completed"), pay(dispute=("20", "lost")), replace(pay("35", id="b"), created_at=NOW), memory=VERIFIED
        ),
        "ships",
    ),
    "it went ahead on an authorisation, and was paid elsewhere": (
        facts(order("processing", transaction_id="a"), pay(state="authorised"), replace(pay(id="b"), gateway="h")),
        "ships",
    ),
    "verified, then disputed, and completed again by a second payment": (
        facts(order("processing", transaction_id="b"), DISPUTED, pay(id="b"), memory=VERIFIED),
        "link dispute paid_twice ships",
    ),
    "paid twice, and the payment that it names is disputed": (
        facts(order("processing", transaction_id="a"), DISPUTED, pay(id="b"), memory=VERIFIED),
        "hold dispute paid_twice",
    ),
    "short, beside a surplus that covers it": (
        facts(order("pending"), FIVE_BACK, pay("50", id="b")),
        "wrong_amount paid_twice",
    ),
    "too much": (facts(order("pending"), pay("25")), "wrong_amount"),
    "short, and accepted": (facts(order("awaiting"), TEN, chose="accept"), "pay wrong_amount"),
    "cancelled": (facts(order("cancelled"), pay()), "paid_after_cancel"),
    "timed out": (facts(order("cancelled", journal=TIMED_OUT), pay(), **IN_STOCK), "pay"),
    "timed out, and relayed": (
        facts(order("cancelled", method="other", journal=TIMED_OUT), pay(**MISSED), **IN_STOCK),
        "pay",
    ),
    "timed out, and short": (
        facts(order("cancelled", journal=TIMED_OUT), pay("19.99"), **IN_STOCK),
        "paid_after_cancel",
    ),
    "timed out, and in review": (
        facts(order("cancelled", journal=TIMED_OUT), pay(review="open"), **IN_STOCK),
        "paid_after_cancel",
    ),
    "cancelled, and reinstated": (facts(order("cancelled"), pay(), chose="reinstate"), "pay paid_after_cancel"),
    "a draft": (facts(order("checkout-draft"), pay()), "paid_but_not_placed"),
    "a renewal's debit": (facts(order("pending", renewal=True), pay(state="underway")), "renewal_order"),
    "fell back to pending": (facts(order("pending", paid_at=PAID_AT), pay()), "not_applied"),
    "all is well": (facts(order("processing"), pay()), "ships"),
    "no money": (facts(order("processing"), pay(state="declined")), "no_money"),
    "paid twice": (facts(order("processing"), pay(), pay(id="b")), "paid_twice ships"),
    "names the surplus": (
        facts(order("shipped", transaction_id="b"), pay(), pay(id="b"), memory=VERIFIED),
        "link paid_twice ships",
    ),
    "another plugin claims it": (facts(order("processing", method="h"), pay(), claimed_by=["h"]), "link ships"),
    "its own plugin claims it": (facts(order("processing"), pay(), claimed_by=["g"]), "ships"),
    "short, and unchanged since": (facts(order("processing"), TEN), "hold wrong_amount"),
    "another currency": (facts(order("processing", edited=True), pay(currency="USD")), "hold wrong_amount"),
    "short by the guard's total": (
        facts(order("processing", edited=True, guard_saw="20.00"), TEN),
        "hold wrong_amount",
    ),
    "edited, by the guard's total": (facts(order("processing", edited=True, guard_saw="10.00"), TEN), "ships"),
    "edited, by the signature": (facts(order("processing", edited=True), TEN, signed_totals=["g:a"]), "ships"),
    "edited after it was verified": (facts(order("processing", edited=True), TEN, memory=VERIFIED), "ships"),
    "short or edited, with no telling": (facts(order("processing", edited=True), TEN), "wrong_amount"),
    "overpaid, then edited up": (facts(order("processing", edited=True, guard_saw="5.00"), TEN), "wrong_amount"),
    "goods removed and refunded": (facts(order("processing", "15.00", edited=True), FIVE_BACK), "ships"),
    "a short hold is accepted": (
        facts(order("on-hold"), TEN, holds=held("amount"), chose="accept"),
        "release wrong_amount",
    ),
    "a manager lifts a short hold": (after(PAID, WE_HOLD_SHORT, "on-hold processing manager", money=TEN), "ships"),
    "a packer lifts it": (after(PAID, WE_HOLD_SHORT, "on-hold processing packer", money=TEN), "wrong_amount"),
    "a manager gives it a custom status": (
        after(PAID, WE_HOLD_SHORT, "on-hold top-up manager", money=TEN),
        "wrong_amount",
    ),
    "a manager lifts it by way of a custom status": (
        after(PAID, WE_HOLD_SHORT, "on-hold top-up manager", "top-up processing manager", money=TEN),
        "ships",
    ),
    "a manager takes it out of the trash after a packer lifted it": (
        after(
            PAID,
            WE_HOLD_SHORT,
            "on-hold processing packer",
            "processing trash manager",
            "trash processing manager",
            money=TEN,
        ),
        "wrong_amount",
    ),
    "another program lifts it": (after(PAID, WE_HOLD_SHORT, "on-hold processing api", money=TEN), "wrong_amount"),
    "it is lifted with no journal": (facts(order("processing"), TEN, holds=held("amount"), chose=""), "wrong_amount"),
    "a manager lifts it after a packer": (
        after(
            PAID,
            WE_HOLD_SHORT,
            "on-hold processing packer",
            "processing on-hold api",
            "on-hold processing manager",
            money=TEN,
        ),
        "ships",
    ),
    "a manager only marked it paid": (after("pending processing manager", money=TEN), "hold wrong_amount"),
    "the journal shows that we released it": (
        after(PAID, WE_HOLD_SHORT, "on-hold processing sidecar=release:amount", money=TEN),
        "ships",
    ),
    "the journal shows that we paid it": (after("pending processing sidecar=pay:g:a", money=TEN), "ships"),
    "a refund of a part": (facts(order("processing"), FIVE_BACK), "refund ships"),
    "a refund of a part, on a custom status": (facts(order("shipped"), FIVE_BACK), "refund ships"),
    "a refund of all": (facts(order("completed"), ALL_BACK), "refund"),
    "a refund of all, on a custom status": (facts(order("shipped"), ALL_BACK), "refund_not_recorded"),
    "a refund with its record": (facts(order("processing", records=["5"]), FIVE_BACK), "ships"),
    "a record with no refund": (facts(order("processing", records=["5"]), pay()), "refund_unmatched ships"),
    "a refund that failed": (facts(order("processing"), pay(refund=("5", "failed"))), "refund_failed ships"),
    "a deleted record": (facts(order("processing"), FIVE_BACK, memory=HAD_RECORD), "refund_record_deleted ships"),
    "a record that turns out to be another refund's": (
        facts(order("processing", records=["10"]), TWO_REFUNDS, memory=Memory(recorded={"re": 0})),
        "refund ships",
    ),
    "a deleted record, wanted back": (
        facts(order("processing"), FIVE_BACK, memory=HAD_RECORD, chose="record"),
        "refund refund_record_deleted ships",
    ),
    "a deleted whole record, wanted back": (
        facts(order("processing"), ALL_BACK, memory=HAD_RECORD, chose="record"),
        "refund refund_record_deleted",
    ),
    "a deleted record, on a refunded order": (facts(order("refunded"), ALL_BACK), "refund_record_deleted"),
    "a surplus went back, and made it refunded": (
        facts(order("refunded", records=["20"]), pay("40", refund=("20", "succeeded")), memory=VERIFIED),
        "refunded_with_money",
    ),
    "a refund does not make a deposit": (facts(order("shipped", paid_at=None), FIVE_BACK), "paid_but_not_placed"),
    "shipped on a part": (facts(order("shipped", paid_at=None), TEN), "paid_but_not_placed"),
    "a deposit": (facts(order("partly-paid", paid_at=None), TEN), ""),
    "disputed": (facts(order("processing"), DISPUTED), "hold dispute"),
    "disputed after shipping": (facts(order("completed"), DISPUTED), "dispute"),
    "a manager lifts a dispute's hold": (after(PAID, WE_HOLD, "on-hold processing manager"), "dispute ships"),
    "a manager gives a disputed order a custom status": (after(PAID, WE_HOLD, "on-hold evidence manager"), "dispute"),
    "a packer lifts a dispute's hold": (after(PAID, WE_HOLD, "on-hold processing packer"), "dispute"),
    "a plugin undoes that hold": (after(PAID, WE_HOLD, "on-hold processing gateway"), "dispute"),
    "it goes with no journal": (facts(order("processing"), DISPUTED, holds=held("dispute")), "dispute"),
    "won": (after(PAID, WE_HOLD, money=WON), "release"),
    "won, and staff have held it anew": (
        after(PAID, WE_HOLD, "on-hold processing manager", "processing on-hold manager", money=WON),
        "still_on_hold",
    ),
    "won, with no journal": (facts(order("on-hold"), WON, holds=held("dispute")), "release"),
    "won, with no journal, and saved since": (
        facts(order("on-hold", edited=True), WON, holds=held("dispute")),
        "still_on_hold",
    ),
    "won, and the plugin completes it": (
        after(PAID, WE_HOLD, "on-hold completed gateway", money=WON),
        "completed_by_plugin ships",
    ),
    "won, and staff complete it": (after(PAID, WE_HOLD, "on-hold completed packer", money=WON), "ships"),
    "won, and the plugin completes it again": (
        after(PAID, "processing completed packer", "completed on-hold gateway", "on-hold completed gateway", money=WON),
        "ships",
    ),
    "won, under another's hold": (facts(order("on-hold"), WON, holds=held("dispute", "other")), "still_on_hold"),
    "that hold is released": (
        facts(order("on-hold"), WON, holds=held("dispute", "other"), chose="release"),
        "release still_on_hold",
    ),
    "lost in part": (facts(order("on-hold"), PART_LOST, holds=held("dispute")), "dispute_lost"),
    "lost in part, and recorded": (facts(order("on-hold", records=["2.50"]), PART_LOST), "still_on_hold"),
    "lost in part, recorded and processing": (facts(order("processing", records=["2.50"]), PART_LOST), "ships"),
    "the staff's own hold": (facts(order("on-hold"), pay()), ""),
}


@pytest.mark.parametrize(("given", "expected"), EXAMPLES.values(), ids=EXAMPLES)
def test_an_example(given, expected):
    decision = decide(given)
    found = [decision.action.kind] if decision.action else []
    found += [problem.kind for problem in decision.problems]
    found += ["ships" for notice in decision.notices if notice.kind == "order.paid"]
    assert " ".join(found) == expected


@pytest.mark.parametrize("row", TABLE, ids=lambda row: f"{row.target.kind} {row.choice} {row.only_when}")
def test_each_row_of_the_table_has_an_example_that_writes_what_it_says(row):
    def follows(given):
        purchase, action = assess(given.order, given), decide(given).action
        changes = row.changes(purchase) if action and purchase.position in row.sources else ()
        chosen = {choice for _, choice in given.cases.values()} or {""}
        return row.choice in chosen and any(row.action(purchase, change, action.case) == action for change in changes)

    assert any(follows(given) for given, _ in EXAMPLES.values())
    assert Position.ELSEWHERE not in row.sources


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        (facts(order("processing", records=["5"]), FIVE_BACK), AGREES),
        (facts(order("processing", "15.00", edited=True), FIVE_BACK), AGREES),
        (facts(order("processing", "29.95", edited=True), pay(), memory=VERIFIED), "9.95 EUR not collected."),
        (
            facts(order("processing", "15.00", edited=True), pay(), memory=VERIFIED),
            "The gateway holds 5.00 EUR more than the order counts on.",
        ),
        (facts(order("processing"), pay(refund=("5", "pending"))), "A refund of 5.00 EUR is under way."),
        (facts(order("processing"), pay(currency="USD"), memory=VERIFIED), AGREES),  # a person accepted it
        (
            facts(order("processing"), pay(currency="USD", refund=("5", "succeeded")), memory=VERIFIED),
            "5.00 USD was refunded, but the order is in another currency.",
        ),
        (
            facts(order("processing", method="bacs"), pay(state="declined")),
            "The order needs no payment that the sidecar can check.",
        ),
    ],
)
def test_it_says_agree_only_of_a_balance_of_zero(given, sentence):
    assert decide(given).reason == sentence


@pytest.mark.parametrize("choice", ["", "apply"])
def test_a_case_about_history_outlasts_a_wait_for_the_plugin(choice):
    old = replace(facts(order("pending"), pay(), memory=Memory(plugin=True)), policy=Policy(300, cut_off=NOW))
    [case] = decide(old).problems
    waiting = decide(replace(old, now=PAID_AT, cases={(case.kind, case.key): (case.fingerprint, choice)}))
    assert (waiting.action, [(p.kind, p.key) for p in waiting.problems]) == (None, [("history", case.key)])
