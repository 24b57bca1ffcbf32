"""The config file and the environment, which wins over it."""

import difflib
import functools
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    Field,
    SecretStr,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsError

from sidecar import gateways, layout
from sidecar.rules.facts import NoticeKind
from sidecar.rules.shipping import CANCELLED, PARCELS, UPDATED
from sidecar.settings import BaseAddress, Key, PasswordHash, Secrets, Section, WebAddress, Words, listed

ENV_PREFIX = "WOO_SIDECAR_"
LARGEST_FILE = 256 * 1024
_KEY_LIKE = re.compile(r"[^\W_]{20}|_(live|test)_|^(whsec|ck|cs)_|://")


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
    reinstate_timed_out: bool = Field(
        False, description="Reinstate an order that the unpaid-order timer cancelled, if it is paid and in stock."
    )


class Reconcile(Section):
    every_seconds: float = Field(600, ge=1, description="How often to look for changes on both sides.")
    deep_days: float = Field(
        7, gt=0, description="How many days back the daily check compares every order and payment."
    )
    heartbeat_url: WebAddress | None = Field(None, description="Fetched after each good reconciliation.")


class Target(Section):
    url: WebAddress = Field(description="The target's address, to which messages are POSTed.")
    secret: Key = Field(description="The Standard Webhooks signing secret, `whsec_` and base64.")
    actions: Annotated[list[NoticeKind], NoDecode] = Field(
        ["order.paid"], description="Which types of message it gets."
    )
    include_order: bool = Field(False, description="Add the shipping address, the contact and the line items.")
    deduplicates_hours: float = Field(
        0, ge=0, description="For how many hours it ignores a repeated Idempotency-Key. 0 if it never does."
    )
    lookup_url: WebAddress | None = Field(
        None, description="An address that says whether the target got the message with the id `{key}`."
    )
    headers: dict[str, SecretStr] = Field({}, description="Extra headers, such as its API key.")
    timeout_seconds: float = Field(20, gt=0, le=60, description="How long to wait for its answer.")

    _actions = field_validator("actions", mode="before")(listed)

    @field_validator("actions")
    @classmethod
    def _changes_follow_an_order(cls, actions: list[NoticeKind]) -> list[NoticeKind]:
        if {UPDATED, CANCELLED} & {*actions} and not {*PARCELS} & {*actions}:
            raise ValueError(f"needs order.paid or order.unverified too, since {UPDATED} and {CANCELLED} follow those")
        return actions

    @field_validator("secret")
    @classmethod
    def _can_sign(cls, secret: SecretStr) -> SecretStr:
        if not re.fullmatch(r"(whsec_)?[A-Za-z0-9+/]{8,}={0,2}", secret.get_secret_value()):
            raise ValueError('must be whsec_ and base64. Make one with: echo "whsec_$(openssl rand -base64 32)"')
        return secret

    @field_validator("lookup_url")
    @classmethod
    def _names_the_key(cls, url: str | None) -> str | None:
        if url and "{key}" not in url:
            raise ValueError("must have {key} where the action's key goes")
        return url


class Alerts(Section):
    urls: Secrets = Field([], description="Apprise URLs: email, Slack, Telegram and the rest.")
    weekly_summary: bool = Field(True, description="Send a summary every Monday morning, even when all is well.")


class Dashboard(Section):
    password_hash: PasswordHash | None = Field(
        None, description="Written by `init password`. If unset, nobody can open the dashboard or the metrics."
    )
    read_only_password_hash: PasswordHash | None = Field(
        None, description="Written by `init read-only-password`. Its holder sees every page and can change nothing."
    )


class Backup(Section):
    keep: int = Field(5, ge=0, le=1000, description="How many of its daily backups the service keeps. 0 takes none.")
    folder: Path = Field(Path("backups"), description="Where they go, relative to the config file.")


class Served(Section):
    """What one shop and the overview of many shops both have. It is all that shops.toml holds."""

    name: str | None = Field(
        None,
        pattern=r"^[^\x00-\x1f]{1,100}$",
        description="What alerts and logs call the shop. If unset, its title in WordPress, or its folder's name among "
        "many shops.",
    )
    listen: str = Field("127.0.0.1:8787", description="The address and port to listen on.")
    public_url: BaseAddress | None = Field(
        None, description="The address at which gateways and browsers reach the sidecar."
    )
    alerts: Alerts = Alerts()
    dashboard: Dashboard = Dashboard()

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        host, _, port = listen.rpartition(":")
        if not (re.fullmatch(r"[\w.:%\[\]-]+", host) and re.fullmatch(r"[0-9]{1,5}", port) and int(port) < 65536):
            raise ValueError('must be an address and a port, such as "127.0.0.1:8787"')
        return listen

    @property
    def address(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)

    def locate(self, folder: Path) -> None:
        """Fill in what follows from the folder that the config file is in."""


