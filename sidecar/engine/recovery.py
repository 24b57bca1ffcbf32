"""Backups, and what a restored one cannot know."""

from sidecar.engine.context import Context
from sidecar.ledger.database import Database


def notice_restore(ctx: Context, db: Database) -> None:
    return
