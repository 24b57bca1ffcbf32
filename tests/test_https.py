"""Sessions share what they trust, and still check every certificate."""

import datetime
import ipaddress
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sidecar.http_session import bounded_session
from sidecar.runtime import never_sent


class Empty(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(204)
        self.end_headers()


@pytest.fixture
def site(tmp_path):
    """The port of a server whose certificate is for 127.0.0.1, and a file with which to trust it."""
    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    name = x509.Name.from_rfc4514_string("CN=test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "site.pem").write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port, str(path)
        server.shutdown()


def get(url, **options):
    with bounded_session() as session:
        session.trust_env = False
        return session.get(url, timeout=30, **options)


def test_the_authorities_are_loaded_once_and_a_wrong_certificate_is_still_refused(site, monkeypatch):
    (port, trusted), loads, load = site, [], ssl.SSLContext.load_verify_locations
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *a, **k: (loads.append(1), load(*a, **k)))
    assert [get(f"https://127.0.0.1:{port}", verify=trusted).status_code for _ in range(3)] == [204] * 3
    assert len(loads) == 1
    for host, verify in (("127.0.0.1", True), ("localhost", trusted)):
        with pytest.raises(requests.exceptions.SSLError) as refusal:
            get(f"https://{host}:{port}", verify=verify)
        assert never_sent(refusal.value)
