import pytest

from sidecar.engine.visits import BURST
from tests.fulfilment.conftest import sell
from tests.world import DAY, HOUR, MINUTE


def visit(world, order_id, key, form=".json", **query):
    return world.session.get(f"{world.url}/return/{order_id}{form}", params={"key": key, **query})


def status(world, order):
    """What a page that polls shows, once the work that it asked for is done."""
    visit(world, order.id, order.key)
    world.settle()
    return visit(world, order.id, order.key).json()["status"]


def dump(world):
    return "\n".join(world.ctx.ledger.read().conn.iterdump())


def test_status_success_a_hundred_times_pays_nothing(world):
    order = world.store.create_order()
    intent = world.payment(order)
    world.stripe.require_3ds(intent)
    world.reconcile()
    world.stripe.reset_log()
    for _ in range(100):
        page = visit(world, order.id, order.key, "", status="success", payment_intent=intent)
        assert "still being confirmed" in page.text
        world.settle()
    assert (order.status, world.writes(), world.stripe.request_count) == ("pending", [], 1)


def test_it_tells_the_state_and_nothing_else(world):
    order, intent = sell(world)
    world.store.reset_log()
    page, answer = visit(world, order.id, order.key, ""), visit(world, order.id, order.key)
    assert (answer.json(), world.store.request_count) == ({"status": "confirmed"}, 0)
    assert "is confirmed" in page.text
    assert not any(part in page.text for part in ("20.00", intent, order.key, "refresh", "href", "src="))
    for response in (page, answer):
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        assert (response.headers["Cache-Control"], response.headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert not response.cookies


def test_an_order_not_seen_yet_works_and_its_key_is_kept_nowhere(world, capsys):
    order = world.store.create_order()
    world.plugin.buy(order.id)  # no webhook comes
    assert visit(world, order.id, order.key).json() == {"status": "confirming"}
    assert status(world, order) == "confirmed"
    assert order.key not in dump(world) + "".join(capsys.readouterr())


def test_a_visit_finds_a_payment_whose_webhook_was_lost(world):
    order = world.store.create_order()
    world.stripe.decline(intent := world.payment(order))
    world.deliver()
    assert status(world, order) == "failed"
    world.stripe.pay(intent)
    world.wait(MINUTE)
    assert (status(world, order), order.completions) == ("confirmed", 1)


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (lambda w, o: w.stripe.start_debit(w.payment(o)), "confirming"),
        (lambda w, o: w.stripe.authorise(w.payment(o)), "confirming"),
        (lambda w, o: w.stripe.pay(w.payment(o), review=True), "confirming"),
        (lambda w, o: (w.stripe.pay(w.payment(o, 100)), w.store.payment_complete(o.id, "")), "confirming"),
        (lambda w, o: (w.stripe.decline(w.payment(o)), w.store.payment_complete(o.id, "")), "confirming"),
        (lambda w, o: (w.store.set_status(o.id, "cancelled"), w.stripe.pay(w.payment(o))), "confirming"),
        (lambda w, o: (w.stripe.decline(w.payment(o)), w.stripe.pay(w.payment(o))), "confirmed"),
        (lambda w, o: (w.store.edit(o.id, total="0.00"), w.store.payment_complete(o.id, "")), "confirmed"),
        (lambda w, o: w.store.set_status(o.id, "cancelled"), "failed"),
    ],
    ids=["debit", "authorised", "review", "too little", "no money", "after cancel", "second try", "free", "cancelled"],
)
def test_confirmed_means_verified_money_and_failed_means_none(world, story, expected):
    story(world, order := world.store.create_order())
    world.deliver()
    assert status(world, order) == expected


@pytest.mark.parametrize("form", ["", ".json"])
def test_a_wrong_key_and_an_unknown_order_look_the_same(world, form):
    known, unseen = sell(world)[0], world.store.create_order()
    asked = [(known.id, unseen.key), (unseen.id, "wc_order_é\0"), (9999, known.key), (known.id, ""), (10**30, "k")]
    answers = [visit(world, *pair, form) for pair in asked]
    assert len({(a.status_code, a.text, str({**a.headers, "date": ""})) for a in answers}) == 1
    assert answers[0].status_code == 404


def test_strangers_cause_few_requests_store_nothing_and_lock_no_known_buyer_out(world):
    order, _ = sell(world)
    before = dump(world)
    world.store.reset_log()
    world.stripe.reset_log()
    answers = [visit(world, order.id + number % 2 * number, f"guess{number}") for number in range(60)]
    world.settle()
    assert (world.store.request_count, world.stripe.request_count, dump(world)) == (BURST, 0, before)
    assert {(a.status_code, a.headers["Retry-After"], a.json()["status"]) for a in answers[BURST:]} == {
        (429, "5", "confirming")
    }
    assert status(world, order) == "confirmed"


def test_a_page_left_open_asks_the_gateway_ever_less_often(world):
    order = world.store.create_order()
    world.stripe.decline(world.payment(order))
    world.deliver()
    world.stripe.reset_log()
    for _ in range(60):
        visit(world, order.id, order.key)
        world.wait(2 * MINUTE)
    assert 0 < world.stripe.request_count <= 10


def test_with_the_store_down_it_shows_what_it_knows(world):
    paid, unseen = sell(world)[0], world.store.create_order()
    world.store.down = True
    assert (status(world, paid), status(world, unseen)) == ("confirmed", "confirming")


def test_a_visit_never_acts_on_history(unstarted, start, target):
    missed, _ = unstarted.paid_order()
    unstarted.plugin.buy((shipped := unstarted.store.create_order()).id)
    unstarted.clock.now += DAY
    world = start()
    world.reconcile()
    assert (status(world, missed), status(world, shipped)) == ("confirming", "confirmed")
    world.wait(HOUR)
    assert (missed.status, world.writes(), target.request_count) == ("pending", [], 0)
