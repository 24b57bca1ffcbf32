from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from sidecar.settings import BaseAddress, Key, Keys, Section


class Settings(Section):
    api_key: Key = Field(description="An access token that can read, or the profile's API key.")
    profile_id: str = Field(
        "",
        pattern=r"^(pfl_[A-Za-z0-9]{1,60})?$",
        description="The shop's profile. Needed only with a token that covers every profile.",
    )
    test_mode: bool = Field(False, description="Whether a token reads test payments. An API key names its own mode.")
    webhook_secrets: Keys = Field([], description="Several during a rotation; none means polling only.")
    api_base: BaseAddress = Field("https://api.mollie.com", description="Where Mollie's API is.")

    @field_validator("api_key")
    @classmethod
    def _is_one_of_mollies(cls, key: SecretStr) -> SecretStr:
        if not key.get_secret_value().startswith(("access_", "live_", "test_")):
            raise ValueError("must start with access_, live_ or test_")
        return key

    @model_validator(mode="after")
    def _has_one_mode(self) -> Self:
        if self.test_mode and self.api_key.get_secret_value().startswith("live_"):
            raise ValueError("test_mode cannot be used with a live API key")
        return self

    @property
    def is_token(self) -> bool:
        return self.api_key.get_secret_value().startswith("access_")

    @property
    def live(self) -> bool:
        return not (self.test_mode or self.api_key.get_secret_value().startswith("test_"))
