import tomllib

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from sidecar import config
from sidecar.cli import main

SECRET = "s3cretS3cretS3cretS3cret"
SAMPLE = f"""# Café
[store]
url = "https://shop.test"
consumer_key = "ck_1"
consumer_secret = "cs_{SECRET}"

[stripe]
api_key = "rk_test_{SECRET}"
webhook_secrets = ["whsec_1", "whsec_2"]
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (path := tmp_path / "sidecar.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return config.load(path)

    return load


def refusal(load, content):
    with pytest.raises(config.ConfigError) as caught:
        load(content)
    assert SECRET.lower() not in str(caught.value).lower()
    return str(caught.value)


def test_the_database_is_beside_the_file_and_a_printed_config_shows_no_secret(load, tmp_path):
    settings = load(SAMPLE)
    assert (settings.database, settings.address) == (tmp_path / "sidecar.db", ("127.0.0.1", 8787))
    assert SECRET not in f"{settings!r} {settings.model_dump_json()}"


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.replace("https://shop.test", " https://Shop.test/ ").replace("ck_1", "ck_1\u00a0"),
        SAMPLE.replace('["whsec_1", "whsec_2"]', '"whsec_1, whsec_2"'),
    ],
)
def test_a_file_saved_on_windows_or_pasted_loosely_means_the_same(load, saved):
    assert load(saved) == load(SAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.encode("utf-16"), "Save it again with the encoding UTF-8"),
        (SAMPLE.encode("cp1252"), "Save it again with the encoding UTF-8"),
        (SAMPLE.replace('"ck_1"', "\u201cck_1\u201d"), "line 4"),
        (SAMPLE.replace("[stripe]", "[strpie]"), "strpie is not a setting. Did you mean stripe?"),
        (SAMPLE.replace("[store]", "[Store]"), "Did you mean store?"),
        (SAMPLE.replace("api_key", "api-key"), "stripe.api-key is not a setting. Did you mean stripe.api_key?"),
        (SAMPLE.replace("webhook_secrets", "webhook_secret"), "Did you mean stripe.webhook_secrets?"),
        (SAMPLE + 'listen = "127.0.0.1:1"', "Move listen above the first [section]."),
        (SAMPLE + "grace_seconds = 1", "Move grace_seconds under [store]."),
        (SAMPLE + '[alerts]\nurl = "x"', "Did you mean alerts.urls?"),
        (
            SAMPLE + '[targets.post]\nsecrt = "x"',
            "targets.post.secrt is not a setting. Did you mean targets.NAME.secret?",
        ),
        (SAMPLE + "[reconcile]\nevery_seconds = nan", "reconcile.every_seconds"),
        (SAMPLE + "[reconcile]\nevery_seconds = true", "reconcile.every_seconds: must be a number"),
        (SAMPLE.partition("[stripe]")[0], "add a section for a gateway"),
        ('alerts = "x"\n' + SAMPLE, "alerts must be a section"),
        ("database = 'C:\\data\\sidecar.db'\n" + SAMPLE, "with / between folders"),
        ('listen = "http://127.0.0.1:1"\n' + SAMPLE, "an address and a port"),
        (SAMPLE.replace('["whsec_1", "whsec_2"]', '"whsec_1,whsec_2"'), "stripe.webhook_secrets"),
        (SAMPLE + f'[dashboard]\npassword_hash = "{SECRET}"', "init password"),
        (SAMPLE.replace("shop.test", f"user:{SECRET}"), "store.url: must be a web address"),
        (SAMPLE.replace("shop.test", f"user:{SECRET}@shop.test"), "no ?, # or password"),
        (SAMPLE + f'whsec_{SECRET} = "x"', "stripe.(a name that looks like a key) is not a setting"),
        (SAMPLE + f"[{SECRET}]\n[{SECRET}]", "line 11"),
        (SAMPLE + f"x = {{{SECRET} = 1, {SECRET} = 2}}", "line 10"),
        ("x = " + "[" * 5000, "nested too deeply"),
        ("#" * 300_000, "over 256 KB"),
    ],
    ids=lambda value: value[:40] if len(value) < 90 else "",
)
def test_a_mistake_is_named_without_repeating_a_secret(load, content, message):
    assert message in refusal(load, content)


@given(
    st.sampled_from(sorted(config.settings_of(config.model()))),
    st.text("[]\"':/@ ,{}\\\n#?x\u2100", max_size=4),
    st.sampled_from(["", "https://", "https://a:", "https://["]),
    st.sampled_from([str, lambda text: [text], lambda text: {"a": text}, lambda text: {text: 1}]),
)
def test_no_value_in_any_setting_crashes_or_is_repeated(setting, junk, start, shape):
    value = shape(f"{start}{junk}{SECRET}{junk}")
    for name in reversed(setting.split(".")):
        value = {name: value}
    assert SECRET.lower() not in str(config.problems(config.overlay(tomllib.loads(SAMPLE), value)).values()).lower()


def test_the_environment_wins_over_the_file_setting_by_setting(load, monkeypatch):
    for name, value in {
        "STORE__GRACE_SECONDS": "5",
        "STORE__CONSUMER_KEY": "",
        "STRIPE__WEBHOOK_SECRETS": '["whsec_3"]',
        "ALERTS__URLS": "json://a.test/?to=x,y json://b.test",
        "TARGETS__POST__URL": "https://post.test",
        "TARGETS__POST__SECRET": "whsec_" + "QUJD" * 8,
        "TARGETS__POST__HEADERS__AUTHORIZATION": "Bearer 1",
    }.items():
        monkeypatch.setenv(f"WOO_SIDECAR_{name}", value)
    settings = load(SAMPLE)
    assert (settings.store.grace_seconds, settings.store.consumer_key.get_secret_value()) == (5, "ck_1")
    assert [secret.get_secret_value() for secret in settings.gateways["stripe"].webhook_secrets] == ["whsec_3"]
    assert [url.get_secret_value() for url in settings.alerts.urls] == ["json://a.test/?to=x,y", "json://b.test"]
    assert settings.targets["post"].headers["authorization"].get_secret_value() == "Bearer 1"


def test_the_environment_alone_is_enough_to_pay_an_order(owner, monkeypatch):
    monkeypatch.chdir(owner.path.parent)
    for section, values in owner.settings.items():
        for name, value in values.items():
            monkeypatch.setenv(config.variable(f"{section}.{name}"), value if isinstance(value, str) else value[0])
    order, _ = owner.shop.paid_order()
    assert [CliRunner().invoke(main, [command]).exit_code for command in ("doctor", "reconcile")] == [0, 0]
    assert (order.status, owner.path.exists()) == ("processing", False)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("STORE_URL", "Did you mean WOO_SIDECAR_STORE__URL?"),
        ("STRIPE__APIKEY", "Did you mean WOO_SIDECAR_STRIPE__API_KEY?"),
        ("DATABSE", "Did you mean WOO_SIDECAR_DATABASE?"),
        ("TARGETS__POST__SECRT", "Did you mean WOO_SIDECAR_TARGETS__NAME__SECRET?"),
        ("STORE", "must be JSON"),
        ("STORE__CONCURRENCY", "store.concurrency"),
    ],
)
def test_a_mistyped_variable_is_named(load, monkeypatch, name, message):
    monkeypatch.setenv(f"WOO_SIDECAR_{name}", SECRET)
    assert message in refusal(load, SAMPLE)


def test_the_timers_note_is_named_as_a_setting_that_has_gone():
    problems = config.problems({"store": {"timer_note": "Unbezahlte Bestellung storniert."}})
    assert "no longer a setting" in problems["store.timer_note"]
