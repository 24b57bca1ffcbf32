"""Which lines a refund record gives back."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.rules import tax
from sidecar.rules.order import Order, RefundRecord
from sidecar.rules.tax import Line

VAT, REDUCED = 1, 2


def line(line_id, net, taxes, quantity=0):
    return Line(line_id, Decimal(net), {rate: Decimal(amount) for rate, amount in taxes.items()}, Decimal(quantity))


def reverse(amount, sold, *, total=None, records=(), refunded=(), downloads=()):
    total = Decimal(total or f"{sum(each.gross for each in sold):.2f}")
    made = tuple(RefundRecord(n, Decimal(record), "") for n, record in enumerate(records))
    return tax.reversal(
        Order(1, "1", "k", "processing", "EUR", total, 0, 0, refunds=made), Decimal(amount), sold, refunded, downloads
    )


MUG, POST = line(1, "20.00", {VAT: "3.80"}, 2), line(2, "5.00", {VAT: "0.95"})
BOOK, GIFT = line(3, "10.00", {REDUCED: "0.70", VAT: "0"}, 1), line(4, "0", {}, 1)
DISCOUNT, UNTAXED = line(5, "-2.00", {VAT: "-0.38"}), line(6, "5.00", {})


def test_a_full_refund_gives_back_every_line_whatever_its_rate():
    sold = (MUG, POST, BOOK, GIFT, DISCOUNT, UNTAXED)
    assert reverse("43.07", sold) == tax.Reversal(sold)


def test_half_reverses_half_and_the_rest_reverses_the_rest():
    half = reverse("11.90", [MUG]).lines
    assert half == (line(1, "10.00", {VAT: "1.90"}),)
    assert reverse("11.90", [MUG], records=["11.90"], refunded=half).lines == (line(1, "10.00", {VAT: "1.90"}, 2),)


def test_the_rest_reverses_the_tax_that_a_record_with_no_lines_left_standing():
    assert reverse("13.80", [MUG], records=["10.00"]).lines == (MUG,)


def test_a_part_has_one_rate_once_the_other_rates_lines_are_refunded():
    assert reverse("11.90", [MUG, BOOK], records=["10.70"], refunded=[BOOK]).lines == (line(1, 10, {VAT: "1.90"}),)


def test_two_taxes_on_every_line_are_each_reversed():
    sold = [line(1, "100.00", {VAT: "5.00", REDUCED: "7.00"})]
    assert reverse("28.00", sold).lines == (line(1, "25.00", {VAT: "1.25", REDUCED: "1.75"}),)


def test_a_part_is_taken_from_the_lines_that_have_no_downloads():
    assert reverse("2.38", [MUG, POST], downloads=[MUG.id]).lines == (line(2, "2.00", {VAT: "0.38"}),)


def test_a_shop_with_no_decimals_gets_none():
    assert reverse("500", [line(1, "1000", {VAT: "100"})], total="1100").lines == (line(1, "455", {VAT: "45"}),)


@pytest.mark.parametrize(
    ("found", "why"),
    [
        (reverse("5.00", [MUG, BOOK]), "several tax rates"),
        (reverse("5.00", [MUG, UNTAXED]), "several tax rates"),
        (reverse("13.80", [MUG], total="13.80"), "do not add up"),
        (reverse("5.00", [MUG], downloads=[MUG.id]), "downloads"),
    ],
)
def test_where_there_is_no_one_answer_the_tax_is_left_to_do(found, why):
    assert (found.lines, why in found.left_to_do) == ((), True)


def test_with_no_tax_left_there_is_nothing_to_do():
    assert reverse("5.00", [MUG, UNTAXED], records=["23.80"], refunded=[MUG]) == tax.Reversal()


@given(st.lists(st.integers(100, 99999), min_size=1, max_size=5), st.lists(st.integers(1, 80), max_size=4))
def test_however_it_is_refunded_each_part_adds_up_and_all_the_tax_is_reversed(cents, percents):
    cent = Decimal("0.01")
    sold = [line(n, c * cent, {VAT: (c * cent * Decimal("0.19")).quantize(cent)}, 1) for n, c in enumerate(cents, 1)]
    total, all_tax = sum(each.gross for each in sold), sum(each.taxes[VAT] for each in sold)
    records, refunded = [], []
    for percent in (*percents, 100):
        if amount := ((total - sum(records)) * percent / 100).quantize(cent):
            lines = reverse(amount, sold, records=records, refunded=refunded).lines
            assert not lines or sum(each.gross for each in lines) == amount
            assert abs(sum(each.taxes[VAT] for each in lines) - amount * all_tax / total) <= 5 * cent
            records, refunded = [*records, amount], [*refunded, *lines]
    assert sum(each.taxes[VAT] for each in refunded) == all_tax
