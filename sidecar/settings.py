"""The kinds of value that settings have, shared by the config file and each gateway's section."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr, ValidationInfo, field_validator
from pydantic_core import from_json
from pydantic_settings import NoDecode


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, hide_input_in_errors=True)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool) and cls.model_fields[info.field_name or ""].annotation in (int, float):
            raise ValueError("must be a number")
        return value


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool((parts.hostname or "").encode("idna"))
        usable = usable and parts.port != 0 and url.isprintable() and " " not in url
    except ValueError:  # its message quotes the address, which can hold a password
        usable = False
    if not usable:
        raise ValueError("must be a web address that starts with https://")
    return url


def _base_address(url: str) -> str:
    parts = urlsplit(_web_address(url))
    if parts.query or parts.fragment or parts.username:
        raise ValueError("must be a plain address, with no ?, # or password in it")
    return parts._replace(netloc=parts.netloc.lower()).geturl().rstrip("/")


def _key(secret: SecretStr) -> SecretStr:
    key = secret.get_secret_value().strip()
    # Two keys joined by a comma would pass for one, and so would a key still in its quotes.
    if not (key and key.isascii() and key.isprintable()) or re.search(r"""[ ]|^["']|,\w+_""", key):
        raise ValueError("is empty, or has a space, a quote or an odd character in it: copy it again")
    return SecretStr(key)


def _password_hash(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"(scrypt|pbkdf2)[\w:]*\$\w+\$[0-9a-f]+", text := secret.get_secret_value().strip()):
        raise ValueError("is not a password's hash: `woo-sidecar init password` writes one. In a shell, quote its $")
    return SecretStr(text)


def listed(value: object) -> object:
    """One value where a list is expected is a list of one. The environment separates with spaces."""
    if not isinstance(value, str):
        return value
    return from_json(value) if value.lstrip().startswith("[") else [item.strip(",") for item in value.split()]


WebAddress = Annotated[str, AfterValidator(_web_address)]
BaseAddress = Annotated[str, AfterValidator(_base_address)]
Key = Annotated[SecretStr, AfterValidator(_key)]
PasswordHash = Annotated[SecretStr, AfterValidator(_password_hash)]
Keys = Annotated[list[Key], NoDecode, BeforeValidator(listed)]
Words = Annotated[list[str], NoDecode, BeforeValidator(listed)]
Secrets = Annotated[list[SecretStr], NoDecode, BeforeValidator(listed)]
