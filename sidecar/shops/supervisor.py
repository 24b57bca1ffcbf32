"""Keeps each shop of a folder running as its config says. Whatever one shop does, no other waits for it."""

import contextlib
import gc
import os
import sqlite3
import threading
import time
from pathlib import Path

import structlog

from sidecar import config, layout, logs
from sidecar.config import Config, ConfigError, Served
from sidecar.engine.schedule import Schedule
from sidecar.ops import alerts, loaded_config
from sidecar.rules.matching import site_of
from sidecar.shops.running import CannotStart, RunningShop
from sidecar.wording import say, sentences

log = structlog.get_logger()
LOOK_EVERY = 2
_TRY_AGAIN = 30
_TO_LET_GO = 6  # a webhook is stored or refused in 5 seconds
_STARTING = say("It is starting.")
Version = tuple[int, ...]  # of a file; empty if there is none


def _version(path: str) -> Version:
    try:
        found = os.stat(path)
    except OSError as error:
        return () if isinstance(error, FileNotFoundError) else (error.errno or 0,)
    return found.st_ino, found.st_size, found.st_ctime_ns


def _is_a_copy(one: Config, other: Config) -> bool:
    """A shop may have a second folder for test mode or another account, but that has other keys."""
    same_keys = any(section == other.gateways.get(name) for name, section in one.gateways.items())
    return same_keys and site_of(one.store.url) == site_of(other.store.url)


def _is_open(path: Path) -> bool:
    """Whether this process has the file open."""
    try:
        wanted = path.stat()
    except OSError:
        return False
    for descriptor in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            if os.path.samestat(wanted, os.fstat(int(descriptor))):
                return True
    return False


def _wait_until_closed(database: Path) -> None:
    """File locks belong to the process, so a second opening would drop those of the first when it closes."""
    deadline = time.monotonic() + _TO_LET_GO
    while _is_open(database):
        if time.monotonic() > deadline:
            raise ConfigError(
                say("This service has {file} open already. Each shop needs a database of its own.", file=str(database))
            )
        time.sleep(0.5)
        gc.collect()  # a connection that was dropped stays open until then


