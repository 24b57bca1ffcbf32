"""Where the dashboard shows things, for links in alerts, order notes and wp-admin. Each is "" with no public_url."""

from sidecar.config import Config


def of_page(config: Config, path: str = "") -> str:
    return f"{config.public_url}/{path}" if config.public_url else ""


def of_case(config: Config, case_id: int) -> str:
    return of_page(config, f"cases/{case_id}")


def of_order(config: Config, order_ref: int) -> str:
    return of_page(config, f"timeline/{order_ref}")
