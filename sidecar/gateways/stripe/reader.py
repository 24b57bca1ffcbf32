"""Reads payments with their refunds and disputes, in few requests, since Stripe allows only so many a month."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from sidecar.gateways.stripe import snapshot
from sidecar.gateways.stripe.api import FRAUD_WARNINGS, Api, Forbidden, Json
from sidecar.gateways.stripe.events import FRAUD_WARNING
from sidecar.gateways.stripe.snapshot import id_of
from sidecar.rules.payment import Payment, State

SESSION_LIFE = 86400
_WEBHOOK_RETRIES = 3 * 86400 + 3600  # Stripe gives up on a webhook after three days
_CHARGE_PARTS = ("balance_transaction", "refunds", "review")
_EXPAND = [f"latest_charge.{part}" for part in _CHARGE_PARTS]
_PAGE = 100
_WORTH_A_LIST = 4  # fewer payments than this are read one by one
_PATHS = {"cs": "checkout/sessions", "re": "refunds", "pyr": "refunds", "dp": "disputes", "du": "disputes"}
_PATHS |= {"prv": "reviews", "ch": "charges", "py": "charges", "issfr": FRAUD_WARNINGS}
_KEPT = ("id", "metadata", "amount", "status", "created")
_KEPT_OF_DISPUTES = ("reason", "evidence_details", "balance_transactions", "payment_method_details")


def owner(item: Json) -> str:
    """The payment that a session, charge, refund, dispute, review or fraud warning belongs to."""
    return id_of(item.get("payment_intent") or item.get("charge"))


class _LazyList:
    """A newest-first list that is read only as far back as the payments being read need it."""

    def __init__(self, items: Iterable[Json]) -> None:
        self._items = iter(items)
        self._reached = float("inf")
        self._found: dict[str, list[Json]] = {}

    def take(self, payment_id: str, back_to: float) -> list[Json]:
        while self._reached >= back_to and (item := next(self._items, None)):
            self._reached = item["created"]
            kept = (*_KEPT, *_KEPT_OF_DISPUTES)
            self._found.setdefault(owner(item), []).append({name: item.get(name) for name in kept})
            self._found.pop("", None)
        return self._found.pop(payment_id, [])


class Reader:
    def __init__(self, api: Api) -> None:
        self._api = api

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        found: dict[str, Payment | None] = dict(self._from_a_list(refs))
        return found | {ref: self._one(ref) for ref in refs if ref not in found}

    def follow_up(self, payment: Payment, events: Mapping[str, float], previous: Payment | None) -> Payment:
        """Add what only events and earlier readings tell: a fraud warning, the time of a failure, and some disputes.

        A charge's `disputed` flag is not set for every dispute.
        """
        known = previous.disputes if previous else ()
        named = any("charge.dispute." in kind for kind in events) or any(r.disputed for r in payment.refunds)
        if (named or known) and not payment.disputes:
            again = self._one(payment.id, disputed=True) or payment
            payment = replace(again, fraud_warned_at=payment.fraud_warned_at)
        listed = {dispute.id for dispute in payment.disputes}
        failed_at = events.get("payment_intent.payment_failed", 0) if payment.state is State.FAILED else 0
        return replace(
            self._with_retries(payment),
            disputes=(*payment.disputes, *(dispute for dispute in known if dispute.id not in listed)),
            changed_at=max(payment.changed_at, failed_at),
            fraud_warned_at=payment.fraud_warned_at or events.get(FRAUD_WARNING, 0),
        )

    def _with_retries(self, payment: Payment) -> Payment:
        """Note until when Stripe may retry a refund's webhook.

        The Payment Plugins and FunnelKit plugins would then record that refund a second time.
        """
        since = int(self._api.clock()) - _WEBHOOK_RETRIES
        if "plugin" not in payment.details or not any(refund.created_at > since for refund in payment.refunds):
            return payment
        waiting = self._api.items("events", type="charge.refunded", delivery_success="false", created={"gte": since})
        times = (event["created"] for event in waiting if id_of(event["data"]["object"]) in payment.ids)
        until = max((at + _WEBHOOK_RETRIES for at in times), default=0)
        return replace(payment, refunds=tuple(replace(refund, retried_until=until) for refund in payment.refunds))

    def _from_a_list(self, refs: Mapping[str, float]) -> Iterator[tuple[str, Payment]]:
        created = {ref: at for ref, at in refs.items() if at and ref.startswith("pi_")}
        if len(created) < _WORTH_A_LIST:
            return
        # An intent is a little older than its charge, and a little younger than its session.
        since, until = int(min(created.values())) - 600, int(max(created.values())) + 60
        sessions = self._sessions(since, until)
        spare_pages = len(created) // 10  # a page must save requests, or the rest are read one by one
        for read_at, page in self._intents_near(created, since, until):
            wanted = [intent for intent in page if created.pop(intent["id"], None)]
            dense = len(wanted) > len(page) // 2
            for intent in wanted:
                yield intent["id"], self._payment(intent, read_at, sessions if dense else None)
            spare_pages += len(wanted) - 1
            if not created or spare_pages < 0:
                return

    def _intents_near(self, wanted: Mapping[str, float], since: int, until: int) -> Iterator[tuple[float, list[Json]]]:
        """Pages of the period's intents.

        In a flood the first page may have no wanted intent. The list then jumps to the newest wanted one.
        """
        newest = max(reversed(list(wanted)), key=wanted.__getitem__)
        pages = self._intents(since, until)
        read_at, page = next(pages)
        if len(page) == _PAGE and not any(intent["id"] in wanted for intent in page):
            read_at = self._api.clock()
            if intent := self._api.call("get", f"payment_intents/{newest}", expand=_EXPAND):
                page, pages = [intent], self._intents(since, until, starting_after=newest)
                # Times are whole seconds, so others of that second may come before it in the list.
                if sum(at == wanted[newest] for at in wanted.values()) > _WORTH_A_LIST:
                    page += next(self._intents(since, until, ending_before=newest))[1]
        yield read_at, page
        yield from pages

    def period(self, since: int, until: int) -> Iterator[list[Payment]]:
        sessions = self._sessions(since, until)
        disputes = _LazyList(self._api.items("disputes", created={"gte": since}))
        warnings = self._fraud_warnings(since)
        seen: set[str] = set()
        for read_at, page in self._intents(since, until):
            payments = [self._payment(intent, read_at, sessions, disputes) for intent in page]
            seen.update(payment.id for payment in payments if payment.refunds or payment.disputes)
            yield [replace(payment, fraud_warned_at=warnings.pop(payment.id, 0)) for payment in payments]
        for path in ("disputes", "refunds"):
            for items in self._api.pages(path, created={"gte": since, "lte": until}):
                older = dict.fromkeys(ref for item in items if (ref := owner(item)) not in seen)
                seen.update(older)
                yield [payment for ref in older if (payment := self._one(ref, disputed=path == "disputes"))]
        for ref, at in warnings.items():
            if at <= until and (payment := self._one(ref, disputed=True)):
                yield [replace(payment, fraud_warned_at=at)]

    def _fraud_warnings(self, since: int) -> dict[str, float]:
        try:
            return {owner(item): item["created"] for item in self._api.items(FRAUD_WARNINGS, created={"gte": since})}
        except Forbidden:
            return {}  # the key may not list warnings, but new ones still arrive as events

    def _intents(self, since: int, until: int, **cursor: str) -> Iterator[tuple[float, list[Json]]]:
        expand = [f"data.{path}" for path in _EXPAND]
        read_at = self._api.clock()
        for page in self._api.pages("payment_intents", created={"gte": since, "lte": until}, expand=expand, **cursor):
            yield read_at, page
            read_at = self._api.clock()

    def _sessions(self, since: int, until: int) -> _LazyList:
        created = {"gte": max(0, since - SESSION_LIFE), "lte": until}
        return _LazyList(self._api.items("checkout/sessions", created=created))

    def _one(self, ref: str, *, disputed: bool = False) -> Payment | None:
        read_at, prefix = self._api.clock(), ref.partition("_")[0]
        if not ref.replace("_", "").isalnum() or (prefix != "pi" and prefix not in _PATHS):
            return None
        if prefix == "pi":
            intent = self._api.call("get", f"payment_intents/{ref}", expand=_EXPAND)
            return self._payment(intent, read_at, disputed=disputed) if intent else None
        params = {"expand": list(_CHARGE_PARTS)} if _PATHS[prefix] == "charges" else {}
        try:
            item = self._api.call("get", f"{_PATHS[prefix]}/{ref}", **params)
        except Forbidden:
            if _PATHS[prefix] != FRAUD_WARNINGS:
                raise
            return None  # a thin event gave only the warning's id. Polling will find its payment
        if item and params and not item.get("payment_intent"):
            return self._payment(snapshot.intent_for(item), read_at, disputed=disputed)
        if not (item and (payment := self._one(owner(item), disputed=disputed or _PATHS[prefix] == "disputes"))):
            return None
        return replace(payment, fraud_warned_at=item["created"]) if _PATHS[prefix] == FRAUD_WARNINGS else payment

    def _payment(
        self,
        intent: Json,
        read_at: float,
        sessions: _LazyList | None = None,
        disputes: _LazyList | None = None,
        *,
        disputed: bool = False,
    ) -> Payment:
        ref, charge, created = intent["id"], intent.get("latest_charge") or {}, intent["created"]
        belongs = {"payment_intent" if ref.startswith("pi_") else "charge": ref}
        embedded = charge.get("refunds") or {"data": [], "has_more": bool(charge.get("amount_refunded"))}
        refunds = list(self._api.items("refunds", **belongs)) if embedded["has_more"] else embedded["data"]
        listed = disputes.take(ref, created) if disputes else []
        if not listed and (disputed or charge.get("disputed")):
            listed = list(self._api.items("disputes", **belongs))
        session = None
        if snapshot.needs_session(intent):
            found = sessions.take(ref, created - SESSION_LIFE) if sessions else None
            session = next(iter(self._api.items("checkout/sessions", **belongs) if found is None else found), None)
        return snapshot.payment(intent, refunds, listed, session, read_at)
