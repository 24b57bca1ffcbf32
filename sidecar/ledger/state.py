"""Single values, as JSON.

cut_off       money that moved before this is history
paused        when the brake was put on
restored_at   when a restored backup was first started
store         {url, sites, guard}: the shop that this database belongs to
gateway:NAME  {live, account, credential}: the account that it belongs to
cursor:NAME   how far the changes of a gateway, or of the store, have been stored
listed:NAME   from when on all of a gateway's payments have been listed
deep_at       the last complete deep pass
reconciled_at the last complete reconciliation
targets       {NAME: {ACTION: since when the target gets it}}
"""

import json
from typing import Any

from sidecar.ledger.database import Database


def get(db: Database, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Database, key: str, value: Any) -> None:
    if value is None:
        db.execute("DELETE FROM state WHERE key = ?", [key])
    else:
        db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, json.dumps(value)])
