"""Reads payments with their refunds and disputes, in few requests, since Stripe allows only so many a month."""

from collections.abc import Iterable, Iterator, Mapping

from sidecar.gateways.stripe import snapshot
from sidecar.gateways.stripe.api import Api, Json
from sidecar.gateways.stripe.snapshot import id_of
from sidecar.rules.payment import Payment

SESSION_LIFE = 86400
_CHARGE_PARTS = ("balance_transaction", "refunds", "review")
_EXPAND = [f"latest_charge.{part}" for part in _CHARGE_PARTS]
_WORTH_A_LIST = 4  # fewer payments than this are read one by one
_PATHS = {"cs": "checkout/sessions", "re": "refunds", "pyr": "refunds", "dp": "disputes", "du": "disputes"}
_PATHS |= {"prv": "reviews", "ch": "charges", "py": "charges"}


def owner(item: Json) -> str:
    """The payment that a session, charge, refund, dispute or review belongs to."""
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
            kept = ("id", "metadata", "amount", "status", "created", "evidence_details", "balance_transactions")
            self._found.setdefault(owner(item), []).append({name: item.get(name) for name in kept})
            self._found.pop("", None)
        return self._found.pop(payment_id, [])


class Reader:
    def __init__(self, api: Api) -> None:
        self._api = api

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        found: dict[str, Payment | None] = dict(self._from_a_list(refs))
        return found | {ref: self._one(ref) for ref in refs if ref not in found}

    def _from_a_list(self, refs: Mapping[str, float]) -> Iterator[tuple[str, Payment]]:
        created = {ref: at for ref, at in refs.items() if at and ref.startswith("pi_")}
        if len(created) < _WORTH_A_LIST:
            return
        # An intent is a little older than its charge, and a little younger than its session.
        since, until = int(min(created.values())) - 600, int(max(created.values())) + 60
        sessions = self._sessions(since, until)
        spare_pages = len(created) // 10  # a page must save requests, or the rest are read one by one
        for read_at, page in self._intents(since, until):
            wanted = [intent for intent in page if created.pop(intent["id"], None)]
            dense = len(wanted) > len(page) // 2
            for intent in wanted:
                yield intent["id"], self._payment(intent, read_at, sessions if dense else None)
            spare_pages += len(wanted) - 1
            if not created or spare_pages < 0:
                return

    def period(self, since: int, until: int) -> Iterator[list[Payment]]:
        sessions = self._sessions(since, until)
        disputes = _LazyList(self._api.items("disputes", created={"gte": since}))
        seen: set[str] = set()
        for read_at, page in self._intents(since, until):
            payments = [self._payment(intent, read_at, sessions, disputes) for intent in page]
            seen.update(payment.id for payment in payments if payment.refunds or payment.disputes)
            yield payments
        for path in ("refunds", "disputes"):
            for items in self._api.pages(path, created={"gte": since, "lte": until}):
                older = dict.fromkeys(ref for item in items if (ref := owner(item)) not in seen)
                seen.update(older)
                yield [payment for ref in older if (payment := self._one(ref))]

    def _intents(self, since: int, until: int) -> Iterator[tuple[float, list[Json]]]:
        expand = [f"data.{path}" for path in _EXPAND]
        read_at = self._api.clock()
        for page in self._api.pages("payment_intents", created={"gte": since, "lte": until}, expand=expand):
            yield read_at, page
            read_at = self._api.clock()

    def _sessions(self, since: int, until: int) -> _LazyList:
        created = {"gte": max(0, since - SESSION_LIFE), "lte": until}
        return _LazyList(self._api.items("checkout/sessions", created=created))

    def _one(self, ref: str) -> Payment | None:
        read_at, prefix = self._api.clock(), ref.partition("_")[0]
        if not ref.replace("_", "").isalnum() or (prefix != "pi" and prefix not in _PATHS):
            return None
        if prefix == "pi":
            intent = self._api.call("get", f"payment_intents/{ref}", expand=_EXPAND)
            return self._payment(intent, read_at) if intent else None
        params = {"expand": list(_CHARGE_PARTS)} if _PATHS[prefix] == "charges" else {}
        item = self._api.call("get", f"{_PATHS[prefix]}/{ref}", **params)
        if item and params and not item.get("payment_intent"):
            return self._payment(snapshot.intent_for(item), read_at)
        return self._one(owner(item)) if item else None

    def _payment(
        self,
        intent: Json,
        read_at: float,
        sessions: _LazyList | None = None,
        disputes: _LazyList | None = None,
    ) -> Payment:
        ref, charge, created = intent["id"], intent.get("latest_charge") or {}, intent["created"]
        belongs = {"payment_intent" if ref.startswith("pi_") else "charge": ref}
        embedded = charge.get("refunds") or {"data": [], "has_more": bool(charge.get("amount_refunded"))}
        refunds = list(self._api.items("refunds", **belongs)) if embedded["has_more"] else embedded["data"]
        disputed: list[Json] = []
        if charge.get("disputed"):
            disputed = (disputes and disputes.take(ref, created)) or list(self._api.items("disputes", **belongs))
        claim, session = snapshot.claim_of(intent.get("metadata") or {}), None
        if not (claim.key_hash or claim.signature) and ref.startswith("pi_"):
            found = sessions.take(ref, created - SESSION_LIFE) if sessions else None
            session = next(iter(self._api.items("checkout/sessions", **belongs) if found is None else found), None)
        return snapshot.payment(intent, refunds, disputed, session, read_at)
