from typing import Literal
from uuid import UUID

from pydantic import Field, field_validator

from sidecar.settings import BaseAddress, Key, Section, Words


class Settings(Section):
    merchant_id: str = Field(description="From Settings > API Access at Viva.com.")
    api_key: Key = Field(description="The API key beside the Merchant ID, not a Client Secret.")
    environment: Literal["live", "demo"] = Field("live", description="Which of Viva.com's two the keys are for.")
    source_codes: Words = Field([], description="Overrides the payment source that is read from the plugin.")
    webhooks: bool = Field(True, description="False means polling only.")
    dispute_days: int = Field(120, ge=1, le=540, description="How many days of sales are checked daily for disputes.")
    api_base: BaseAddress | None = Field(None, description="Where Viva.com's API is, if not at its usual address.")

    @field_validator("merchant_id")
    @classmethod
    def _is_a_uuid(cls, merchant_id: str) -> str:
        try:
            return str(UUID(merchant_id))
        except ValueError:
            raise ValueError("must be the Merchant ID, 36 characters with four hyphens, not a Client ID") from None

    @property
    def live(self) -> bool:
        return self.environment == "live"

    @property
    def site(self) -> str:
        return f"https://{'www' if self.live else 'demo'}.vivapayments.com"
