"""Single values, as JSON.

cut_off             money that moved before this is history
unchecked_starts    times in cut_off and targets that no gateway's clock has borne out yet
started_at          when `serve` last started
paused              when the brake was put on
restored_at         when a restored backup was first started
is_copy             this file is a backup that has not been started yet
sends               how much has left; the witness file has the same count
store               {url, sites}: the shop that this database belongs to
guard               the guard's header when last seen, "" without it
gateway:NAME        {live, account, credential}: the account that this database belongs to
cursor:NAME         how far the changes of a gateway, or of the store, have been stored
listed:NAME         from when on all of a gateway's payments have been listed
deep_at, swept      the last complete deep pass, and each side's part of it
reconciled_at       the last complete reconciliation
pruned_at           when old detail was last deleted
targets             {NAME: {ACTION: since when the target gets it}}
targets_left        {NAME: [its entry in targets, when it left the config]}
target_gaps         {NAME: [when it left, when it came back]}
*_on_resuming       when a pause last ended with its deliveries `sent` or `skipped`
expects_deliveries  {NAME: title} of the gateways that should be sending webhooks
deliveries:NAME     {"accepted" or a cause of refusal: when last}, as of counted_at
incidents           the health checks that have been alerted on and still fail
troubled_at         when an outage was last seen, or a pause ended
cases_alerted_at    when cases were last alerted on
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
