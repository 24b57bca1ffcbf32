"""Which language a shop's staff read."""

from sidecar import language
from sidecar.config import Config
from sidecar.language import Language
from sidecar.ledger import shop
from sidecar.ledger.database import Database


def shop_language(config: Config, db: Database) -> Language:
    """The config's, or else the store's. English until the store has told its own."""
    locale = shop.locale(db) or shop.Locale()
    return language.get(config.language or locale.language, locale.numbers)
