"""Links for alerts, order notes and wp-admin. Those to the dashboard are "" with no public_url."""

from sidecar.config import Config, Served
from sidecar.ledger import services
from sidecar.ledger.database import Database
from sidecar.rules.matching import site_of


def of_page(config: Served, path: str = "") -> str:
    return f"{config.public_url}/{path}" if config.public_url else ""


def of_case(config: Config, case_id: int) -> str:
    return of_page(config, f"cases/{case_id}")


def of_order(config: Config, order_ref: int) -> str:
    return of_page(config, f"timeline/{order_ref}")


def in_wp_admin(config: Config, db: Database, order_id: int) -> str:
    """HPOS redirects this address. WordPress itself may live in a folder under the shop's."""
    base, shop = config.store.url, site_of(config.store.url)
    folder = next((s.removeprefix(shop) for s in services.sites(db) if s.startswith(f"{shop}/")), "")
    return f"{base}{folder}/wp-admin/post.php?post={order_id}&action=edit"
