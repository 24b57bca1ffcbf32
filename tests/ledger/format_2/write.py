"""Writes the file beside it. It runs on 75d8377, the last commit of format 2, and not on today's code:

cd CHECKOUT_OF_75d8377 && PYTHONPATH=. python PATH_TO_THIS_FILE

That commit upgrades the shop of format 1, so both formats tell the same stories.
"""

import tempfile
from pathlib import Path

from sidecar.ledger.database import Ledger
from tests.ledger.conftest import write_format_1

db = Ledger(write_format_1(Path(tempfile.mkdtemp(), "sidecar.db"))).read()
pragmas = [
    f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};" for name in ("application_id", "user_version")
]
Path(__file__).with_name("database.sql").write_text("\n".join([*pragmas, *db.conn.iterdump(), ""]))
