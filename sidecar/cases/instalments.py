"""A deposit plugin may keep each instalment as an order of its own type, which WooCommerce's API cannot change."""

from sidecar.cases.writes import Obstacle
from sidecar.rules.purchase import Purchase
from sidecar.rules.transitions import Change, Target
from sidecar.wording import say


class InstalmentOutOfDate(Obstacle):
    name = "instalment_out_of_date"
    title = say("An instalment must be changed by hand")
    advice = say(
        "Open the instalment in wp-admin, where the deposit plugin lists its payments. If it was paid, set it to "
        'completed. If money went back, record that with "Refund manually", which sends none again.'
    )
    ends_unseen = True

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        if purchase.order.own_type:
            return say("WooCommerce lets no outside program change an order of this type")
        return ""
