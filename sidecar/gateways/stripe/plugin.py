"""What each of the three Stripe plugins keeps on an order. They differ in data, and are handled alike."""

import hashlib
import hmac
import re
from typing import Any

from msgspec import Struct

from sidecar.gateways.base import Fields
from sidecar.gateways.stripe.units import charged, major
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment, Refund, State, identifier
from sidecar.wording import say


class Plugin(Struct, frozen=True):
    title: str
    methods: str  # a pattern for its payment methods. Two of the plugins share names such as stripe_ideal
    card_methods: tuple[str, ...]
    intent: str  # the order meta that holds the intent's id
    details: dict[str, str]  # where it keeps each of Payment.details
    signs_with: tuple[str, ...] = ()  # a payment with all of these metadata keys was made by this plugin
    traces: tuple[str, ...] = ()  # other order meta that shows it has been at work
    locks: dict[str, int] = {}  # order meta with a time, and how long after that time the lock ends
    mode: str = ""  # the order meta by which it picks the key for a refund
    refund_mark: str = ""  # it books a charge's newest refund unless this order meta names it
    surplus_warning: str = ""


_SESSION = "_stripe_checkout_session_id"
_FEES = {"fee": "_stripe_fee", "net": "_stripe_net", "settled_in": "_stripe_currency"}
OFFICIAL = Plugin(
    "WooCommerce Stripe Gateway",
    methods=r"stripe(_\w+)?",
    card_methods=("stripe",),
    intent="_stripe_intent_id",
    details=_FEES | {"mandate": "_stripe_mandate_id"},
    traces=(_SESSION, "_stripe_source_id", "_stripe_upe_payment_type"),
    locks={"_stripe_lock_payment": 0, "_stripe_lock_refund": 0},
    refund_mark="_stripe_refund_id",
)
# The sidecar can see neither this plugin's lock (a WordPress transient) nor its mark on Stripe's refund.
# A move to processing or completed makes it capture the order's transaction id, unless that is captured already.
PAYMENT_PLUGINS = Plugin(
    "Payment Plugins for Stripe",
    methods=r"stripe_\w+",
    card_methods=("stripe_cc", "stripe_upm"),
    intent="_payment_intent_id",
    details=_FEES,
    signs_with=("gateway_id", "order_id"),
    mode="_wc_stripe_mode",
    surplus_warning=say(
        "If you refund it, the Stripe plugin will record that refund on this order and may email the "
        "buyer. Then delete that record, and restore the order's status."
    ),
)
# This plugin moves no money when an order's status changes.
FUNNELKIT = Plugin(
    "FunnelKit Payment Gateway for Stripe",
    methods=r"fkwcs_stripe\w*",
    card_methods=("fkwcs_stripe",),
    intent="_fkwcs_intent_id",
    details={name: f"_fkwcs{key}" for name, key in _FEES.items()} | {"mandate": "_stripe_mandate_id"},
    signs_with=("order_id", "order_number", "site_url", "wp_user_id"),
    locks={"_fkwcs_webhook_lock": 60},
    mode="_fkwcs_payment_mode",
    refund_mark="_fkwcs_refund_id",
)
OTHERS = (PAYMENT_PLUGINS, FUNNELKIT)
_ALL = (OFFICIAL, *OTHERS)


def made_by(metadata: dict[str, Any]) -> Plugin | None:
    """Which of the other plugins made a payment. The official one is known by its signature."""
    return next((plugin for plugin in OTHERS if metadata.keys() >= set(plugin.signs_with)), None)


def _intent(order: Order, plugin: Plugin) -> str:
    value = order.meta.get(plugin.intent)
    return identifier(value.get("id") if isinstance(value, dict) else value)


def _plugin_of(order: Order, payment: Payment | None = None) -> Plugin:
    """The plugin that WooCommerce would ask to refund the order."""
    named = [plugin for plugin in _ALL if re.fullmatch(plugin.methods, order.method)]
    maker = payment and payment.details.get("plugin")
    return max(
        named or _ALL,
        key=lambda plugin: (order.method in plugin.card_methods, plugin.title == maker, bool(_intent(order, plugin))),
    )


