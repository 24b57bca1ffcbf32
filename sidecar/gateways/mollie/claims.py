"""Which shop and order a payment names."""

import re
from collections.abc import Collection
from urllib.parse import SplitResult, parse_qsl, urlsplit

from sidecar.gateways.mollie.shapes import PaymentRow
from sidecar.rules.matching import site_of
from sidecar.rules.order import hash_key
from sidecar.rules.payment import Claim

_ORDER_ID = re.compile(r"[1-9][0-9]{0,14}")
_PLUGINS_WEBHOOK = re.compile(r"mollie(/|%2F)v1(/|%2F)webhook|wc-api[/=]mollie_wc_gateway_")
_BELOW_THE_SITE = re.compile(r"(/index\.php)?(/wp-json/.*|/wc-api/.*|/?)$")
_THANK_YOU_PAGE = re.compile(r"(/index\.php)?(/[^/]+/[^/]+/[0-9]+)?/?$")  # as /checkout/order-received/900
_LANGUAGE = re.compile(r"/[a-z]{2}(-[a-z]{2,4})?$")


def claim(row: PaymentRow, sites: Collection[str]) -> Claim:
    """The plugin's return address has the order's id and key. A shop without the plugin puts them in the metadata."""
    metadata = row.metadata if isinstance(row.metadata, dict) else {}
    back, webhook = _split(row.redirect_url), _split(row.webhook_url)
    query = dict(parse_qsl(back.query))
    returns_to_plugin = query.get("filter_flag") == "onMollieReturn"
    notifies_plugin = bool(_PLUGINS_WEBHOOK.search(webhook.geturl()))

    if notifies_plugin:
        site = _own_name(_site(webhook, _BELOW_THE_SITE), sites)
    elif returns_to_plugin:  # a payment of the Orders API has nothing else, until the plugin has heard of it
        site = _own_name(_site(back, _THANK_YOU_PAGE), sites)
    else:
        site = site_of(url) if isinstance(url := metadata.get("site_url"), str) and url else ""
    named = query if returns_to_plugin else metadata
    order_id, key = str(named.get("order_id")), named.get("key" if returns_to_plugin else "order_key")
    order_id = order_id if _ORDER_ID.fullmatch(order_id) else ""
    by_plugin = returns_to_plugin or notifies_plugin
    return Claim(
        site=site,
        order_id=int(order_id) if by_plugin and order_id else 0,
        number=order_id,
        key_hash=hash_key(key) if isinstance(key, str) else "",
        by_plugin=by_plugin,
    )


def _split(url: str | None) -> SplitResult:
    try:
        return urlsplit(url or "")
    except ValueError:
        return urlsplit("")


def _site(url: SplitResult, page: re.Pattern[str]) -> str:
    return site_of(f"//{url.netloc}{page.sub('', url.path, count=1)}")


def _own_name(site: str, sites: Collection[str]) -> str:
    """The plugin drops the port from an address, and a multilingual shop adds the buyer's language to it."""
    if site in sites:
        return site
    variants = (site, _LANGUAGE.sub("", site))
    return next((own for own in sorted(sites) if {own, re.sub(r":[0-9]+", "", own, count=1)} & {*variants}), site)
