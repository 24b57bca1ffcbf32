"""Fills a database with years of settled business, straight in SQL."""

_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT :first UNION ALL SELECT i + 1 FROM n WHERE i < :last)"
_AT = ":now - 600 - (i - 1000) * 30"
_PAYMENT = """json_object('gateway', 'stripe', 'title', 'Stripe', 'id', 'pi_' || i, 'state', 'captured',
    'live', json('false'), 'currency', 'EUR', 'amount', '20.00', 'created_at', 1, 'changed_at', 1)"""
_ROWS = (
    f"""INSERT INTO orders (ref, id, key_hash, number, status, total, currency, reason, looked_at)
        SELECT i, i, i, i, 'processing', '20.00', 'EUR', 'They agree.', {_AT} FROM n""",
    f"INSERT OR REPLACE INTO totals SELECT CAST(({_AT}) / 86400 AS INT), 40, 'paid', 'EUR', 2880, 57600000 FROM n",
    "UPDATE orders SET differs = ref % 10 = 0, paid_at = looked_at WHERE ref IN (SELECT i FROM n)",
    f"""INSERT INTO payments SELECT 'stripe', 'pi_' || i, i, 'matched', '', 'captured', '20.00', 'EUR', {_AT},
        {_PAYMENT}, 0 FROM n""",
    f"""INSERT INTO payments SELECT 'stripe', 'pi_x' || i, NULL, iif(i % 20, 'foreign', 'unmatched'), 'An invoice.',
        'captured', '20.00', 'EUR', {_AT}, json_set({_PAYMENT}, '$.id', 'pi_x' || i), 0 FROM n WHERE i % 10 = 0""",
    "INSERT INTO payment_refs SELECT 'pi_' || i, 'stripe', 'pi_' || i FROM n",
    "INSERT INTO order_refs SELECT 'pi_' || i, i FROM n",
    f"""INSERT INTO events (gateway, account, mode, id, type, ref, payment_created_at, created_at, received_at,
                            deliveries, trusted, ignored)
        SELECT 'stripe', '', 'test', 'evt_' || i || '_' || value, 'charge.succeeded', 'pi_' || i, 0, 0, {_AT}, 1, 1,
               iif(value = 5 AND i % 10 = 0, iif(i % 20, 'other_mode', 'other_account'), NULL)
        FROM n, json_each('[1, 2, 3, 4, 5]')""",
    "DELETE FROM work WHERE ref IN (SELECT 'pi_' || i FROM n)",
    f"""INSERT INTO actions (id, channel, order_ref, key, kind, body, amount, currency, state, created_at, done_at)
        SELECT i, 'store', i, 'pay', 'pay', '{{}}', '20.00', 'EUR', 'done', {_AT}, {_AT} FROM n""",
    f"""INSERT INTO history (order_ref, at, kind, text, action_id) SELECT i, {_AT}, value, 'It happened.', i
        FROM n, json_each('["gateway", "store", "decision", "change"]')""",
    f"INSERT INTO history (at, kind, text) SELECT {_AT}, 'person', 'Paused.' FROM n WHERE i % 10 = 0",
    f"""INSERT INTO cases (id, subject, kind, key, order_ref, payment, text, fingerprint, currency, history,
                           state, opened_at, closed_at)
        SELECT i, 'order:' || i, 'dispute', '', i, '', 'Disputed.', '', '', 0, value, {_AT},
               iif(value = 'open', NULL, 1)
        FROM n, json_each('["open", "dismissed", "closed"]') WHERE i % 30 = key * 10""",
)


def crowd(shop, first, last):
    """Orders `first` to `last`, from 1000 up, each with five events."""
    with shop.ctx.ledger.write() as db:
        for statement in _ROWS:
            db.execute(f"{_NUMBERS} {statement}", {"first": first, "last": last, "now": shop.clock.now})
