"""Which tests `make test` leaves to `make test-long`, besides those that carry the marker `slow` themselves."""

from fnmatch import fnmatchcase

_FIXTURES = {"served", "browser"}  # a real `serve`, and Chromium

# Patterns for a test's id, below tests/.
_SLOW = (
    # Processes.
    "crashes/*",
    "real/*",
    "shops/test_overview.py::test_doctor_*",
    "test_no_leaks.py::*",
    "ledger/test_upgrade.py::test_a_kill_*",
    "ops/test_alerts_and_health.py::*",
    "ops/test_broken_database.py::*",
    "ops/test_weekly_summary.py::test_the_service_and_the_timer_*",
    "web/test_busy_pages.py::*",
    "web/test_commands.py::test_the_demo_*",
    "web/test_search.py::test_a_typo_and_an_outage_*",
    "web/test_wp_admin.py::test_a_timer_in_place_of_the_service_*",
    # Long histories, and many orders.
    "simulation/*",
    "*/test_month.py::*",
    "*/test_cost.py::*",
    "engine/test_misbehaving_store.py::test_a_day_down_*",
    "engine/test_misbehaving_store.py::test_one_bad_order_*",
    "engine/test_unreadable_orders.py::test_each_bad_order_*",
    "fulfilment/test_unverified.py::test_whatever_happens_*",
    "gateways/test_woopayments.py::test_a_broken_connection_*",
    "ops/test_gaps.py::test_a_snapshot_*",
    "web/test_cases.py::test_a_second_retry_*",
    # The larger tables of cases.
    "gateways/conformance/test_two_gateways.py::*",
    "ledger/test_upgrade.py::*format [12]*",
    "ledger/test_upgrade.py::test_the_backup_*",
    "gateways/conformance/test_one_gateway.py::*",
    "gateways/conformance/test_disputes.py::*",
    "gateways/conformance/test_leaving_paypal.py::*",
    "gateways/viva/test_relay.py::*",
    "gateways/viva/test_reading.py::*",
    "engine/test_purchases.py::*polling*",
    "engine/test_purchases.py::*audit*",
    "engine/test_instalments.py::*polling*",
    "engine/test_money_after_the_sale.py::*polling*",
    "ops/test_claims.py::*",
    "cli/test_init.py::*",
    "cli/test_doctor.py::*",
    "web/test_endpoint_properties.py::*",
    "web/test_cases.py::test_a_retry_*",
    "web/test_overview.py::*",
)

# Samples of those, which stay in `make test`.
_QUICK = (
    "simulation/*::test_the_promises_hold_under_faults[[]0]",
    "simulation/*::test_the_oracle_*",
    "gateways/conformance/test_two_gateways.py::*stripe-paypal*",
    "gateways/conformance/test_one_gateway.py::*stripe*webhooks*",
    "gateways/conformance/test_one_gateway.py::*webhooks*stripe*",
    "gateways/conformance/test_disputes.py::*stripe*",
)


def is_slow(item):
    name = item.nodeid.removeprefix("tests/")
    if any(fnmatchcase(name, pattern) for pattern in _QUICK):
        return False
    return not _FIXTURES.isdisjoint(item.fixturenames) or any(fnmatchcase(name, pattern) for pattern in _SLOW)
