"""Looking up an order, and coming back from paying for one, in real Chromium."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from sidecar.web.app import create_app
from sidecar.web.server import Listener, Server
from tests.shop import DAY, MINUTE
from tests.web.chromium import press, sign_in
from tests.web.owner import cancelled_but_paid

BROKEN_SUMS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  for (let text; (text = texts.nextNode()); ) {
    for (const sum of text.data.matchAll(/[\\d,]{7,}\\.\\d\\d/g)) {
      const range = new Range();
      range.setStart(text, sum.index);
      range.setEnd(text, sum.index + sum[0].length);
      const boxes = range.getClientRects(), card = text.parentElement.closest(".card") ?? document.body;
      if (boxes.length > 1 || boxes[0]?.right > card.getBoundingClientRect().right) broken.push(sum[0]);
    }
  }
  return broken;
}"""


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_an_owner_on_the_phone_to_a_buyer_finds_out_where_an_order_stands(shop, page):
    shop.store.time_zone = "Pacific/Auckland"  # and the browser is somewhere else
    _, intent = shop.paid_order(number="RE-2027/Ö12")
    shop.deliver()
    refund = shop.stripe.refund(intent, 500)
    shop.clock.now += 2 * DAY
    shop.reconcile()
    pending, transfer = shop.store.create_order(), shop.store.create_order(status="on-hold", payment_method="bacs")
    shop.plugin.buy((unchecked := shop.store.create_order()).id)
    sign_in(page, shop.url)
    main = page.get_by_role("main")

    for text in ("order #re-2027/ö12", refund, f"https://dashboard.stripe.com/test/payments/{intent}"):
        search(page, text)
        expect(page.get_by_role("heading", level=1)).to_have_text("Order RE-2027/Ö12 Refunded in part")
    expect(page.locator(".timeline li", has_text="A refund of 5.00").first).to_contain_text(
        "15 Jan 2027, 21:00:00 NZDT"
    )

    for text, said in ((pending.id, "It is not marked paid"), (transfer.id, "bank transfer"), ("9999", "has no order")):
        search(page, f"Order #{text}")
        expect(main).to_contain_text(said)

    shop.store.maintenance(503)
    search(page, str(unchecked.id))
    expect(main).to_contain_text("The store cannot be asked")
    shop.store.heal()
    press(page, "Try again", "link")
    press(page, "Check it now")
    shop.settle()
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Order {unchecked.id} Paid")


def test_an_owner_follows_an_order_to_the_case_that_names_it(shop, page):
    order = shop.store.create_order()
    shop.stripe.decline(shop.payment(order))
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"order_id": order.id}))
    shop.deliver()
    shop.wait(60 * MINUTE)
    sign_in(page, f"{shop.url}/orders")
    press(page, f"Order {order.id}", "link")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Payment not confirmed")
    press(page, "Payment cannot be tied to its order", "link")
    expect(page.get_by_role("main")).to_contain_text(f"names order {order.id}")


def test_a_seven_figure_sum_stays_whole_on_a_small_phone(shop, page):
    shop.paid_order("8888888.88")
    cancelled_but_paid(shop, total="1234567.89")
    page.set_viewport_size({"width": 320, "height": 640})
    sign_in(page, shop.url)
    for path in ("/", "/orders", "/timeline/1", "/timeline/2", "/cases", "/cases/1", "/activity/changes"):
        page.goto(shop.url + path)
        assert (page.evaluate(BROKEN_SUMS), page.evaluate("document.documentElement.scrollWidth")) == ([], 320), path
    tabs = page.get_by_role("navigation", name="Sections").get_by_role("link")
    assert tabs.evaluate_all("tabs => tabs.every(tab => tab.offsetHeight < 50 && tab.scrollWidth <= tab.clientWidth)")


def test_a_buyers_page_follows_the_order_through_a_restart(shop, browser):
    order = shop.store.create_order()
    shop.stripe.require_3ds(shop.payment(order))
    shop.deliver()
    with browser.new_context() as context:
        page, port = context.new_page(), urlsplit(shop.url).port
        page.clock.install()

        def comes_to_say(text):
            for _ in range(200):
                page.clock.fast_forward(15_000)
                page.wait_for_timeout(50)
                shop.settle()
                if text in page.inner_text("h1"):
                    return True
            return False

        page.goto(f"{shop.url}/return/{order.id}?key={order.key}")
        expect(page.get_by_role("status")).to_contain_text("do not pay again")
        shop.restart()
        with page.expect_event("requestfailed"):
            page.clock.fast_forward(15_000)
        shop.closing.callback(Server(create_app(shop.service), Listener(("127.0.0.1", port))).stop)

        shop.stripe.decline(intent := shop.payment(order))
        shop.deliver()
        assert comes_to_say("not paid")
        expect(page.get_by_role("status")).to_contain_text("Example Shop")
        assert f"/order-pay/{order.id}/" in page.get_by_role("link", name="Pay for this order").get_attribute("href")

        shop.stripe.start_debit(intent)
        shop.deliver()
        assert comes_to_say("being confirmed")
        expect(page.get_by_role("link")).to_have_count(0)
        shop.stripe.succeed(intent)
        shop.deliver()
        assert comes_to_say("is confirmed")
