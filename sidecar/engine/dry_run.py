"""The real engine on a scratch copy of the database, with nothing sent."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sidecar.config import Config
from sidecar.engine.core import Engine
from sidecar.ledger import database, findings
from sidecar.runtime import Runtime


@contextlib.contextmanager
def scratch_engine(config: Config, runtime: Runtime | None = None) -> Iterator[Engine]:
    """What the real database has verified, and what people have dismissed, still counts."""
    with tempfile.TemporaryDirectory(prefix="woo-sidecar-") as folder:
        scratch = Path(folder, "dry-run.db")
        if config.database.exists():
            database.copy(config.database, scratch)
        with contextlib.closing(
            Engine(config.model_copy(update={"database": scratch}), runtime, dry_run=True)
        ) as engine:
            with engine.ctx.ledger.write() as db:
                findings.clear(db)
            yield engine
