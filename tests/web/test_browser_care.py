"""Keys, waiting and small screens, in real Chromium."""

from playwright.sync_api import expect

from tests.shop import DAY, HOUR
from tests.web.chromium import press, sign_in
from tests.web.owner import cancelled_but_paid, old_order, paid_short

TAB_GAPS = """tabs => tabs.map(tab => {
  const words = new Range();
  words.selectNodeContents(tab);
  return words.getBoundingClientRect();
}).flatMap((box, at, all) => at && box.top === all[at - 1].top ? [box.left - all[at - 1].right] : [])"""


def test_enter_chooses_no_action(shop, page):
    order, _ = paid_short(shop)
    shop.stripe.pay(stray := shop.stripe.create_payment(100, "eur", {}))
    shop.deliver()
    shop.wait(HOUR)
    sign_in(page, f"{shop.url}/cases?kind=wrong_amount")
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    page.get_by_label("Case 1").check()
    for label in ("Case 1", "Tick all"):
        page.get_by_label(label).press("Enter")
    page.goto(f"{shop.url}/timeline/1")
    page.get_by_label("Payment id").fill(stray)
    page.keyboard.press("Enter")
    press(page, "Attach")
    assert (posted, shop.case_kinds(), order.completions) == ([f"{shop.url}/attach"], ["wrong_amount"], 0)


def test_a_page_that_waits_refreshes_itself_but_not_over_what_is_being_typed(shop, page):
    order = old_order(shop, "completed")
    sign_in(page, f"{shop.url}/orders?q={order.id}")
    page.clock.install()
    press(page, "Check it now")
    expect(page.get_by_role("main")).to_contain_text("Not checked yet")
    page.get_by_role("searchbox").fill("12")
    shop.settle()
    page.clock.fast_forward(5000)
    expect(page.get_by_role("searchbox")).to_have_value("12")
    page.get_by_role("searchbox").fill(f"id:{order.id}")
    page.clock.fast_forward(5000)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Order {order.id} Paid")


def test_on_a_phone_the_bulk_buttons_stay_at_hand_and_large_text_keeps_the_tabs_apart(shop, page):
    cancelled_but_paid(shop, 25)
    page.set_viewport_size({"width": 360, "height": 640})
    sign_in(page, f"{shop.url}/cases")
    page.locator("[name=case]").last.check()
    expect(page.get_by_role("button", name="Dismiss ticked")).to_be_in_viewport(ratio=1)
    for width in (320, 360, 900):
        page.set_viewport_size({"width": width, "height": 640})
        page.locator("nav a").evaluate_all("tabs => tabs.forEach(tab => tab.style.fontSize = '30px')")
        for name in ("Sections", "Cases by state"):
            assert (
                min(page.get_by_role("navigation", name=name).get_by_role("link").evaluate_all(TAB_GAPS), default=9) > 6
            )
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_bookkeeper_goes_from_an_amount_at_the_bank_to_its_orders(shop, page):
    order, _ = shop.paid_order()
    shop.clock.now += 25 * DAY
    payout = shop.stripe.pay_out()
    sign_in(page, f"{shop.url}/orders?q=19,45")
    page.get_by_role("link", name="Stripe, EUR").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == f"payout-{payout}.csv"
    expect(page.get_by_role("main")).to_contain_text(f"payment for order {order.number}")
