from pydantic import Field

from sidecar.settings import BaseAddress, Key, Section


class Settings(Section):
    client_id: Key = Field(description="The client ID of the REST app that takes the shop's payments.")
    client_secret: Key = Field(description="That app's secret.")
    sandbox: bool = Field(False, description="Whether the keys are for PayPal's sandbox.")
    webhook_id: str = Field(
        "", pattern=r"^[A-Za-z0-9]{0,50}$", description="Our webhook's id; none means polling only."
    )
    invoice_prefix: str = Field("", description="Overrides the invoice prefix that is read from the plugin.")
    api_base: BaseAddress | None = Field(None, description="Where PayPal's API is, if not at PayPal's own address.")

    def address(self, host: str) -> str:
        return self.api_base or f"https://{host}.{'sandbox.' if self.sandbox else ''}paypal.com"
