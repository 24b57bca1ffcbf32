"""The outside world as the sidecar sees it, so that tests and the simulation can supply their own."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz

import requests
from urllib3.exceptions import MaxRetryError

from sidecar.http_session import bounded_session

CONNECT_TIMEOUT = 5


@dataclass(frozen=True)
class Runtime:
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep
    session: Callable[[], requests.Session] = bounded_session
    rng: random.Random = field(default_factory=random.Random)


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
