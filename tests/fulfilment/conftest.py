EVERYTHING = ["order.paid", "order.held", "refund.recorded", "dispute.opened", "dispute.closed"]


def sell(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    return order, intent
