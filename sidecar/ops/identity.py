"""Ties a database to one shop, and to one account and mode at each gateway."""

import contextlib
import sqlite3

from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.gateways.base import MODES
from sidecar.ledger import integrity, services, shop, state
from sidecar.ledger.database import Database, Unusable, connect
from sidecar.rules.matching import site_of
from sidecar.store.transport import Refused


def shop_name(config: Config) -> str:
    """What alerts and logs call the shop. Its address has to do until the store has told its title."""
    if config.name:
        return config.name
    with contextlib.suppress(sqlite3.Error, OSError):
        integrity.refuse_if_lost(config.database)
        with contextlib.closing(connect(config.database, "ro")) as db:
            if title := state.get(db, "shop_name"):
                return title
    return site_of(config.store.url)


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
            gateway.bind(known.id, live=bool(known.live))
        if known.live not in (None, gateway.live):
            raise Unusable(
                f"This database holds {MODES[not gateway.live]} payments of {gateway.title}, but its key is for "
                f"{MODES[gateway.live]} mode. Give each mode its own database."
            )


def confirmed(ctx: Context, db: Database, service: str) -> bool:
    if service == STORE:
        return services.shop(db) == site_of(ctx.store.url)
    return services.account(db, service).credential == ctx.gateways[service].credential


def confirm(ctx: Context, service: str) -> None:
    """Ask the service who it is, and remember. Raises RemoteError if it is someone else."""
    if service == STORE:
        try:
            profile = ctx.store.profile()
            found = [site_of(profile.url), site_of(profile.home)]
        except Refused:  # security plugins close the index to visitors
            profile = shop.profile(ctx.ledger.read()) or shop.Profile()
            found = list(sites(ctx, ctx.ledger.read()) - _aliases(ctx))
        with ctx.ledger.write() as db:
            services.save_shop(db, site_of(ctx.store.url), found)
            shop.save(db, profile)
        return
    gateway = ctx.gateways[service]
    account, before = gateway.account(), services.account(ctx.ledger.read(), service).id
    if account and before and account != before:
        raise RemoteError(
            f"This database belongs to the {gateway.title} account {before}, but the key is for {account}. "
            "Put the right key back, or start a new database.",
            outage=True,
        )
    with ctx.ledger.write() as db:
        services.save_account(db, service, services.Account(gateway.live, account or before, gateway.credential))


def _aliases(ctx: Context) -> set[str]:
    return {site_of(alias) for alias in ctx.config.store.aliases}


def sites(ctx: Context, db: Database) -> set[str]:
    """Every address that means this shop."""
    return {site_of(ctx.store.url), *services.sites(db), *_aliases(ctx)}