class Config(Served):
    database: Path = Field(Path("sidecar.db"), description="The SQLite file, relative to the config file.")
    keep_days: float = Field(90, ge=35, description="How long events and history are kept.")
    language: str = Field(
        "",
        description="The language that staff read, such as `de` or `pt_BR`. If unset, the store's own.",
    )
    former_accounts: Words = Field([], description="Gateway accounts that the shop has left. `init` writes it.")
    store: Store
    reconcile: Reconcile = Reconcile()
    targets: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Target] = {}
    backup: Backup = Backup()

    @field_validator("language")
    @classmethod
    def _is_a_language_code(cls, code: str) -> str:
        if not re.fullmatch(r"([A-Za-z]{2,3}([_-][A-Za-z0-9]{2,8}){0,2})?", code):
            raise ValueError('must be a language code, such as "de" or "pt_BR"')
        return code[:3].lower() + code[3:]

    @field_validator("database")
    @classmethod
    def _names_a_file(cls, path: Path) -> Path:
        if not path.name.strip() or not str(path).isprintable() or "\\" in str(path):
            raise ValueError('must name a file, with / between folders, such as "sidecar.db"')
        return path

    @model_validator(mode="after")
    def _has_a_gateway(self) -> Self:
        if not self.gateways:
            raise ValueError(f"add a section for a gateway: {', '.join(f'[{name}]' for name in gateways.names())}")
        return self

    @property
    def gateways(self) -> dict[str, Section]:
        return {name: section for name in gateways.names() if (section := getattr(self, name, None))}

    @property
    def sends_unverified(self) -> bool:
        return any("order.unverified" in target.actions for target in self.targets.values())

    @property
    def sends_parcels(self) -> bool:
        return any(kind in PARCELS for target in self.targets.values() for kind in target.actions)

    def locate(self, folder: Path) -> None:
        # Unlike Path.resolve, this leaves a link that loops to whoever opens the database.
        self.database = Path(os.path.realpath(folder / os.path.expanduser(self.database)))
        self.backup.folder = (folder / os.path.expanduser(self.backup.folder)).absolute()
        if layout.is_among_shops(folder):
            self.name = self.name or folder.absolute().name


Shape = TypeVar("Shape", bound=Served)


@functools.cache
def model() -> type[Config]:
    """Config with a section for each folder in gateways/."""
    sections: dict[str, Any] = {name: (gateways.settings(name) | None, None) for name in gateways.names()}
    return create_model("Config", __base__=Config, **sections)


def problems(values: dict[str, Any], shape: type[Served] | None = None) -> dict[str, str]:
    """What is wrong, by the dotted name of the setting."""
    shape = shape or model()
    try:
        shape.model_validate(values)
    except ValidationError as error:
        return {_dotted(found): _explain(found, shape) for found in error.errors()}
    return {}


def parse_as(shape: type[Shape], values: dict[str, Any], folder: Path) -> Shape:
    if found := problems(values, shape):
        raise ConfigError("\n".join(found.values()))
    config = shape.model_validate(values)
    config.locate(folder)
    return config


def parse(values: dict[str, Any], folder: Path) -> Config:
    return parse_as(model(), values, folder)


def load(path: Path | None) -> Config:
    """With no path, every setting comes from the environment."""
    variables = environment()  # checked first: a mistyped variable may be why the file seems to be needed
    return parse(overlay(read(path) if path else {}, variables), path.parent if path else Path.cwd())


def checked_address(listen: str) -> str:
    return parse_as(Served, {"listen": listen}, Path()).listen


def load_among_shops(folder: Path) -> Config:
    """From its file alone, since a variable would give every shop the same value."""
    config = parse(read(folder / layout.CONFIG), folder)
    config.name = config.name or folder.name
    return config


def load_overview(parent: Path, listen: str | None = None) -> Served:
    """The settings of a service of many shops. The file may be missing."""
    path, variables = parent / layout.SHOPS_CONFIG, environment()
    if foreign := [variable(name) for name in variables if name not in Served.model_fields]:
        raise ConfigError(f"With --shops, each shop's settings come from its own file. Unset {foreign[0]}*.")
    values = overlay(read(path) if os.path.lexists(path) else {}, variables)
    return parse_as(Served, values | ({"listen": listen} if listen else {}), parent)


