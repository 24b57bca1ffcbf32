import threading

from tests.processes import PATIENCE
from tests.shop import DAY
from tests.web.owner import Owner, text


def ask(owner, **fields):
    return owner.submit(owner.open("/statement"), "/statement", **fields)


def finished(owner, path="/statement"):
    for thread in threading.enumerate():
        if thread.name == "statement":
            thread.join(PATIENCE)
    return owner.read(path)


def test_last_month_is_shown_and_downloaded_under_its_name(shop, owner):
    order, _ = shop.paid_order()
    shop.clock.now += 25 * DAY
    assert "Last month: January 2027" in owner.read("/statement")
    ask(owner)
    page = finished(owner)
    assert "1 movement, with a net of 19.45 EUR. 1 difference from WooCommerce." in page
    assert f"Order {order.number}, Stripe, EUR" in page
    file = owner.open("/statement/statement-2027-01-decimal-comma.csv")
    assert file.headers["Content-Disposition"] == "attachment; filename=statement-2027-01-decimal-comma.csv"
    assert (file.headers["Cache-Control"], ";20,00;-0,55;19,45;" in file.text) == ("no-store", True)
    assert "/login" in shop.session.get(file.url).url
    ask(owner, since="2027-02-01", until="2027-02-02")
    assert "No money moved" in finished(owner)
    assert owner.get(file.url).status_code == 404


def test_the_main_download_has_the_shops_decimal_mark_and_its_present_time_zone(shop, owner):
    shop.paid_order()
    shop.clock.now += 25 * DAY
    shop.store.decimal_separator, shop.store.time_zone = ",", "Asia/Tokyo"
    ask(owner)
    page = finished(owner)
    assert "Download CSV with decimal comma With decimal point" in page
    assert "time zone Asia/Tokyo" in page
    assert ";20,00;" in owner.open("/statement/statement-2027-01.csv").text
    assert ",20.00," in owner.open("/statement/statement-2027-01-decimal-point.csv").text


def test_a_slow_gateway_holds_up_neither_the_page_nor_a_webhook(shop, owner):
    answer = threading.Event()
    shop.stripe.intercept(lambda request, step: answer.wait(PATIENCE) and step(request), path="payouts")
    assert "Reading." in text(ask(owner))
    assert "One statement is read at a time." in text(ask(owner))
    order, _ = shop.paid_order()
    shop.deliver()
    assert order.status == "processing"
    answer.set()
    assert "Download CSV" in finished(owner)


def test_two_people_each_keep_their_own_statement_and_its_files(shop, owner):
    shop.paid_order()
    shop.clock.now += 25 * DAY
    answer = threading.Event()
    shop.stripe.intercept(lambda request, step: answer.wait(PATIENCE) and step(request), path="payouts")
    with Owner(shop) as other:
        ask(owner)
        assert "Reading." in text(ask(other, since="2027-02-01", until="2027-02-02"))
        answer.set()
        assert "No money moved" in finished(other)
        assert "Statement for January 2027 1 movement" in finished(owner)
        assert ",19.45," in owner.open("/statement/statement-2027-01.csv").text
        assert other.open("/statement/statement-2027-02-01-to-2027-02-02.csv").status_code == 200


def test_a_payout_is_found_by_its_id_or_amount_and_has_its_own_page_and_file(shop, owner):
    order, _ = shop.paid_order()
    shop.clock.now += 25 * DAY
    payout = shop.stripe.pay_out()
    address = f"https://dashboard.stripe.com/acct_1AbCdEfGh/payouts/{payout}"
    by_id = (payout, payout.upper(), f"{payout}.", f"stripe:{payout}", f"Payout {payout}", address)
    for typed in (*by_id, "19.45", "19,45 €", "EUR 19.45"):
        finished(owner, f"/orders?q={typed}")
        assert f'href="./payouts/{payout}"' in owner.open(f"/orders?q={typed}").text
    assert len(shop.stripe.requests("GET", "payouts")) == 1
    assert "No payout of the last 183 days fits it." in owner.read("/orders?q=19.46")
    ask(owner)
    finished(owner)
    owner.open(f"/payouts/{payout}")
    page = finished(owner, f"/payouts/{payout}")
    assert "It is the net of 1 row, to the cent." in page
    assert f"payment for order {order.number}" in page
    assert ",19.45," in owner.open(f"/statement/payout-{payout}.csv").text
    assert owner.open("/statement/statement-2027-01.csv").status_code == 200
    owner.open("/payouts/po_other")
    assert "None of your gateways has a payout with that id." in finished(owner, "/payouts/po_other")


def test_a_bad_period_and_a_missing_permission_are_told(shop, owner):
    assert "ends before it begins" in text(ask(owner, since="2027-01-02", until="2027-01-01"))
    shop.stripe.add_key(shop.stripe.api_key, ("payouts",))
    ask(owner)
    assert "December 2026 Incomplete. Stripe's payouts are missing." in finished(owner)


def test_the_export_of_changes_says_what_it_leaves_out(owner):
    assert "lists only the sidecar's own changes" in owner.read("/activity/changes")
