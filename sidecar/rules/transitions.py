"""Every change of status that the sidecar may make. Anything not listed is refused."""

from msgspec import Struct

from sidecar.rules.order import Order


class Transition(Struct, frozen=True):
    action: str
    sources: tuple[str, ...]
    target: str
    only_when: str
    chosen: bool = False  # needs a person's choice on a case


TABLE = (
    Transition(
        "pay",
        ("pending", "failed", "awaiting"),
        "paid",
        "captured in full, with no refund, dispute or open fraud review",
    ),
    Transition(
        "await",
        ("pending", "failed"),
        "on-hold",
        "authorised, in fraud review, or a bank debit or voucher is under way",
    ),
    Transition(
        "hold",
        ("pending", "failed", "processing"),
        "on-hold",
        "the money does not cover the order when first verified, or a dispute or fraud review opened",
    ),
    Transition(
        "fail",
        ("pending", "awaiting"),
        "failed",
        "the current delayed payment or authorisation failed for good, and no other attempt is alive",
    ),
    Transition("release", ("held by the sidecar",), "its earlier status", "the dispute was won or the review approved"),
    Transition(
        "refund",
        ("processing", "completed", "held by the sidecar", "held after payment"),
        "refunded",
        "WooCommerce does this itself when the refund records reach the total",
    ),
    Transition(
        "pay",
        ("pending", "failed", "awaiting", "on-hold", "cancelled", "unpaid with a paid date"),
        "paid",
        "a person chose it on the case, and the payment still stands",
        chosen=True,
    ),
    Transition(
        "release",
        ("held by the sidecar", "held after payment"),
        "its earlier status",
        "a person chose it on the case, and the payment still stands",
        chosen=True,
    ),
)


def position(order: Order, *, awaiting: bool, held_by_us: bool) -> str:
    """The order's row in the table. Custom statuses, drafts and trashed orders have none."""
    if order.status == "on-hold" and order.paid_at is not None:
        return "held by the sidecar" if held_by_us else "held after payment"
    if order.status == "on-hold":
        return "awaiting" if awaiting else "on-hold"
    if order.status in ("pending", "failed") and order.paid_at is not None:
        return "unpaid with a paid date"
    return f"custom {order.status}" if order.custom else order.status


def refusal(action: str, order: Order, source: str, *, chosen: bool) -> str:
    """Why this change of status is not allowed, or ""."""
    if order.renewal and action != "pay":
        return "changing a renewal order can charge, suspend or revive its subscription"
    if any(t.action == action and source in t.sources and (chosen or not t.chosen) for t in TABLE):
        return ""
    return f'it never makes that change to an order whose status is "{order.status}"'
