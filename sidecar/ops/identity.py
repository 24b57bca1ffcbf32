"""Ties a database to one shop, and to one account and mode at each gateway."""

from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import state
from sidecar.ledger.database import Database, Unusable
from sidecar.rules.matching import site_of
from sidecar.store.transport import Refused

_MODES = {True: "live", False: "test"}


def check_offline(ctx: Context, db: Database) -> None:
    """Refuse a config that plainly belongs to another database. Needs no request, so it can stop a start."""
    bound, here = state.get(db, STORE), site_of(ctx.store.url)
    if bound and here not in (bound["url"], *bound["sites"]) and bound["url"] not in _aliases(ctx):
        raise Unusable(
            f"This database belongs to {bound['url']}, but store.url is {here}. Another shop needs its own "
            f'database. If the shop has moved, confirm that with aliases = ["{bound["url"]}"] under [store].'
        )
    for name, gateway in ctx.gateways.items():
        if (bound := state.get(db, f"gateway:{name}")) and bound["live"] != gateway.live:
            raise Unusable(
                f"This database holds {_MODES[bound['live']]} payments of {gateway.title}, but its key is for "
                f"{_MODES[gateway.live]} mode. Give each mode its own database."
            )


def confirmed(ctx: Context, db: Database, service: str) -> bool:
    if service == STORE:
        return bool(state.get(db, STORE, {}).get("url") == site_of(ctx.store.url))
    return bool(state.get(db, f"gateway:{service}", {}).get("credential") == ctx.gateways[service].credential)


def confirm(ctx: Context, service: str) -> None:
    """Ask the service who it is, and remember. Raises RemoteError if it is someone else."""
    if service == STORE:
        try:
            found = [site_of(address) for address in ctx.store.addresses()]
        except Refused:  # security plugins close the index to visitors
            found = list(sites(ctx, ctx.ledger.read()) - _aliases(ctx))
        with ctx.ledger.write() as db:
            state.put(db, STORE, {"url": site_of(ctx.store.url), "sites": found})
        return
    gateway, key = ctx.gateways[service], f"gateway:{service}"
    account, before = gateway.account(), state.get(ctx.ledger.read(), key, {}).get("account", "")
    if account and before and account != before:
        raise RemoteError(
            f"This database belongs to the {gateway.title} account {before}, but the key is for {account}. "
            "Put the right key back, or start a new database.",
            outage=True,
        )
    with ctx.ledger.write() as db:
        state.put(db, key, {"live": gateway.live, "account": account or before, "credential": gateway.credential})


def _aliases(ctx: Context) -> set[str]:
    return {site_of(alias) for alias in ctx.config.store.aliases}


def sites(ctx: Context, db: Database) -> set[str]:
    """Every address that means this shop."""
    return {site_of(ctx.store.url), *state.get(db, STORE, {}).get("sites", ()), *_aliases(ctx)}
