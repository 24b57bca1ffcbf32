from pydantic import Field, SecretStr, field_validator

from sidecar.settings import BaseAddress, Key, Keys, Section


class Settings(Section):
    api_key: Key = Field(description="A restricted key that can read. Live or test mode follows from it.")
    webhook_secrets: Keys = Field([], description="Several during a rotation; none means polling only.")
    api_base: BaseAddress = Field("https://api.stripe.com", description="Where Stripe's API is.")

    @field_validator("api_key")
    @classmethod
    def _names_its_mode(cls, key: SecretStr) -> SecretStr:
        if not key.get_secret_value().startswith(("rk_live_", "rk_test_", "sk_live_", "sk_test_")):
            raise ValueError("must start with rk_live_, rk_test_, sk_live_ or sk_test_")
        return key
