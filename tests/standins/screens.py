"""The route and the tables of the plugin's wp-admin screens. What they draw is tested on a real store."""

import uuid

from sidecar.demo.wire import Reply
from sidecar.rules.order import hash_key

CHECKOUT = {"", "auto-draft", "draft", "checkout-draft", "pending"}


class Screens:
    def __init__(self, store):
        self.store, self.contact, self.good_until = store, None, 0
        self.panels = {}  # order id -> (key hash, panel)
        self.choices = {}  # order id -> its latest
        self.outdated = set()  # the ids of orders that a screen has found changed
        store.guard = store.has_screens = True
        store.plugin_apis["/wc/v3/sidecar/screens"] = lambda request, _: Reply.of(self.exchange(request.json()))

    def exchange(self, sent):
        last, now = self.contact, self.store.now()
        same = last and last["sidecar"] == sent["sidecar"]
        if last and not same and now < self.good_until and (last["live"] or not sent["live"]):
            return {"result": "taken"}
        if not sent["after"] <= (serial := last["serial"] if same else 0) < sent["serial"]:
            return {"result": "out_of_step", "serial": serial}
        if not sent["after"]:
            self.panels, self.good_until = {}, 0
        for order in sent["orders"]:
            if order["panel"]:
                self.panels[order["id"]] = (order["key_hash"], order["panel"])
            elif self.panels.get(order["id"], [None])[0] == order["key_hash"]:
                del self.panels[order["id"]]
        answers = {answer["token"]: answer for answer in sent["answers"]}
        for choice in self.choices.values():
            choice["answer"] = answers.get(choice["token"], choice["answer"])
        self.contact, self.good_until = sent, now + sent["good_for"] if sent["good_for"] else self.good_until
        self.good_until = 0 if sent["stopped"] else self.good_until
        waiting = [choice | {"age": now - choice["at"]} for choice in self.choices.values() if not choice["answer"]]
        news = {} if sent["after_entry"] is None else {"news": self.news(sent["after_entry"])}
        return {"result": "stored", "choices": waiting[:25]} | news

    def news(self, after):
        news, self.outdated, journal = {"outdated": sorted(self.outdated)}, set(), self.store.journal
        if not self.store.keeps_journal or journal.broken:
            return news
        if not 0 <= after < journal.seq:
            return news | {"read_to": journal.seq}
        entries = (entry | {"order_id": order} for order, found in journal.entries.items() for entry in found)
        page = sorted((entry for entry in entries if entry["seq"] > after), key=lambda entry: entry["seq"])[:100]
        more = len(page) == 100
        read_to = max((entry["seq"] for entry in page if more or entry["at"] < self.store.now() - 10), default=after)
        changes = [entry for entry in page if entry["by"] != "sidecar" and not {entry["from"], entry["to"]} <= CHECKOUT]
        return news | {"changes": changes, "read_to": read_to, "more": more}

    def panel(self, order):
        key_hash, panel = self.panels.get(order.id, (None, None))
        return panel if key_hash == hash_key(order.key) else None

    def press(self, order, choice, note="", *, case=None, user="jane"):
        """A button of this case, or of the order's first. The answer will be in what this gives."""
        case = case or self.panel(order)["cases"][0]
        made = {"token": uuid.uuid4().hex, "order_id": order.id, "key_hash": hash_key(order.key), "answer": None}
        made |= {"case_id": case["id"], "seal": case["seal"], "choice": choice, "note": note, "user": user}
        self.choices[order.id] = made | {"at": self.store.now()}
        return self.choices[order.id]