def read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ConfigError(f"{path} is over {LARGEST_FILE // 1024} KB, so it is not a config file.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise ConfigError(f"There is no {path}. `woo-sidecar init` writes one, and --config names another.") from None
    except OSError as error:
        raise ConfigError(
            f"Cannot read {path}: {error.strerror}. Use sudo, or run this as the user who owns it."
        ) from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply to be a config file.") from None
    except ValueError as error:
        cause = re.sub(r" \(['\"].*['\"],?\)| '.{5,}'", "", str(error))  # it can quote a key pasted as a name
        raise ConfigError(
            f'{path} is not valid TOML: {cause}. Write each setting once, as name = "value", '
            "with straight quotes and plain spaces, and save the file as UTF-8."
        ) from None


def variable(setting: str) -> str:
    return ENV_PREFIX + setting.upper().replace(".", "__")


def environment() -> dict[str, Any]:
    """The settings that variables give, in the shape of the file."""
    known = [variable(name) for name in (*settings_of(model()), *model().model_fields, "config")]
    for name in os.environ:
        general = re.sub(r"_TARGETS__.+?__", "_TARGETS__NAME__", re.sub(r"__HEADERS__.+", "__HEADERS", name.upper()))
        if general.startswith(ENV_PREFIX) and general not in known:
            guess = difflib.get_close_matches(general, known, n=1, cutoff=0.8)
            raise ConfigError(f"The variable {name} is not a setting.{_suggestion(guess)}")
    fields: dict[str, Any] = {name: (field.annotation, None) for name, field in model().model_fields.items()}
    shape = create_model("Environment", __base__=BaseSettings, **fields)
    try:
        return EnvSettingsSource(shape, env_prefix=ENV_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)()
    except (SettingsError, RecursionError) as error:
        raise ConfigError(f"A {ENV_PREFIX} variable that holds a whole table must be JSON: {error}.") from None


def overlay(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: overlay(under.get(name), value) for name, value in over.items()}


def settings_of(section: type[BaseModel], prefix: str = "") -> dict[str, FieldInfo]:
    """Every setting's field by its dotted name."""
    found: dict[str, FieldInfo] = {}
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)
        path = f"{prefix}{name}.NAME." if name == "targets" else f"{prefix}{name}."
        found |= settings_of(inner, path) if inner else {prefix + name: field}
    return found


def field_of(setting: str) -> FieldInfo | None:
    return settings_of(model()).get(_for_any_target(setting))


def _for_any_target(setting: str) -> str:
    return re.sub(r"^targets\.[^.]+", "targets.NAME", setting)


def _dotted(error: ErrorDetails) -> str:
    # A key that was pasted on the wrong side of the = must not be repeated.
    parts = (part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    return ".".join("(a name that looks like a key)" if _KEY_LIKE.search(part) else part for part in parts)


def _explain(error: ErrorDetails, shape: type[Served]) -> str:
    name, kind = _dotted(error), error["type"]
    if kind == "missing":
        return f"{name} is missing."
    if kind in ("model_type", "dict_type"):
        return f"{name} must be a section: a line [{name}], with its settings below it."
    if error["loc"][-1:] == ("[key]",):
        return f"{name}: use only letters, digits, - and _ in its name."
    if kind != "extra_forbidden":
        return f"{name or 'The config'}: {error['msg'].removeprefix('Value error, ').replace('Input should', 'must')}."
    if name == "store.timer_note":
        return f"{name} is no longer a setting, since the woo-sidecar plugin tells who cancelled an order. Delete it."
    return f"{name} is not a setting.{_what_was_meant(name, [*settings_of(shape), *shape.model_fields])}"


def _what_was_meant(name: str, known: list[str]) -> str:
    general = _for_any_target(name.lower())
    section, _, last = general.rpartition(".")
    siblings = [setting for setting in known if setting.rpartition(".")[0] == section]
    close = [s for s in siblings if difflib.SequenceMatcher(None, s.rpartition(".")[2], last).ratio() >= 0.6]
    guess = difflib.get_close_matches(general, close, n=1, cutoff=0)
    homes = [setting.rpartition(".")[0] for setting in known if setting.rpartition(".")[2] == last]
    places = " or ".join(f"under [{home}]" if home else "above the first [section]" for home in dict.fromkeys(homes))
    moves = places and section not in homes and not any(g.rpartition(".")[2].rstrip("s") == last for g in guess)
    return f" Move {last} {places}." if moves else _suggestion(guess)


def _suggestion(guess: list[str]) -> str:
    return f" Did you mean {guess[0]}?" if guess else ""
