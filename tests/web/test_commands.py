import json
import re
import signal
import subprocess
import sys
import time

import pytest
import requests
import tomli_w
from click.testing import CliRunner

from sidecar.cli import main
from tests.shop import MINUTE
from tests.web.owner import (
    cancelled_but_paid,
    charged_by_phone,
    disputed,
    given_up,
    paid_short,
    shipped_by_plugin,
    text,
)


@pytest.fixture
def unstarted(unstarted):
    unstarted.clock.now = time.time()  # the commands read the machine's clock
    return unstarted


@pytest.fixture
def run(unstarted):
    def invoke(*arguments, code=0, **more):
        config = unstarted.folder / "sidecar.toml"
        config.write_text(tomli_w.dumps(unstarted.settings))
        result = CliRunner().invoke(
            main, ["--config", str(config), *map(str, arguments)], catch_exceptions=False, **more
        )
        assert result.exit_code == code, result.output
        unstarted.clock.now = max(unstarted.clock.now, time.time())
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return invoke


@pytest.mark.parametrize("command", ["status", "order 1", "cases", "cases dismiss 1", "retry", "resume"])
def test_no_database_is_made_just_to_find_it_empty(unstarted, run, command):
    assert "There is no database" in run(*command.split(), code=2)
    assert [path.name for path in unstarted.folder.iterdir()] == ["sidecar.toml"]


def test_the_very_first_start_can_be_paused(unstarted, run):
    run("pause")
    shop = unstarted.restart()
    order, _ = shop.paid_order()
    shop.deliver()
    assert (order.status, "Would mark the order paid" in run("status")) == ("pending", True)
    run("resume")
    shop.settle()
    assert order.completions == 1


def test_status_and_order_tell_where_things_stand(shop, run):
    order, intent = shop.paid_order()
    cancelled_but_paid(shop)
    status = run("status", "--json")
    assert (status["verdict"], status["rescued"]) == ("attention", {"orders": 1, "value": {"EUR": "20.00"}})
    assert "`woo-sidecar cases ACTION 1` takes: reinstate, combine, recheck, dismiss" in run("status")
    [story] = run("order", intent, "--json")["orders"]
    assert (story["order"]["id"], story["order"]["status"]) == (order.id, "processing")
    assert "Marked the order paid" in run("order", order.id)
    assert run("order", "nothing", "--json", code=1) == {
        "orders": [],
        "payments_without_order": [],
        "only_in_store": [],
    }
    shop.store.set_status(order.id, "completed")
    run("order", order.id, "--recheck")
    shop.settle()
    assert "completed, 20.00 EUR" in run("order", order.id)


def test_cases_are_listed_in_pages_and_acted_on(shop, run):
    orders = cancelled_but_paid(shop, 4)
    first = run("cases", "--limit", 3, "--json")
    rest = run("cases", "--after", first["next"], "--json")
    assert ([case["id"] for case in first["cases"] + rest["cases"]], rest["next"]) == ([4, 3, 2, 1], None)
    results = run("cases", "reinstate", 1, 99, 2, "--json", code=1)["results"]
    assert [result["ok"] for result in results] == [True, False, True]
    assert "has changed" in run("cases", "reinstate", 3, "--facts", "other", code=1)
    assert "takes only these" in run("cases", "accept", 3, code=1)
    shop.wait(10)  # cancelled orders are reinstated one at a time, since each takes stock
    run("cases", "dismiss", "--every", "paid_after_cancel", "--note", "Refunded \x1b[2J")
    assert (sorted(order.completions for order in orders), shop.cases()) == ([0, 0, 1, 1], [])
    assert run("cases", "--state", "dismissed", color=True).count("Your note: Refunded  [2J") == 2


@pytest.mark.parametrize(
    "mistake", ["dismiss", "dismis 1", "dismiss x", "1 --note hi", "--after x", "dismiss " + "9" * 30]
)
def test_a_mistyped_action_does_nothing(shop, run, mistake):
    cancelled_but_paid(shop)
    run("cases", *mistake.split(), code=2)
    assert len(shop.cases()) == 1


def test_cases_are_filtered_counted_and_reopened(shop, run):
    first, _ = cancelled_but_paid(shop, 2)
    disputed(shop)
    paid_short(shop)

    def listed(*options):
        return [case["kind"] for case in run("cases", *options, "--json")["cases"]]

    assert (listed()[0], listed("--deadline"), listed("--kind", "wrong_amount")) == (
        "dispute",
        ["dispute"],
        ["wrong_amount"],
    )
    assert "Open cases by kind: paid_after_cancel 2, dispute 1, wrong_amount 1." in run("cases")
    run("cases", "dismiss", "--every", "all", "--search", "CANCELLED", "--note", "Refunding")
    status = run("status")
    assert "Dismissed but still wrong  2, 40.00 EUR" in status
    assert status.index("Deadlines") < status.index("1.00 EUR short") < status.index("Your note: Refunding")
    run("cases", "reopen", "--every", "all", "--search", f"#{first.id}")
    assert run("cases", "--json")["counts"]["states"] == {"open": 3, "dismissed": 1, "closed": 0}
    assert "open already" in run("cases", "reopen", 3, code=1)


