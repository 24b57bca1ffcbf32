"""The config file and the environment, which wins over it."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import (
    BaseModel,
    Field,
    SecretStr,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsError

from sidecar import gateways
from sidecar.rules.facts import NoticeKind
from sidecar.settings import BaseAddress, Key, Secrets, Section, WebAddress, Words, listed

ENV_PREFIX = "WOO_SIDECAR_"


class ConfigError(Exception):
    """Says what is wrong and where, and never repeats a value."""


class Store(Section):
    url: BaseAddress = Field(description="The shop's address.")
    consumer_key: Key = Field(description="A WooCommerce REST key with Read/Write permission.")
    consumer_secret: Key = Field(description="That key's secret.")
    grace_seconds: float = Field(300, ge=0, description="How long a gateway's own plugin gets to act first.")
    aliases: Words = Field([], description="Other addresses under which this shop took payments.")
    concurrency: int = Field(2, ge=1, le=16, description="The most requests in flight to the store.")
    timeout_seconds: float = Field(30, gt=0, le=60, description="How long to wait for the store's answer.")
    sign_requests: bool = Field(False, description="Sign with OAuth, for hosts that strip the Authorization header.")


class Reconcile(Section):
    every_seconds: float = Field(600, ge=1, description="How often to look for changes on both sides.")
    deep_days: float = Field(7, gt=0, description="How many days the daily pass compares outright.")
    heartbeat_url: WebAddress | None = Field(None, description="Fetched after each good reconciliation.")


class Target(Section):
    url: WebAddress = Field(description="Where to POST.")
    secret: Key = Field(description="The Standard Webhooks signing secret, `whsec_` and base64.")
    actions: Annotated[list[NoticeKind], NoDecode] = Field(["order.paid"], description="Which actions it gets.")
    deduplicates_hours: float = Field(0, ge=0, description="How long it remembers an Idempotency-Key; 0 if not.")
    lookup_url: WebAddress | None = Field(None, description="Tells whether it has the operation `{key}`.")
    headers: dict[str, SecretStr] = Field({}, description="Extra headers, such as its API key.")
    timeout_seconds: float = Field(20, gt=0, le=60, description="How long to wait for its answer.")

    _actions = field_validator("actions", mode="before")(listed)


class Alerts(Section):
    urls: Secrets = Field([], description="Apprise URLs: email, Slack, Telegram and the rest.")


class Dashboard(Section):
    password_hash: SecretStr | None = Field(None, description="Unset, the dashboard and metrics are closed.")


class Config(Section):
    database: Path = Field(Path("sidecar.db"), description="The SQLite file, relative to the config file.")
    listen: str = Field("127.0.0.1:8787", description="The address and port to listen on.")
    public_url: BaseAddress | None = Field(None, description="Where the proxy publishes the sidecar.")
    keep_days: float = Field(90, ge=35, description="How long events and history are kept.")
    store: Store
    reconcile: Reconcile = Reconcile()
    targets: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Target] = {}
    alerts: Alerts = Alerts()
    dashboard: Dashboard = Dashboard()

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        host, _, port = listen.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 65536):
            raise ValueError('must be an address and a port, such as "127.0.0.1:8787"')
        return listen

    @model_validator(mode="after")
    def _has_a_gateway(self) -> Self:
        if not self.gateways:
            raise ValueError(f"add a section for a gateway: {', '.join(f'[{name}]' for name in gateways.names())}")
        return self

    @property
    def gateways(self) -> dict[str, Section]:
        return {name: section for name in gateways.names() if (section := getattr(self, name, None))}

    @property
    def address(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)


def model() -> type[Config]:
    """Config with a section for each folder in gateways/."""
    sections: dict[str, Any] = {name: (gateways.settings(name) | None, None) for name in gateways.names()}
    return create_model("Config", __base__=Config, **sections)


def parse(values: dict[str, Any], folder: Path) -> Config:
    full = model()
    try:
        config = full.model_validate(values)
    except ValidationError as error:
        lines = (_explain(full, e["loc"], e["type"], e["msg"]) for e in error.errors())
        raise ConfigError("\n".join(lines)) from None
    config.database = (folder / config.database.expanduser()).resolve()
    return config


def load(path: Path | None) -> Config:
    """With no path, every setting comes from the environment."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        return parse(_overlay(values, _environment()), path.parent if path else Path.cwd())
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. `woo-sidecar init` writes one.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f'{path} is not valid TOML: {error}. Write each setting as name = "value", with straight quotes.'
        ) from None
    except SettingsError as error:
        raise ConfigError(f"A {ENV_PREFIX} variable cannot be read: {error}") from None


def _environment() -> dict[str, Any]:
    fields: dict[str, Any] = {name: (field.annotation, None) for name, field in model().model_fields.items()}
    shape = create_model("Environment", __base__=BaseSettings, **fields)
    return EnvSettingsSource(shape, env_prefix=ENV_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)()


def _overlay(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _overlay(under.get(name), value) for name, value in over.items()}


def settings_of(section: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """Every setting's field by its dotted name."""
    found: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)
        path = f"{prefix}{name}.NAME." if name == "targets" else f"{prefix}{name}."
        found |= settings_of(inner, path) if inner else {prefix + name: field}
    return found


def _explain(full: type[Config], location: tuple[int | str, ...], kind: str, message: str) -> str:
    name = ".".join(part for part in location if isinstance(part, str))
    if kind == "missing":
        return f"{name} is missing."
    if kind != "extra_forbidden":
        return f"{name or 'The config'}: {message.removeprefix('Value error, ')}."
    known = [*settings_of(full), *full.model_fields]
    misplaced = [setting for setting in known if setting.rpartition(".")[2] == location[-1]]
    guess = misplaced or difflib.get_close_matches(name.lower(), known, n=1)
    return f"{name} is not a setting." + (f" Did you mean {guess[0]}?" if guess else "")
