"""One request to a target, and what its answer proves."""

import contextlib
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Literal

import msgspec
import requests
from msgspec import Struct
from standardwebhooks import Webhook

from sidecar.config import Target
from sidecar.rules.payment import identifier
from sidecar.runtime import CONNECT_TIMEOUT, Runtime, never_sent, retry_after
from sidecar.wording import say, sentences

_LONGEST_ANSWER_KIB = 64
_MOVED = (301, 307, 308)  # 302 and 303 also follow a POST that was carried out
_NO_PROOF = (409, 499)  # "I have that key already", and a proxy whose client left
_TAKES_NOTHING = (*_MOVED, 401, 407, 429, 503)
_PROXY_GAVE_UP = 4  # seconds; a server that takes nothing says so at once


class Answer(Struct, frozen=True):
    has_it: Literal["yes", "no", "unknown"]
    error: str = ""  # our own words: the target's may quote a customer
    reference: str | None = None
    outage: bool = False  # certainly nothing to do with this one action
    retry_after: float = 0
    repeatable: bool = True  # by a target that deduplicates


class _Reply(Struct, frozen=True):
    status: int
    retry_after: float
    data: dict[str, Any]

    @property
    def reference(self) -> str | None:
        return identifier(self.data.get("reference")) or identifier(self.data.get("id")) or None


def send(runtime: Runtime, target: Target, key: str, body: str) -> Answer:
    began = runtime.clock()
    reply = _request(runtime, target, "POST", target.url, key, body)
    if isinstance(reply, Answer):
        return reply
    status = reply.status
    if 200 <= status < 300:
        return Answer("yes", reference=reply.reference)
    error = say("It answered with HTTP {status}.", status=status)
    if 300 <= status < 400:
        error = say("It redirects (HTTP {status}). Set its url to the final address.", status=status)
    if status == 503 and runtime.clock() - began >= _PROXY_GAVE_UP and not reply.retry_after:
        return Answer("unknown", say("It answered with HTTP 503 after a wait, as a proxy does that has given up."))
    refused = status in _TAKES_NOTHING or (400 <= status < 500 and status not in _NO_PROOF)
    return Answer("no" if refused else "unknown", error, None, status in _TAKES_NOTHING, reply.retry_after)


def look_up(runtime: Runtime, target: Target, key: str) -> Answer:
    """A status alone proves nothing: a mistyped address answers 404 to every key, and a login page 200."""
    reply = _request(runtime, target, "GET", (target.lookup_url or "").replace("{key}", key), key, "")
    if isinstance(reply, Answer):
        return Answer("unknown", sentences(say("Its lookup failed."), reply.error))
    found = reply.data.get("found")
    if found is True and reply.status == 200:
        return Answer("yes", reference=reply.reference)
    if found is False and reply.status in (200, 404):
        return Answer("no")
    error = say('Its lookup answered with HTTP {status}, and not with "found": true or false.', status=reply.status)
    return Answer("unknown", error, retry_after=reply.retry_after)


def _headers(target: Target, key: str, body: str, now: int) -> dict[str, str]:
    signature = Webhook(target.secret.get_secret_value()).sign(key, datetime.fromtimestamp(now, UTC), body)
    return {
        "User-Agent": "woo-sidecar",
        **{name: value.get_secret_value() for name, value in target.headers.items()},
        "Content-Type": "application/json",
        "Cache-Control": "no-cache",
        "Idempotency-Key": key,
        "webhook-id": key,
        "webhook-timestamp": str(now),
        "webhook-signature": signature,
    }


def _request(runtime: Runtime, target: Target, method: str, url: str, key: str, body: str) -> _Reply | Answer:
    try:
        headers = _headers(target, key, body, int(runtime.clock()))
        requests.Request(method, url, headers).prepare()
        "".join((*headers, *headers.values())).encode("ascii")
    except Exception:  # whatever it is, nothing has left
        return Answer("no", say("Its url, secret or headers in the config are not valid."), outage=True)
    try:
        # A new connection each time: one that the target closed while idle would leave the outcome unknown.
        with (
            runtime.session() as session,
            session.request(
                method,
                url,
                data=body.encode(),
                headers=headers,
                timeout=(CONNECT_TIMEOUT, target.timeout_seconds),
                allow_redirects=False,
                stream=True,
            ) as response,
        ):
            return _Reply(response.status_code, retry_after(response.headers.get("Retry-After")), _data(response))
    except (requests.RequestException, ValueError) as error:
        if isinstance(error, requests.RequestException) and never_sent(error):
            bad_certificate = isinstance(error, requests.exceptions.SSLError)
            cause = say("Its certificate is not valid.") if bad_certificate else say("It cannot be reached.")
            return Answer("no", cause, outage=True)
        slow = isinstance(error, requests.Timeout)
        return Answer(
            "unknown", say("It did not answer in time.") if slow else say("The connection broke before it answered.")
        )


def _data(response: requests.Response) -> dict[str, Any]:
    """The status has been heard, so a body that is cut short or is not JSON takes nothing back."""
    with contextlib.suppress(requests.RequestException, ValueError, RecursionError):
        content = b"".join(islice(response.iter_content(1024), _LONGEST_ANSWER_KIB))
        return msgspec.json.decode(content, type=dict[str, Any])
    return {}