def test_a_case_tells_what_it_waits_for_and_then_how_it_ended(shop, run):
    order, intent = charged_by_phone(shop)
    [case] = shop.cases()
    assert f"`woo-sidecar cases attach {case.id} --payment {intent}`" in run("cases")
    assert "no longer suggests" in run("cases", "attach", case.id, "--payment", "pi_other", code=1)
    run("cases", "attach", case.id, "--payment", intent, "--note", "Same buyer")
    assert "You chose attach. It" in run("cases", case.id)
    shop.wait(MINUTE)
    told = run("cases", case.id)
    assert re.search("How it ended: .*The order is processing. The order and the gateway agree.", told)
    assert ("Your note: Same buyer" in told, order.status) == (True, "processing")


@pytest.mark.parametrize("which", [(), (1,)])
def test_retry_revives_what_gave_up(shop, run, which):
    order = given_up(shop)
    run("retry", *which, "--json")
    shop.wait(10 * MINUTE)
    assert (order.completions, shop.cases()) == (1, [])


@pytest.mark.parametrize("asked", ["by flag", "by prompt"])
@pytest.mark.parametrize(("answer", "parcels"), [("send", 1), ("skip", 0)])
def test_resume_needs_to_be_told_what_to_do_with_parcels(shop, courier, run, monkeypatch, asked, answer, parcels):
    run("pause")
    order = shipped_by_plugin(shop)
    shop.wait(10 * MINUTE)
    assert "--deliveries" in run("resume", code=2)
    assert run("status", "--json")["paused_at"]
    if asked == "by flag":
        assert run("resume", "--deliveries", answer, "--json")["skipped"] == 1 - parcels
    else:
        monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
        run("resume", input=f"\n{answer}\n")
    shop.wait(10 * MINUTE)
    assert courier.parcels(order.id) == parcels


def test_commands_that_only_read_do_not_load_the_engine(shop, run):
    cancelled_but_paid(shop)
    run("status")
    script = """
import sys
from sidecar.cli import main
for command in (["status"], ["cases"], ["order", sys.argv[1]]):
    main(command, standalone_mode=False)
assert not {"stripe", "flask", "requests", "apprise", "structlog", "sidecar.engine.core"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script, str(*shop.store.orders)], cwd=shop.folder, check=True)


def test_the_demo_plays_its_stories_and_ends_in_a_filled_dashboard(tmp_path):
    command = [sys.executable, "-m", "sidecar", "demo", "--wait", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as demo:
        try:
            told = ""
            for line in demo.stdout:
                told += line
                if "Ctrl-C" in line:
                    break
            assert told.count("processing: marked paid once") == told.count(", 1 parcel") == 5, told
            assert told.count("not marked paid") == told.count("Case for you") == 2
            url = told.partition("The dashboard is at ")[2].split()[0]
            with requests.Session() as browser:
                page = browser.post(f"{url}login", {"password": "demo"})
            assert ("2 cases need you" in text(page), "14 orders that the sidecar" in text(page)) == (True, True)
            assert page.text.count('<rect class="paid"') >= 13
        finally:
            demo.send_signal(signal.SIGTERM)
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])


def test_the_demo_does_not_wait_outside_a_terminal():
    command = [sys.executable, "-m", "sidecar", "demo"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr, "demo --wait" in done.stdout) == (0, "", True)


@pytest.mark.parametrize("through", ["the command", "the dashboard"])
def test_a_foreign_payment_is_attached_and_detached(shop, owner, run, through):
    order = shop.store.create_order(id=900, number="120")
    shop.stripe.pay(intent := shop.stripe.create_payment(2000, "eur", {}))
    shop.deliver()

    def ask(action, *number, code=0):
        if through == "the command":
            said = run(action, intent, *number, code=code)
        else:
            page = owner.submit(owner.open(f"/orders?q={intent}"), f"/{action}", order=next(iter(number), None))
            said = text(owner.submit(page, "/attach") if "What will happen" in page.text else page)
        shop.settle()
        return said

    assert "Found no order 900" in ask("attach", "900", code=1)
    assert "to order 120 (20.00 EUR)" in ask("attach", "120")
    assert order.status == "processing"
    assert "from order 120" in ask("detach")
    assert shop.rows("SELECT verdict FROM payments") == [{"verdict": "unmatched"}]


def test_dismissing_every_case_takes_a_dispute_only_when_told_to(shop, run):
    disputed(shop)
    cancelled_but_paid(shop, 2)
    assert "you can lose 20.00 EUR" in run("cases", "dismiss", "--every", "all", code=2)
    assert len(shop.cases()) == 3
    run("cases", "dismiss", "--every", "all", "--disputes", "keep")
    assert shop.case_kinds() == ["dispute"]
    run("cases", "dismiss", "--every", "all", "--disputes", "dismiss")
    assert shop.case_kinds() == []


def test_commands_say_whether_the_courier_has_the_order(shop, courier, run):
    order = shipped_by_plugin(shop)
    shop.wait(10 * MINUTE)
    shop.stripe.open_dispute(shop.stripe.last_event("payment_intent.succeeded")["data"]["object"]["id"])
    shop.deliver()
    said = "This order has been sent to courier."
    assert [run(*command).count(said) for command in (["status"], ["cases"], ["order", order.number])] == [1, 1, 1]
    assert run("cases", "--json")["cases"][0]["courier"] == said
