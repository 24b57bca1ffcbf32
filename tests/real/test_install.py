"""From a wheel to shops that pay their orders, under systemd and in the container. One shop is the real store.

WOO_TEST_MACHINE is a command that runs its arguments as root on a throw-away machine with systemd, which shares this
one's loopback. WOO_TEST_WHEEL is the wheel's path there, and the ports from WOO_TEST_PORT on are used.
WOO_TEST_CONTAINER is a command that runs the image's entry point, with {options} where its --env options go.
"""

import os
import shlex
import subprocess
import time
from contextlib import closing

import pytest
import requests

from sidecar import config
from tests.ops.test_alerts_and_health import Phone
from tests.processes import Serve, until
from tests.real.guard_store import ONCE, URL, Order, needs_store
from tests.real.serving import new_stripe, real_shop
from tests.shop import Shop

PORT = int(os.environ.get("WOO_TEST_PORT", 8787))
pytestmark = [needs_store, pytest.mark.slow]


def sh(script, status=0):
    command = [*shlex.split(os.environ["WOO_TEST_MACHINE"]), "sh", "-ec", script]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == status, done.stdout
    return done.stdout.strip()


@pytest.fixture
def real(tmp_path):
    with real_shop(tmp_path, grace=0) as shop:
        shop.add_stripe(new_stripe())
        yield shop


@pytest.fixture
def pretend(tmp_path):
    with closing(Shop(tmp_path, clock=time.time, guard=True)) as shop:
        yield shop


def flat(shop):
    settings = {f"{section}.{name}": value for section, table in shop.settings.items() for name, value in table.items()}
    return {name: " ".join(value) if isinstance(value, list) else str(value) for name, value in settings.items()}


def init(name, shop, url):
    """It registers its own webhook."""
    settings = flat(shop) | {"public_url": url}
    del settings["stripe.webhook_secrets"]
    flags = " ".join(f"--set {shlex.quote(f'{setting}={value}')}" for setting, value in settings.items())
    sh(f"woo-sidecar --shop {name} init --no-input --force {flags}")


def tell_thrice(shop, url):
    for event in shop.stripe.take_events() * 3:
        delivery = shop.stripe.delivery(event)
        assert requests.post(f"{url}/webhooks/stripe", delivery.body, headers=delivery.headers).status_code == 200


def pay_real(shop, url):
    order = Order()
    metadata = {"order_id": order.id, "order_key": order.created["order_key"], "site_url": URL}
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", metadata))
    tell_thrice(shop, url)
    until(lambda: order.effects() == ONCE, "the real store", pause=0.5)
    return order


def pay_pretend(shop, url):
    order, _ = shop.paid_order()
    tell_thrice(shop, url)
    until(lambda: order.status == "processing", "the pretend store")
    return order


def is_healthy(url):
    try:
        return requests.get(f"{url}/healthz").ok
    except requests.ConnectionError:
        return False


def pid_of(unit):
    return sh(f"systemctl show --value --property MainPID {unit}")


@pytest.mark.skipif("WOO_TEST_MACHINE" not in os.environ, reason="needs a throw-away machine")
def test_from_a_wheel_to_two_shops_and_back_to_nothing(real, pretend):
    wheel, own, shared = os.environ["WOO_TEST_WHEEL"], f"http://127.0.0.1:{PORT}", f"http://127.0.0.1:{PORT + 1}"
    sh(f"umask 077; python3 -m venv /root/trial; /root/trial/bin/pip install --quiet {wheel}")
    sh(f"umask 077; /root/trial/bin/woo-sidecar install real --listen 127.0.0.1:{PORT}; rm -r /root/trial")
    phone = real.host(Phone(time.time))
    real.settings["alerts"] = {"urls": [phone.url.replace("http", "json")]}
    init("real", real, own)
    assert "real is running" in sh("woo-sidecar install real")
    own_pid = pid_of("woo-sidecar@real")
    sh(f"woo-sidecar install pretend --shared --listen 127.0.0.1:{PORT + 1}")
    init("pretend", pretend, f"{shared}/pretend")
    until(lambda: is_healthy(f"{shared}/pretend"), "the shared shop", pause=0.5)
    real_orders, orders = [pay_real(real, own)], [pay_pretend(pretend, f"{shared}/pretend")]
    assert pid_of("woo-sidecar@real") == own_pid

    # What the alias could not do, and what root used to break.
    sh("cd /root; woo-sidecar guard; woo-sidecar --shop pretend statement --csv .; woo-sidecar --shop real backup b.db")
    sh("cd /tmp; runuser -u nobody -- woo-sidecar guard")
    assert "sudo" in sh("runuser -u nobody -- woo-sidecar --shop real status", status=2)
    sh("systemctl stop woo-sidecar@real; woo-sidecar --shop real backup --restore /root/b.db")
    assert sh("find /var/lib/woo-sidecar/real /var/lib/woo-sidecar-shops -user root") == ""
    sh("chown root /var/lib/woo-sidecar/real/sidecar.db; systemctl start woo-sidecar@real")
    until(lambda: "the sidecar cannot start" in phone.titles, "the alert")
    assert "real is running" in sh("woo-sidecar install real")

    # The upgrade restarts both.
    before = pid_of("woo-sidecar@real"), pid_of("woo-sidecar-shops")
    sh(f"woo-sidecar install --from {wheel}")
    assert not {*before} & {pid_of("woo-sidecar@real"), pid_of("woo-sidecar-shops")}
    until(lambda: is_healthy(own) and is_healthy(f"{shared}/pretend"), "both services", pause=0.5)
    real_orders.append(pay_real(real, own))

    # A shop moves from its own service to the shared one, while its neighbour runs on.
    shared_pid = pid_of("woo-sidecar-shops")
    sh("woo-sidecar uninstall real; mv /var/lib/woo-sidecar-removed/real-* /var/lib/woo-sidecar-shops/real")
    assert "real is running" in sh("woo-sidecar install real --shared")
    real_orders.append(pay_real(real, f"{shared}/real"))
    orders.append(pay_pretend(pretend, f"{shared}/pretend"))
    assert "of 2 shops" in (said := sh("woo-sidecar status --shops /var/lib/woo-sidecar-shops")) or "No shop" in said
    assert pid_of("woo-sidecar-shops") == shared_pid
    assert ([order.effects() for order in real_orders], [order.completions for order in orders]) == ([ONCE] * 3, [1, 1])

    sh("woo-sidecar uninstall real; woo-sidecar uninstall pretend; woo-sidecar uninstall")
    assert sh("find /opt /usr/local/bin /etc/systemd -name 'woo*'; grep ^woo /etc/passwd /etc/group || true") == ""
    assert len(sh("ls /var/lib/woo-sidecar-removed/*/sidecar.db").split()) == 2


@pytest.mark.skipif("WOO_TEST_CONTAINER" not in os.environ, reason="needs the built image")
def test_the_container_pays_an_order_with_its_settings_from_variables(real, tmp_path):
    settings = flat(real) | {"listen": f"127.0.0.1:{PORT + 2}"}
    options = shlex.join(f"--env={config.variable(name)}={value}" for name, value in settings.items())
    command = shlex.split(os.environ["WOO_TEST_CONTAINER"].format(options=options))
    serve = Serve([*command, "serve"], tmp_path / "serve.log")
    try:
        order = pay_real(real, serve.url)
        said = subprocess.check_output([*command, "order", f"id:{order.id}"], text=True)
        assert (is_healthy(serve.url), ": Paid" in said, order.effects()) == (True, True, ONCE)
    finally:
        serve.terminate()
        serve.exit_code()
