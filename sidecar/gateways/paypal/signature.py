"""Checks a webhook's RSA signature here, so that junk costs no request to PayPal."""

import base64
import re
import zlib
from collections.abc import Mapping

import msgspec
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

from sidecar.errors import RemoteError
from sidecar.gateways.base import Rejected, sender_of
from sidecar.gateways.paypal.api import Api
from sidecar.gateways.paypal.shapes import Time
from sidecar.rate_limit import BoundedLock, Limit, RateLimiter
from sidecar.wording import say

FETCHES_FOR_ONE_SENDER, FETCHES_FOR_ALL = Limit(5, 120), Limit(50, 12)
_OLDEST = 4 * 86400  # PayPal retries for 3 days, and does not say that a retry is signed anew
_AHEAD = 300
_PATH = "/v1/notifications/certs/"
_CERTIFICATE = re.compile(rf"https://api(?:-m)?(?:\.sandbox)?\.paypal\.com{_PATH}([A-Za-z0-9-]{{1,100}})")
_HEADERS = ("transmission-id", "transmission-time", "transmission-sig", "cert-url", "auth-algo")


class Verifier:
    """A certificate is trusted because it is fetched from PayPal's own `address`. A webhook gives only its name."""

    def __init__(self, api: Api, address: str, webhook_id: str) -> None:
        self._api, self._address, self._webhook_id = api, address, webhook_id
        self._certificates: dict[str, x509.Certificate] = {}
        self._fetches = RateLimiter(api.clock, FETCHES_FOR_ALL, FETCHES_FOR_ONE_SENDER)
        self._fetching = BoundedLock(8)

    def check(self, body: bytes, headers: Mapping[str, str]) -> None:
        transmission, time, signed, url, algorithm = (headers.get(f"paypal-{name}", "") for name in _HEADERS)
        try:
            signature = base64.b64decode(signed, validate=True)
            sent_at = msgspec.convert(time, Time).timestamp()
        except (ValueError, msgspec.ValidationError):
            raise Rejected("malformed", "a PayPal-Transmission header is missing or unreadable") from None
        if not (transmission and signature and algorithm == "SHA256withRSA"):
            raise Rejected("malformed", "the webhook is not signed with SHA256withRSA")
        if not (named := _CERTIFICATE.fullmatch(url)):
            raise Rejected("signature", "the certificate is not one of PayPal's")
        certificate = self._certificates.get(named[1]) or self._fetch(named[1], sender_of(headers))
        message = f"{transmission}|{time}|{self._webhook_id}|{zlib.crc32(body)}".encode()
        if not _signed(certificate, signature, message):
            raise Rejected("signature", "the signature does not fit paypal.webhook_id")
        now = self._api.clock()
        if not now - _OLDEST <= sent_at <= now + _AHEAD:
            raise Rejected("clock", "the signature is right, but its time is too far from this clock")
        if not _valid(certificate, sent_at):
            raise Rejected("signature", "the certificate was not valid when the webhook was signed")

    def _fetch(self, name: str, sender: str) -> x509.Certificate:
        with self._fetching:
            if name not in self._certificates:
                if self._fetches.take(sender) > 0:
                    raise Rejected("rate", "too many unknown certificates were named lately")
                reply = self._api.send("GET", self._address + _PATH + name)
                if reply.status_code in (400, 404):
                    raise Rejected("signature", "PayPal has no such certificate")
                try:
                    self._certificates[name] = x509.load_pem_x509_certificate(reply.content)
                except ValueError:
                    raise RemoteError(say("PayPal's certificate cannot be read.")) from None
            return self._certificates[name]


def _valid(certificate: x509.Certificate, at: float) -> bool:
    return certificate.not_valid_before_utc.timestamp() <= at <= certificate.not_valid_after_utc.timestamp()


def _signed(certificate: x509.Certificate, signature: bytes, message: bytes) -> bool:
    key = certificate.public_key()
    if not isinstance(key, rsa.RSAPublicKey):
        return False
    try:
        key.verify(signature, message, padding.PKCS1v15(), SHA256())
    except InvalidSignature:
        return False
    return True
