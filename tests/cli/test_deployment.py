"""The units and the proxy snippet that the install page hands out."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from sidecar.gateways.stripe.setup import READS
from sidecar.passwords import hash_password

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "install.md").read_text()
SERVICES = sorted((ROOT / "systemd").glob("*.service"))


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_the_install_page_lists_the_permissions_that_are_checked():
    assert f"Read on {', '.join(READS)} and Webhook Endpoints" in PAGE


def test_the_services_are_confined_alike():
    def from_setting(setting, units):
        return {re.search(rf"{setting}=.*EPERM", unit.read_text(), re.DOTALL)[0] for unit in units}

    assert len(from_setting("UMask", SERVICES)) == 1
    assert len(from_setting("User", (unit for unit in SERVICES if "@" in unit.name))) == 1


@needs("systemd-analyze")
def test_systemd_accepts_the_units_and_rates_them_as_confined(tmp_path):
    for unit in (ROOT / "systemd").iterdir():
        text = unit.read_text().replace("/opt/woo-sidecar/bin/woo-sidecar", sys.executable)
        (tmp_path / unit.name.replace("@", "@shop")).write_text(text)
    verdict = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert (verdict.returncode, "woo-sidecar" in verdict.stderr) == (0, False), verdict.stderr
    for service in tmp_path.glob("*.service"):
        command = ["systemd-analyze", "security", "--offline=true", "--threshold=15", service]
        assert subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture
def published(unstarted, tmp_path):
    """The sidecar's address behind nginx, on a site that serves its own static files as WordPress's do."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/sidecar"
    unstarted.settings |= {"public_url": url, "dashboard": {"password_hash": hash_password("correct horse")}}
    snippet = re.search(r"```nginx\n(.*?)```", PAGE, re.DOTALL)[1].replace(
        "http://127.0.0.1:8787", unstarted.restart().url
    )
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    site = rf"server {{ listen 127.0.0.1:{port}; location ~ \.(css|js)$ {{ return 404; }} {snippet} }}"
    (conf := tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr notice; events {{}}"
        f"http {{ access_log off; {folders} {site} }}"
    )
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", conf], stderr=subprocess.PIPE, text=True) as nginx:
        try:
            assert "[notice]" in nginx.stderr.readline()  # its first notice comes once it listens
            yield url
        finally:
            nginx.terminate()


@needs("nginx")
def test_behind_the_nginx_snippet_a_webhook_pays_an_order_and_the_dashboard_opens(unstarted, published):
    shop = unstarted
    order, _ = shop.paid_order()
    for delivery in map(shop.stripe.delivery, shop.stripe.take_events()):
        assert requests.post(f"{published}/webhooks/stripe", delivery.body, headers=delivery.headers).status_code == 200
    shop.settle()
    assert order.status == "processing"

    login = requests.get(published)
    assert (login.url.startswith(f"{published}/"), 'type="password"' in login.text) == (True, True)
    style = re.search(r'href="([^"]+\.css[^"]*)"', login.text)[1]
    assert requests.get(requests.compat.urljoin(login.url, style)).status_code == 200


def test_the_units_leave_the_boot_id_readable():
    assert [re.findall(r"(?m)^ProcSubset=.*", unit.read_text()) for unit in SERVICES] == [[], [], []]
