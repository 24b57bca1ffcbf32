"""The plugin's journal and claims, as far as the REST API shows them."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

HOLD = {"status": "on-hold", "sidecar_expects": {}, "sidecar_action": "hold:dp_1"}
ASKED = {"_fields": "id,status,sidecar_journal"}


def journal(site, order):
    return site.get(f"orders/{order}", **ASKED).json()["sidecar_journal"]


def changes(site, order, *keys):
    """Those since the order's creation."""
    return [tuple(entry[key] for key in keys) for entry in journal(site, order)["entries"][1:]]


def refusal(reply):
    return reply.status_code, reply.json()["code"]


def test_an_entry_says_what_changed_and_what_the_order_was_worth(guarded):
    order = guarded.create(total="54.70", currency="CHF")
    guarded.update(order, set_paid=True, sidecar_expects={"paid": False}, sidecar_action="pay:stripe:pi_1")
    guarded.update(order, customer_note="No change of status")
    created, paid = journal(guarded, order)["entries"]
    assert (created["from"], created["to"], created["paid"]) == ("", "pending", False)
    assert (paid.pop("seq") > created["seq"], paid.pop("at") >= created["at"]) == (True, True)
    assert paid == {
        "from": "pending",
        "to": "processing",
        "paid": True,
        "total": "54.70",
        "currency": "CHF",
        "by": "sidecar",
        "name": "",
        "manager": False,
        "action": "pay:stripe:pi_1",
    }


def test_each_kind_of_writer_is_told_apart(guarded):
    order = guarded.create()
    guarded.time_out(order)
    guarded.update(order, status="pending", sidecar_action="without expectations")
    guarded.update(order, set_paid=True)
    guarded.update(order, **HOLD)
    guarded.staff_set(order, "processing")
    guarded.update(order, status="completed", sidecar_expects={})
    guarded.refund(order, "20.00", sidecar_expects={}, sidecar_action="refund:re_1")
    assert changes(guarded, order, "to", "by", "manager", "action") == [
        ("cancelled", "timer", False, ""),
        ("pending", "api", False, ""),
        ("processing", "gateway", False, ""),
        ("on-hold", "sidecar", False, "hold:dp_1"),
        ("processing", "person", True, ""),
        ("completed", "sidecar", False, ""),
        ("refunded", "sidecar", False, "refund:re_1"),
    ]


def test_reopening_and_paying_in_one_write_are_two_entries_of_the_sidecars(guarded):
    order = guarded.create(status="on-hold")
    guarded.update(order, status="pending", set_paid=True, sidecar_expects={}, sidecar_action="pay")
    assert changes(guarded, order, "to", "paid", "action")[-2:] == [
        ("pending", False, "pay"),
        ("processing", True, "pay"),
    ]


def test_trashing_is_an_entry(guarded):
    order = guarded.create()
    guarded.api.delete(f"orders/{order}")
    assert changes(guarded, order, "from", "to") == [("pending", "trash")]


def test_every_reply_has_the_journal_if_it_is_asked_for(guarded):
    order, other = guarded.create(), guarded.create()
    updated = guarded.api.post(f"orders/{order}", HOLD, params=dict(ASKED)).json()
    [batched, missing] = guarded.api.post(
        "orders/batch", {"update": [{"id": other} | HOLD | ASKED, {"id": 2**40} | HOLD | ASKED]}
    ).json()["update"]
    listed = guarded.reader().get("orders", params={"include": f"{order},{other}"} | ASKED).json()
    assert {each["id"]: each["sidecar_journal"] for each in listed} == {
        order: updated["sidecar_journal"],
        other: batched["sidecar_journal"],
    }
    assert [each["sidecar_journal"]["entries"][-1]["action"] for each in listed] == ["hold:dp_1"] * 2
    assert ("sidecar_journal" in guarded.order(order), "sidecar_journal" in missing) == (False, False)


def test_a_write_that_expects_an_entry_sees_a_change_there_and_back(guarded):
    order = guarded.create(status="on-hold")
    seen = journal(guarded, order)["entries"][-1]["seq"]
    for status in ("processing", "on-hold"):
        guarded.update(order, status=status)
    release = {"status": "processing", "sidecar_expects": {"status": "on-hold", "entry": seen}}
    assert refusal(guarded.update(order, **release)) == (409, "woo_sidecar_conflict")
    release["sidecar_expects"]["entry"] = journal(guarded, order)["entries"][-1]["seq"]
    assert guarded.update(order, **release).json()["status"] == "processing"


@pytest.mark.parametrize(
    "wrong", [{"sidecar_action": "x" * 256}, {"sidecar_expects": {"entry": "1"}}], ids=["action", "entry"]
)
def test_a_write_that_cannot_be_recorded_or_checked_is_refused(guarded, wrong):
    order = guarded.create()
    assert refusal(guarded.update(order, **HOLD | wrong)) == (400, "woo_sidecar_invalid")
    assert guarded.order(order)["status"] == "pending"


class Parcel:
    def __init__(self, site, order=None, **fields):
        self.site, self.order = site, order or site.create()
        key, about = f"wsc_{secrets.token_hex(8)}", {"target": "courier", "kind": "order.paid", "detail": ""}
        self.fields = {"key": key, "order_id": self.order, "payment": ""} | about | fields

    def item(self, want, token, **fields):
        return self.fields | {"want": want, "token": token, "replaces": []} | fields

    def ask(self, want, token, **fields):
        reply = self.site.api.post("sidecar/claims", {"claims": [self.item(want, token, **fields)]})
        assert reply.status_code == 200, reply.text
        return reply.json()["claims"][0]

    def holder(self, want, token, **fields):
        claim = self.ask(want, token, **fields)["claim"]
        return claim and (claim["token"], claim["confirmed"])


