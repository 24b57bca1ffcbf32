"""Writes docs/reference/case-examples.md anew."""

import pytest
import structlog

from tests import shortcuts
from tests.cases import page
from tests.cases.example import examples

structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
with pytest.MonkeyPatch.context() as monkeypatch:
    shortcuts.copy_new_databases(monkeypatch)
    shortcuts.skip_syncing(monkeypatch)
    page.PATH.write_text(page.whole(examples()))
