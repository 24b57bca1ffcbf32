"""Ties a database to one shop, and to one account and mode at each gateway."""

import contextlib
import sqlite3
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from sidecar import language
from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.gateways.base import MODES, Gateway
from sidecar.language import Language
from sidecar.ledger import integrity, services, shop, state
from sidecar.ledger.database import Database, Unusable, connect
from sidecar.ops.shop_language import shop_language
from sidecar.rules.matching import site_of
from sidecar.store import locale
from sidecar.store.transport import Refused
from sidecar.wording import say

T = TypeVar("T")


def shop_name(config: Config) -> str:
    """What alerts and logs call the shop. Its address has to do until the store has told its title."""
    return config.name or _if_readable(config, lambda db: state.get(db, "shop_name")) or site_of(config.store.url)


def language_of(config: Config) -> Language:
    """For an alert that must go out even when the database has failed."""
    return _if_readable(config, partial(shop_language, config)) or language.get(config.language)


def _if_readable(config: Config, read: Callable[[Database], T]) -> T | None:
    with contextlib.suppress(sqlite3.Error, OSError):
        integrity.refuse_if_lost(config.database)
        with contextlib.closing(connect(config.database, "ro")) as db:
            return read(db)
    return None


def former_site(ctx: Context, db: Database) -> str:
    """The shop that the database belongs to, if the config names another. Otherwise ""."""
    bound = services.shop(db) or ""
    return "" if site_of(ctx.store.url) in services.sites(db) or bound in _aliases(ctx) else bound


def check_offline(ctx: Context, db: Database) -> None:
    """Refuse a config that plainly belongs to another database. Needs no request, so it can stop a start."""
    if bound := former_site(ctx, db):
        raise Unusable(
            f"This database belongs to {bound}, but store.url is {site_of(ctx.store.url)}. Another shop needs its own "
            f'database. If the shop has moved, confirm that with aliases = ["{bound}"] under [store].'
        )
    for name, gateway in ctx.gateways.items():
        known = services.account(db, name)
        if known.id:
            gateway.bind("" if _has_left(ctx, known) else known.id, live=bool(known.live))
        if known.live not in (None, gateway.live):
            raise Unusable(
                f"This database holds {MODES[not gateway.live]} payments of {gateway.title}, but its key is for "
                f"{MODES[gateway.live]} mode. Give each mode its own database."
            )


def confirmed(ctx: Context, db: Database, service: str) -> bool:
    if service == STORE:
        return services.shop(db) == site_of(ctx.store.url) and shop.locale(db) is not None
    known = services.account(db, service)
    return known.credential == ctx.gateways[service].credential and not _has_left(ctx, known)


def confirm(ctx: Context, service: str) -> None:
    """Ask the service who it is, and remember. Raises RemoteError if it is someone else."""
    if service == STORE:
        try:
            profile = ctx.store.profile()
            found = [site_of(profile.url), site_of(profile.home)]
        except Refused:  # security plugins close the index to visitors
            profile = shop.profile(ctx.ledger.read()) or shop.Profile()
            found = list(sites(ctx, ctx.ledger.read()) - _aliases(ctx))
        try:
            spoken = locale.ask(ctx.store)
        except RemoteError:  # no order waits for this, and the next daily pass asks again
            spoken = shop.locale(ctx.ledger.read()) or shop.Locale()
        with ctx.ledger.write() as db:
            services.save_shop(db, site_of(ctx.store.url), found)
            shop.save_locale(db, spoken)
            shop.save(db, profile)
        return
    gateway, known = ctx.gateways[service], services.account(ctx.ledger.read(), service)
    account, moves = gateway.account(), _has_left(ctx, known)
    if moves and not _could_be_a_move(known, gateway, account):
        raise RemoteError(
            say(
                "former_accounts names {account}, but the {gateway} key is not for another account in the same "
                "mode. Give the new account's key, or take that name out.",
                account=label(known),
                gateway=gateway.title,
            ),
            outage=True,
        )
    if account and known.id and account != known.id and not moves:
        raise RemoteError(
            say(
                "This database belongs to the {gateway} account {known}, but the key is for {account}. "
                "Put the right key back. If the shop has moved to that account, run `woo-sidecar init {name}`.",
                gateway=gateway.title,
                known=known.id,
                account=account,
                name=service,
            ),
            outage=True,
        )
    with ctx.ledger.write() as db:
        if moves and services.account(db, service) == known:  # another thread may have been first
            services.record_move(db, service, ctx.now())
            state.put(db, "deep_at", None)
        latest = services.Account(gateway.live, account or ("" if moves else known.id), gateway.credential)
        services.save_account(db, service, latest)


def label(known: services.Account) -> str:
    """How former_accounts names it. Where the gateway would not tell the account, its key's fingerprint has to do."""
    return known.id or known.credential


def _has_left(ctx: Context, known: services.Account) -> bool:
    return label(known) in ctx.config.former_accounts


def _could_be_a_move(known: services.Account, gateway: Gateway, account: str) -> bool:
    differs = account != known.id if account and known.id else gateway.credential != known.credential
    return differs and bool(label(known)) and gateway.live == known.live


class Change(NamedTuple):
    """The keys are not those that the database last had at this gateway."""

    before: str  # as `label` gives it
    after: str  # "" if the gateway will not say
    is_certain: bool  # otherwise it may just be a new key of the same account


def change_of_account(ctx: Context, name: str) -> Change | None:
    """Asks the gateway. Call it before `check_offline`, which ties some gateways to the database's account."""
    gateway, known = ctx.gateways[name], services.account(ctx.ledger.read(), name)
    account = gateway.account()
    if _has_left(ctx, known) or not _could_be_a_move(known, gateway, account):
        return None
    return Change(label(known), account, bool(account and known.id))


def _aliases(ctx: Context) -> set[str]:
    return {site_of(alias) for alias in ctx.config.store.aliases}


def sites(ctx: Context, db: Database) -> set[str]:
    """Every address that means this shop."""
    return {site_of(ctx.store.url), *services.sites(db), *_aliases(ctx)}