def plugin_meta(order: Order) -> PluginMeta:
    plugin, session = _plugin_of(order), identifier(order.meta.get(_SESSION))
    # WooPayments' ids look the same, but are of another account.
    current = (
        _intent(order, plugin),
        "" if "woocommerce_payments" in order.method else identifier(order.transaction_id),
    )
    earlier = (session, *(_intent(order, other) for other in _ALL))
    lookups, others = ([r for r in refs if r.startswith(("pi_", "ch_", "py_", "cs_"))] for refs in (current, earlier))
    # Some versions append the intent's id to the time.
    locks = ((str(order.meta.get(name) or "").partition("|")[0], lasts) for name, lasts in plugin.locks.items())
    return PluginMeta(
        title="Stripe",
        owns="stripe" in order.method,
        plugin=any(order.meta.get(name) for each in _ALL for name in (each.intent, *each.traces, *each.locks)),
        ids=frozenset((*lookups, *others)),
        lookups=tuple(lookups or others),
        due=major(charged(order.total, order.currency), order.currency),
        locked_until=max((float(at) + lasts for at, lasts in locks if at.isdecimal()), default=0),
        saves_method=order.meta.get("_stripe_should_save_payment_method_to_store") == "yes",
        completes_held=order.meta.get("_stripe_upe_payment_type", "card") != "card" or order.method != "stripe",
        surplus_warning=plugin.surplus_warning,
        moves_money_on=("marked paid", "marked refunded"),
    )


def signs(payment: Payment, order: Order) -> bool:
    """The plugin signs the total at checkout. That is the amount paid or, after a part capture, the order's total."""
    for amount in (charged(payment.amount, payment.currency), charged(order.total, order.currency)):
        digest = hashlib.md5(f"{order.id}-{order.key}-{order.customer_id}-{amount}".encode(), usedforsecurity=False)
        if hmac.compare_digest(f"{order.id}:{digest.hexdigest()}", payment.claim.signature):
            return True
    return False


def fields(payment: Payment, order: Order) -> Fields:
    plugin, details, charge = _plugin_of(order, payment), payment.details, payment.details.get("charge", "")
    # Keep the fee and net that the order already has for this charge: the plugin adjusts them for refunds.
    same = order.transaction_id == charge
    meta: dict[str, Any] = {
        key: details[name]
        for name, key in plugin.details.items()
        if name in details and not (same and key in order.meta)
    }
    if payment.id.startswith("pi_"):
        if plugin is not FUNNELKIT:
            meta[plugin.intent] = payment.id
        elif _intent(order, plugin) != payment.id:  # it keeps the client secret beside the id
            meta[plugin.intent] = {"id": payment.id, "client_secret": ""}
    if plugin.mode:
        meta[plugin.mode] = "live" if payment.live else "test"
    if plugin is OFFICIAL:
        meta |= _official_flags(payment, order)
    chosen = details.get("store_method", "")
    return Fields(charge, chosen if re.fullmatch(plugin.methods, chosen) else plugin.card_methods[0], "Stripe", meta)


def _official_flags(payment: Payment, order: Order) -> dict[str, str]:
    meta = {}
    if "charge" in payment.details and payment.state is not State.FAILED:
        # With "no", the plugin captures when the order moves to processing.
        # With anything but "yes", it takes a partial refund for a cancellation.
        meta["_stripe_charge_captured"] = "no" if payment.state is State.AUTHORISED else "yes"
    if payment.disputes and not payment.contested and order.status == "on-hold" and order.paid:
        # A late dispute webhook must not make the plugin hold the order again, or restore our hold as its old status.
        meta["_stripe_status_final"] = "yes"
        if order.meta.get("_stripe_status_before_hold") == "on-hold":
            meta["_stripe_status_before_hold"] = "completed" if order.completed_at else "processing"
    return meta


def refund_meta(payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
    if not (mark := _plugin_of(order, payment).refund_mark):
        return {}
    noted = order.meta.get(mark)
    newest = [r.id for r in payment.refunds if r.state == "succeeded" or (r.id == noted and r.state == "pending")][-1]
    return {} if newest == noted else {mark: newest}
