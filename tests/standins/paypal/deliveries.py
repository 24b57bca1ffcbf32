"""Signs events as PayPal does."""

import base64
import threading
import uuid
import zlib
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding

from sidecar.demo.wire import Delivery

from .payments import stamp

CERTIFICATE = "CERT-standin-1"
_keys: dict[str, rsa.RSAPrivateKey] = {}
_making_a_key = threading.Lock()  # functools.cache would give threads that ask at once a key each


def _key(certificate: str) -> rsa.RSAPrivateKey:
    with _making_a_key:
        if certificate not in _keys:
            _keys[certificate] = rsa.generate_private_key(65537, 2048)
        return _keys[certificate]


def pem(certificate: str, expires_at: float) -> bytes:
    name = x509.Name.from_rfc4514_string("CN=stand-in.test")
    dates = (datetime(2020, 1, 1, tzinfo=UTC), datetime.fromtimestamp(expires_at, UTC))
    builder = x509.CertificateBuilder(name, name, _key(certificate).public_key(), 1, *dates)
    return builder.sign(_key(certificate), SHA256()).public_bytes(Encoding.PEM)


def sign(body: bytes, webhook_id: str, at: float, certificate: str = CERTIFICATE) -> Delivery:
    transmission, time = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{int(at)} {zlib.crc32(body)}")), stamp(at)
    message = f"{transmission}|{time}|{webhook_id}|{zlib.crc32(body)}".encode()
    signature = _key(certificate).sign(message, padding.PKCS1v15(), SHA256())
    headers = {
        "Content-Type": "application/json",
        "PayPal-Transmission-Id": transmission,
        "PayPal-Transmission-Time": time,
        "PayPal-Transmission-Sig": base64.b64encode(signature).decode(),
        "PayPal-Cert-Url": f"https://api.sandbox.paypal.com/v1/notifications/certs/{certificate}",
        "PayPal-Auth-Algo": "SHA256withRSA",
    }
    return Delivery(body, headers)
