"""A number kept in the store, in the name of a disabled webhook.

That is the one record which WooCommerce's API lets a key write without touching an order, a product or a setting.
"""

import re

from sidecar.errors import RemoteError
from sidecar.store.client import Store

_WEBHOOKS = "wc/v3/webhooks"
_FIELDS = {"_fields": "id,name"}
_TOPIC = "action.woocommerce_sidecar_bookmark"  # nothing fires it
_UNREADABLE = "The store's answer about its webhooks is not what WooCommerce would say."


def _prefix(label: int) -> str:
    return f"woo-sidecar bookmark {label}:"


def read(store: Store, label: int) -> tuple[int, int | None]:
    """The number, and the id of the webhook that holds it. A lost reply can leave two, so the highest counts."""
    listed = store.call(_WEBHOOKS, {"search": _prefix(label), "per_page": 100, **_FIELDS})
    try:
        names = {int(item["id"]): re.match(rf"{_prefix(label)} (\d{{1,15}})\b", item["name"]) for item in listed}
    except (KeyError, TypeError, ValueError):
        raise RemoteError(_UNREADABLE) from None
    return max(((int(found[1]), webhook) for webhook, found in names.items() if found), default=(0, None))


def write(store: Store, label: int, number: int, webhook: int | None) -> int:
    """Gives the webhook's id."""
    body = {"name": f"{_prefix(label)} {number} (please keep)", "status": "disabled"}
    if webhook is None:
        # WooCommerce makes each new webhook active, whatever it is told, and pings its address once.
        webhook = _save(store, _WEBHOOKS, body | {"topic": _TOPIC, "delivery_url": f"{store.url}/wp-json/"})
    return _save(store, f"{_WEBHOOKS}/{webhook}", body)


def _save(store: Store, route: str, body: dict[str, str]) -> int:
    reply = store.call(route, _FIELDS, body)
    if not (isinstance(reply, dict) and reply.get("name") == body["name"] and isinstance(reply.get("id"), int)):
        raise RemoteError(_UNREADABLE)
    return int(reply["id"])