class Tenant:
    """One subfolder, and the shop that runs from it."""

    def __init__(self, folder: Path, supervisor: "Supervisor") -> None:
        self.name, self.folder = folder.name, folder
        self.running: RunningShop | None = None
        self.problem = ""  # what a person must put right. The shop may still run on its earlier settings
        self.idle: str = _STARTING  # why it is not running, where there is no problem
        self.requests = 0  # being answered now; the router counts them
        self.config: Config | None = None  # the latest that could be loaded
        self._supervisor = supervisor
        self._seen: object = None
        self._applied: tuple[Version, Version] | None = None
        self._parsed: tuple[Version, Config | None] = ((), None)
        self._retry_at = 0.0
        self._change: threading.Thread | None = None

    @property
    def is_gone(self) -> bool:
        return self._applied is not None and not self._applied[0] and not self.is_changing

    @property
    def is_changing(self) -> bool:
        return bool(self._change and self._change.is_alive())

    def follow(self, *, at_once: bool) -> None:
        """Act on a change of the folder, once two looks agree: a file may be half written, or half copied."""
        files = _version(f"{self.folder}/{layout.CONFIG}"), _version(f"{self.folder}/{layout.STOPPED}")
        before, self._seen = self._seen, (files, () if self.running else self._contents())
        retries = self.problem and not self.running and time.monotonic() >= self._retry_at
        if (at_once or before == self._seen) and (files != self._applied or retries) and not self.is_changing:
            self._applied, self._retry_at = files, time.monotonic() + _TRY_AGAIN
            self._change = threading.Thread(target=self._apply, args=files[:1], name=f"load-{self.name}", daemon=True)
            self._change.start()

    def holds_a_copy_of(self, settings: Config) -> bool:
        """It goes by the file, since this shop may not have been loaded yet."""
        version, own = self._parsed
        if version != (latest := _version(f"{self.folder}/{layout.CONFIG}")):
            own = None
            with contextlib.suppress(Exception):  # this shop reports it, and the one that asks must still start
                own = config.load_among_shops(self.folder)
            self._parsed = latest, own
        return bool(own and _is_a_copy(settings, own)) and not layout.why_idle(self.folder)

    def _contents(self) -> list[Version]:
        with contextlib.suppress(OSError):
            return sorted(_version(entry.path)[:2] for entry in os.scandir(self.folder))
        return []

    def _apply(self, config_file: Version) -> None:
        with logs.about_shop(self.name):
            try:
                if not config_file:
                    self._rest(say("It has been removed."))
                elif why := layout.why_idle(self.folder):
                    self._rest(why)
                else:
                    self._load()
            except (ConfigError, CannotStart) as error:
                self._report(str(error), tell_owner=isinstance(error, ConfigError))
            except Exception as error:
                log.error("unexpected_error", exc_info=error)
                self._report(say("The sidecar hit an unexpected {error}.", error=type(error).__name__), tell_owner=True)

    def _rest(self, why: str) -> None:
        self.idle, self.problem = why, ""
        self._stop()
        self.config = None

    def _load(self) -> None:
        if why := layout.why_not_a_name(self.name):
            raise ConfigError(why)
        digest = loaded_config.digest(self.folder / layout.CONFIG)
        settings = config.load_among_shops(self.folder)
        if twin := self._supervisor.original_of(self, settings):
            raise ConfigError(
                say("{folder} has the same shop and keys, and two would do everything twice. Remove one.", folder=twin)
            )
        self.config, self.idle = settings, _STARTING
        self._stop()
        _wait_until_closed(settings.database)
        shop = RunningShop(settings, digest, self._supervisor.schedule, self._is_removed)
        try:
            shop.start()
        except BaseException:
            shop.stop()
            raise
        self.running, self.problem = shop, ""
        log.info("shop_started")

    def _is_removed(self) -> bool:
        return not _version(f"{self.folder}/{layout.CONFIG}")

    def _stop(self) -> None:
        if not (shop := self.running):
            return
        # Webhooks are still stored meanwhile. A worker that outlived its shop could repeat what the next one does.
        shop.service.finish()
        self.running = None
        deadline = time.monotonic() + _TO_LET_GO
        while self.requests and time.monotonic() < deadline:
            time.sleep(0.01)
        with contextlib.suppress(OSError, sqlite3.Error):  # its folder may have gone
            shop.close()
        shop.service.wait_for_jobs()
        log.info("shop_stopped")

    def _report(self, problem: str, *, tell_owner: bool) -> None:
        if self.running:
            problem = sentences(
                say("Its new settings were refused, so it runs on the earlier ones until a restart."), problem
            )
        is_new, self.problem = problem != self.problem, problem
        if not is_new:
            return
        log.error("shop_not_loaded", cause=problem)
        title = say("the new settings were refused") if self.running else say("the sidecar cannot start")
        overview = self._supervisor.settings.model_copy(update={"name": self.name})
        for recipient in (overview, *([self.config] if self.config and tell_owner else [])):
            alerts.send_now(recipient, title, problem)


class Supervisor:
    def __init__(self, parent: Path, listen: str | None = None) -> None:
        """Raises ConfigError for the overview's settings, and never for a shop's."""
        self._parent, self._listen = parent, listen
        self._settings_version = _version(f"{parent}/{layout.SHOPS_CONFIG}")
        self.settings: Served = config.load_overview(parent, listen)
        self.schedule = Schedule()
        self.tenants: dict[str, Tenant] = {}  # replaced whole, so that any thread may read it

    def look(self, *, at_once: bool = False) -> None:
        """Start, restart and stop whatever has changed, each in a thread of its own."""
        self._reload_settings()
        tenants = {name: tenant for name, tenant in self.tenants.items() if not tenant.is_gone}
        try:
            folders = layout.shops_in(self._parent, but=tenants)
        except OSError as error:
            log.error("cannot_list_shops", cause=error.strerror)
            folders = []
        self.tenants = tenants | {folder.name: Tenant(folder, self) for folder in folders}
        for tenant in self.tenants.values():
            tenant.follow(at_once=at_once)

    def _reload_settings(self) -> None:
        if (version := _version(f"{self._parent}/{layout.SHOPS_CONFIG}")) != self._settings_version:
            self._settings_version = version
            try:
                self.settings = config.load_overview(self._parent, self._listen)
            except ConfigError as error:
                log.error("overview_not_loaded", cause=str(error))

    def original_of(self, tenant: Tenant, settings: Config) -> str:
        """Another folder with this shop and its keys. Nothing says which is the copy, so a running one runs on."""
        if tenant.running and _is_a_copy(settings, tenant.running.config):
            return ""
        others = (other for other in self.tenants.values() if other is not tenant)
        return next((other.name for other in others if other.holds_a_copy_of(settings)), "")

    def running(self) -> list[RunningShop]:
        return [shop for tenant in self.tenants.values() if (shop := tenant.running)]