def test_a_claim_is_its_takers_until_they_release_it(guarded):
    parcel = Parcel(guarded)
    assert parcel.holder("taken", "first") == ("first", False)
    assert parcel.holder("taken", "second") == parcel.holder("released", "second") == ("first", False)
    assert parcel.holder("taken", "retry", replaces=["older", "first"]) == ("retry", False)
    assert parcel.holder("released", "last", replaces=["retry"]) is None
    assert parcel.holder("taken", "second") == ("second", False)


def test_taking_it_again_renews_its_age_and_what_it_is_about(guarded):
    parcel = Parcel(guarded, kind="order.unverified", detail="cod")
    parcel.ask("taken", "first")
    guarded.wait_a_second(3)
    assert parcel.ask("taken", "second")["claim"]["age"] >= 3
    anew = {"kind": "order.paid", "detail": "100% ü'📦", "payment": f"stripe:{secrets.token_hex(8)}"}
    claim = parcel.ask("taken", "first", target="elsewhere", **anew)["claim"]
    assert claim.pop("age") < 3
    assert claim == parcel.fields | anew | {"token": "first", "confirmed": False}
    assert [shown["detail"] for shown in journal(guarded, parcel.order)["claims"]] == [anew["detail"]]


def test_a_confirmed_claim_never_changes_and_outlives_its_order(guarded):
    parcel, untaken = Parcel(guarded), Parcel(guarded)
    parcel.ask("taken", "first")
    assert parcel.holder("confirmed", "second") == ("first", True)
    guarded.api.delete(f"orders/{parcel.order}", params={"force": "true"})
    assert parcel.holder("released", "first") == parcel.holder("taken", "new", replaces=["first"]) == ("first", True)
    assert untaken.holder("confirmed", "upgrade") == ("upgrade", True)


def test_keys_tokens_and_payments_differ_by_their_case(guarded):
    unique = secrets.token_hex(8)
    lower, upper = (Parcel(guarded, key=f"wsc_{unique}{end}", payment=f"stripe:{unique}{end}") for end in "aA")
    assert lower.holder("taken", "token") == ("token", False)
    assert lower.holder("taken", "TOKEN") == lower.holder("released", "TOKEN") == ("token", False)
    result = upper.ask("taken", "other")
    assert (result["claim"]["token"], result["same_payment"]) == ("other", [])


def test_a_claim_names_the_other_orders_that_its_payment_has_sent(guarded):
    payment = f"stripe:{secrets.token_hex(8)}"
    sent, imported = (Parcel(guarded, payment=payment) for _ in range(2))
    assert sent.ask("taken", "first")["same_payment"] == []
    assert Parcel(guarded, sent.order, payment=payment).ask("taken", "first")["same_payment"] == []
    assert imported.ask("taken", "first")["same_payment"] == [sent.order]
    assert imported.ask("confirmed", "first")["same_payment"] == []


def test_a_claim_is_taken_only_of_an_order_that_is_as_expected(guarded):
    parcel, gone = Parcel(guarded), Parcel(guarded, 2**40)
    nothing = {"claim": None, "changed": True, "same_payment": []}
    assert parcel.ask("taken", "mine", sidecar_expects={"status": "processing"}) == nothing
    assert gone.ask("taken", "mine", sidecar_expects={}) == nothing
    assert parcel.holder("taken", "mine", sidecar_expects={"status": "pending"}) == ("mine", False)
    assert gone.holder("taken", "mine") == ("mine", False)


def test_of_several_at_once_one_wins(guarded):
    parcel = Parcel(guarded)
    with ThreadPoolExecutor(4) as pool:
        holders = set(pool.map(lambda token: parcel.holder("taken", token), "abcd"))
    assert len(holders) == 1


BAD_ITEMS = [
    {"want": "kept"},
    {"key": ""},
    {"token": ""},
    {"detail": "x" * 256},
    {"sidecar_expects": {"colour": "red"}},
]


@pytest.mark.parametrize("bad", [*BAD_ITEMS, None], ids=lambda bad: next(iter(bad or ["too many"])))
def test_one_bad_item_refuses_them_all(guarded, bad):
    good = Parcel(guarded).item("taken", "mine")
    items = [good, good | bad] if bad else [good] * 101
    assert refusal(guarded.api.post("sidecar/claims", {"claims": items})) == (400, "woo_sidecar_invalid")
    assert journal(guarded, good["order_id"])["claims"] == []


def test_a_key_that_can_only_read_takes_no_claim(guarded):
    reader = guarded.reader()
    assert reader.post("sidecar/claims", {"claims": [Parcel(guarded).item("taken", "mine")]}).status_code == 401
    assert reader.get("sidecar/claims").status_code == 200


def test_the_store_remembers_the_ten_sidecars_that_it_heard_last(guarded):
    names = [f"{secrets.token_hex(4)}%20{number}" for number in range(11)]
    for name in names:
        guarded.client.sidecar_name = name
        guarded.client.probe()
    heard = guarded.get("sidecar/claims").json()["sidecars"]
    assert {sidecar["name"] for sidecar in heard} == set(names[1:])
    assert all(0 <= sidecar["age"] < 600 for sidecar in heard)
