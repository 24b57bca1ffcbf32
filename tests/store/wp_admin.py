"""A shop manager's browser, on the real wp-admin."""

import html
import re
from html.parser import HTMLParser

import requests


class _Fields(HTMLParser):
    """What a browser would submit of a form that is left as it is."""

    def __init__(self, form):
        super().__init__()
        self.values, self._select = {}, None
        self.feed(form)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self._select = given.get("name")
        elif tag == "option" and self._select and (self._select not in self.values or "selected" in given):
            self.values[self._select] = given.get("value", "")
        elif tag == "input" and "name" in given and given.get("type") not in ("submit", "checkbox", "button"):
            self.values[given["name"]] = given.get("value", "")


class WpAdmin:
    def __init__(self, url, name, password, storage, params):
        self._url, self._hpos, self._session = f"{url}/wp-admin/", storage == "hpos", requests.Session()
        self._session.params = params
        self._list = "admin.php?page=wc-orders" if self._hpos else "edit.php?post_type=shop_order"
        login = {"log": name, "pwd": password}
        assert self._session.post(f"{url}/wp-login.php", login, allow_redirects=False, timeout=60).status_code == 302

    def _ask(self, path, form=None):
        reply = self._session.request("POST" if form else "GET", self._url + path, data=form, allow_redirects=False)
        assert reply.ok, reply.text[-500:]
        return reply.text

    def _screen(self, order_id):
        return f"{self._list}&action=edit&id={order_id}" if self._hpos else f"post.php?post={order_id}&action=edit"

    def _form(self, page, name):
        return _Fields(re.search(f'<form[^>]* id="{name}".*?</form>', page, re.DOTALL)[0]).values

    def screen(self, order_id, status):
        fields = self._form(self._ask(self._screen(order_id)), "order" if self._hpos else "post")
        target = self._screen(order_id) if self._hpos else "post.php"
        self._ask(target, fields | {"order_status": f"wc-{status}", "save": "Update"})

    def quick_button(self, order_id, status):
        button = rf'(admin-ajax.php\?action=woocommerce_mark_order_status&status={status}&order_id={order_id}&[^"]+)'
        self._ask(re.search(button, html.unescape(self._ask(self._list)))[1])

    def bulk(self, order_id, status):
        nonce = self._form(self._ask(self._list), "wc-orders-filter" if self._hpos else "posts-filter")["_wpnonce"]
        self._ask(f"{self._list}&action=mark_{status}&_wpnonce={nonce}&{'id' if self._hpos else 'post'}[]={order_id}")

    def _ajax(self, order_id, action, nonce, **form):
        security = re.search(f'"{nonce}_nonce":"(\\w+)"', self._ask(self._screen(order_id)))[1]
        ids = {"order_id": order_id, "post_id": order_id}
        return self._ask("admin-ajax.php", {"action": f"woocommerce_{action}", "security": security} | ids | form)

    def note(self, order_id, text):
        assert text in self._ajax(order_id, "add_order_note", "add_order_note", note=text, note_type="")

    def refund(self, order_id, amount, refunded="0"):
        """Through the gateway's plugin."""
        form = {"refund_amount": amount, "refunded_amount": refunded, "api_refund": "true"}
        assert '"success":true' in (said := self._ajax(order_id, "refund_line_items", "order_item", **form)), said

    def add_line(self, order_id, product_id):
        """Adds it, and presses Recalculate."""
        self._ajax(order_id, "add_order_item", "order_item", **{"data[0][id]": product_id, "data[0][qty]": 1})
        self._ajax(order_id, "calc_line_taxes", "calc_totals", items="")
