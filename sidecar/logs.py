"""One JSON object a line. Follow a shop by its `shop` field, and an order by `order`."""

import contextlib
import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import ParamSpec, TypeVar

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_shop = ContextVar[str | Callable[[], str]]("shop", default="")


@contextlib.contextmanager
def about_shop(name: str | Callable[[], str]) -> Iterator[None]:
    """What this thread logs meanwhile names that shop. A function gives a name that may change."""
    token = _shop.set(name)
    try:
        yield
    finally:
        _shop.reset(token)


def about_this_shop(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For work that is handed to another thread, which would not know the shop."""
    name = _shop.get()

    def named(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with about_shop(name):
            return work(*args, **kwargs)

    return named


def _name_the_shop(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    name = _shop.get()
    return {"shop": name() if callable(name) else name, **event} if name else event


def _where_it_failed(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    """An exception's type and place, without its message, which may quote a key or a customer."""
    found = event.pop("exc_info", None)
    error = (
        found
        if isinstance(found, BaseException)
        else found[1]
        if isinstance(found, tuple)
        else found and sys.exception()
    )
    if error:
        frames = traceback.extract_tb(error.__traceback__)
        event["error"] = getattr(error, "sqlite_errorname", type(error).__name__)
        event["where"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-8:]]
    return event


class _Stderr:
    """A log that cannot be written, on a full disk or a closed pipe, must not end the thread that logs."""

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()

    def flush(self) -> None:
        pass


def configure(level: int = logging.INFO) -> None:
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        _name_the_shop,
        _where_it_failed,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(_Stderr()),  # type: ignore[arg-type]
    )
    # Libraries log addresses and bodies when they warn, so only the servers' errors get through.
    logging.raiseExceptions = False  # else a line that cannot be written prints the exception in full
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.name.startswith(("waitress", "apscheduler", "sidecar")))
    formatter = structlog.stdlib.ProcessorFormatter
    handler.setFormatter(formatter(foreign_pre_chain=shared, processors=[formatter.remove_processors_meta, render]))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
