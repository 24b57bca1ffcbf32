"""What is on this machine: the config file, the disk, the database, and where alerts go."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sidecar import gateways, layout
from sidecar.clock import GatewayClock
from sidecar.config import Config, Served
from sidecar.context import Context
from sidecar.errors import RemoteError
from sidecar.gateways.base import Finding
from sidecar.ledger import database, integrity, reports, services
from sidecar.ledger.database import Ledger, Unusable
from sidecar.ops import identity, loaded_config
from sidecar.ops.alerts import send_test
from sidecar.runtime import Runtime
from sidecar.setup.findings import fault
from sidecar.store.client import Store

_MB = 2**20
_FULL, _LOW = 50 * _MB, 500 * _MB
_RESTORE = "Restore a backup, or set `database` to another file."
_UNBLOCK = "Make room on its disk, or end the program that is writing to it. The sidecar then carries on by itself."


@contextlib.contextmanager
def scratch(config: Config, runtime: Runtime) -> Iterator[tuple[Context, Finding]]:
    """A context on a copy of the database, and a finding about it. If copying fails, the copy is empty."""
    with tempfile.TemporaryDirectory(prefix="woo-sidecar-") as folder:
        copy, found = Path(folder, "copy.db"), Finding("ok", f"{config.database} is sound.")
        try:
            integrity.refuse_if_lost(config.database)
            if config.database.exists():
                database.copy(config.database, copy)
            else:
                found = Finding("ok", f"{config.database} will be made at the first start.")
            if cause := integrity.failing(config.database):
                found = Finding("fault", integrity.takes_no_changes(cause), _UNBLOCK)
            ledger = Ledger(copy, durable=False)
        except integrity.Broken as error:
            found, ledger = Finding("fault", str(error)), Ledger(Path(folder, "empty.db"), durable=False)
        except (Unusable, sqlite3.Error, OSError) as error:
            found = Finding("fault", f"Cannot use the database {config.database}: {error}.", _RESTORE)
            ledger = Ledger(Path(folder, "empty.db"), durable=False)
        with contextlib.closing(ledger):
            store = Store(config.store, runtime)
            connected = {name: gateways.connect(name, part, runtime, store) for name, part in config.gateways.items()}
            yield (
                Context(config, ledger, store, connected, runtime, GatewayClock(runtime), "setup", dry_run=True),
                found,
            )


@contextlib.contextmanager
def identity_only(config: Config, runtime: Runtime) -> Iterator[Context]:
    """A context on a new database that belongs to the same shop and accounts. Copying a large one takes long."""
    try:
        with reports.existing(config.database) as db:
            site, sites = services.shop(db), services.sites(db)
            accounts = {name: services.account(db, name) for name in config.gateways}
    except (Unusable, sqlite3.Error, OSError):  # there is none, or it must be upgraded to be read
        with scratch(config, runtime) as (ctx, _):
            yield ctx
        return
    with (
        tempfile.TemporaryDirectory(prefix="woo-sidecar-") as folder,
        scratch(config.model_copy(update={"database": Path(folder, "none.db")}), runtime) as (ctx, _),
    ):
        with ctx.ledger.write() as db:
            if site:
                services.save_shop(db, site, sites)
            for name in (name for name, account in accounts.items() if account.live is not None):
                services.save_account(db, name, accounts[name])
        yield ctx


def changes_of_account(ctx: Context) -> Iterator[tuple[str, identity.Change]]:
    for name in ctx.gateways:
        with contextlib.suppress(RemoteError):  # the gateway's own checks say why
            if change := identity.change_of_account(ctx, name):
                yield name, change


def damage(ctx: Context) -> Finding | None:
    with contextlib.suppress(sqlite3.DatabaseError):
        if not database.damaged(ctx.ledger.read()):
            return None
    return Finding("fault", f"{ctx.config.database} is damaged.", _RESTORE)


def ownership(ctx: Context) -> Finding | None:
    """A fault if the database belongs to another shop, mode or account."""
    try:
        identity.check_offline(ctx, ctx.ledger.read())
    except Unusable as refusal:
        return fault(refusal, _RESTORE)
    for name, gateway in ctx.gateways.items():
        try:
            gateway.account()
        except RemoteError:
            continue  # the gateway's own checks say why
        try:
            identity.confirm(ctx, name)
        except RemoteError as refusal:
            return fault(refusal, _RESTORE)
    return None


def config_file(path: Path | None) -> Finding:
    if path and path.stat().st_mode & 0o007:
        return Finding(
            "warning", f"Other users of this machine can read the keys in {path}.", f"Run `chmod 600 {path}`."
        )
    return Finding("ok", f"The settings in {path or 'the environment'} are valid.")


def not_in_force(config: Config, path: Path | None) -> Iterator[Finding]:
    """Why the service is not working by this config, if it is not."""
    if not path:
        return
    among_shops = layout.is_among_shops(path.parent)
    if among_shops and (why := layout.why_idle(path.parent)):
        cause, _, cure = why.partition(". ")
        yield Finding("warning", f"{cause}.", cure)
    if loaded_config.of_service(config.database) not in (None, "", loaded_config.digest(path)):
        cure = "It loads a change within seconds. Its log says why not." if among_shops else "Restart the service."
        yield Finding("warning", f"The running service has not loaded the latest settings of {path}.", cure)


def disk(path: Path) -> Finding:
    if not os.path.isdir(path.parent):
        return Finding("fault", f"There is no folder {path.parent} for the database.", "Make it, or change `database`.")
    files = [path.parent, *(Path(f"{path}{end}") for end in ("", "-wal", "-shm", ".lock", ".serve"))]
    if closed := [file for file in files if os.path.exists(file) and not os.access(file, os.R_OK | os.W_OK)]:
        cure = "Run this as the service's user, and give that user the folder and all in it with `chown -R`."
        return Finding("fault", f"This user cannot write to {closed[0]}.", cure)
    free = shutil.disk_usage(path.parent).free
    text, cure = f"The database's disk has {free // _MB:,} MB free.", "Make room: on a full disk, webhooks are refused."
    # An upgrade begins with a copy of the database.
    if free < _LOW + (path.stat().st_size if path.exists() else 0):
        return Finding("fault" if free < _FULL else "warning", text, cure)
    return Finding("ok", text)


def alerts(config: Served) -> Finding:
    from apprise import Apprise  # slow to load

    urls, cure = config.alerts.urls, "Run `woo-sidecar init alerts`."
    if not urls:
        return Finding("warning", "Alerts go nowhere, and a case that reaches nobody is lost.", cure)
    for number, url in enumerate(urls, 1):
        if not Apprise().add(url.get_secret_value()):
            return Finding("fault", f"Address {number} in alerts.urls is not one that Apprise understands.", cure)
    return Finding("ok", f"Alerts go to {len(urls)} address{'es' if len(urls) > 1 else ''}.")


def sent_alert(config: Served) -> Finding:
    if send_test(config):
        return Finding("ok", "A test alert was sent. Check that it arrived.")
    return Finding("fault", "The test alert could not be sent.", "Check the address and its password or token.")


def password(config: Served) -> Finding:
    if config.dashboard.password_hash:
        return Finding("ok", "The dashboard has a password.")
    return Finding("warning", "The dashboard is closed, since it has no password.", "Run `woo-sidecar init password`.")
