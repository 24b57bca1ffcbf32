"""The outside world as the sidecar sees it, so that tests and the simulation can supply their own."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import TypeVar

import requests
from urllib3.exceptions import MaxRetryError

from sidecar.errors import RemoteError
from sidecar.http_session import bounded_session

T = TypeVar("T")
CONNECT_TIMEOUT = 5
_LONGEST_WAIT = 120  # a service that asks for more is not waited for


def _boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text()
    except OSError:
        return ""


@dataclass(frozen=True)
class Runtime:
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep
    session: Callable[[], requests.Session] = bounded_session
    rng: random.Random = field(default_factory=random.Random)
    boot_id: Callable[[], str] = _boot_id  # changes whenever the machine starts
    monotonic: Callable[[], float] = time.monotonic  # counts how long the process runs, whatever the clock does
    retry_waits: tuple[float, ...] = ()  # only for a run that writes nothing. The service retries through its queues

    def retrying(self, request: Callable[[], T]) -> T:
        for wait in self.retry_waits:
            try:
                return request()
            except RemoteError as error:
                if not error.transient or error.retry_after > _LONGEST_WAIT:
                    raise
                self.sleep(max(wait, error.retry_after))
        return request()


def never_sent(error: requests.RequestException) -> bool:
    """Whether the request failed while connecting, and so cannot have taken effect."""
    # urllib3 also reports a TLS fault in mid-request this way; only a bad certificate is surely earlier.
    if isinstance(error, requests.exceptions.SSLError):
        return "CERTIFICATE_VERIFY_FAILED" in str(error)
    return bool(error.args) and isinstance(error.args[0], MaxRetryError)


def server_time(reply: requests.Response) -> float | None:
    date = parsedate_tz(reply.headers.get("Date"))
    return mktime_tz(date) if date else None


def retry_after(header: str | None) -> float:
    return min(float(header), 3600) if header and header.isdecimal() else 0
