"""One shop at work: its engine, its threads and its pages."""

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Iterator

from sidecar import logs
from sidecar.config import Config
from sidecar.context import Context
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.schedule import Schedule
from sidecar.engine.service import Service
from sidecar.ledger import integrity, state
from sidecar.ledger.database import Broken, Unusable
from sidecar.ops import database_alarm, identity, loaded_config
from sidecar.views import pause_reminder, weekly
from sidecar.web.app import create_app
from sidecar.web.wp_admin import Screens
from sidecar.wording import say, sentences

# Flask compiles each route with `ast.parse`, which in Python 3.11 can fail while another thread is in it.
building_an_app = threading.Lock()


class CannotStart(Exception):
    """Says why, and what to do."""


def refuse(config: Config, why: str) -> CannotStart:
    """A service is started again and again with nobody watching, so the owner is told, once."""
    database_alarm.sound(
        config, sentences(say("No order is being looked after."), why), title=say("the sidecar cannot start")
    )
    return CannotStart(why)


@contextlib.contextmanager
def _starting(config: Config) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        fault = Broken(config.database, integrity.DAMAGED) if integrity.is_damage(error) else error
        if not isinstance(fault, Broken):
            raise refuse(config, say("The database cannot be used: {error}.", error=str(fault))) from None
        database_alarm.sound(config, str(fault))
        raise CannotStart(str(fault)) from None
    except Unusable as error:
        is_looked_after = loaded_config.of_service(config.database) is not None
        raise CannotStart(str(error)) if is_looked_after else refuse(config, str(error)) from None


class RunningShop:
    def __init__(
        self,
        config: Config,
        digest: str,
        schedule: Schedule | None = None,
        is_removed: Callable[[], bool] = lambda: False,
    ) -> None:
        """Opens the database. `digest` is of the config file as it was loaded. The rest is for the Service."""
        self.config, self._digest = config, digest
        with _starting(config), logs.about_shop(config.name or ""):
            self._engine = Engine(config, owner=SERVICE)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.name = identity.shop_name(config)
            self.service = Service(self._engine, self._also_watch, schedule=schedule, is_removed=is_removed)
            with building_an_app:
                self.app = create_app(self.service)
            on_failure.pop_all()
        self._screens = Screens(self._engine.ctx)

    def in_the_log(self) -> contextlib.AbstractContextManager[None]:
        return logs.about_shop(lambda: self.name)

    def _also_watch(self, ctx: Context) -> None:
        # At a first start, the store has yet to tell its title.
        self.name = self.config.name or state.get(ctx.ledger.read(), "shop_name") or self.name
        weekly.queue_if_due(ctx)
        pause_reminder.queue_if_due(ctx)

    def start(self) -> None:
        ctx = self._engine.ctx
        with _starting(self.config), self.in_the_log():
            self.service.start()
            self.service.spawn("wp-admin", ctx.outbox_wakeup, self._screens.step, self._screens.next_look)
        ctx.ledger.close_reader()
        loaded_config.announce(self.config.database, self._digest)

    def stop(self) -> None:
        with contextlib.closing(self), self.in_the_log():
            self.service.stop()
            self._screens.sign_off()

    def close(self) -> None:
        self._engine.ctx.ledger.close_reader()
        self._engine.close()
